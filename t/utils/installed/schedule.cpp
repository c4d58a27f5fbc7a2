// Hosts a scheduler for two jobs that both want the whole machine, and prints where each starts.
#include <canopy/match/schedule/scheduler.hpp>
#include <canopy/match/shape.hpp>
#include <canopy/utils/engine.hpp>
#include <iostream>

namespace {

using namespace canopy;

void print_starts(Scheduler& scheduler, Time now) {
  const Ledger& ledger = scheduler.cluster().ledger();
  for (const Decision& decision : scheduler.pass(now)) {
    const auto* start = std::get_if<decision::Start>(&decision);
    if (!start) continue;
    std::cout << "job " << number_of(start->job) << " at " << seconds_of(now) << ':';
    for (const Claim& claim : ledger.find(start->job)->plan.claims)
      std::cout << ' ' << ledger.graph().name(ledger.tree().vertex(claim.place));
    std::cout << '\n';
  }
}

}  // namespace

int main() {
  const char* machine = "{version: 1, machine: {type: node, with: [{type: core, count: 2}]}}";
  Scheduler scheduler(Cluster(Engine::from_text({"machine.yaml", machine}).graph()));
  const RequestHandle request = scheduler.cluster().request(read_shape("slot/core=2"));

  for (const JobId job : {JobId{1}, JobId{2}})
    scheduler.handle(epoch, event::Submit{job, request, Duration{60}});
  print_starts(scheduler, epoch);
  scheduler.handle(time_at(40), event::Ended{JobId{1}});
  print_starts(scheduler, time_at(40));
}
