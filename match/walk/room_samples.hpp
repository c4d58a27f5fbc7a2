// What each node has free at evenly spaced instants, in a byte for each type. A job can start on a
// node only if there is room at every instant that it would cover. That is tested for many nodes at
// once, so the search for a start reads the planners of few. Unlike a StartTimeIndex, one table
// serves jobs of all shapes.
#pragma once

#include <array>
#include <map>

#include "match/walk/indexed_entry.hpp"

namespace canopy {

class RoomSamples {
 public:
  // A byte for each of so many nodes. Loops of a fixed length become vector instructions.
  static constexpr std::size_t lane_width = 64;
  using Lane = std::array<std::uint8_t, lane_width>;
  using Instant = std::int64_t;  // counted from the epoch

  explicit RoomSamples(const Ledger& ledger);

  // Makes the table up to date, and fit for jobs like this one.
  void prepare(const Ledger& ledger, std::span<const Total> needs, Duration duration);
  // What it has cost since the last call, as a number of nodes whose planners could have been read.
  Amount take_cost() { return std::exchange(cost_, 0); }
  // A sieve has looked as far as it would, and all planners have to be read after all.
  void note_use_in_vain() { cost_ += 3 * std::ssize(nodes_); }

  std::span<const TreePosition> nodes() const { return nodes_; }
  std::size_t lanes() const { return (nodes_.size() + lane_width - 1) / lane_width; }
  Duration spacing() const { return Duration{Instant{1} << spacing_bits_}; }
  Time time_of(Instant instant) const { return epoch + instant * spacing(); }
  Instant first_from(Time time) const {
    return (seconds_of(time) + spacing().count() - 1) >> spacing_bits_;
  }

  // A node that has so much free has at least this byte in this row.
  struct Level {
    std::size_t row;
    std::uint8_t least;
  };
  // Nothing if the type is not sampled.
  std::optional<Level> level_of(Total need) const;
  // The rows of one instant, one after the other, each of lanes(). They last until prepare().
  const Lane* rows_at(const Ledger& ledger, Instant instant);

 private:
  // The instants are sampled in pages, when a search first comes to them.
  static constexpr Instant page_length = 32;
  using Pages = std::map<Instant, std::vector<Lane>>;  // by their first
  struct SampledType {
    TypeId type;
    Amount unit;  // what a byte counts
  };

  void add_nodes(const Tree& tree, TreePosition top);
  void add_type(const Tree& tree, TypeId type);
  void catch_up(const Ledger& ledger);
  void sample(const Ledger& ledger, std::size_t node, Pages::value_type& page, Window window);

  std::vector<TreePosition> nodes_;  // rising
  FewOf<SampledType> types_;         // by row
  Pages pages_;
  int spacing_bits_ = 0, least_spacing_bits_ = 0;
  double usual_bits_ = 0;  // of the durations of late
  std::uint64_t changes_seen_ = 0;
  Amount cost_ = 0;
};

// Goes through the instants for one job, and lets each node through once it has had room for as
// many in a row as the job would cover.
class RoomSieve {
 public:
  // The duration must not be shorter than the spacing.
  RoomSieve(const Ledger& ledger, RoomSamples& samples, std::span<const Total> needs,
            Duration duration, Time from);

  // The job cannot start before this on any node that is still held back. Without any, the horizon.
  Time earliest() const;
  // Looks at one more instant. Returns the nodes that come through, until the next call.
  std::span<const TreePosition> advance();

 private:
  using Lane = RoomSamples::Lane;
  struct Progress {
    Lane in_a_row{};
    Lane is_held_back{};
  };

  bool count_instant(Progress& progress, const Lane* rows) const;

  const Ledger& ledger_;
  RoomSamples& samples_;
  FewOf<RoomSamples::Level> levels_;
  const Time from_;
  const std::uint8_t covered_;  // the job covers at least so many instants
  RoomSamples::Instant next_, last_;
  std::vector<Progress> progress_;  // by lane
  std::size_t held_back_;
  std::vector<TreePosition> through_;
};

}  // namespace canopy
