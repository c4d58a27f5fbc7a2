// The nodes on which something has been freed of late. A reservation that could not move forward
// can do so later only by using one of them, so after the end of a job few nodes need a look.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "resource/ledger.hpp"

namespace canopy {

struct FreedNode {
  std::uint64_t change;  // its number in the journal
  TreePosition node;
  Window window;

  Window starts_that_use_it(Duration duration, Time deadline) const {
    return {window.start - duration + Duration{1}, std::min(window.end, deadline)};
  }

  // No stretch that touches the window, and in which so many eighths of the node's cores are free,
  // is longer. Most of what is freed is a sliver, which this tells once for all who wait. A stretch
  // that has grown since touches a later FreedNode.
  Duration longest_room(const Ledger& ledger, unsigned eighths) const {
    std::optional<Duration>& known = rooms[eighths - 1];
    return known ? *known : known.emplace(measure_room(ledger, eighths));
  }
  Duration measure_room(const Ledger& ledger, unsigned eighths) const;

  mutable std::array<std::optional<Duration>, 8> rooms{};
};

// From the first to the last of `starts` at which a job could use one of them. It may be empty.
Window starts_that_use_any(std::span<const FreedNode> nodes, Duration duration, Window starts);

// It holds until vertices join or leave.
class FreedNodes {
 public:
  explicit FreedNodes(const Ledger& ledger);

  // Those since the journal had that many changes. Gives nothing if that is too long ago, or if a
  // whole rack or something outside nodes has been freed since.
  std::optional<std::span<const FreedNode>> since(const Ledger& ledger, std::uint64_t changes);

 private:
  void catch_up(const Ledger& ledger);

  std::vector<FreedNode> freed_;  // by rising change
  std::uint64_t changes_seen_, complete_from_;
};

}  // namespace canopy
