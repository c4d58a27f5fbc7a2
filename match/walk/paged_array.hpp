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
  explicit PagedArray(Value blank) : blank_(blank) {}

  Value operator[](std::size_t index) const {
    const std::uint32_t start = page_start(index);
    return start == unwritten ? blank_ : values_[start + index % page_size];
  }

  void set(std::size_t index, Value value) {
    if (page_start(index) == unwritten) {
      if (value == blank_) return;
      page_starts_.resize(std::max(page_starts_.size(), index / page_size + 1), unwritten);
      page_starts_[index / page_size] = values_.size();
      values_.resize(values_.size() + page_size, blank_);
    }
    values_[page_start(index) + index % page_size] = value;
  }

  // Changes an element unless it is blank, with all its page.
  template <class Change>
  void change_if_written(std::size_t index, Change change) {
    if (const std::uint32_t start = page_start(index); start != unwritten)
      change(values_[start + index % page_size]);
  }
  bool is_blank() const { return values_.empty(); }

  void clear() {
    page_starts_.clear();
    values_.clear();
  }

  std::size_t bytes() const {
    return page_starts_.size() * sizeof(std::uint32_t) + values_.capacity() * sizeof(Value);
  }

 private:
  static constexpr std::size_t page_size = 32;
  static constexpr std::uint32_t unwritten = ~0U;

  std::uint32_t page_start(std::size_t index) const {
    return index / page_size < page_starts_.size() ? page_starts_[index / page_size] : unwritten;
  }

  Value blank_;
  std::vector<std::uint32_t> page_starts_;  // in values_, up to the last page that is written
  std::vector<Value> values_;
};

}  // namespace canopy
