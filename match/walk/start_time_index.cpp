#include "match/walk/start_time_index.hpp"

#include <map>
#include <ranges>
#include <utility>

namespace canopy {

// Works out the free intervals of the members of one row.
class StartTimeIndex::Scanner {
 public:
  Scanner(const Ledger& ledger, const Entry& entry, Amount level)
      : ledger_(ledger),
        tree_(ledger.tree()),
        planners_(ledger.planners()),
        entry_(entry),
        level_(level) {}

  void rescan(Row& row, Mask members) {
    for (FreeInterval& interval : row.intervals) interval.members &= ~members;
    drop_empty(row);
    scan(row, {{ledger_.now(), horizon}, horizon, members});
  }

  // A booking can only shrink free intervals, and only those that it overlaps.
  void shrink(Row& row, Mask members, Window booked) {
    doubtful_.clear();
    for (FreeInterval& interval : row.intervals) {
      if ((interval.members & members) == 0 ||
          !booked.overlaps({interval.starts.start, interval.end}))
        continue;
      doubtful_.push_back({interval.starts, interval.end, interval.members & members});
      interval.members &= ~members;
    }
    if (doubtful_.empty()) return;
    drop_empty(row);
    for (const FreeInterval& interval : doubtful_) scan(row, interval);
  }

 private:
  // From this time on, a block or a divisible pool is in this state. It is named by where it lies
  // in the indexed vertex, so that the histories of two of one subtree class can be compared.
  struct StateChange {
    Time time;
    std::int64_t where;
    Mask state;

    friend bool operator==(const StateChange&, const StateChange&) = default;
  };

  static void drop_empty(Row& row) {
    std::erase_if(row.intervals,
                  [](const FreeInterval& interval) { return interval.members == 0; });
  }

  // Neighbours often have one history, and are then scanned as one.
  void scan(Row& row, const FreeInterval& bounds) {
    const Window range{bounds.starts.start, bounds.end};
    FreeInterval alike{bounds.starts, bounds.end, 0};
    for (Mask left = bounds.members; left != 0;) {
      const Mask members = booked_alike(row.block, left, range);
      left &= ~members;
      trace(tree_.member(row.block, std::countr_zero(members)), range);
      if (alike.members != 0 && next_history_ != history_) {
        scan_alike(row, alike);
        alike.members = 0;
      }
      history_.swap(next_history_);
      alike.members |= members;
    }
    if (alike.members != 0) scan_alike(row, alike);
  }

  // The lowest of the members and, if nothing inside it is booked or down, the others like that
  // which are held at the same times.
  Mask booked_alike(BlockId block, Mask members, Window range) const {
    const Mask first = members & -members;
    const auto is_plain = [&](unsigned bit) {
      return !planners_.has_down_beneath(tree_, tree_.member(block, bit));
    };
    Mask alike = members & ~planners_.in_use(block) & ~planners_.down(block);
    if ((alike & first) == 0 || !is_plain(std::countr_zero(first))) return first;
    for (const auto& slice : planners_.occupancy(block).from(range.start)) {
      if (slice.start >= range.end) break;
      alike &= slice.held & first ? slice.held : ~slice.held;
    }
    return alike;
  }

  // The end that can be reached never falls as the start rises, so one pass over each will do.
  void scan_alike(Row& row, const FreeInterval& bounds) {
    const TreePosition vertex = tree_.member(row.block, std::countr_zero(bounds.members));
    times_.assign({bounds.starts.start, bounds.end});
    for (const StateChange& change : history_) times_.push_back(change.time);
    std::ranges::sort(times_);
    times_.erase(std::unique(times_.begin(), times_.end()), times_.end());

    const Amount least = std::clamp<Amount>(entry_.idle_slots_of(row.subtree), 1, level_);
    const auto fits = [&](std::size_t start, std::size_t end) {
      return supply_at(PlannerAvailability(ledger_, Window{times_[start], times_[end]}), entry_,
                       vertex, least) >= least;
    };
    const std::size_t last = times_.size() - 1;
    std::optional<FreeInterval> open;
    for (std::size_t start = 0, end = 0; start < last && times_[start] < bounds.starts.end;
         ++start) {
      const std::size_t known = end = std::max(end, start);
      while (end < last && fits(start, end + 1))
        end = end == known && end + 2 < last && fits(start, last) ? last : end + 1;
      if (end == start) continue;
      const Time until = std::min(times_[start + 1], bounds.starts.end);
      if (open && open->end == times_[end]) {
        open->starts.end = until;
        continue;
      }
      if (open) add(row, *open);
      open = {{times_[start], until}, times_[end], bounds.members};
    }
    if (open) add(row, *open);
  }

  // Puts all that happens to the vertex during the range in next_history_.
  void trace(TreePosition vertex, Window range) {
    next_history_.clear();
    const BlockBit at = tree_.block_bit(vertex);
    // What is down is rare, so such a vertex is like no other.
    if ((planners_.down(at.block) & at.mask()) != 0 || planners_.has_down_beneath(tree_, vertex))
      next_history_.push_back({range.start, 0, index_of(vertex) + 2});
    trace_holds(at.block, at.mask(), range, 0);
    if (planners_.in_use(at.block) & at.mask()) trace_inside(vertex, vertex, range);
  }

