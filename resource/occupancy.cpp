#include "resource/occupancy.hpp"

namespace canopy {

void Occupancy::hold(Window window, Mask held, Mask whole) {
  change(window, [&](Slice& slice) {
    slice.held |= held;
    slice.whole |= whole;
  });
}

void Occupancy::release(Window window, Mask held) {
  change(window, [&](Slice& slice) {
    slice.held &= ~held;
    slice.whole &= ~held;
  });
}

template <class Change>
void Occupancy::change(Window window, Change apply) {
  if (slices_.capacity() == 0) slices_.reserve(2);
  const std::size_t first = split_at(window.start), last = split_at(window.end);
  for (std::size_t i = first; i < last; ++i) apply(slices_[i]);

  // Equal neighbours merge, so jobs that follow each other on the same members cost one slice.
  Slice before = first == 0 ? Slice{} : slices_[first - 1];
  std::size_t kept = first;
  for (std::size_t i = first; i <= last; ++i)
    if (slices_[i].held != before.held || slices_[i].whole != before.whole)
      before = slices_[kept++] = slices_[i];
  slices_.erase(slices_.begin() + kept, slices_.begin() + last + 1);
}

std::size_t Occupancy::split_at(Time time) {
  auto slice = std::ranges::lower_bound(slices_, time, {}, &Slice::start);
  if (slice == slices_.end() || slice->start != time) {
    const Slice before = slice == slices_.begin() ? Slice{} : slice[-1];
    slice = slices_.insert(slice, {time, before.held, before.whole});
  }
  return slice - slices_.begin();
}

}  // namespace canopy
