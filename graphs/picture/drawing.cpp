#include "graphs/picture/drawing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <utility>

#include "graphs/picture/wording.hpp"
#include "graphs/xml_text.hpp"

namespace canopy::picture {
namespace {

struct Look {
  std::string_view fill, ink, meaning;
};

// By state. The hues are from Okabe and Ito's palette for colour-blind readers.
constexpr Look looks[] = {
    {"#e3e6e9", "#1a1a1a", "no job has any of it"},
    {"#f0e442", "#1a1a1a", "idle, but booked for later"},
    {"#56b4e9", "#1a1a1a", "partly in use"},
    {"#0072b2", "#ffffff", "nothing left for other jobs"},
    {"#d55e00", "#ffffff", "closed to new jobs"},
};
constexpr std::string_view quiet_ink = "#555c63", line_ink = "#9aa1a8";
constexpr std::size_t tiles_per_row = 16;
constexpr std::size_t bars_per_tile = 3;

const Look& look_of(State state) { return looks[index_of(state)]; }

// Graphviz expands \N and its like even in these labels, and refuses an empty text or a lone "]".
std::string text(std::string_view words, int points, std::string_view ink = quiet_ink) {
  std::string escaped = xml_text(words.empty() ? " " : words);
  boost::replace_all(escaped, "\\", "\\\\");
  if (escaped.starts_with(']')) boost::replace_all(escaped, "]", "&#93;");
  return fmt::format(R"(<font point-size="{}" color="{}">{}</font>)", points, ink, escaped);
}

std::string cell(std::string_view content, std::string_view attributes = R"(align="left")") {
  return fmt::format("<td {}>{}</td>", attributes, content);
}

std::string row(std::string_view cells) { return fmt::format("<tr>{}</tr>\n", cells); }

std::string table(std::string_view rows, int padding = 0, int spacing = 0) {
  return fmt::format(R"(<table border="0" cellpadding="{}" cellspacing="{}">{}</table>)", padding,
                     spacing, rows);
}

std::string at_least(long width, std::string_view align) {
  return fmt::format(R"(width="{}" align="{}")", width, align);
}

std::string patch(State state, long width, int height) {
  return cell("", fmt::format(R"(bgcolor="{}" fixedsize="true" width="{}" height="{}")",
                              look_of(state).fill, width, height));
}

// The share of each state. One that is there at all gets at least a sliver.
std::string bar(const StateTotals& totals, long width, int height) {
  constexpr long sliver = 2;
  const auto is_there = [&](State state) { return totals[state] > 0; };
  const double room = double(width - sliver * std::ranges::count_if(all_states, is_there));
  std::string patches;
  Amount sum = 0;
  long drawn = 0;
  for (const State state : all_states) {
    if (!is_there(state)) continue;
    sum += totals[state];
    const long edge = std::lround(room * double(sum) / double(totals.total()));
    patches += patch(state, sliver + edge - drawn, height);
    drawn = edge;
  }
  if (patches.empty()) return "";
  // Graphviz would spread any spare room between the patches.
  return fmt::format(R"(<table border="0" cellpadding="0" cellspacing="0" fixedsize="true" )"
                     R"(align="left" width="{}" height="{}">{}</table>)",
                     width, height, row(patches));
}

std::string free_of_all(Amount free, const StateTotals& totals, const Measure& measure) {
  return fmt::format("{} of {} free", amount_text(free, measure.scale),
                     amount_text(totals.total(), measure.scale));
}

// Gives all boxes the same columns, so that they line up.
class BoxWriter {
 public:
  BoxWriter(const View& view, std::string& out) : view_(view), out_(out) {
    constexpr long points_per_letter = 5;
    for (const Measure& measure : view.measures) {
      const StateTotals& all = view.totals_by_type.at(measure.type);
      amounts_width_ =
          std::max(amounts_width_,
                   points_per_letter * std::ssize(free_of_all(all[State::free], all, measure)));
    }
  }

  // Returns the number of the box.
  std::size_t add(const Box& box) {
    const std::size_t number = boxes_++;
    out_ += fmt::format("box{} [label=<{}>];\n", number, label(box));
    for (const Box& inner : box.inside) {
      const std::size_t inner_number = add(inner);
      out_ += fmt::format("box{}:e -> box{}:w;\n", number, inner_number);
    }
    return number;
  }

 private:
  static constexpr long type_width = 54, bar_width = 64;
  static constexpr int gap = 3;