  void trace_inside(TreePosition vertex, TreePosition position, Window range) {
    const BlockRange blocks = tree_.blocks(position);
    if (blocks.first == blocks.end) {
      const Timeline& parts = planners_.timeline(tree_.branch(position));
      for (std::optional time = range.start; time && *time < range.end;
           time = parts.next_change(*time))
        next_history_.push_back({*time, -offset_in(vertex, position) - 1,
                                 Mask(parts.used_at(*time, AggregatePlanners::own_column))});
    }
    for (std::uint32_t i = blocks.first; i < blocks.end; ++i) {
      const BlockId block{i};
      trace_holds(block, ~Mask{0}, range, offset_in(vertex, tree_.member(block, 0)));
      for (Mask used = planners_.in_use(block); used != 0;)
        trace_inside(vertex, tree_.member(block, pop_lowest(used)), range);
    }
  }

  static std::int64_t offset_in(TreePosition vertex, TreePosition position) {
    return std::int64_t(position) - std::int64_t(vertex);
  }

  void trace_holds(BlockId block, Mask members, Window range, std::int64_t where) {
    Mask last = 0;
    for (const auto& slice : planners_.occupancy(block).from(range.start)) {
      if (slice.start >= range.end) break;
      const Mask held = (slice.held & members) >> std::countr_zero(members);
      if (std::exchange(last, held) != held)
        next_history_.push_back({std::max(slice.start, range.start), where, held});
    }
  }

  static void add(Row& row, const FreeInterval& interval) {
    for (FreeInterval& known : row.intervals | std::views::reverse) {
      if (known.starts != interval.starts || known.end != interval.end) continue;
      known.members |= interval.members;
      return;
    }
    row.intervals.push_back(interval);
  }

  const Ledger& ledger_;
  const Tree& tree_;
  const AggregatePlanners& planners_;
  const Entry& entry_;
  Amount level_;
  std::vector<StateChange> history_, next_history_;
  std::vector<Time> times_;
  std::vector<FreeInterval> doubtful_;
};

StartTimeIndex::StartTimeIndex(const Ledger& ledger, const IndexedEntry& indexed)
    : level_(indexed.level) {
  for (const SubtreeClass& subtree : ledger.tree().classes())
    weights_.push_back(vertex_weight(ledger, *indexed.entry, subtree));
  for_each_counted(ledger.tree(), *indexed.entry, nowhere, [&](BlockId block, Group group) {
    if (weights_[index_of(group.subtree)] > 0)
      rows_.push_back({block, group.subtree, group.members, {}});
  });
  std::ranges::stable_sort(rows_, {}, &Row::block);
  scan_all(ledger, *indexed.entry);
}

void StartTimeIndex::scan_all(const Ledger& ledger, const Entry& entry) {
  Scanner scanner(ledger, entry, level_);
  for (Row& row : rows_) scanner.rescan(row, row.members);
  changes_seen_ = ledger.planners().change_count();
}

void StartTimeIndex::catch_up(const Ledger& ledger, const Entry& entry) {
  const auto changes = ledger.planners().changes_since(changes_seen_);
  if (!changes) {
    scan_all(ledger, entry);
    return;
  }
  changes_seen_ = ledger.planners().change_count();
  Scanner scanner(ledger, entry, level_);
  std::map<Row*, Mask> freed;
  for (const Change& change : *changes)
    for (Row& row : std::ranges::equal_range(rows_, change.block, {}, &Row::block)) {
      const Mask members = row.members & change.members;
      if (change.freed)
        freed[&row] |= members;
      else
        scanner.shrink(row, members, change.window);
    }
  for (const auto& [row, members] : freed) scanner.rescan(*row, members);
}

std::vector<Offer> StartTimeIndex::offers(const Tree& tree, const Entry& entry, Duration duration,
                                          const NodeMask& node_mask) const {
  std::vector<Offer> offers;
  for (const Row& row : rows_) {
    const Mask admitted =
        admitted_members(tree, entry, node_mask, row.block, {row.subtree, row.members});
    if (admitted == 0) continue;
    for (const FreeInterval& interval : row.intervals) {
      // A booking is cut at the horizon, so any length fits an interval that reaches it.
      const Time too_late =
          interval.end == horizon ? horizon : interval.end - duration + Duration{1};
      const Time until = std::min(interval.starts.end, too_late);
      const Mask members = interval.members & admitted;
      if (until <= interval.starts.start || members == 0) continue;
      const Amount weight = capped_product(weights_[index_of(row.subtree)], std::popcount(members));
      offers.push_back({{interval.starts.start, until}, weight, members, row.block});
    }
  }
  return offers;
}

Mask StartTimeIndex::not_ruled_out(BlockId block, Window window) const {
  Mask members = ~Mask{0};
  for (const Row& row : std::ranges::equal_range(rows_, block, {}, &Row::block)) {
    members &= ~row.members;
    for (const FreeInterval& interval : row.intervals)
      if (interval.starts.contains(window.start) && window.end <= interval.end)
        members |= interval.members;
  }
  return members;
}

std::size_t StartTimeIndex::bytes() const {
  std::size_t bytes = rows_.size() * sizeof(Row);
  for (const Row& row : rows_) bytes += row.intervals.capacity() * sizeof(FreeInterval);
  return bytes;
}

}  // namespace canopy
