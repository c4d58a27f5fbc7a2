#include "match/rules/topology.hpp"

#include <numeric>
#include <unordered_map>
#include <utility>

#include "match/rules/bundles.hpp"

namespace canopy {
namespace {

// A vertex of the level, with the weight of the candidates in it.
struct Region {
  std::size_t index;  // by its first candidate
  Amount supply = 0;
};

// The nearest, since switches nest. What lies in no vertex of the level counts with its siblings.
TreePosition region_of(const Tree& tree, TreePosition position, TypeId level) {
  for (TreePosition above = position; above != nowhere; above = tree.parent(above))
    if (tree.type(above) == level) return above;
  return tree.parent(position);
}

// How many of the regions, from the front, it takes to reach the amount.
std::size_t count_needed(std::span<const Region> regions, Amount amount) {
  std::size_t count = 0;
  while (amount > 0) amount -= regions[count++].supply;
  return count;
}

// `regions` are by falling supply, and the first `count` reach the amount. Swaps some of those for
// smaller ones so that as little as possible is left over. That is a knapsack, in which each swap
// spends some of the slack.
void tighten(std::vector<Region>& regions, std::size_t count, Amount amount) {
  Amount slack = -amount, unit = 0;
  for (std::size_t i = 0; i < count; ++i) slack += regions[i].supply;
  for (const Region& region : regions) unit = std::gcd(unit, region.supply);
  const Amount smallest_kept = regions[count - 1].supply;
  const auto width = std::size_t(slack / unit) + 1;
  const std::size_t most_swaps = std::min({count, regions.size() - count, width - 1});

  constexpr double most_steps = 2e8;
  if (double(width) * double(most_swaps + 1) * double(std::max<std::size_t>(regions.size(), 32)) >
      most_steps) {
    // Too large to solve: the last region gives way to the smallest that will do.
    std::size_t best = count - 1;
    for (std::size_t i = count; i < regions.size() && smallest_kept - regions[i].supply <= slack;
         ++i)
      if (regions[i].supply < regions[best].supply) best = i;
    std::swap(regions[count - 1], regions[best]);
    return;
  }

  // A state is (regions left out and not yet replaced, slack spent), and keeps the first region
  // whose swap reached it. Regions are left out worst first, and then brought in best first.
  constexpr int unreached = -2, start = -1;
  std::vector<int> reached_by((most_swaps + 1) * width, unreached);
  reached_by[0] = start;
  const auto cost_of = [&](std::size_t i) {
    return std::size_t(std::abs(regions[i].supply - smallest_kept) / unit);
  };
  const auto extend = [&](std::size_t i, std::size_t from_open, std::size_t to_open) {
    for (std::size_t spent = 0; spent + cost_of(i) < width; ++spent) {
      int& to = reached_by[to_open * width + spent + cost_of(i)];
      if (to == unreached && reached_by[from_open * width + spent] != unreached) to = int(i);
    }
  };
  for (std::size_t i = count; i-- > 0;)
    for (std::size_t open = most_swaps; open-- > 0;) extend(i, open, open + 1);
  for (std::size_t i = count; i < regions.size(); ++i)
    for (std::size_t open = 1; open <= most_swaps; ++open) extend(i, open, open - 1);

  std::size_t spent = width - 1, open = 0;
  while (reached_by[spent] == unreached) --spent;
  std::vector<std::size_t> out, in;
  for (int i = 0; (i = reached_by[open * width + spent]) != start;) {
    const bool was_left_out = std::size_t(i) < count;
    (was_left_out ? out : in).push_back(i);
    open = was_left_out ? open - 1 : open + 1;
    spent -= cost_of(i);
  }
  for (std::size_t i = 0; i < out.size(); ++i) std::swap(regions[out[i]], regions[in[i]]);
}

class Arrangement {
 public:
  Arrangement(const Tree& tree, TypeId level, std::vector<Candidate>& candidates)
      : candidates_(candidates) {
    std::unordered_map<TreePosition, std::size_t> indexes;
    for (const Candidate& candidate : candidates) {
      const auto [index, is_new] =
          indexes.try_emplace(region_of(tree, candidate.position, level), regions_.size());
      if (is_new) regions_.push_back({index->second});
      Region& region = regions_[index->second];
      region.supply = capped_sum(region.supply, candidate.weight);
      region_indexes_.push_back(index->second);
    }
    region_count_ = regions_.size();
    std::ranges::stable_sort(regions_, std::greater{}, &Region::supply);
  }

  Amount supply_of_largest(Amount count) const {
    Amount supply = 0;
    for (Amount i = 0; i < std::min<Amount>(count, std::ssize(regions_)); ++i)
      supply = capped_sum(supply, regions_[i].supply);
    return supply;
  }

