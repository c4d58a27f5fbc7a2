#include "utils/sim/logs/sacct_row.hpp"

#include <algorithm>

#include "resource/text/quote.hpp"
#include "utils/sim/logs/sacct_features.hpp"
#include "utils/sim/logs/sacct_values.hpp"

namespace canopy::sim::sacct {
namespace {

template <auto parse>
bool is(std::string_view text) {
  return parse(text).has_value();
}
bool is_id(std::string_view text) {
  return is_digit(text.front()) && text.find_first_of(":= ") == std::string_view::npos;
}
bool is_word(std::string_view text) { return !is_digit(text.front()); }
bool is_state(std::string_view text) {
  return std::ranges::all_of(cut_at(text, ' ').before,
                             [](char c) { return (c >= 'A' && c <= 'Z') || c == '_'; });
}
bool is_gres(std::string_view text) { return text.find(':') != std::string_view::npos; }

struct FieldForm {
  std::string_view name;
  bool (*fits)(std::string_view cell);  // of a cell that is not empty; null for free text
};

constexpr FieldForm field_forms[field_count] = {
    {"JobID", is_id},
    {"JobIDRaw", is_id},
    {"Submit", is<parse_date>},
    {"Eligible", is<parse_date>},
    {"Start", is<parse_date>},
    {"End", is<parse_date>},
    {"Elapsed", is<parse_elapsed>},
    {"ElapsedRaw", is<parse_digits>},
    {"Timelimit", is<parse_limit>},
    {"TimelimitRaw", is<parse_digits>},
    {"State", is_state},
    {"NodeList", is_word},
    {"Partition", is_word},
    {"Constraints", nullptr},
    {"NCPUS", is<parse_count>},
    {"AllocCPUS", is<parse_count>},
    {"ReqCPUS", is<parse_count>},
    {"NNodes", is<parse_count>},
    {"AllocNodes", is<parse_count>},
    {"AllocTRES", is<parse_tres>},
    {"ReqTRES", is<parse_tres>},
    {"AllocGRES", is_gres},
    {"ReqGRES", is_gres},
    {"ReqMem", is<parse_req_mem>},
    {"User", is_word},
    {"Account", is_word},
    {"QOS", is_word},
    {"Priority", is<parse_digits>},
};

// What users type, and so what may hold a '|'.
constexpr std::string_view free_text_keys[] = {
    "jobname", "constraints", "submitline", "comment", "admincomment", "systemcomment", "workdir",
    "extra",   "container",   "stdin",      "stdout",  "stderr",       "licenses",      "wckey"};

}  // namespace

Row::Row(Table& table, bool ends_in_separator)
    : table_(table), width_(table.header().names.size()), ends_in_separator_(ends_in_separator) {
  for (std::size_t field = 0; field < field_count; ++field)
    in_header_[field] = table.find(field_forms[field].name);
  in_row_ = in_header_;
  for (std::size_t i = 0; i < width_; ++i) {
    if (std::ranges::count(free_text_keys, column_key(table.header().names[i])) > 0) {
      stretches_.emplace_back();
      if (in_header_[constraints].index == i)
        constraints_stretch_ = stretches_.size() - 1;
      else
        free_texts_.push_back(i);
    }
    for (std::size_t field = 0; field < field_count; ++field)
      if (in_header_[field].index == i && field_forms[field].fits)
        stretches_.back().push_back(Field(field));
  }
}

bool Row::read() {
  if (table_.cells().size() < width_) {
    const bool ends_in_free_text = !free_texts_.empty() && free_texts_.back() + 1 == width_;
    if (has_read_a_row_ && ends_in_free_text && !opens_a_row()) return false;
    join_lines();
  }
  has_read_a_row_ = true;
  const auto cells = table_.cells();
  std::size_t extra = cells.size() - width_;
  if (extra > 0 && ends_in_separator_ && cells.back().empty()) --extra;
  in_row_ = in_header_;
  if (extra == 0) {
    constraints_ = table_.text(in_header_[constraints]);
    if (stretches_.size() > 2 && !partitions_.contains(text(partition)))
      partitions_.emplace(text(partition));
    return true;
  }
  if (stretches_.size() == 1)
    table_.fail(fmt::format("the row has {} cells for {} columns", cells.size(), width_));
  std::vector<std::size_t> shifts(stretches_.size());
  for (std::size_t i = 1; i < shifts.size(); ++i) {
    shifts[i] = i + 1 == shifts.size() ? extra : best_shift(i, shifts[i - 1], extra);
    for (const Field field : stretches_[i]) in_row_[field].index += shifts[i];
  }
  if (constraints_stretch_ > 0) find_constraints(shifts);
  return true;
}

// Judged by the fields before the first free text. A line of one cell is never a row.
bool Row::opens_a_row() const {
  const auto fits = [&](Field field) {
    return in_header_[field].index < table_.cells().size() && field_forms[field].fits != is_word &&
           !cell(field, 0).empty() && field_forms[field].fits(cell(field, 0));
  };
  return table_.cells().size() > 1 &&
         (stretches_[0].empty() || std::ranges::any_of(stretches_[0], fits));
}

void Row::join_lines() {
  const std::size_t cells = table_.cells().size();
  if (free_texts_.empty() || cells <= free_texts_.front()) return table_.check_width();
  if (!table_.complete_row())
    table_.fail(fmt::format(
        "the row ends before the column {}, and the next lines do not complete it, as they would "
        "after a line break in free text",
        printable(table_.header().names[cells])));
}

// A name that is known to be a partition counts twice, as nearly any word could be one.
std::size_t Row::fitting(const Stretch& stretch, std::size_t shift) const {
  std::size_t count = 0;
  for (const Field field : stretch) {
    const std::string_view text = cell(field, shift);
    if (text.empty()) continue;
    if (field_forms[field].fits(text)) ++count;
    if (field == partition && partitions_.contains(text)) ++count;
  }
  return count;
}

std::size_t Row::best_shift(std::size_t stretch, std::size_t least, std::size_t most) const {
  const Stretch& fields = stretches_[stretch];
  std::size_t best = least, best_fit = fitting(fields, least);
  Field in_doubt = field_count;  // none
  for (std::size_t shift = least + 1; shift <= most; ++shift) {
    const std::size_t fit = fitting(fields, shift);
    if (fit > best_fit) {
      best = shift;
      best_fit = fit;
      in_doubt = field_count;
    } else if (fit == best_fit && fit > 0) {
      // Features are words too, and a '|' is far more usual among them than in other text.
      for (const Field field : fields)
        if (in_doubt == field_count && cell(field, shift) != cell(field, best) &&
            (stretch > constraints_stretch_ || field_forms[field].fits != is_word))
          in_doubt = field;
      if (stretch == constraints_stretch_) best = shift;
    }
  }
  if (in_doubt != field_count) fail_in_doubt(in_doubt);
  return best;
}

// Where no field stands between Constraints and other free text, it gets the most cells that make
// an expression.
void Row::find_constraints(std::span<const std::size_t> shifts) {
  const auto is_certain = [&](std::size_t i) {
    return i == 0 || i + 1 == shifts.size() || fitting(stretches_[i], shifts[i]) > 0;
  };
  const std::size_t own = constraints_stretch_;
  std::size_t next = own;
  while (!is_certain(next)) ++next;
  const std::size_t least = shifts[own - 1], most = shifts[next];
  const auto take = [&](std::size_t first, std::size_t last) {
    constraints_ = cell(constraints, first);
    while (first < last) constraints_.append("|").append(cell(constraints, ++first));
  };
  if (!is_certain(own - 1) || next != own) {
    constexpr std::size_t most_bars_to_try = 100;
    if (most - least > most_bars_to_try) fail_in_doubt(constraints);
    for (std::size_t first = least; first <= (is_certain(own - 1) ? least : most); ++first)
      for (std::size_t last = most + 1; last-- > (next == own ? most : first);) {
        take(first, last);
        if (parse_features(constraints_)) return;
      }
  }
  take(least, most);
}

void Row::fail_in_doubt(Field field) const {
  table_.fail(
      fmt::format("a '|' in free text leaves open which cell is {}; have sacct print columns such "
                  "as JobName and Comment last",
                  field_forms[field].name));
}

}  // namespace canopy::sim::sacct
