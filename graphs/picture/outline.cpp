#include "graphs/picture/outline.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "graphs/picture/wording.hpp"

namespace canopy::picture {
namespace {

using Row = std::vector<std::string>;

std::size_t characters_in(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

// The columns of numbers, from `first_number` up to `end_number`, are flush right.
std::string aligned(const std::vector<Row>& rows, std::size_t first_number,
                    std::size_t end_number) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows)
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], characters_in(row[i]));
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - characters_in(row[i]), ' ');
      text += (i >= first_number && i < end_number ? padding + row[i] : row[i] + padding) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::string free_of_all(const Box& box, const Measure& measure) {
  const auto found = box.totals_by_type.find(measure.type);
  if (found == box.totals_by_type.end()) return "";
  return amount_text(found->second[State::free], measure.scale) + '/' +
         amount_text(found->second.total(), measure.scale);
}

// `branch` stands before the box's names, and `stem` before all that lies inside it.
void add_rows(const View& view, const Box& box, const std::string& branch, const std::string& stem,
              std::vector<Row>& rows) {
  Row row{branch + shortened(box.names, 24), std::string(state_name(box.state))};
  for (const Measure& measure : view.measures) row.push_back(free_of_all(box, measure));
  std::string notes = jobs_text(box.jobs);
  if (!box.properties.empty())
    notes += fmt::format("{}{{{}}}", notes.empty() ? "" : " ", properties_text(box.properties));
  row.push_back(std::move(notes));
  rows.push_back(std::move(row));
  for (const Box& inner : box.inside) {
    const bool is_last = &inner == &box.inside.back();
    add_rows(view, inner, stem + (is_last ? "└─ " : "├─ "), stem + (is_last ? "   " : "│  "), rows);
  }
}

std::string boxes_table(const View& view) {
  std::vector<Row> rows{{"(free/all)", "state"}};
  for (const Measure& measure : view.measures) rows[0].push_back(measure_text(measure));
  rows[0].emplace_back();
  for (const Box& top : view.tops) add_rows(view, top, "", "", rows);
  return aligned(rows, 2, 2 + view.measures.size());
}

std::string totals_table(const View& view) {
  std::vector<Row> rows{{fmt::format("At time {}", seconds_of(view.now))}};
  for (const State state : all_states) rows[0].emplace_back(state_name(state));
  for (const Measure& measure : view.measures) {
    Row& row = rows.emplace_back(Row{measure_text(measure)});
    for (const State state : all_states)
      row.push_back(amount_text(view.totals_by_type.at(measure.type)[state], measure.scale));
  }
  return aligned(rows, 1, rows[0].size());
}

}  // namespace

std::string outline(const View& view) {
  return boxes_table(view) + '\n' + totals_table(view) +
         (view.is_summary ? "\nThis is a summary. Give the path of a vertex to see more of it.\n"
                          : "");
}

}  // namespace canopy::picture
