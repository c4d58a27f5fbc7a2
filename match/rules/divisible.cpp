#include "match/rules/divisible.hpp"

namespace canopy {
namespace {

class Pools {
 public:
  // Without a ranker, it only tells whether an amount can be drawn.
  Pools(const Tree& tree, const Entry& entry, std::span<const Candidate> candidates,
        const Ranker* ranker = nullptr)
      : tree_(tree), entry_(entry), candidates_(candidates), ranker_(ranker) {}

  std::vector<Draw> draw(Amount amount) const {
    if (amount > largest_size()) {
      std::vector<Draw> draws = from_free_pools(amount);
      return draws.empty() && has_unit() ? from_any_room(amount) : draws;
    }
    const auto pool = best_with_room(amount, {});
    if (pool) return {{*pool, amount}};
    return entry_.gathers && has_unit() ? from_any_room(amount) : std::vector<Draw>{};
  }

  // The most that each of the three ways of drawing can give, largest first.
  std::array<Amount, 3> ceilings() const {
    Amount all = 0, in_free_pools = 0, most_in_used = 0, most = 0;
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
      all = capped_sum(all, room(i));
      most = std::max(most, room(i));
      if (is_free(i))
        in_free_pools = capped_sum(in_free_pools, room(i));
      else
        most_in_used = std::max(most_in_used, room(i));
    }
    return {all, capped_sum(in_free_pools, most_in_used), most};
  }

 private:
  Amount room(std::size_t i) const { return candidates_[i].weight; }
  Amount size(std::size_t i) const {
    return entry_.weight(tree_.class_of(candidates_[i].position));
  }
  bool is_free(std::size_t i) const { return room(i) == size(i); }
  bool has_unit() const {
    return !candidates_.empty() && !tree_.class_of(candidates_.front().position).unit.empty();
  }
  Amount largest_size() const {
    Amount largest = 0;
    for (std::size_t i = 0; i < candidates_.size(); ++i) largest = std::max(largest, size(i));
    return largest;
  }

  // The first pool with room decides where. Among its siblings the policy may have a favourite, and
  // otherwise the fullest keeps whole devices free. `drawn` is in rising order.
  std::optional<std::size_t> best_with_room(Amount amount, std::span<const Draw> drawn) const {
    std::optional<std::size_t> best;
    const auto parent = [&](std::size_t i) { return tree_.parent(candidates_[i].position); };
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
      if (room(i) < amount || std::ranges::binary_search(drawn, i, {}, &Draw::candidate)) continue;
      if (!best || (parent(i) == parent(*best) && rank(i, amount) < rank(*best, amount))) best = i;
    }
    return best;
  }
  std::pair<Key, Amount> rank(std::size_t i, Amount amount) const {
    const TreePosition pool = candidates_[i].position;
    if (!ranker_ || !ranker_->traits().weighs_footprint || !tree_.class_of(pool).divisible)
      return {0, room(i)};
    const Amount factor = entry_.fit(tree_.class_of(pool)).factor;
    return {ranker_->key_of_part(pool, room(i) / factor, divide_up(amount, factor)), room(i)};
  }

  std::vector<Draw> from_free_pools(Amount amount) const {
    std::vector<Draw> draws;
    for (std::size_t i = 0; i < candidates_.size() && amount > 0; ++i) {
      if (!is_free(i) || room(i) > amount) continue;
      draws.push_back({i, room(i)});
      amount -= room(i);
    }
    if (amount == 0) return draws;
    const auto last = best_with_room(amount, draws);
    if (!last) return {};
    draws.push_back({*last, amount});
    return draws;
  }

  std::vector<Draw> from_any_room(Amount amount) const {
    std::vector<Draw> draws;
    for (std::size_t i = 0; i < candidates_.size() && amount > 0; ++i) {
      if (room(i) <= 0) continue;
      draws.push_back({i, std::min(room(i), amount)});
      amount -= draws.back().weight;
    }
    return amount == 0 ? draws : std::vector<Draw>{};
  }

  const Tree& tree_;
  const Entry& entry_;
  std::span<const Candidate> candidates_;
  const Ranker* ranker_;
};

}  // namespace

std::vector<Draw> draw_parts(const Ranker& ranker, const Entry& entry,
                             std::span<const Candidate> candidates, Amount amount) {
  return Pools(ranker.job().ledger.tree(), entry, candidates, &ranker).draw(amount);
}

std::optional<Amount> largest_drawable(const Tree& tree, const Entry& entry,
                                       std::span<const Candidate> candidates, Amount cap) {
  const Pools pools(tree, entry, candidates);
  for (const Amount ceiling : pools.ceilings()) {
    const auto amount = entry.amount_within(std::min(ceiling, cap));
    if (amount && !pools.draw(*amount).empty()) return amount;
  }
  return std::nullopt;
}

}  // namespace canopy
