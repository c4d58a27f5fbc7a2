#include "utils/shell/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "resource/text/file.hpp"
#include "resource/text/names.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"

namespace canopy::shell {

std::int64_t integer_in(std::string_view word, std::string_view what, std::int64_t least,
                        std::int64_t most) {
  const auto number = parse_integer(word);
  if (number && *number >= least && *number <= most) return *number;
  throw InputError(
      fmt::format("{} must be an integer from {} to {}, got {}", what, least, most, quote(word)));
}

std::string_view one_of(std::string_view word, std::string_view what,
                        std::initializer_list<std::string_view> choices) {
  if (std::ranges::count(choices, word) == 0) throw InputError(unknown_name(what, word, choices));
  return word;
}

NamedFile::NamedFile(std::string_view name, std::size_t limit)
    : name_(name), text_(read_file(name_, limit)) {}

}  // namespace canopy::shell
