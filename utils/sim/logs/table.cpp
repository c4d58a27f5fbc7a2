#include "utils/sim/logs/table.hpp"

#include <algorithm>

#include "resource/error.hpp"
#include "resource/text/names.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"
#include "resource/text/wording.hpp"

namespace canopy::sim {
namespace {

constexpr std::string_view separators = ",;\t|";
constexpr std::size_t lines_to_find_a_header_in = 30;

void split_plain(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  // Cells are short, so this loop is quicker than a search for each separator.
  const char* start = line.data();
  for (const char& c : line) {
    if (c != separator) continue;
    cells.push_back(trimmed({start, &c}));
    start = &c + 1;
  }
  cells.push_back(trimmed({start, line.data() + line.size()}));
}

// Undoes the quoting of RFC 4180, line by line. Cells are parted by NULs, which no line holds.
class Unquoter {
 public:
  Unquoter(char separator, std::string& out) : separator_(separator), out_(out) { out_.clear(); }

  // False if the line ends inside quotes, so that the row goes on in the next.
  bool add(std::string_view line) {
    if (state_ == State::quoted) out_ += '\n';
    for (const char c : line) add(c);
    return state_ != State::quoted;
  }

 private:
  enum class State { opening, plain, quoted, closing };

  void add(char c) {
    if (state_ == State::quoted && c == '"') {
      state_ = State::closing;
    } else if (state_ == State::quoted) {
      out_ += c;
    } else if (c == separator_) {
      out_ += '\0';
      state_ = State::opening;
    } else if (c == '"' && state_ != State::plain) {
      if (state_ == State::closing) out_ += c;
      state_ = State::quoted;
    } else {
      out_ += c;
      if (state_ != State::opening || !is_blank(c)) state_ = State::plain;
    }
  }