  std::string label(const Box& box) const {
    const long width = type_width + bar_width + amounts_width_ + 4 * gap;
    std::string rows = row(cell(
        heading(box), fmt::format(R"(bgcolor="{}" width="{}")", look_of(box.state).fill, width)));
    std::string notes;
    if (const std::string jobs = jobs_text(box.jobs); !jobs.empty())
      notes += row(cell(text(jobs, 10, look_of(State::free).ink), R"(align="left" colspan="3")"));
    if (!box.properties.empty())
      notes += row(cell(text(properties_text(box.properties), 9), R"(align="left" colspan="3")"));
    notes += total_rows(box);
    if (!notes.empty()) rows += row(cell(table(notes, 0, gap)));
    return fmt::format(
        R"(<table border="1" color="{}" cellborder="0" cellpadding="0" cellspacing="0">{}</table>)",
        line_ink, rows);
  }

  static std::string heading(const Box& box) {
    const std::string_view ink = look_of(box.state).ink;
    const std::string count = box.count == 1 ? "" : amount_text(Amount(box.count)) + ' ';
    return table(
        row(cell(text(shortened(box.names, 28), 12, ink)) +
            cell(text(count + std::string(state_name(box.state)), 10, ink), R"(align="right")")),
        gap);
  }

  // A box's own type needs no row, unless its vertices are pools.
  std::string total_rows(const Box& box) const {
    std::string rows;
    for (const Measure& measure : view_.measures) {
      const auto found = box.totals_by_type.find(measure.type);
      if (found == box.totals_by_type.end()) continue;
      const StateTotals& totals = found->second;
      if (measure.type == box.type && totals[box.state] == totals.total() &&
          std::size_t(totals.total() / measure.scale) == box.count)
        continue;
      rows += row(cell(text(measure_text(measure), 9), at_least(type_width, "left")) +
                  cell(bar(totals, bar_width, 7)) +
                  cell(text(free_of_all(totals[State::free], totals, measure), 9),
                       at_least(amounts_width_, "right")));
    }
    return rows;
  }

  const View& view_;
  std::string& out_;
  std::size_t boxes_ = 0;
  long amounts_width_ = 0;
};

std::string tile_table(const Tile& tile, std::span<const Measure> measures) {
  constexpr long width = 60;
  std::string rows = row(cell(text(shortened(tile.names, 20), 8)));
  for (const Measure& measure : measures) {
    const auto found = tile.totals_by_type.find(measure.type);
    rows += row(cell(found == tile.totals_by_type.end() ? "" : bar(found->second, width, 5),
                     R"(height="5")"));
  }
  return table(rows, 0, 1);
}

// Its rows of the caption.
std::string map_rows(const View& view) {
  std::vector<Measure> measures;
  std::string names;
  for (const Measure& measure : view.measures) {
    if (measures.size() == bars_per_tile || (measure.is_node && !view.measures.back().is_node))
      continue;
    measures.push_back(measure);
    names += (names.empty() ? "" : ", ") + shortened(measure.name);
  }
  std::string rows, cells;
  for (std::size_t i = 0; i < view.map.size(); ++i) {
    cells += cell(tile_table(view.map[i], measures));
    if ((i + 1) % tiles_per_row == 0 || i + 1 == view.map.size())
      rows += row(std::exchange(cells, ""));
  }
  return row(cell(text("Where the room is. The bars, from the top: " + names, 10))) +
         row(cell(table(rows, 0, 3)));
}

std::string legend(const View& view) {
  std::string cells;
  for (const State state : all_states) {
    const Look& look = look_of(state);
    cells +=
        cell(text(state_name(state), 10, look.ink), fmt::format(R"(bgcolor="{}")", look.fill)) +
        cell(text(std::string(look.meaning) + "   ", 9));
  }
  return table(row(cells + cell(text(fmt::format("At time {}", seconds_of(view.now)), 9))), 3);
}

std::string caption(const View& view) {
  const std::string gap = row(cell("", R"(height="8")"));
  return table(gap + (view.map.empty() ? "" : map_rows(view) + gap) + row(cell(legend(view))));
}

}  // namespace

// Arial, or a font of the same widths, is where the SVG is made and where it is read.
std::string drawing(const View& view) {
  std::string out = fmt::format(R"(digraph machine {{
graph [rankdir=LR, splines=line, ordering=out, nodesep=0.1, ranksep=0.6, pad=0.2, fontname=Arial];
node [shape=plain, fontname=Arial];
edge [arrowhead=none, color="{}"];
label=<{}>;
)",
                                line_ink, caption(view));
  BoxWriter writer(view, out);
  for (const Box& top : view.tops) writer.add(top);
  return out + "}\n";
}

}  // namespace canopy::picture
