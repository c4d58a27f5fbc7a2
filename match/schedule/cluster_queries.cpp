// The calls that compile requests for a cluster and put questions to it.
#include "match/explain/explanation.hpp"
#include "match/find/find.hpp"
#include "match/jobspec/keys.hpp"
#include "match/request/request.hpp"
#include "match/schedule/cluster_state.hpp"
#include "match/schedule/verification.hpp"
#include "match/shape.hpp"
#include "resource/aggregate_planners.hpp"
#include "resource/error.hpp"

namespace canopy {
namespace {

using RootLimits = std::vector<Timeline::Limit>;

// Keeps the columns that have a limit in both, with the higher one.
void loosen(std::optional<RootLimits>& limits, std::span<const Timeline::Limit> others) {
  if (!limits) limits.emplace(others.begin(), others.end());
  std::erase_if(*limits, [&](const Timeline::Limit& limit) {
    return std::ranges::count(others, limit.column, &Timeline::Limit::column) == 0;
  });
  for (Timeline::Limit& limit : *limits)
    limit.most = std::max(limit.most,
                          std::ranges::find(others, limit.column, &Timeline::Limit::column)->most);
}

// Any one layout will do, and any one variant of it. Its first part stands for all.
std::optional<RootLimits> root_limits_of(std::span<const CompiledLayout> layouts) {
  std::optional<RootLimits> loosest;
  for (const CompiledLayout& layout : layouts)
    layout.front().request->resources->for_each_that_may_fit([&](const Variant& variant) {
      loosen(loosest, {variant.root_limits.data(), variant.root_limits.size()});
    });
  return loosest;
}

const Request& first_part(const PreparedRequest& request) {
  return *request.layouts.front().front().request;
}

}  // namespace

const Jobspec& jobspec_of(const RequestHandle& request) { return jobspec_of(first_part(*request)); }
Footprint footprint_of(const RequestHandle& request) {
  return first_part(*request).resources->footprint;
}

void require_something_held(const Cluster& cluster, const Jobspec& jobspec) {
  if (const auto meant = made_to_hold(jobspec.resources); meant && !cluster.makes_nodes_whole())
    throw InputError(
        jobspec.file, jobspec.resources.front().line,
        "this holds nothing, since only what lies in a slot or is exclusive is booked; try " +
            shape_text(*meant));
}

RequestHandle Cluster::State::prepare(std::vector<JobLayout> layouts) {
  if (layouts.empty() || std::ranges::any_of(layouts, &JobLayout::empty))
    throw InputError("the request has no jobspec");
  auto prepared = std::make_shared<PreparedRequest>();
  for (JobLayout& layout : layouts) {
    CompiledLayout& compiled = prepared->layouts.emplace_back();
    for (auto& [jobspec, component] : layout) {
      if (jobspec.resources.empty()) throw InputError(jobspec.file, "the jobspec asks for nothing");
      compiled.push_back({matcher.compile(ledger, std::move(jobspec)), component});
    }
  }
  prepared->root_limits = root_limits_of(prepared->layouts);
  prepared->machine_version = machine_version;
  return prepared;
}

PreparedRequest& Cluster::State::prepare_again(const RequestHandle& request) {
  std::vector<JobLayout> layouts;
  for (const CompiledLayout& compiled : request->layouts) {
    JobLayout& layout = layouts.emplace_back();
    for (const auto& [part, component] : compiled) layout.push_back({jobspec_of(*part), component});
  }
  return *request = std::move(*prepare(std::move(layouts)));
}

RequestHandle Cluster::request(Source jobspec) const {
  return state_->requests_by_text.find_or_add(
      jobspec.text, [&] { return request(alone(read_jobspec(jobspec))); });
}

RequestHandle Cluster::request(const Jobspec& jobspec) const {
  return state_->requests_by_key.find_or_add(jobspec_key(jobspec),
                                             [&] { return request(alone(jobspec)); });
}

RequestHandle Cluster::request(std::vector<JobLayout> layouts) const {
  return state_->prepare(std::move(layouts));
}

std::optional<Placement> Cluster::find(const RequestHandle& request, const Timing& timing,
                                       When when) const {
  return Coallocator(state_->ledger, state_->matcher, state_->verifies)
      .match(state_->up_to_date(request).layouts, timing, when);
}

bool Cluster::is_satisfiable(const RequestHandle& request) const {
  PreparedRequest& prepared = state_->up_to_date(request);
  if (!prepared.is_satisfiable)
    prepared.is_satisfiable = Coallocator(state_->ledger, state_->matcher, state_->verifies)
                                  .is_satisfiable(prepared.layouts);
  return *prepared.is_satisfiable;
}

Effort Cluster::last_effort() const { return state_->matcher.last_effort(); }

Explanation Cluster::explain(const RequestHandle& request, bool suggests) const {
  // This repeats the match on which the verdict rests by the exhaustive search.
  if (state_->verifies)
    std::ignore = find(request, timing_of(jobspec_of(request)), When::now_or_later);
  Explanation result =
      canopy::explain(ledger(), state_->matcher, first_part(state_->up_to_date(request)), suggests);
  for (const JobId job : result.blocking_jobs)
    if (is_maintenance(job))
      for (const Window window : state_->maintenance.windows_of(ledger(), job))
        if (std::ranges::count(result.blocking_windows, window) == 0)
          result.blocking_windows.push_back(window);
  std::erase_if(result.blocking_jobs, is_maintenance);
  std::ranges::sort(result.blocking_windows, {}, &Window::start);
  return result;
}

Census Cluster::census(const RequestHandle& request) const {
  return take_census(ledger(), state_->matcher, first_part(state_->up_to_date(request)));
}

Found Cluster::select(std::string_view expression) const {
  return find_vertices(ledger(), state_->matcher.options().filters, expression);
}

// A machine that is a lone leaf has no timeline.
const Timeline& Cluster::State::root_timeline() const {
  static const Timeline idle(1);
  const Tree& tree = ledger.tree();
  return tree.is_branch(root_position) ? ledger.planners().timeline(tree.branch(root_position))
                                       : idle;
}

inline std::span<const Amount> Cluster::State::root_totals_now() {
  if (const std::pair moment(ledger.planners().change_count(), ledger.now());
      root_totals_as_of != moment) {
    root_totals_as_of = moment;
    const Timeline& root = root_timeline();
    root_totals.resize(root.columns());
    for (std::size_t column = 0; column < root_totals.size(); ++column)
      root_totals[column] = root.used_at(ledger.now(), column);
  }
  return root_totals;
}

Amount Cluster::booked_now(TypeId type) const {
  const SubtreeClass& root = tree().class_of(root_position);
  const auto total = root.total_index(type);
  if (!total) return 0;
  const bool is_held_whole = ledger().planners().occupancy(BlockId{0}).at(now()).whole != 0;
  return is_held_whole ? root.totals[*total].amount
                       : state_->root_totals_now()[AggregatePlanners::column_of_total(*total)];
}

Duration Cluster::longest_run_from_now(const RequestHandle& request) const {
  const auto& limits = state_->up_to_date(request).root_limits;
  if (!limits) return {};
  const std::span<const Amount> totals = state_->root_totals_now();
  for (const auto [column, most] : *limits)
    if (totals[column] > most) return {};
  Window free{now(), horizon};
  if (ledger().has_later_starts())
    for (const auto [column, most] : *limits)
      free.end = state_->root_timeline().first_above(free, column, most);
  return free.end == horizon ? Duration::max() : free.length();
}

Time Cluster::earliest_start(const RequestHandle& request, Duration duration, Time reserved) const {
  const auto& limits = state_->up_to_date(request).root_limits;
  if (!limits) return horizon;
  return state_->root_timeline().earliest_among({now(), reserved}, duration, *limits, reserved);
}

Moment Cluster::moment() const {
  return {state_->machine_version, ledger().planners().change_count()};
}

// Any one layout will do, but it needs all its parts.
Time Cluster::first_start_by_nodes(const RequestHandle& request, const Timing& timing, JobId job,
                                   std::optional<Moment> could_not) const {
  // Of a pool or a lone node, the totals of the machine have said all.
  if (!tree().class_of(root_position).has_nodes) return timing.begin;
  const Plan& reservation = ledger().find(job)->plan;
  Time first = horizon;
  for (const CompiledLayout& layout : state_->up_to_date(request).layouts) {
    // Any one of several parts may be the one that gains.
    std::optional<std::uint64_t> planned_at;
    if (could_not && could_not->machine_version == state_->machine_version && layout.size() == 1)
      planned_at = could_not->changes;
    Time all_parts = now();
    for (const CompiledPart& part : layout)
      all_parts =
          std::max(all_parts, state_->matcher.first_start_before(ledger(), *part.request, timing,
                                                                 reservation, planned_at));
    first = std::min(first, all_parts);
  }
  return first;
}

}  // namespace canopy
