// An array that takes memory only for the pages that have been written to. So a cache with an
// element for each block of the machine is cheap to make, to clear and to keep.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace canopy {

template <class Value>
class PagedArray {
 public:
  // Every element starts as `blank`.
  PagedArray(std::size_t size, Value blank)
      : page_starts_(size / page_size + 1), values_(page_size, blank) {}

  void grow(std::size_t size) { page_starts_.resize(size / page_size + 1); }

  Value operator[](std::size_t index) const {
    return values_[page_starts_[index / page_size] + index % page_size];
  }

  void set(std::size_t index, Value value) {
    std::uint32_t& start = page_starts_[index / page_size];
    if (start == 0) {
      const Value blank = values_.front();
      if (value == blank) return;
      start = values_.size();
      values_.resize(start + page_size, blank);
    }
    values_[start + index % page_size] = value;
  }

  // Changes an element unless it is blank, with all its page.
  template <class Change>
  void change_if_written(std::size_t index, Change change) {
    if (const std::uint32_t start = page_starts_[index / page_size])
      change(values_[start + index % page_size]);
  }
  bool is_blank() const { return values_.size() == page_size; }

  void clear() {
    std::ranges::fill(page_starts_, 0);
    values_.resize(page_size);
  }

  std::size_t bytes() const {
    return page_starts_.size() * sizeof(std::uint32_t) + values_.capacity() * sizeof(Value);
  }

 private:
  static constexpr std::size_t page_size = 32;

  std::vector<std::uint32_t> page_starts_;
  std::vector<Value> values_;  // the first page is blank, and stands for all that are unwritten
};

}  // namespace canopy
