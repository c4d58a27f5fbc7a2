// The values of a state file as bytes, and the envelope around them. docs/state.md describes both.
// Errors give the cause alone.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "resource/error.hpp"

namespace canopy::state {

// Any change in what a body holds or means needs a new version, and the old ones stay readable.
inline constexpr std::uint32_t format_version = 3;

// The whole file for a body.
std::string sealed(std::string_view body, std::uint32_t version = format_version);
// The body of a file. Throws InputError if it is of another kind, cut, damaged or newer.
std::string_view unsealed(std::string_view file);
// Of a file that unsealed() has accepted.
std::uint64_t version_of(std::string_view file);

// A list of integers as stretches of equal steps. The columns of a regular machine have few.
class Series {
 public:
  struct Stretch {
    std::uint64_t length, step;  // steps wrap around, so no pair of values overflows
  };

  Series() = default;
  explicit Series(std::vector<Stretch> stretches) : stretches_(std::move(stretches)) {}

  const std::vector<Stretch>& stretches() const { return stretches_; }

  // A series is either filled or read.
  void push(std::int64_t value) {
    const std::uint64_t step = std::uint64_t(value) - last_;
    if (stretches_.empty() || stretches_.back().step != step) stretches_.push_back({0, step});
    ++stretches_.back().length;
    last_ = value;
  }
  std::int64_t next() {
    last_ += stretches_[at_].step;
    if (++used_ == stretches_[at_].length) {
      used_ = 0;
      ++at_;
    }
    return std::int64_t(last_);
  }

 private:
  std::vector<Stretch> stretches_;
  std::uint64_t last_ = 0, used_ = 0;
  std::size_t at_ = 0;
};

class Encoder {
 public:
  std::string_view bytes() const { return bytes_; }

  void number(std::uint64_t value);
  void integer(std::int64_t value);
  void real(float value);
  void text(std::string_view value);
  void series(const Series& values);
  // The count, then what put(item) writes for each.
  template <class Items, class Put>
  void list(const Items& items, Put put) {
    number(std::size(items));
    for (const auto& item : items) put(item);
  }

 private:
  std::string bytes_;
};

// Each call throws InputError if the bytes do not hold such a value.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  std::uint64_t number();
  // `what` names the number in the message.
  std::uint64_t number_up_to(std::uint64_t most, std::string_view what);
  bool flag() { return number_up_to(1, "a flag") == 1; }
  std::int64_t integer();
  float real();
  std::string_view text();
  // It is not spelled out, so a wrong length costs no memory.
  Series series(std::uint64_t length);
  // Of things that take at least a byte each.
  std::size_t count() { return number_up_to(rest_.size(), "a count"); }
  // Calls take() for each item of a list.
  template <class Take>
  void list(Take take) {
    for (std::size_t left = count(); left > 0; --left) take();
  }
  void require_end() const;

 private:
  std::string_view take_bytes(std::uint64_t size);

  std::string_view rest_;
};

[[noreturn]] void refuse_value(std::string_view what);

// A stored position in something of this size.
inline std::size_t index_within(std::int64_t index, std::size_t size, std::string_view what) {
  if (std::uint64_t(index) >= size) refuse_value(what);
  return index;
}

// An enum is stored as its position in a table of the format's own, never as its value.
template <class Table, class Value>
std::int64_t code_in(const Table& table, Value value) {
  return std::ranges::find(table, value) - std::begin(table);
}

template <class Table>
auto value_in(const Table& table, std::int64_t code, std::string_view what) {
  return table[index_within(code, std::size(table), what)];
}

}  // namespace canopy::state
