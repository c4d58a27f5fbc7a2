// Lists, plurals and large numbers, as people read them.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "resource/text/number.hpp"
#include "resource/text/split.hpp"

namespace canopy {

template <class Items, class Write = std::identity>
std::string joined(const Items& items, std::string_view separator, Write write = {}) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : separator).append(write(item));
  return text;
}

inline std::string plural_of(const std::string& noun) {
  return noun + (noun.ends_with("ch") || noun.ends_with('s') || noun.ends_with('x') ? "es" : "s");
}

// "28467.5" becomes "28,467.5".
inline std::string with_thousands_marked(std::string number) {
  std::size_t at = cut_at(number, '.').before.size();
  for (; at > 3 && is_digit(number[at - 4]); at -= 3) number.insert(at - 3, 1, ',');
  return number;
}

}  // namespace canopy
