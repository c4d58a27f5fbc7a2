#include "match/jobspec/keys.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <set>

#include "t/match/requests.hpp"

namespace canopy {
namespace {

TEST(JobspecKey, TellsApartAllThatAMatchReadsAndNothingElse) {
  const Jobspec plain = job({some("node", 1, {slot(1, {some("core")})})});
  const std::function<void(Jobspec&)> changes[] = {
      [](Jobspec& each) { each.resources[0].type = "rack"; },
      [](Jobspec& each) { each.resources[0].count = between(1, 2); },
      [](Jobspec& each) { each.resources[0].in_thousandths = true; },
      [](Jobspec& each) { each.resources[0].exclusive = true; },
      [](Jobspec& each) { each.resources[0].shared = true; },
      [](Jobspec& each) { each.resources[0].counts_are_totals = true; },
      [](Jobspec& each) { each.resources[0].label = "a"; },
      [](Jobspec& each) { each.resources[0].unit = "a"; },
      [](Jobspec& each) {
        each.resources[0].with = {some("slot"), some("core")};
      },
      [](Jobspec& each) { each.duration = Duration{1}; },
      [](Jobspec& each) { each.begin = time_at(1); },
      [](Jobspec& each) { each.queue = ""; },
      [](Jobspec& each) { each.constraint = Constraint::property("a"); },
      [](Jobspec& each) { each.topology = Topology{"rack"}; },
      [](Jobspec& each) {
        each.topology = Topology{"rack", Topology::Preference::pack};
      },
      [](Jobspec& each) { each.topology = Topology{.level = "rack", .max = 1}; },
      [](Jobspec& each) { each.options.colocate = "a"; },
      [](Jobspec& each) { each.options.partition = "a"; },
      [](Jobspec& each) { each.options.exclusive_tag = true; },
      [](Jobspec& each) { each.options.mhz = 1; },
  };
  std::set keys{jobspec_key(plain)};
  for (const auto& change : changes) {
    Jobspec changed = plain;
    change(changed);
    EXPECT_TRUE(keys.insert(jobspec_key(changed)).second) << &change - changes;
  }

  Jobspec moved = plain;
  moved.file = "other.yaml";
  moved.resources[0].line = 7;
  EXPECT_EQ(jobspec_key(moved), jobspec_key(plain));
}

}  // namespace
}  // namespace canopy
