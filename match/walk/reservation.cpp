// Reservations: jumps over the start times that the root's totals or the nodes rule out.
#include <list>

#include "match/walk/node_sweep.hpp"
#include "match/walk/run_sweep.hpp"
#include "match/walk/walk.hpp"

namespace canopy {
namespace {

std::vector<Window> intersect(std::span<const Window> ones, std::span<const Window> others) {
  std::vector<Window> both;
  while (!ones.empty() && !others.empty()) {
    const Window one = ones.front(), other = others.front();
    if (one.overlaps(other))
      both.push_back({std::max(one.start, other.start), std::min(one.end, other.end)});
    auto& behind = one.end < other.end ? ones : others;
    behind = behind.subspan(1);
  }
  return both;
}

// The times at which one variant might start.
class PossibleStarts {
 public:
  PossibleStarts(const StartQuery& query, const Variant& variant, std::pmr::memory_resource& memory)
      : query_(query),
        ledger_(query.ledger),
        variant_(variant),
        memory_(memory),
        sweeps_(&memory) {}

  void keep_within(std::vector<Window> ranges) {
    ranges_ = ranges_ ? intersect(*ranges_, ranges) : std::move(ranges);
  }

  void keep_to_runs(const Entry& task, std::vector<Offer> offers) {
    runs_.emplace(ledger_, task, query_.duration, std::move(offers));
  }

  // Returns the sweep that counts the entry's own need.
  const NodeSweep& sweep_nodes(const IndexedEntry& indexed, bool is_all_of_the_job) {
    const Entry& entry = *indexed.entry;
    need_ = indexed.need;
    if (query_.freed && is_all_of_the_job) {
      sweep(entry, {.counts_only_freed = true, .looks_inside = need_ == 1});
      if (need_ == 1) return sweeps_.back();
    }
    if (!variant_.is_uneven || &entry != &variant_.top.entries.front())
      return sweep(entry, {need_});
    return sweep(entry, {need_, variant_.totals.entries});
  }

  // For a job that is just the one sweep, and may start at any time after now.
  void share_floors(StartFloors& floors, const IndexedEntry& indexed) {
    demand_ = StartFloors::demand_of(ledger_, indexed, query_.duration);
    floors_ = &floors;
  }

  void sift_by(RoomSamples& samples) { sweeps_.back().sift_by(samples); }

  // The sweep that now stands for the other variant too, if the totals cannot tell them apart.
  const NodeSweep* share_sweep(const Variant& other, const IndexedEntry& indexed) {
    const bool can_share = !sweeps_.empty() && !ranges_ && !runs_ && !variant_.is_uneven &&
                           !other.is_uneven && indexed.need == need_ &&
                           other.root_limits == variant_.root_limits;
    const auto serves = [&](NodeSweep& each) { return each.also_serve(*indexed.entry); };
    return can_share && std::ranges::all_of(sweeps_, serves) ? &sweeps_.back() : nullptr;
  }

  // The first that is now or the start or end of a job, and is not before `time`, or else the
  // horizon. Calls must not go back in time.
  Time first_from(Time time) {
    if (!demand_) return first_allowed(time);
    const bool is_from_now = time == ledger_.now() + Duration{1};
    const Time floor = floors_->floor_of(*demand_);
    const Time first = first_allowed(std::max(time, floor));
    if (const auto own = sweeps_.back().floor(); is_from_now && own > floor)
      floors_->note(*demand_, *own);
    demand_.reset();
    return first;
  }

 private:
  Time first_allowed(Time time) {
    while (time < query_.deadline) {
      Time allowed = first_by_totals(first_in_ranges(time));
      if (allowed > ledger_.now()) allowed = ledger_.next_event(allowed);
      for (NodeSweep& each : sweeps_)
        if (allowed == time) allowed = each.first_from(time);
      if (runs_ && allowed == time) allowed = runs_->first_from(time);
      if (allowed == time) return time;
      time = allowed;
    }
    return horizon;
  }

  NodeSweep& sweep(const Entry& entry, const NodeSweep::Goal& goal) {
    return sweeps_.emplace_back(query_, entry, goal, memory_);
  }

