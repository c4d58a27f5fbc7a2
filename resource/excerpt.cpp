#include "resource/excerpt.hpp"

#include <algorithm>

namespace canopy {
namespace {

// In print order the claims of a subtree stand together, and that of its top comes last.
std::pair<std::size_t, std::size_t> range_of(const Tree& tree, std::span<const Claim> claims,
                                             TreePosition top) {
  const auto first = std::ranges::partition_point(claims, [&](const Claim& claim) {
    return claim.place < top && tree.end(claim.place) <= top;
  });
  const auto last =
      std::partition_point(first, claims.end(), [top, end = tree.end(top)](const Claim& claim) {
        return top <= claim.place && claim.place < end;
      });
  return {first - claims.begin(), last - claims.begin()};
}

}  // namespace

std::vector<std::size_t> excerpt_of(const Tree& tree, std::span<const Claim> claims,
                                    std::span<const TreePosition> tops) {
  std::vector<std::size_t> indexes;
  TreePosition previous = nowhere;
  for (const TreePosition top : tops) {
    if (previous != nowhere && top < tree.end(previous)) continue;
    for (auto [index, end] = range_of(tree, claims, top); index < end; ++index)
      indexes.push_back(index);
    for (TreePosition above = tree.parent(top);
         above != nowhere && !tree.is_beneath(previous, above); above = tree.parent(above))
      if (const auto [first, end] = range_of(tree, claims, above); first < end)
        indexes.push_back(end - 1);
    previous = top;
  }
  if (!std::ranges::is_sorted(indexes)) std::ranges::sort(indexes);
  return indexes;
}

// In print order, only a claim beneath a vertex comes before it with a later position.
std::vector<TreePosition> idle_shares(std::span<const Claim> claims) {
  std::vector<TreePosition> idle;
  TreePosition previous = root_position;
  for (const Claim& claim : claims) {
    if (claim.hold == Hold::shared && previous <= claim.place) idle.push_back(claim.place);
    previous = claim.place;
  }
  return idle;
}

bool KeptClaims::any_within(const Tree& tree, std::span<const Claim> claims,
                            TreePosition top) const {
  const auto [first, end] = range_of(tree, claims, top);
  return first < end && (kept_[first] || kept_.find_next(first) < end);
}

void KeptClaims::replace(const Tree& tree, std::vector<Claim>& claims,
                         std::span<const std::size_t> excerpt, std::vector<Claim>& edited) {
  for (const std::size_t index : excerpt) kept_.reset(index);
  drop_idle_sharing(tree, edited, [&](TreePosition top) { return any_within(tree, claims, top); });

  const auto prints_before = [&](const Claim& one, const Claim& other) {
    return tree.end(one.place) <= other.place || tree.is_beneath(one.place, other.place);
  };
  std::vector<Claim> added;  // from a whole claim that was split
  auto index = excerpt.begin();
  for (const Claim& claim : edited) {
    while (index != excerpt.end() && prints_before(claims[*index], claim)) ++index;
    if (index != excerpt.end() && claims[*index].place == claim.place) {
      claims[*index] = claim;
      kept_.set(*index);
    } else {
      added.push_back(claim);
    }
  }
  if (added.empty()) return;
  close_gaps(claims);
  const auto middle = claims.insert(claims.end(), added.begin(), added.end());
  std::inplace_merge(claims.begin(), middle, claims.end(), prints_before);
  kept_.resize(claims.size(), true);
}

void KeptClaims::close_gaps(std::vector<Claim>& claims) {
  std::size_t count = 0;
  for (std::size_t index = 0; index < claims.size(); ++index)
    if (kept_[index]) claims[count++] = claims[index];
  claims.resize(count);
  *this = KeptClaims(count);
}

}  // namespace canopy