  char separator_;
  std::string& out_;
  State state_ = State::opening;
};

std::vector<std::string> cells_of(std::string_view line, char separator) {
  std::string unquoted;
  Unquoter(separator, unquoted).add(line);
  std::vector<std::string> cells;
  for_each_piece(unquoted, '\0', [&](std::string_view cell) { cells.emplace_back(trimmed(cell)); });
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

// "1,234" is a thousand and more in one country, and little more than one in the next.
bool could_group_thousands(std::string_view number, char mark) {
  if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
  const auto [before, after] = cut_at(number, mark);
  return after && after->size() == 3 && parse_digits(*after) && before.size() <= 3 &&
         parse_digits(before) && !before.starts_with('0');
}

}  // namespace

std::string column_key(std::string_view name) {
  std::string key = lower_case(name);
  std::erase_if(key, [](char c) { return !is_digit(c) && (c < 'a' || c > 'z'); });
  return key;
}

Header find_header(const LineReader& lines, std::span<const std::string_view> names) {
  std::vector<std::string> keys;
  for (const std::string_view name : names) keys.push_back(column_key(name));
  const auto is_known = [&](const std::string& name) {
    return std::ranges::find(keys, column_key(name)) != keys.end();
  };

  Header best;
  std::optional<std::string_view> rest = lines.head();
  for (std::size_t line = 1; rest && line <= lines_to_find_a_header_in; ++line) {
    const auto [text, after] = cut_at(*rest, lines.line_end());
    rest = after;
    for (const char separator : separators) {
      if (separator != best.separator && text.find(separator) == std::string_view::npos) continue;
      auto cells = cells_of(text, separator);
      const std::size_t known = std::ranges::count_if(cells, is_known);
      if (known > best.known) best = {std::move(cells), separator, line, known};
    }
  }
  return best;
}

Table::Table(LineReader& lines, Header header)
    : lines_(lines), header_(std::move(header)), used_(header_.names.size()) {
  for (const std::string& name : header_.names) keys_.push_back(column_key(name));
  for (std::size_t i = 0; i < keys_.size(); ++i)
    if (header_.names[i].empty()) blank_.push_back(i);
  while (lines_.number() + 1 < header_.line) pass_title(lines_.next().value_or(""));
  if (header_.line > 0) lines_.next();
  line_ = header_.line;
}

// A title may be skipped, but not a record that sorting has moved above the header.
void Table::pass_title(std::string_view line) {
  const auto cells = cells_of(line, header_.separator);
  const auto is_number = [](const std::string& cell) { return parse_number(cell).has_value(); };
  const bool has_numbers = std::ranges::any_of(cells, is_number);
  if (has_numbers && (is_number(cells.front()) || cells.size() >= header_.names.size() - 1) &&
      cells.size() > 1 && !line.starts_with('#'))
    lines_.fail(fmt::format("a record lies above the header, which is on line {}", header_.line));
}

Column Table::find(std::string_view name) {
  const std::string key = column_key(name);
  const auto found = std::ranges::find(keys_, key);
  if (found == keys_.end()) return {name};
  if (std::ranges::count(keys_, key) > 1) fail(fmt::format("two columns are named {}", name));
  const std::size_t index = found - keys_.begin();
  used_[index] = true;
  return {name, index};
}

Column Table::require(std::string_view name) {
  if (const Column column = find(name)) return column;
  if (header_.names.empty())
    throw InputError(lines_.file(),
                     fmt::format("has no header row with the column {}, among names parted by "
                                 "commas, semicolons, tabs or '|'",
                                 name));
  fail(fmt::format("the column {} is missing from {}", name, quote(joined(header_.names, ", "))));
}

std::vector<std::string> Table::unused_columns() const {
  std::vector<std::string> unused;
  for (std::size_t i = 0; i < used_.size(); ++i)
    if (const std::string& name = header_.names[i];
        !used_[i] && !std::ranges::binary_search(blank_, i))
      unused.push_back(name.empty() ? fmt::format("column {}", i + 1) : name);
  return unused;
}

bool Table::next_row() {
  while (const auto text = lines_.next()) {
    line_ = lines_.number();
    if (verbatim_ || text->find('"') == std::string_view::npos)
      split_plain(*text, header_.separator, cells_);
    else
      split_quoted(*text);
    if (std::ranges::all_of(cells_, &std::string_view::empty) || repeats_header()) continue;
    if (!verbatim_) check_width();
    std::erase_if(blank_, [&](std::size_t i) { return i < cells_.size() && !cells_[i].empty(); });
    return true;
  }
  return false;
}

bool Table::complete_row() {
  std::string row;
  for (const std::string_view cell : cells_) row.append(cell) += header_.separator;
  row.pop_back();
  for (std::size_t cells = cells_.size(); cells < keys_.size();) {
    const auto text = lines_.next();
    if (!text || row.size() > limits::log_line_bytes) return false;
    const std::size_t separators = std::ranges::count(*text, header_.separator);
    if (separators + 1 >= keys_.size()) return false;
    (row += '\n').append(*text);
    cells += separators;
  }
  unquoted_ = std::move(row);
  split_plain(unquoted_, header_.separator, cells_);
  return true;
}

void Table::split_quoted(std::string_view first_line) {
  Unquoter unquoter(header_.separator, unquoted_);
  for (std::optional text = first_line; !unquoter.add(*text);) {
    text = lines_.next();
    if (text && unquoted_.size() <= limits::log_line_bytes) continue;
    const std::size_t cell = std::ranges::count(unquoted_, '\0');
    fail(fmt::format("the quote in {} is never closed",
                     cell < keys_.size() ? printable(header_.names[cell]) : "the last cell"));
  }
  split_plain(unquoted_, '\0', cells_);
}

// As in files that were joined end to end.
bool Table::repeats_header() const {
  if (cells_.size() < keys_.size() || (!cells_[0].empty() && is_digit(cells_[0].back())))
    return false;
  for (std::size_t i = 0; i < keys_.size(); ++i)
    if (column_key(cells_[i]) != keys_[i]) return false;
  return true;
}

void Table::check_width() const {
  const std::size_t width = keys_.size();
  if (cells_.size() < width)
    fail(fmt::format("the row ends before the column {}: it has {} of {} cells",
                     printable(header_.names[cells_.size()]), cells_.size(), width));
  if (!verbatim_ && !std::ranges::all_of(cells().subspan(width), &std::string_view::empty))
    fail(fmt::format("the row goes on after the last column, {}; a cell that holds {} needs quotes",
                     printable(header_.names.back()), quote({&header_.separator, 1})));
}

std::string_view Table::required_text(Column column) const {
  if (text(column).empty()) fail(fmt::format("{} is empty", column.name));
  return text(column);
}

std::optional<double> Table::number(Column column, Range range) const {
  if (text(column).empty()) return std::nullopt;
  const auto digits = parse_integer(text(column));
  const auto number = digits ? static_cast<double>(*digits) : number_with_mark(column);
  if (!number || !range.holds(*number)) must_be(column, "a number " + range.text());
  return number;
}

std::optional<double> Table::number_with_mark(Column column) const {
  const std::string_view cell = text(column);
  // Spreadsheets part cells by semicolons in the countries where a point groups thousands.
  if (could_group_thousands(cell, ',') ||
      (header_.separator == ';' && could_group_thousands(cell, '.')))
    fail(
        fmt::format("{} is ambiguous: {} may hold a decimal mark or a thousands separator; write "
                    "it without the separator, or with a fourth decimal",
                    column.name, quote(cell)));
  if (const auto number = parse_number(cell)) return number;
  std::string with_point(cell);
  std::ranges::replace(with_point, ',', '.');
  if (std::ranges::count(with_point, '.') > 1)
    must_be(column, "a number without thousands separators");
  return parse_number(with_point);
}

std::optional<std::int64_t> Table::whole(Column column, Range range) const {
  const auto value = number(column, range);
  if (!value) return std::nullopt;
  if (*value != std::trunc(*value)) must_be(column, "a whole number");
  return rounded(*value);
}

double Table::required_number(Column column, Range range) const {
  required_text(column);
  return *number(column, range);
}

void Table::fail(const std::string& cause) const {
  if (line_ == 0) throw InputError(lines_.file(), cause);
  throw InputError(lines_.file(), line_, cause);
}

void Table::must_be(Column column, std::string_view wanted) const {
  fail(fmt::format("{} must be {}, got {}", column.name, wanted, quote(text(column))));
}

}  // namespace canopy::sim
