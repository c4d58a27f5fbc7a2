#include "resource/ledger.hpp"

#include <fmt/core.h>

#include <cassert>
#include <unordered_set>
#include <utility>

#include "resource/aggregate_planners.hpp"
#include "resource/error.hpp"
#include "resource/excerpt.hpp"
#include "resource/job_index.hpp"

namespace canopy {
namespace {

template <class Counts, class Key>
void count(Counts& counts, Key key, int step) {
  const auto entry = counts.try_emplace(key, 0).first;
  if ((entry->second += step) == 0) counts.erase(entry);
}

std::vector<TreePosition> sorted_with_aliases(const Tree& tree,
                                              std::span<const TreePosition> positions) {
  std::vector<TreePosition> all;
  for (const TreePosition position : positions)
    tree.for_each_position(tree.vertex(position),
                           [&](TreePosition alias) { all.push_back(alias); });
  std::ranges::sort(all);
  return all;
}

bool any_in_subtree(const Tree& tree, std::span<const TreePosition> sorted, TreePosition top) {
  const auto first = std::ranges::lower_bound(sorted, top);
  return first != sorted.end() && *first < tree.end(top);
}

}  // namespace

Ledger::Ledger(Graph graph, SubsystemId dominant)
    : graph_(std::move(graph)), tree_(graph_, dominant), planners_(std::in_place, graph_, tree_) {}

const std::unordered_map<JobId, Booking>& Ledger::bookings() const {
  close_all_gaps();
  return bookings_;
}

const Booking* Ledger::find(JobId job) const {
  close_gaps(job);
  const auto found = bookings_.find(job);
  return found == bookings_.end() ? nullptr : &found->second;
}

bool Ledger::lists(JobId job, TreePosition position) const {
  const auto booking = bookings_.find(job);
  if (booking == bookings_.end()) return false;
  const std::vector<Claim>& claims = booking->second.plan.claims;
  const auto shrunk = shrunk_.find(job);
  return std::ranges::any_of(excerpt_of(tree_, claims, {&position, 1}), [&](std::size_t index) {
    return (claims[index].place == position || claims[index].hold == Hold::whole) &&
           (shrunk == shrunk_.end() || shrunk->second->has(index));
  });
}

std::size_t Ledger::for_each_hold_around(TreePosition top, const HoldVisitor& visit) const {
  if (top == root_position || tree_.class_of(top).multi_parent) {
    for (const auto& [job, booking] : bookings())
      for (const Claim& claim : booking.plan.claims)
        if (claim.hold != Hold::shared) visit(job, booking, claim);
    return bookings_.size();
  }
  const std::vector<JobId> jobs = job_index().jobs_around(tree_, top);
  for (const JobId job : jobs) {
    const Booking& booking = *find(job);
    for (const std::size_t index : excerpt_of(tree_, booking.plan.claims, {&top, 1}))
      if (const Claim& claim = booking.plan.claims[index]; claim.hold != Hold::shared)
        visit(job, booking, claim);
  }
  return jobs.size();
}

const JobIndex& Ledger::job_index() const {
  if (!job_index_) job_index_.emplace(std::in_place, tree_, bookings());
  return **job_index_;
}

const Ledger::Ends& Ledger::ends() const {
  if (ends_) return *ends_;
  Ends all;
  for (const auto& [job, booking] : bookings_)
    if (booking.plan.window.end < horizon) all.emplace(booking.plan.window.end, job);
  return ends_.emplace(std::move(all));
}

Time Ledger::next_event(Time time) const {
  const auto start = starts_.lower_bound(time);
  const auto end = ends().lower_bound({time, JobId{std::numeric_limits<std::int64_t>::min()}});
  return std::min(start == starts_.end() ? horizon : start->first,
                  end == ends().end() ? horizon : end->first);
}

std::optional<std::pair<Time, JobId>> Ledger::first_end() const {
  return ends().empty() ? std::nullopt : std::optional(*ends().begin());
}

void Ledger::commit(JobId job, Plan plan) { add(job, {std::move(plan)}); }

void Ledger::adopt(JobId job, Plan plan) {
  plan.claims = split_wholes(tree_, plan.claims);
  drop_later_aliases(tree_, plan.claims);
  has_idle_shares_ |= !idle_shares(plan.claims).empty();
  add(job, {std::move(plan), true});
}

void Ledger::add(JobId job, Booking&& booking) {
  const Window window = booking.plan.window;
  // Siblings stand together in a plan, so one look at their block serves them all.
  std::optional<BlockId> block;
  Mask held = 0;
  for_each_run(tree_, booking.plan.claims, [&](const ClaimRun& run) {
    const Claim& first = run.claims.front();
    const BlockId own = tree_.block_bit(first.place).block;
    if (std::exchange(block, own) != own) held = planners().occupancy(own).held_during(window);
    const Mask clash = held & run.members;
    if (clash == 0 && !is_used_beyond(first, window)) return;
    const TreePosition position =
        clash == 0 ? first.place : tree_.member(own, std::countr_zero(clash));
    throw InputError(fmt::format("{} is {} by another job between {} and {}",
                                 graph_.name(tree_.vertex(position)), clash != 0 ? "held" : "used",
                                 seconds_of(window.start), seconds_of(window.end)));
  });
  const auto [added, is_new] = bookings_.try_emplace(job, std::move(booking));
  if (!is_new) throw InputError(fmt::format("job {} is still live", number_of(job)));
  enter(job, added->second);
}

bool Ledger::has_room(const Claim& claim, Window window) const {
  const BlockBit member = tree_.block_bit(claim.place);
  return (planners().occupancy(member.block).held_during(window) & member.mask()) == 0 &&
         !is_used_beyond(claim, window);
}

// Whether other jobs share the vertex, or have parts of it, to a degree that the claim cannot bear.
bool Ledger::is_used_beyond(const Claim& claim, Window window) const {
  if (claim.hold == Hold::shared || !tree_.is_branch(claim.place)) return false;
  const Amount room =
      claim.hold == Hold::part ? tree_.class_of(claim.place).amount - claim.part : 0;
  return planners()
             .timeline(tree_.branch(claim.place))
             .peak(window, AggregatePlanners::own_column) > room;
}

void Ledger::cancel(JobId job) {
  close_gaps(job);
  const auto booking = bookings_.find(job);
  assert(booking != bookings_.end());
  strike(job, booking->second);
  bookings_.erase(booking);
}

bool Ledger::cancel_unless(bool has_claims, JobId job) {
  if (!has_claims) cancel(job);
  return has_claims;
}

bool Ledger::release_subtrees(JobId job, std::span<const TreePosition> tops) {
  return cancel_unless(drop_subtrees(job, tops), job);
}

bool Ledger::drop_subtrees(JobId job, std::span<const TreePosition> tops) {
  const std::vector<TreePosition> sorted = sorted_with_aliases(tree_, tops);
  const auto is_top = [&](TreePosition position) {
    return std::ranges::binary_search(sorted, position);
  };
  return shrink(job, sorted, [&](std::span<const Claim> excerpt) {
    auto claims = split_wholes(tree_, excerpt, [&](TreePosition position) {
      return !is_top(position) && any_in_subtree(tree_, sorted, position);
    });
    std::erase_if(claims, [&](const Claim& claim) {
      TreePosition position = claim.place;
      while (position != nowhere && !is_top(position)) position = tree_.parent(position);
      return position != nowhere;
    });
    return claims;
  });
}

bool Ledger::release_positions(JobId job, std::span<const TreePosition> positions) {
  const std::vector<TreePosition> sorted = sorted_with_aliases(tree_, positions);
  const bool has_claims = shrink(job, sorted, [&](std::span<const Claim> excerpt) {
    auto claims = split_wholes(tree_, excerpt, [&](TreePosition position) {
      return any_in_subtree(tree_, sorted, position);
    });
    std::unordered_set<VertexId> released;
    for (Claim& claim : claims) {
      if (claim.hold == Hold::shared || !std::ranges::binary_search(sorted, claim.place)) continue;
      released.insert(tree_.vertex(claim.place));
      claim = {claim.place, Hold::shared};
    }
    for (const TreePosition position : positions)
      if (!released.contains(tree_.vertex(position)))
        throw InputError(fmt::format("job {} does not hold {}", number_of(job),
                                     graph_.name(tree_.vertex(position))));
    return claims;
  });
  return cancel_unless(has_claims, job);
}

// Only the claims at, beneath and above the tops are edited and posted again. Returns whether the
// job has any left.
bool Ledger::shrink(JobId job, std::vector<TreePosition> tops, const Edit& edit) {
  Booking& booking = bookings_.at(job);
  std::vector<Claim>& claims = booking.plan.claims;
  auto shrunk = shrunk_.find(job);
  if (shrunk == shrunk_.end()) {
    // The first release also ends any idle sharing elsewhere in the job.
    std::ranges::copy(idle_shares(claims), std::back_inserter(tops));
    std::ranges::sort(tops);
  }
  std::vector<std::size_t> excerpt = excerpt_of(tree_, claims, tops);
  if (shrunk != shrunk_.end())
    std::erase_if(excerpt, [&](std::size_t index) { return !shrunk->second->has(index); });
  Plan before{booking.plan.window};
  for (const std::size_t index : excerpt) before.claims.push_back(claims[index]);
  Plan after{before.window, edit(before.claims)};

  KeptClaims& kept = *shrunk_.try_emplace(job, std::in_place, claims.size()).first->second;
  kept.replace(tree_, claims, excerpt, after.claims);
  post(job, before, booking.is_promise(), -1);
  post(job, after, booking.is_promise(), 1);
  return kept.any();
}

void Ledger::close_gaps(JobId job) const {
  if (shrunk_.empty()) return;
  if (const auto shrunk = shrunk_.extract(job))
    shrunk.mapped()->close_gaps(bookings_.at(job).plan.claims);
}

void Ledger::close_all_gaps() const {
  while (!shrunk_.empty()) close_gaps(shrunk_.begin()->first);
}

void Ledger::advance(Time now) {
  assert(now_ <= now && now < horizon);
  now_ = now;
}

void Ledger::set_status(VertexId vertex, Status status) {
  graph_.set_status(vertex, status);
  tree_.for_each_position(
      vertex, [&](TreePosition position) { planners_->set_status(tree_, position, status); });
}

void Ledger::set_property(VertexId vertex, std::string key, std::optional<std::string> value) {
  graph_.set_property(vertex, std::move(key), std::move(value));
  ++property_changes_;
}

void Ledger::enter(JobId job, const Booking& booking) {
  const auto [start, end] = booking.plan.window;
  if (start > epoch) count(starts_, start, 1);
  if (ends_ && end < horizon) ends_->emplace(end, job);
  post(job, booking.plan, booking.is_promise(), 1);
}

void Ledger::strike(JobId job, const Booking& booking) {
  const auto [start, end] = booking.plan.window;
  if (start > epoch) count(starts_, start, -1);
  if (ends_ && end < horizon) ends_->erase({end, job});
  post(job, booking.plan, booking.is_promise(), -1);
}

// A step of 1 books the claims, and one of -1 frees them.
void Ledger::post(JobId job, const Plan& plan, bool is_promise, int step) {
  if (step > 0) {
    planners_->book(tree_, plan);
    if (job_index_) (*job_index_)->add(tree_, job, plan.claims);
  } else {
    planners_->release(tree_, plan);
    if (job_index_) (*job_index_)->remove(tree_, job, plan.claims);
  }
  if (!is_promise) return;
  for_each_listed(tree_, plan.claims, [&](const Claim& claim) {
    if (claim.hold == Hold::held) count(promised_, tree_.vertex(claim.place), step);
  });
}

}  // namespace canopy
