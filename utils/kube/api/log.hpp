// The program's log, on standard error. No credential may be given to it.
#pragma once

#include <cstdio>

#include "resource/text/quote.hpp"
#include "utils/kube/objects/fields.hpp"

namespace canopy::kube {

inline Time time_now() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

inline void log(std::string_view text) {
  std::fputs((timestamp(time_now()) + ' ' + printable(text) + '\n').c_str(), stderr);
}

}  // namespace canopy::kube
