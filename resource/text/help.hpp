// The lists of choices in a program's --help.
#pragma once

#include <fmt/core.h>

#include <ranges>
#include <string>
#include <string_view>

namespace canopy {

// One line for each row of a table: its `name`, and the member that `text` points to.
template <class Table, class Text>
std::string describe_rows(std::string_view title, const Table& rows, Text text) {
  std::string help = fmt::format("\n{}:\n", title);
  for (const auto& row : rows) help += fmt::format("  {:16}  {}\n", row.name, row.*text);
  return help;
}

template <class Table>
std::string describe_rows(std::string_view title, const Table& rows) {
  return describe_rows(title, rows, &std::ranges::range_value_t<Table>::summary);
}

}  // namespace canopy