  // Regions are numbered as the policy's order meets them.
  Amount span_as_it_is(Amount amount) const {
    std::size_t span = 0;
    for (std::size_t i = 0; amount > 0; amount -= candidates_[i++].weight)
      span = std::max(span, region_indexes_[i] + 1);
    return Amount(span);
  }

  // The candidates of the regions that the policy's order meets first.
  std::vector<Candidate> in_first_regions(Amount count) const {
    std::vector<Candidate> first;
    for (std::size_t i = 0; i < candidates_.size(); ++i)
      if (Amount(region_indexes_[i]) < count) first.push_back(candidates_[i]);
    return first;
  }

  void pack(Amount amount) {
    const std::size_t count = count_needed(regions_, amount);
    tighten(regions_, count, amount);
    keep(count, false);
  }

  void spread(Amount max, Amount slots) {
    const std::size_t count = std::min<std::size_t>(max, regions_.size());
    if (slots > 0) split_runs(std::span(regions_).first(count), slots);
    keep(count, true);
  }

 private:
  // A candidate can stand for a run of like slots. Leaves single slots, as many in each region as
  // the rounds will reach.
  void split_runs(std::span<const Region> regions, Amount slots) {
    const Amount rounds = 1 + largest_that(0, slots, [&](Amount each) {
                            Amount supply = 0;
                            for (const Region& region : regions)
                              supply = capped_sum(supply, std::min(region.supply, each));
                            return supply < slots;
                          });
    std::vector<Amount> left(region_count_, rounds);
    const std::vector<Candidate> runs = std::exchange(candidates_, {});
    const std::vector<std::size_t> indexes = std::exchange(region_indexes_, {});
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const Amount count = std::min(runs[i].weight, left[indexes[i]]);
      left[indexes[i]] -= count;
      candidates_.insert(candidates_.end(), count,
                         {runs[i].key, 1, runs[i].position, runs[i].inner});
      region_indexes_.insert(region_indexes_.end(), count, indexes[i]);
    }
  }

  // In rounds, each region gives one candidate before any gives a second.
  void keep(std::size_t count, bool in_rounds) {
    std::vector<std::optional<std::uint32_t>> given(region_count_);
    for (std::size_t i = 0; i < count; ++i) given[regions_[i].index] = 0;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
      auto& round = given[region_indexes_[i]];
      if (!round) continue;
      candidates_[kept] = candidates_[i];
      candidates_[kept++].arrival = (*round)++;
    }
    candidates_.resize(kept);
    if (in_rounds) std::ranges::stable_sort(candidates_, {}, &Candidate::arrival);
  }

  std::vector<Candidate>& candidates_;
  std::vector<std::size_t> region_indexes_;  // by candidate
  std::vector<Region> regions_;
  std::size_t region_count_;
};

}  // namespace

std::optional<Amount> arrange_for_span(const Tree& tree, const Entry& entry,
                                       const Spanning& spanning,
                                       std::vector<Candidate>& candidates) {
  Arrangement arrangement(tree, spanning.level, candidates);
  const auto amount = entry.amount_within(arrangement.supply_of_largest(spanning.max));
  if (!amount) return std::nullopt;
  if (spanning.prefer == Topology::Preference::spread)
    arrangement.spread(spanning.max, entry.is_slot ? within_part_limit(tree, *amount) : 0);
  else if (spanning.prefer == Topology::Preference::pack ||
           arrangement.span_as_it_is(*amount) > spanning.max)
    arrangement.pack(*amount);
  return amount;
}

void choose_regions(const Tree& tree, const Entry& entry, const Spanning& spanning,
                    std::vector<Candidate>& summaries, const FindIn& find_in) {
  Arrangement arrangement(tree, spanning.level, summaries);
  const auto amount = entry.amount_within(arrangement.supply_of_largest(spanning.max));
  if (!amount) return;
  // No more regions than this can each give a candidate to the job.
  const Amount most_regions = entry.lightest > 0 ? divide_up(*amount, entry.lightest) : unlimited;
  if (spanning.prefer == Topology::Preference::spread) {
    arrangement.spread(spanning.max, 0);
    const bool one_round_is_enough =
        most_regions <= std::ranges::count(summaries, 0U, &Candidate::arrival);
    find_in(std::span(summaries).first(one_round_is_enough ? most_regions : summaries.size()));
    return;
  }
  if (spanning.prefer == Topology::Preference::none) {
    // One region past the limit shows whether the best candidates pass it.
    std::vector<Candidate>& best =
        find_in(arrangement.in_first_regions(std::min(capped_sum(spanning.max, 1), most_regions)));
    if (rank(entry, best).supply >= *amount &&
        Arrangement(tree, spanning.level, best).span_as_it_is(*amount) <= spanning.max)
      return;
  }
  arrangement.pack(*amount);
  find_in(summaries);
}

}  // namespace canopy
