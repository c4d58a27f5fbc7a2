// The clock by which waits are measured, and waits that grow.
#pragma once

#include <algorithm>
#include <chrono>
#include <random>

namespace canopy::kube {

using Clock = std::chrono::steady_clock;
using Delay = std::chrono::milliseconds;

// The wait after so many failures in a row. It is a little random, so that clients that failed
// together do not all come back together.
inline Delay backoff(int failures, Delay longest) {
  static std::minstd_rand random{std::random_device()()};
  constexpr Delay shortest{125};
  const Delay full = std::min(shortest * (1 << std::min(failures, 16)), longest);
  return full - Delay{random() % (full.count() / 4 + 1)};
}

// Holds work that is not urgent to a small share of the time.
class Throttle {
 public:
  bool is_open() const { return Clock::now() >= open_from_; }
  void note_work_since(Clock::time_point began) {
    constexpr int time_per_work = 10;
    open_from_ = began + time_per_work * (Clock::now() - began);
  }

 private:
  Clock::time_point open_from_;
};

}  // namespace canopy::kube
