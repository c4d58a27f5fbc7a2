// For tests of what bad input is told.
#pragma once

#include <string>
#include <string_view>

#include "resource/error.hpp"

namespace canopy {

// The message of the InputError that the work throws, or "accepted".
template <class Work>
std::string complaint_of(Work work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

inline std::string repeated(std::string_view piece, std::size_t times) {
  std::string text;
  while (times-- > 0) text += piece;
  return text;
}

}  // namespace canopy