  Time first_in_ranges(Time time) {
    if (!ranges_) return time;
    while (next_ < ranges_->size() && (*ranges_)[next_].end <= time) ++next_;
    return next_ < ranges_->size() ? std::max(time, (*ranges_)[next_].start) : horizon;
  }

  Time first_by_totals(Time time) const {
    // The caller that seeks an earlier start has begun with the totals. For a job of one node, the
    // nodes say more and cost less.
    if (!ledger_.tree().is_branch(root_position) || (query_.reservation && need_ == 1)) return time;
    const Timeline& root = ledger_.planners().timeline(ledger_.tree().branch(root_position));
    return root.earliest_among({time, query_.deadline}, query_.duration,
                               {variant_.root_limits.data(), variant_.root_limits.size()},
                               query_.reservation ? query_.reservation->start() : horizon);
  }

  const StartQuery& query_;
  const Ledger& ledger_;
  const Variant& variant_;
  std::pmr::memory_resource& memory_;
  Amount need_ = 0;
  StartFloors* floors_ = nullptr;
  std::optional<StartFloors::Demand> demand_;  // until the first start has been sought
  std::optional<std::vector<Window>> ranges_;
  std::size_t next_ = 0;
  std::pmr::list<NodeSweep> sweeps_;
  std::optional<RunSweep> runs_;
};

// The times at which any variant of a request might start.
class StartFinder {
 public:
  // Without a search and its caches, no index is used.
  StartFinder(const StartQuery& query, const CompiledResources& resources,
              const SearchContext* context = nullptr, SearchCaches* caches = nullptr)
      : query_(query), ledger_(query.ledger), context_(context), caches_(caches) {
    // Any even spread of totals is an uneven one too.
    const bool has_uneven = resources.variants.size() == 1 &&
                            std::ranges::any_of(resources.last_resorts, &Variant::is_uneven);
    resources.for_each_that_may_fit([&](const Variant& variant) {
      if (variant.is_uneven || !has_uneven) add(variant);
    });
  }

  Time first_from(Time time) {
    Time first = horizon;
    for (PossibleStarts& starts : by_variant_) first = std::min(first, starts.first_from(time));
    return first;
  }

  StartTimeIndexes vacancies() const { return {vacancies_.data(), vacancies_.size()}; }

 private:
  void add(const Variant& variant) {
    // The planners and the journal name only the parent through which a vertex was booked.
    if (ledger_.tree().class_of(root_position).multi_parent) {
      by_variant_.emplace_back(query_, variant, memory_);
      return;
    }
    const FewOf<IndexedEntry> entries = entries_to_index(variant, ledger_);
    FewOf<IndexedEntry> to_sweep, to_index;
    for (const IndexedEntry& indexed : entries)
      (is_better_swept(variant, indexed) ? to_sweep : to_index).push_back(indexed);
    const bool is_one_sweep =
        to_sweep.size() == 1 && to_index.empty() && is_all_of(variant, *to_sweep.front().entry);
    if (is_one_sweep && last_is_one_sweep_)
      if (const NodeSweep* shared = by_variant_.back().share_sweep(variant, to_sweep.front())) {
        vacancies_.emplace_back(to_sweep.front().entry, shared);
        return;
      }
    last_is_one_sweep_ = is_one_sweep;
    PossibleStarts& starts = by_variant_.emplace_back(query_, variant, memory_);
    for (const IndexedEntry& indexed : to_sweep)
      vacancies_.emplace_back(indexed.entry, &starts.sweep_nodes(indexed, is_one_sweep));
    if (!caches_) return;
    for (const IndexedEntry& indexed : to_index) use_index(variant, indexed, starts);
    if (is_one_sweep && variant.totals.entries.empty())
      starts.share_floors(caches_->start_floors(ledger_), to_sweep.front());
    // Preparing the samples for one sweep could pull them from under another.
    if (is_one_sweep && !variant.is_uneven && !std::exchange(has_sifted_, true) &&
        !nodes_nest(ledger_))
      if (RoomSamples* samples = caches_->room_samples(ledger_)) starts.sift_by(*samples);
  }

