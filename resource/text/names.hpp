// Looking up what the user named, with a helpful message if there is no such thing.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "resource/error.hpp"

namespace canopy {

// Only ASCII letters change, whatever the locale.
std::string lower_case(std::string_view text);

// The known name that `name` is most likely a slip for, if any is close.
std::optional<std::string_view> nearest_name(std::string_view name,
                                             std::span<const std::string_view> known);

// "unknown policy 'lo'; did you mean 'low'? (known: first, high, low)"
std::string unknown_name(std::string_view what, std::string_view name,
                         std::span<const std::string_view> known);

// The row of a table whose `name` member is this name. Throws InputError with unknown_name.
template <class Table>
const auto& row_named(const Table& table, std::string_view name, std::string_view what) {
  for (const auto& row : table)
    if (row.name == name) return row;
  std::vector<std::string_view> known;
  known.reserve(std::size(table));
  for (const auto& row : table) known.emplace_back(row.name);
  throw InputError(unknown_name(what, name, known));
}

}  // namespace canopy
