// By Hall's theorem, demands can be met if every subset of them has enough parts that could serve
// it. So each part in turn takes the option that leaves the tightest subset the most to spare.
#include "match/rules/apportion.hpp"

#include <algorithm>

#include "match/policies/policy.hpp"

namespace canopy {
namespace {

// Sums over each subset of the demands. Amounts are scaled so that the best part of each demand
// counts about the same, or a demand for small things would drown one for large things.
class SubsetSums {
 public:
  SubsetSums(std::span<const Options> parts, std::size_t demands) : scales_(demands, 1) {
    for (const Options& options : parts)
      for (const auto option : options)
        std::ranges::transform(scales_, option, scales_.begin(), std::ranges::max);
    const Amount largest = std::min(std::ranges::max(scales_), Amount{1} << 30);
    for (Amount& scale : scales_) scale = std::max<Amount>(64 * largest / scale, 1);
  }

  std::vector<Key> of(std::span<const Amount> amounts) const {
    std::vector<Key> sums(std::size_t{1} << amounts.size());
    for (std::size_t subset = 1; subset < sums.size(); ++subset) {
      const int lowest = std::countr_zero(subset);
      sums[subset] = sums[subset & (subset - 1)] + Key{amounts[lowest]} * scales_[lowest];
    }
    return sums;
  }

  // Adds the most that the part can give to each subset, or takes it away.
  void add_best(const Options& options, int sign, std::vector<Key>& sums) const {
    std::vector<Key> best(sums.size());
    for (const auto option : options)
      std::ranges::transform(best, of(option), best.begin(), std::ranges::max);
    for (std::size_t subset = 0; subset < sums.size(); ++subset)
      sums[subset] += sign * best[subset];
  }

 private:
  std::vector<Amount> scales_;
};

std::vector<Amount> less(std::vector<Amount> demands, std::span<const Amount> option) {
  for (std::size_t i = 0; i < demands.size(); ++i) demands[i] -= std::min(demands[i], option[i]);
  return demands;
}

}  // namespace

Apportionment apportion(std::span<const Options> parts, std::vector<Amount> demands) {
  using enum Apportionment::Verdict;
  constexpr std::size_t most_demands = 6;
  if (demands.size() > most_demands) return {unknown};
  const SubsetSums sums(parts, demands.size());
  std::vector<Key> potential(std::size_t{1} << demands.size());
  for (const Options& options : parts) sums.add_best(options, 1, potential);
  const auto least_to_spare = [&](const std::vector<Amount>& left) {
    const std::vector<Key> needs = sums.of(left);
    Key spare = worst_key;
    for (std::size_t subset = 1; subset < needs.size(); ++subset)
      if (needs[subset] > 0) spare = std::min(spare, potential[subset] - needs[subset]);
    return spare;
  };
  if (least_to_spare(demands) < 0) return {impossible};

  std::vector<std::size_t> choices;
  for (const Options& options : parts) {
    sums.add_best(options, -1, potential);
    const auto best = std::ranges::max_element(
        options, {}, [&](auto option) { return least_to_spare(less(demands, option)); });
    choices.push_back(best - options.begin());
    demands = less(demands, *best);
    if (std::ranges::max(demands) == 0) return {met, std::move(choices)};
  }
  return {unknown};
}

}  // namespace canopy
