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
  PossibleStarts(const StartQuery& query, const Variant& variant)
      : query_(query), ledger_(query.ledger), variant_(variant) {}

  void keep_within(std::vector<Window> ranges) {
    ranges_ = ranges_ ? intersect(*ranges_, ranges) : std::move(ranges);
  }

  void keep_to_runs(const Entry& task, std::vector<Offer> offers) {
    runs_.emplace(ledger_, task, query_.duration, std::move(offers));
  }

  const NodeSweep& sweep_nodes(const IndexedEntry& indexed) {
    if (!variant_.is_uneven || indexed.entry != &variant_.top.entries.front())
      return sweeps_.emplace_back(query_, indexed, std::span<const Entry>{});
    // Nearly any node can serve an uneven share, but for each total some node has an even one.
    for (const Entry& total : variant_.totals.entries)
      sweeps_.emplace_back(query_, *indexed.entry,
                           Total{total.type, total.target / total.largest_factor() / indexed.need});
    return sweeps_.emplace_back(query_, indexed, variant_.totals.entries);
  }

  // The sweep that now stands for the other variant too, if the totals cannot tell them apart.
  const NodeSweep* share_sweep(const Variant& other, const IndexedEntry& indexed) {
    const bool can_share = sweeps_.size() == 1 && !ranges_ && !runs_ && !other.is_uneven &&
                           other.root_limits == variant_.root_limits;
    return can_share && sweeps_.front().also_serve(indexed) ? &sweeps_.front() : nullptr;
  }

  // The first that is now or the start or end of a job, and is not before `time`, or else the
  // horizon. Calls must not go back in time.
  Time first_from(Time time) {
    while (time < query_.deadline()) {
      Time allowed = first_by_totals(first_in_ranges(time));
      if (allowed > ledger_.now()) allowed = ledger_.next_event(allowed);
      for (NodeSweep& sweep : sweeps_)
        if (allowed == time) allowed = sweep.first_from(time);
      if (runs_ && allowed == time) allowed = runs_->first_from(time);
      if (allowed == time) return time;
      time = allowed;
    }
    return horizon;
  }

 private:
  Time first_in_ranges(Time time) {
    if (!ranges_) return time;
    while (next_ < ranges_->size() && (*ranges_)[next_].end <= time) ++next_;
    return next_ < ranges_->size() ? std::max(time, (*ranges_)[next_].start) : horizon;
  }

  Time first_by_totals(Time time) const {
    if (!ledger_.tree().is_branch(root_position)) return time;
    const Timeline& root = ledger_.planners().timeline(ledger_.tree().branch(root_position));
    return root.earliest_among({time, query_.deadline()}, query_.duration, variant_.root_limits,
                               query_.deadline());
  }

  const StartQuery& query_;
  const Ledger& ledger_;
  const Variant& variant_;
  std::optional<std::vector<Window>> ranges_;
  std::size_t next_ = 0;
  std::list<NodeSweep> sweeps_;
  std::optional<RunSweep> runs_;
};

// The times at which any variant of a request might start.
class StartFinder {
 public:
  // Without a search and its caches, no index is used.
  StartFinder(const StartQuery& query, const CompiledResources& resources,
              const SearchContext* context = nullptr, SearchCaches* caches = nullptr)
      : query_(query), ledger_(query.ledger), context_(context), caches_(caches) {
    for (const auto* variants : {&resources.variants, &resources.last_resorts})
      for (const Variant& variant : *variants)
        if (variant.may_fit) add(variant);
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
      by_variant_.emplace_back(query_, variant);
      return;
    }
    const FewOf<IndexedEntry> entries = entries_to_index(variant, ledger_);
    FewOf<IndexedEntry> to_sweep, to_index;
    for (const IndexedEntry& indexed : entries)
      (is_better_swept(variant, indexed) ? to_sweep : to_index).push_back(indexed);
    if (to_sweep.size() == 1 && to_index.empty() && !by_variant_.empty())
      if (const NodeSweep* shared = by_variant_.back().share_sweep(variant, to_sweep.front())) {
        vacancies_.emplace_back(to_sweep.front().entry, shared);
        return;
      }
    PossibleStarts& starts = by_variant_.emplace_back(query_, variant);
    for (const IndexedEntry& indexed : to_sweep)
      vacancies_.emplace_back(indexed.entry, &starts.sweep_nodes(indexed));
    if (caches_)
      for (const IndexedEntry& indexed : to_index) use_index(variant, indexed, starts);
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
      return (role == Role::wanted || ledger_.graph().is_node_type(subtree.type)) &&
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
  std::list<PossibleStarts> by_variant_;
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

Time first_start_before(const Ledger& ledger, const CompiledResources& resources,
                        const NodeMask& node_mask, Duration duration, const Plan& reservation) {
  const StartQuery query{ledger, node_mask, duration, &reservation};
  return StartFinder(query, resources).first_from(ledger.now());
}

}  // namespace canopy