  // Whether the job takes nothing but the entry's vertices, and so nothing outside nodes.
  bool is_all_of(const Variant& variant, const Entry& entry) const {
    const Entry& top = variant.top.entries.front();
    const auto lies_outside_nodes = [&](const SubtreeClass& subtree) {
      return subtree.has_nodes && std::ranges::any_of(subtree.parts, [&](SubtreeClass::Part part) {
               const SubtreeClass& child = ledger_.tree().class_of(part.subtree);
               return entry.fit(child).role != Role::none && !child.is_node && !child.has_nodes;
             });
    };
    return variant.top.entries.size() == 1 &&
           (&top == &entry ||
            (top.is_slot && top.with.entries.size() == 1 && &top.with.entries.front() == &entry)) &&
           std::ranges::none_of(entry.fitted_classes(ledger_.tree()), lies_outside_nodes);
  }

  bool is_better_swept(const Variant& variant, const IndexedEntry& indexed) const {
    const Entry& entry = *indexed.entry;
    if (!NodeSweep::suits(ledger_, entry)) return false;
    if (!caches_ || variant.is_uneven) return true;
    return !is_in_a_run(variant, entry) && !has_span(variant, entry) &&
           !caches_->is_worth_an_index(ledger_, entry, indexed.need);
  }

  bool is_in_a_run(const Variant& variant, const Entry& entry) const {
    return variant.is_task && &entry == &variant.top.entries.front() && entry.least > 1 &&
           context_->spanning.level == no_type && context_->policy.places_in_runs() &&
           !nodes_nest(ledger_);
  }

  // Whether the entry's nodes lie in only so many vertices of a level above them.
  bool has_span(const Variant& variant, const Entry& entry) const {
    const Spanning& spanning = context_->spanning;
    const auto reaches_the_level = [&](const SubtreeClass& subtree) {
      const Role role = entry.fit(subtree).role;
      return (role == Role::wanted || subtree.is_node) &&
             (subtree.type == spanning.level || subtree.total_index(spanning.level));
    };
    return spanning.level != no_type && spanning.max < entry.least &&
           &entry == &variant.top.entries.front() &&
           std::ranges::none_of(entry.fitted_classes(ledger_.tree()), reaches_the_level);
  }

  void use_index(const Variant& variant, const IndexedEntry& indexed, PossibleStarts& starts) {
    const Entry& entry = *indexed.entry;
    const auto offers_of = [&](const StartTimeIndex& index) {
      return index.offers(ledger_.tree(), entry, query_.duration, query_.node_mask);
    };
    if (is_in_a_run(variant, entry)) {
      starts.keep_to_runs(entry,
                          offers_of(caches_->start_times(ledger_, RunSweep::rich_nodes(entry))));
      return;
    }
    const StartTimeIndex& index = caches_->start_times(ledger_, indexed);
    vacancies_.emplace_back(&entry, &index);
    std::vector<Offer> offers = offers_of(index);
    if (has_span(variant, entry)) {
      starts.keep_within(
          starts_within_span(ledger_.tree(), offers, indexed.need, context_->spanning));
      if (context_->spanning.max == 1) return;
    }
    starts.keep_within(starts_with_enough(std::move(offers), indexed.need));
  }

  const StartQuery& query_;
  const Ledger& ledger_;
  const SearchContext* context_;
  SearchCaches* caches_;
  // Under conservative backfill, a finder is made for each waiting job after each end.
  std::array<std::byte, 16384> buffer_;
  std::pmr::monotonic_buffer_resource memory_{buffer_.data(), buffer_.size()};
  std::pmr::list<PossibleStarts> by_variant_{&memory_};
  bool last_is_one_sweep_ = false, has_sifted_ = false;
  FewOf<StartTimeIndexes::value_type> vacancies_;
};

}  // namespace

std::optional<Placement> place_later(Search& search, SearchCaches& caches,
                                     const CompiledResources& resources, Time after,
                                     Duration duration) {
  const StartQuery query{search.context.ledger, search.context.node_mask, duration};
  StartFinder starts(query, resources, &search.context, &caches);
  while (true) {
    const Time start = starts.first_from(after + Duration{1});
    if (start == horizon) return std::nullopt;
    Walk walk(search, caches, window_from(start, duration), starts.vacancies());
    if (auto placement = walk.place(resources)) return placement;
    after = start;
  }
}

Time first_start_before(const StartQuery& query, const CompiledResources& resources, Time from) {
  return StartFinder(query, resources).first_from(from);
}

}  // namespace canopy
