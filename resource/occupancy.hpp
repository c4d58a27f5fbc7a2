// Which members of one block of siblings are held, over time.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "resource/tree.hpp"

namespace canopy {

class Occupancy {
 public:
  // The state from `start` until the next slice. The last slice is empty.
  struct Slice {
    Time start;
    Mask held = 0;
    Mask whole = 0;  // those of `held` that are held with all beneath them

    friend bool operator==(const Slice&, const Slice&) = default;
  };

  void hold(Window window, Mask held, Mask whole);
  void release(Window window, Mask held);

  // The slice that covers `time`, or the first one if none does, and all later ones.
  std::span<const Slice> from(Time time) const {
    auto slice = slices_.begin();
    if (slices_.size() > 1 && slices_[1].start <= time)
      slice = std::ranges::upper_bound(slices_, time, {}, &Slice::start) - 1;
    return {slice, slices_.end()};
  }

  Slice at(Time time) const {
    const auto slices = from(time);
    return slices.empty() || slices.front().start > time ? Slice{time} : slices.front();
  }

  // The members that are held at any moment of the window.
  Mask held_during(Window window) const {
    Mask held = 0;
    for (const Slice& slice : from(window.start)) {
      if (slice.start >= window.end) break;
      held |= slice.held;
    }
    return held;
  }

  friend bool operator==(const Occupancy&, const Occupancy&) = default;

 private:
  template <class Change>
  void change(Window window, Change apply);
  std::size_t split_at(Time time);

  std::vector<Slice> slices_;
};

}  // namespace canopy
