#include "match/schedule/trial.hpp"

#include <map>

#include "match/schedule/cluster_state.hpp"
#include "match/schedule/trial_bookings.hpp"

namespace canopy {

struct Trial::State {
  // Most jobs have one part, which is never booked on trial.
  void book_parts() {
    while (booked.size() < parts.size()) booked.add(parts[booked.size()].plan);
  }
  void restore(JobId job, const Booking& booking) {
    booking.adopted ? ledger.adopt(job, booking.plan) : ledger.commit(job, booking.plan);
  }

  const Cluster& cluster;
  Ledger& ledger;
  Timing timing;
  std::vector<Placement> parts{};
  TrialBookings booked{ledger};
  std::map<JobId, Booking> lifted{};
};

Trial::Trial(Cluster& cluster, Timing timing)
    : state_(new State{cluster, cluster.state_->ledger, timing}) {}

Trial::~Trial() {
  state_->booked.cut_back(0);
  for (const auto& [job, booking] : state_->lifted) state_->restore(job, booking);
}

Time Trial::start() const { return std::max(state_->timing.begin, state_->ledger.now()); }

const Placement* Trial::add(const RequestHandle& request) {
  state_->book_parts();
  auto placement = state_->cluster.find(request, state_->timing, When::now);
  if (!placement) return nullptr;
  if (placement->slots.empty())
    std::ranges::copy_if(placement->plan.claims,
                         std::back_inserter(placement->slots.emplace_back().claims),
                         [](const Claim& claim) { return claim.hold != Hold::shared; });
  return &state_->parts.emplace_back(std::move(*placement));
}

std::size_t Trial::part_count() const { return state_->parts.size(); }

void Trial::cut_back(std::size_t count) {
  state_->booked.cut_back(count);
  state_->parts.resize(count);
}

Placement Trial::placement() const {
  Placement all = state_->parts.front();
  if (state_->parts.size() == 1) return all;
  for (const Placement& part : std::span(state_->parts).subspan(1)) {
    all.plan.claims.insert(all.plan.claims.end(), part.plan.claims.begin(), part.plan.claims.end());
    all.slots.insert(all.slots.end(), part.slots.begin(), part.slots.end());
  }
  all.plan.claims = arrange_claims(state_->ledger.tree(), std::move(all.plan.claims));
  return all;
}

void Trial::lift(JobId job) {
  const Booking* const booking = state_->ledger.find(job);
  if (!booking) return;
  state_->lifted.emplace(job, *booking);
  state_->ledger.cancel(job);
}

bool Trial::put_back(JobId job) try {
  state_->book_parts();
  if (const auto lifted = state_->lifted.find(job); lifted != state_->lifted.end()) {
    state_->restore(job, lifted->second);
    state_->lifted.erase(lifted);
  }
  return true;
} catch (const InputError&) {
  return false;
}

std::optional<Placement> find_composed(Cluster& cluster, const RequestHandle& outline,
                                       Composer& composer, Timing timing, When when) {
  const auto event_after = [&](Time time) {
    return cluster.ledger().next_event(time + Duration{1});
  };
  for (std::size_t stride = 1; timing.begin < horizon; stride *= 2) {
    if (when == When::now_or_later) {
      const auto outlined = cluster.find(outline, timing, when);
      if (!outlined) break;
      timing.begin = outlined->plan.window.start;
    }
    if (Trial trial(cluster, timing); composer.compose(trial)) return trial.placement();
    if (when == When::now) break;
    // The last event is never passed over, since all that will ever be free is free then.
    timing.begin = event_after(timing.begin);
    for (std::size_t step = 1; step < stride && event_after(timing.begin) < horizon; ++step)
      timing.begin = event_after(timing.begin);
  }
  return std::nullopt;
}

}  // namespace canopy
