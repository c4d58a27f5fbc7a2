// Measures what the engine reports about its own speed. No answer depends on it.
#pragma once

#include <chrono>

namespace canopy {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

}  // namespace canopy
