// Exact results for subtrees, each kept until something in its subtree is booked, is freed or
// changes its status. A question about the whole machine then costs only what has changed since it
// was last asked. It must be asked for a window that starts now, or always of the idle machine.
#pragma once

#include <unordered_map>

#include "match/rules/availability.hpp"
#include "match/walk/reserved_subtrees.hpp"

namespace canopy {

// What a result is of: one vertex with all beneath it, or all members of a block together.
struct Subtrees {
  Subtrees(BlockBit at) : block(at.block), bit(at.bit) {}
  Subtrees(BlockId block) : block(block), bit(block_width) {}

  bool is_block() const { return bit == block_width; }
  Mask members() const { return is_block() ? ~Mask{0} : Mask{1} << bit; }
  std::size_t number() const { return index_of(block) * (block_width + 1) + bit; }

  BlockId block;
  unsigned bit;
};

// The half of a memo that does not depend on the type of its results: which of them still hold.
class Memo {
 public:
  explicit Memo(const Ledger& ledger);
  virtual ~Memo() = default;

  // Forgets what has changed since the last call. The calls that follow are about this window.
  void open(const Ledger& ledger, const MatchWindow& window, const ReservedSubtrees& reserved);
  void forget(BlockId block, Mask members);
  // For a subtree of which the job itself has claimed a part: neither what was found there before
  // this call holds, nor what is found until the next open().
  void set_aside(BlockBit at);
  std::size_t bytes() const { return known_.bytes() + result_bytes_; }

 protected:
  // A result holds for the window that it was found for, and for all that end by `clear_until`.
  // That is the epoch if its own window met a reservation, since then no other is sure to be like
  // it.
  struct Validity {
    MatchWindow window;
    Time clear_until;
  };

  bool is_known(Subtrees where) const {
    const Known known = known_[index_of(where.block)];
    return where.is_block() ? known.block : (known.members & where.members()) != 0;
  }
  bool holds(const Validity& validity) const {
    return validity.window == window_ || (window_ && window_->end <= validity.clear_until);
  }
  Validity note_known(Subtrees where);

  std::size_t result_bytes_ = 0;

 private:
  struct Known {
    Mask members = 0;
    bool block = false;

    friend bool operator==(Known, Known) = default;
  };

  std::uint64_t changes_seen_;
  MatchWindow window_;
  const ReservedSubtrees* reserved_ = nullptr;
  PagedArray<Known> known_{{}};  // by block
  std::vector<BlockBit> set_aside_;
};

template <class Result>
class SubtreeMemo final : public Memo {
 public:
  using Memo::Memo;

  const Result* find(Subtrees where) const {
    if (!is_known(where)) return nullptr;
    const Record& record = records_.at(where.number());
    return holds(record.validity) ? &record.result : nullptr;
  }

  const Result& keep(Subtrees where, Result result) {
    const auto [row, is_new] = records_.try_emplace(where.number());
    Record& record = row->second;
    result_bytes_ += bytes_of(result) - (is_new ? 0 : bytes_of(record.result));
    record = {std::move(result), note_known(where)};
    return record.result;
  }

  template <class Count>
  const Result& find_or_count(Subtrees where, Count count) {
    const Result* known = find(where);
    return known ? *known : keep(where, count());
  }

 private:
  struct Record {
    Result result;
    Validity validity;
  };

  static std::size_t bytes_of(const Result& result) {
    constexpr std::size_t row = sizeof(Record) + 4 * sizeof(void*);
    if constexpr (requires { result.heap_bytes(); }) return row + result.heap_bytes();
    return row;
  }

  std::unordered_map<std::size_t, Record> records_;
};

}  // namespace canopy
