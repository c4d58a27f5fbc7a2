// Sets of non-negative integers, written as in Flux RFC 22: "0-3,7".
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace canopy {

// Both ends are included.
struct IdRange {
  std::int64_t first, last;

  // Unsigned, so that the widest range has a size.
  std::uint64_t size() const { return static_cast<std::uint64_t>(last - first) + 1; }
  friend bool operator==(IdRange, IdRange) = default;
};

// "3" or "3-7", leading zeros allowed. Throws InputError, with the cause alone.
IdRange parse_id_range(std::string_view text);

// Ranges stay ranges, so "0-9999999999" is small. Check size() before visiting every id.
class Idset {
 public:
  Idset() = default;
  // Throws InputError, with the cause alone.
  explicit Idset(std::string_view text);
  // The union of ranges in any order.
  explicit Idset(std::vector<IdRange> ranges);

  // Adds ids that do not begin before the last range of the set.
  void push_back(IdRange range) {
    if (!ranges_.empty() && range.first - 1 <= ranges_.back().last)
      ranges_.back().last = std::max(ranges_.back().last, range.last);
    else
      ranges_.push_back(range);
  }
  void push_back(std::int64_t id) { push_back({id, id}); }
  void clear() { ranges_.clear(); }

  bool empty() const { return ranges_.empty(); }
  std::uint64_t size() const;
  bool contains(std::int64_t id) const;
  // Rising, with a gap between any two.
  std::span<const IdRange> ranges() const { return ranges_; }

  template <class Visit>
  void for_each(Visit&& visit) const {
    for (const IdRange range : ranges_)
      for (std::uint64_t i = 0; i < range.size(); ++i)
        visit(range.first + static_cast<std::int64_t>(i));
  }

  void append_to(std::string& out) const;
  std::string text() const;

  friend bool operator==(const Idset&, const Idset&) = default;

 private:
  std::vector<IdRange> ranges_;
};

}  // namespace canopy
