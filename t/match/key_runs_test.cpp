#include "match/rules/key_runs.hpp"

#include <gtest/gtest.h>

#include <set>

#include "t/match/random_inputs.hpp"

namespace canopy {
namespace {

Key start_by_steps(const std::set<Key>& keys, Key key) {
  const auto next = keys.lower_bound(key);
  if (next == keys.end()) return worst_key;
  Key start = *next;
  while (keys.contains(start - 1)) --start;
  return start;
}

TEST(KeyRuns, AgreeWithASetOfAllKeys) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    KeyRuns runs;
    std::set<Key> keys;
    for (int part = 0; part < 6; ++part) {
      const int shift = dice.from(-1, 0);
      std::vector<Candidate> candidates(dice.from(0, 6));
      for (Candidate& each : candidates) keys.insert((each.key = dice.from(-15, 15)) + shift);
      runs.add(KeyRuns(candidates), shift);
      for (int key = -18; key <= 18; ++key)
        ASSERT_EQ(runs.start_of(key), start_by_steps(keys, key)) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace canopy
