// Rows of cells under a header, as programs write them and as spreadsheets save them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "utils/sim/logs/lines.hpp"
#include "utils/sim/logs/numbers.hpp"

namespace canopy::sim {

// Names are compared by their letters and digits alone: "Job ID" is "job_id".
std::string column_key(std::string_view name);

struct Header {
  std::vector<std::string> names;
  char separator = ',';
  std::size_t line = 0;   // 0 if the names do not come from the file
  std::size_t known = 0;  // how many of the names were looked for
};

// The line near the top, and the separator, that give the most of these names.
Header find_header(const LineReader& lines, std::span<const std::string_view> names);

struct Column {
  static constexpr std::size_t absent = SIZE_MAX;

  std::string_view name;
  std::size_t index = absent;

  explicit operator bool() const { return index != absent; }
};

// Every complaint is an InputError with the file, the line and the name of the column.
class Table {
 public:
  // Reads up to the first row.
  Table(LineReader& lines, Header header);

  const Header& header() const { return header_; }
  Column find(std::string_view name);
  Column require(std::string_view name);
  // The names that nobody has looked for, and "column 3" for one with cells but no name.
  std::vector<std::string> unused_columns() const;

  // For text that is never quoted: quotes are ordinary characters, and a row may have more cells
  // than the header, or fewer.
  void read_verbatim() { verbatim_ = true; }
  // Moves on, past empty rows and repeats of the header. False at the end.
  bool next_row();
  // Joins the next lines to a row that is too short, as if its last cell held line breaks. False if
  // they run out, or one of them is wide enough to be a row of its own.
  bool complete_row();
  // Throws if the row is too short, or too long for a table that is not read verbatim.
  void check_width() const;
  std::uint32_t line() const { return line_; }
  std::span<const std::string_view> cells() const { return cells_; }

  // Without the blanks around it, and empty for an absent column.
  std::string_view text(Column column) const { return column ? cells_[column.index] : ""; }
  std::string_view required_text(Column column) const;
  // Nothing for an empty cell.
  std::optional<double> number(Column column, Range range) const;
  std::optional<std::int64_t> whole(Column column, Range range) const;
  double required_number(Column column, Range range) const;

  [[noreturn]] void fail(const std::string& cause) const;
  [[noreturn]] void must_be(Column column, std::string_view wanted) const;

 private:
  void pass_title(std::string_view line);
  void split_quoted(std::string_view first_line);
  bool repeats_header() const;
  std::optional<double> number_with_mark(Column column) const;

  LineReader& lines_;
  Header header_;
  std::vector<std::string> keys_;
  std::vector<bool> used_;
  std::vector<std::size_t> blank_;  // the columns that have no name, and so far no cell
  std::vector<std::string_view> cells_;
  std::string unquoted_;
  std::uint32_t line_ = 0;
  bool verbatim_ = false;
};

}  // namespace canopy::sim
