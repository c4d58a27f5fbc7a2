// An array that stores each run of like elements once. The cores of a socket differ only in numbers
// that count up, so a machine takes memory, and time to load, for its sockets and not for its
// cores. Reading an element costs one count of bits more than in a plain array.
#pragma once

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstdint>
#include <vector>

namespace canopy {

// In a run, all elements are equal or, if the type has that member, each is `after(1)` of the one
// before. That must count modulo a power of two, since it is also asked to go back.
template <class Value>
class RunArray {
 public:
  std::size_t size() const { return size_; }
  [[gnu::always_inline]] Value operator[](std::size_t index) const {
    return after(origins_[run_of(index)], index);
  }

  // How many elements from this one on are known to be of its run: at least 1, and at most 64.
  std::size_t run_length(std::size_t index) const {
    const std::uint64_t later_starts = chunks_[index / width].starts >> index % width >> 1;
    return std::min(
        {std::size_t(std::countr_zero(later_starts)) + 1, width - index % width, size_ - index});
  }

  // A guess that is too high costs nothing, since memory that is never touched is never provided.
  void reserve(std::size_t size) { origins_.reserve(size / 4); }

  // Adds a run that begins with `first`.
  void append(Value first, std::size_t count = 1) {
    const Value origin = after(first, -size_);
    for (const std::size_t end = size_ + count; size_ < end;) {
      if (size_ % width == 0) {
        start_chunk(origin);
      } else if (chunks_.back().starts == all || run_of(size_) + 1 != origins_.size()) {
        own_origin(size_++) = origin;
        continue;
      } else if (origins_.back() != origin) {
        chunks_.back().starts |= std::uint64_t{1} << size_ % width;
        origins_.push_back(origin);
      }
      size_ = std::min(end, chunks_.size() * width);
    }
  }
  void grow_to(std::size_t size, Value blank) {
    if (size > size_) append(blank, size - size_);
  }

  // The index may be the size.
  void set(std::size_t index, Value value) {
    assert(index <= size_);
    if (index == size_)
      append(value);
    else if ((*this)[index] != value)
      own_origin(index) = after(value, -index);
  }

 private:
  static constexpr std::size_t width = 64;
  static constexpr std::uint64_t all = ~std::uint64_t{0};

  // So many elements in a row. No run reaches from one chunk into the next.
  struct Chunk {
    std::uint64_t starts;    // has a bit for each element with which a run begins
    std::size_t run_before;  // the number of its first run, less 1; the others follow
  };

  static Value after(Value value, std::size_t steps) {
    if constexpr (requires { value.after(steps); })
      return value.after(steps);
    else
      return value;
  }

  [[gnu::always_inline]] std::size_t run_of(std::size_t index) const {
    const Chunk& chunk = chunks_[index / width];
    return chunk.run_before + std::popcount(chunk.starts << (width - 1 - index % width));
  }

  void start_chunk(Value origin) {
    chunks_.push_back({1, origins_.size() - 1});
    origins_.push_back(origin);
  }

  // A chunk that is to change gets a run for each element, once, so that no other run has to move.
  Value& own_origin(std::size_t index) {
    if (Chunk& chunk = chunks_[index / width]; chunk.starts != all) {
      const std::size_t run_before = origins_.size() - 1, first = index - index % width;
      for (std::size_t each = first; each < first + width; ++each)
        origins_.push_back(origins_[run_of(each)]);
      chunk = {all, run_before};
    }
    return origins_[run_of(index)];
  }

  std::vector<Chunk> chunks_;
  std::vector<Value> origins_;  // by run: what its element would be at index 0
  std::size_t size_ = 0;
};

}  // namespace canopy
