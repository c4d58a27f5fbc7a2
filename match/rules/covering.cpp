#include "match/rules/covering.hpp"

#include <map>
#include <numeric>

#include "resource/limits.hpp"

namespace canopy {
namespace {

// Branch and bound over groups of equal supplies, the richest first. With one type of resource, or
// where the richer nodes have more of every type, the first branch is the answer.
class Covering {
 public:
  Covering(std::span<const Amounts> supplies, const Amounts& totals) : missing_(totals) {
    std::map<Amounts, std::vector<std::size_t>> equal;
    for (std::size_t i = 0; i < supplies.size(); ++i) equal[supplies[i]].push_back(i);
    for (auto& [supply, members] : equal) groups_.push_back({supply, std::move(members)});
    std::ranges::stable_sort(groups_, std::greater{}, [&](const Group& group) {
      double wealth = 0;
      for (std::size_t type = 0; type < totals.size(); ++type)
        wealth += double(group.supply[type]) / double(totals[type]);
      return wealth;
    });
    for (std::size_t type = 0; type < totals.size(); ++type) {
      std::vector<std::size_t>& order = richest_in_.emplace_back(groups_.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::sort(order, std::greater{},
                        [&](std::size_t i) { return groups_[i].supply[type]; });
    }
  }

  std::vector<std::size_t> solve(Amount count) {
    extend(0, count);
    std::ranges::sort(chosen_);
    return std::move(chosen_);
  }

  bool has_given_up() const { return steps_ > limits::covering_steps; }

 private:
  // NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector allocates nothing.
  struct Group {
    Amounts supply;
    std::vector<std::size_t> members;
  };

  bool extend(std::size_t first, Amount count) {
    for (; could_reach(first, count); ++first) {
      if (count == 0) return true;
      const Group& group = groups_[first];
      for (Amount taken = std::min(count, std::ssize(group.members)); taken > 0; --taken) {
        spend(group, taken);
        if (extend(first + 1, count - taken)) {
          chosen_.insert(chosen_.end(), group.members.begin(), group.members.begin() + taken);
          return true;
        }
        spend(group, -taken);
      }
    }
    return false;
  }

  // Whether each type by itself could be had from `count` members of the groups from `first` on.
  bool could_reach(std::size_t first, Amount count) {
    steps_ += groups_.size();
    if (has_given_up()) return false;
    for (std::size_t type = 0; type < missing_.size(); ++type) {
      Amount left = count, supply = 0;
      for (const std::size_t i : richest_in_[type]) {
        const Amount taken = i < first ? 0 : std::min(left, std::ssize(groups_[i].members));
        supply += taken * groups_[i].supply[type];
        if ((left -= taken) == 0) break;
      }
      if (left > 0 || supply < missing_[type]) return false;
    }
    return true;
  }

  void spend(const Group& group, Amount members) {
    for (std::size_t type = 0; type < missing_.size(); ++type)
      missing_[type] -= members * group.supply[type];
  }

  Amounts missing_;
  std::vector<Group> groups_;
  std::vector<std::vector<std::size_t>> richest_in_;  // by type: the groups, by falling supply
  std::vector<std::size_t> chosen_;
  std::size_t steps_ = 0;
};

// Most supplies that fail do so for one type alone, which costs less to see.
bool have_each_total(std::span<const Amounts> supplies, const Amounts& totals, Amount count) {
  if (std::ssize(supplies) < count) return false;
  boost::container::small_vector<Amount, 32> of_type(supplies.size());
  for (std::size_t type = 0; type < totals.size(); ++type) {
    std::ranges::transform(supplies, of_type.begin(),
                           [&](const Amounts& supply) { return supply[type]; });
    if (sum_of_largest({of_type.data(), of_type.size()}, count) < totals[type]) return false;
  }
  return true;
}

}  // namespace

std::vector<std::size_t> cover(std::span<const Amounts> supplies, const Amounts& totals,
                               Amount count) {
  if (!have_each_total(supplies, totals, count)) return {};
  if (std::ssize(supplies) > count) return Covering(supplies, totals).solve(count);
  std::vector<std::size_t> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

bool may_cover(std::span<const Amounts> supplies, const Amounts& totals, Amount count) {
  if (!have_each_total(supplies, totals, count)) return false;
  if (std::ssize(supplies) == count) return true;
  Covering covering(supplies, totals);
  return !covering.solve(count).empty() || covering.has_given_up();
}

Amounts totals_of(std::span<const Entry> entries) {
  Amounts totals;
  for (const Entry& entry : entries) totals.push_back(entry.count.target());
  return totals;
}

Amount sum_of_largest(std::span<Amount> amounts, Amount count) {
  const auto smaller = amounts.begin() + std::min(count, std::ssize(amounts));
  std::ranges::nth_element(amounts, smaller, std::greater{});
  return std::accumulate(amounts.begin(), smaller, Amount{0}, capped_sum);
}

Amounts share_evenly(const Amounts& supplies, Amount total) {
  const auto given_at = [&](Amount level) {
    Amount sum = 0;
    for (const Amount supply : supplies) sum = capped_sum(sum, std::min(supply, level));
    return sum;
  };
  const Amount level = largest_that(0, total, [&](Amount each) { return given_at(each) <= total; });
  Amount rest = total - given_at(level);
  Amounts shares;
  for (const Amount supply : supplies) {
    const Amount extra = supply > level && rest > 0 ? 1 : 0;
    shares.push_back(std::min(supply, level) + extra);
    rest -= extra;
  }
  return shares;
}

}  // namespace canopy
