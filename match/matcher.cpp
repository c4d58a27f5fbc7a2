#include "match/matcher.hpp"

#include "match/request/islands.hpp"
#include "match/request/node_selector.hpp"
#include "match/request/request.hpp"
#include "match/request/tasks.hpp"
#include "match/rules/exhaustive.hpp"
#include "match/walk/walk.hpp"
#include "resource/error.hpp"

namespace canopy {

const Jobspec& jobspec_of(const Request& request) { return request.jobspec; }
std::size_t compiled_bytes(const Request& request) { return request.resources->bytes; }

namespace {

// The searches that have limits do not know the jobspec that they serve.
template <class Run>
auto naming_the_file(const Jobspec& jobspec, Run run) {
  try {
    return run();
  } catch (const SearchTooLong& error) {
    throw InputError(jobspec.file, jobspec.resources.front().line, error.what());
  }
}

}  // namespace

struct Matcher::State {
  // Calls place(context) as often as it takes to keep the job in one island. The policy sees `mhz`,
  // if there is one, among the job's options.
  template <class Place>
  std::optional<Placement> search(const Ledger& ledger, const Request& request,
                                  std::optional<Amount> mhz, Place place) {
    follow_properties(ledger);
    if (!islands) islands.emplace(ledger);
    std::optional<PlacementOptions> at_mhz;
    if (mhz) at_mhz.emplace(request.jobspec.options).mhz = mhz;
    const auto place_on = [&](const NodeMask& nodes) {
      return place({ledger, *policy, nodes, at_mhz ? *at_mhz : request.jobspec.options,
                    request.spanning, options.lists_slots, request.resources->footprint});
    };
    return naming_the_file(request.jobspec, [&] {
      return islands->place_in_one(ledger, request.node_mask, place_on);
    });
  }

  std::optional<Placement> place_in(const Ledger& ledger, const Request& request,
                                    MatchWindow window, bool wants_any) {
    return search(ledger, request, std::nullopt, [&](const SearchContext& context) {
      Search search = caches.start_search(context);
      search.wants_any = wants_any;
      auto found = Walk(search, caches, window).place(*request.resources);
      effort = search.effort;
      if (!found) throw_if_unsure(search);
      return found;
    });
  }

  // To choose a slot's hosts, the compiler tries them out on these nodes of the idle machine.
  CompileContext compile_context(const Ledger& ledger, const NodeMask& nodes) {
    const auto could_give = [this, &ledger, &nodes](const Entry& slot, TreePosition scope,
                                                    Amount slots) {
      const PlacementOptions none;
      Search search = caches.start_search({ledger, *policy, nodes, none});
      Walk walk(search, caches, std::nullopt);
      return can_give_slots(search, walk.availability(), walk, slot, scope, slots);
    };
    return {ledger, *policy, options.filters, options.flexible, could_give};
  }

  void follow_properties(const Ledger& ledger) {
    if (std::exchange(property_changes, ledger.property_changes()) != ledger.property_changes())
      forget_properties();
  }

  // The search caches hold keys, which can depend on properties too.
  void forget_properties() {
    caches.forget();
    node_selector.forget_properties();
    islands.reset();
  }

  void note_machine(const Ledger& ledger, std::span<const TreePosition> new_positions) {
    policy->note_machine(ledger, options.filters, new_positions);
    compiled.clear();
    node_selector = {};
    islands.reset();
  }

  MatchOptions options;
  std::unique_ptr<Policy> policy;

