// A set of CPUs or NUMA nodes as hwloc writes it: words of 32 bits, the highest first, as in
// "0x000000ff,,0x00000001". An empty word is zero, and a first word of "0xf...f" never ends.
#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdint>
#include <optional>
#include <vector>

#include "resource/text/split.hpp"

namespace canopy::hwloc {

class Bitmap {
 public:
  static Bitmap everything() {
    Bitmap set;
    set.is_endless_ = true;
    return set;
  }

  // Nothing if the text is not a set.
  static std::optional<Bitmap> parse(std::string_view text) {
    Bitmap set;
    bool is_valid = true;
    set.is_endless_ = text.starts_with(endless_word);
    for_each_piece(text, ',', [&](std::string_view word) {
      if (word == endless_word) word = "ffffffff";
      if (word.starts_with("0x")) word.remove_prefix(2);
      const auto read = std::from_chars(word.begin(), word.end(), set.words_.emplace_back(), 16);
      is_valid &= word.empty() || (read.ec == std::errc{} && read.ptr == word.end());
    });
    std::ranges::reverse(set.words_);
    while (!set.words_.empty() && set.words_.back() == 0) set.words_.pop_back();
    return is_valid ? std::optional(std::move(set)) : std::nullopt;
  }

  // The lowest member, or SIZE_MAX.
  std::size_t first() const {
    for (std::size_t i = 0; i < words_.size(); ++i)
      if (words_[i] != 0) return i * 32 + std::countr_zero(words_[i]);
    return SIZE_MAX;
  }

  bool intersects(const Bitmap& other) const {
    for (std::size_t i = 0; i < words_.size(); ++i)
      if ((words_[i] & other.word(i)) != 0) return true;
    return is_endless_ && other.words_.size() > words_.size();
  }

  bool operator==(const Bitmap&) const = default;

 private:
  static constexpr std::string_view endless_word = "0xf...f";

  std::uint32_t word(std::size_t i) const {
    if (i < words_.size()) return words_[i];
    return is_endless_ ? UINT32_MAX : 0;
  }

  std::vector<std::uint32_t> words_;  // the lowest first
  bool is_endless_ = false;
};

}  // namespace canopy::hwloc