  SearchCaches caches;
  CompileCache compiled{most_cached_bytes};
  NodeSelector node_selector;
  std::optional<Islands> islands;
  std::uint64_t property_changes = 0;
  Effort effort;
};

Matcher::Matcher(const Ledger& ledger, MatchOptions options)
    : state_(std::make_unique<State>(State{std::move(options)})) {
  const MatchOptions& own = state_->options;
  state_->policy = own.ranking.key ? make_policy(own.ranking) : make_policy(own.policy, own.rng);
  state_->note_machine(ledger, {});
}

Matcher::Matcher(const Matcher& other)
    : state_(std::make_unique<State>(State{other.options(), other.policy().clone()})) {}

Matcher::Matcher(Matcher&&) noexcept = default;
Matcher& Matcher::operator=(Matcher&&) noexcept = default;
Matcher::~Matcher() = default;

const MatchOptions& Matcher::options() const { return state_->options; }
bool Matcher::makes_nodes_whole() const { return policy().takes_whole_nodes(); }
Effort Matcher::last_effort() const { return state_->effort; }

std::shared_ptr<const Request> Matcher::compile(const Ledger& ledger, Jobspec jobspec) {
  state_->follow_properties(ledger);
  const auto grouped = policy().places_ranks() ? group_ranks(ledger, jobspec) : std::nullopt;
  auto request = std::make_shared<Request>(Request{std::move(jobspec)});
  const Jobspec& written = request->jobspec;
  request->ranks_per_slot = grouped ? grouped->ranks_per_slot : 1;
  request->node_mask = state_->node_selector.select(ledger, written);
  naming_the_file(written, [&] {
    const Jobspec& asked = grouped ? grouped->jobspec : written;
    const NodeMask all_nodes;
    request->resources = state_->compiled.get(state_->compile_context(ledger, all_nodes), asked);
    // Racks that are large enough may have too few of the nodes that this job can use.
    if (request->resources->groups_nodes && !request->node_mask.admits_all() &&
        !is_satisfiable(ledger, *request))
      request->resources = std::make_shared<const CompiledResources>(
          compile_resources(state_->compile_context(ledger, request->node_mask), asked));
  });
  request->spanning = compile_topology(ledger, written, *request->resources);
  return request;
}

std::optional<Placement> Matcher::match(const Ledger& ledger, const Request& request, When when,
                                        const Timing& timing) {
  const Time first = std::max(ledger.now(), timing.begin);
  SearchCaches& caches = state_->caches;
  auto placement = state_->search(ledger, request, timing.mhz, [&](const SearchContext& context) {
    const Window window = window_from(first, timing.duration);
    Search search = caches.start_search(context);
    auto found = Walk(search, caches, window).place(*request.resources);
    if (!found && when == When::now_or_later)
      found = place_later(search, caches, *request.resources, first, timing.duration);
    state_->effort = search.effort;
    if (!found) throw_if_unsure(search);
    return found;
  });
  if (placement)
    for (SlotContents& slot : placement->slots) slot.ranks = request.ranks_per_slot;
  return placement;
}

std::optional<Placement> Matcher::match_in(const Ledger& ledger, const Request& request,
                                           std::optional<Window> window) {
  return state_->place_in(ledger, request, window, /*wants_any=*/false);
}

Time Matcher::first_start_before(const Ledger& ledger, const Request& request, const Timing& timing,
                                 const Plan& reservation, std::optional<std::uint64_t> planned_at) {
  StartQuery query{ledger, request.node_mask, timing.duration};
  Window starts{std::max(ledger.now(), timing.begin), reservation.window.start};
  // Where a job with a tag may go also depends on the other jobs with tags.
  if (planned_at && !request.jobspec.options.colocate)
    query.freed = state_->caches.freed_nodes(ledger).since(ledger, *planned_at);
  if (query.freed) starts = starts_that_use_any(*query.freed, timing.duration, starts);
  if (starts.start >= starts.end) return horizon;
  const OwnReservation own(ledger.tree(), reservation);
  query.reservation = &own;
  query.deadline = starts.end;
  return canopy::first_start_before(query, *request.resources, starts.start);
}

bool Matcher::is_satisfiable(const Ledger& ledger, const Request& request) {
  return state_->place_in(ledger, request, std::nullopt, /*wants_any=*/true).has_value();
}

std::optional<Placement> Matcher::match_exhaustively(const Ledger& ledger, const Request& request,
                                                     When when, const Timing& timing) const {
  const Time first = std::max(ledger.now(), timing.begin);
  const Time end = when == When::now ? first + Duration{1} : horizon;
  return state_->search(ledger, request, timing.mhz, [&](const SearchContext& context) {
    Scratch scratch;
    Search search{context, scratch};
    std::optional<Placement> found;
    for (Time start = first; !found && start < end; start = ledger.next_event(start + Duration{1}))
      found = place_exhaustively(search, *request.resources, window_from(start, timing.duration));
    return found;
  });
}

bool Matcher::is_satisfiable_exhaustively(const Ledger& ledger, const Request& request) const {
  const auto place = [&](const SearchContext& context) {
    Scratch scratch;
    Search search{context, scratch};
    return place_exhaustively(search, *request.resources, std::nullopt);
  };
  return state_->search(ledger, request, std::nullopt, place).has_value();
}

void Matcher::note_booked(const Ledger& ledger, const BookedJob& job) {
  const std::uint64_t version = policy().key_version();
  state_->policy->note_booked(ledger, job);
  if (policy().key_version() != version) state_->caches.forget_keys();
  state_->caches.forget_keys_of(ledger.tree(), state_->policy->take_rekeyed_nodes());
}

void Matcher::note_released(const Ledger& ledger, JobId job, std::span<const TreePosition> tops) {
  state_->policy->note_released(ledger, job,
                                ledger.is_live(job) ? tops : std::span(&root_position, 1));
  state_->caches.forget_keys_of(ledger.tree(), state_->policy->take_rekeyed_nodes());
}

void Matcher::note_matched_without_booking(const Ledger& ledger, const Plan& plan) {
  state_->policy->note_matched_without_booking(ledger, plan);
}

void Matcher::note_adopted(const Ledger& ledger, const Plan& plan) {
  state_->policy->note_adopted(ledger, plan);
}

void Matcher::note_property_set(const Ledger& ledger, VertexId vertex, std::string_view key) {
  if (state_->property_changes + 1 != ledger.property_changes()) return;
  ++state_->property_changes;
  if (!policy().key_traits().ignores_properties) state_->caches.forget();
  state_->node_selector.forget_properties_of(ledger.graph(), vertex);
  if (Islands::depend_on(key)) state_->islands.reset();
}

void Matcher::note_reshaped(const Ledger& ledger, std::span<const TreePosition> new_positions) {
  state_->note_machine(ledger, new_positions);
  state_->caches.forget();
}

void Matcher::note_leaving(const Ledger& ledger, TreePosition top) {
  state_->policy->note_leaving(ledger.tree(), top);
}

void Matcher::note_changed_in_place(const Ledger& ledger, std::span<const TreePosition> joined) {
  state_->note_machine(ledger, {});
  state_->caches.note_changed_in_place(ledger.tree(), joined);
}

PolicyState Matcher::state(const Ledger& ledger) const { return policy().state(ledger.tree()); }

void Matcher::restore(const Ledger& ledger, const PolicyState& state) {
  for (const PolicyFact& fact : state) state_->policy->restore(ledger.tree(), fact);
  state_->caches.forget_keys();
}

const Policy& Matcher::policy() const { return *state_->policy; }

SearchCaches& Matcher::caches() { return state_->caches; }

SearchContext Matcher::context(const Ledger& ledger, const Request& request) const {
  return {ledger,
          policy(),
          request.node_mask,
          request.jobspec.options,
          request.spanning,
          options().lists_slots,
          request.resources->footprint};
}

}  // namespace canopy
