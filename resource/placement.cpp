#include "resource/placement.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <unordered_set>
#include <utility>

namespace canopy {
namespace {

void merge(const Tree& tree, Claim& claim, const Claim& other) {
  claim.hold = std::max(claim.hold, other.hold);
  claim.part += other.part;
  if (claim.hold == Hold::part && claim.part >= tree.class_of(claim.place).amount)
    claim.hold = Hold::held;
  if (claim.hold != Hold::part) claim.part = 0;
}

void append_whole(const Tree& tree, TreePosition top,
                  const std::function<bool(TreePosition)>& splits, std::vector<Claim>& claims) {
  const SubtreeClass& subtree = tree.class_of(top);
  const bool stays_whole = !subtree.is_leaf() && !subtree.multi_parent && !(splits && splits(top));
  if (!stays_whole)
    tree.for_each_child(top,
                        [&](TreePosition child) { append_whole(tree, child, splits, claims); });
  claims.push_back({top, stays_whole ? Hold::whole : Hold::held});
}

}  // namespace

std::vector<Claim> arrange_claims(const Tree& tree, std::vector<Claim> claims) {
  if (!std::ranges::is_sorted(claims, {}, &Claim::place))
    std::ranges::sort(claims, {}, &Claim::place);

  struct Open {
    Claim claim;
    TreePosition end;
  };
  boost::container::small_vector<Open, 8> route;  // from the root down to the last claim
  std::vector<Claim> arranged;
  arranged.reserve(claims.size() + 4);
  const auto close_before = [&](TreePosition position) {
    for (; !route.empty() && route.back().end <= position; route.pop_back())
      arranged.push_back(route.back().claim);
  };

  for (auto next = claims.begin(); next != claims.end();) {
    const Claim& claim = *next++;
    close_before(claim.place);
    const TreePosition last = route.empty() ? nowhere : route.back().claim.place;
    if (!route.empty() && route.back().claim.hold == Hold::whole) continue;
    const auto known = std::ptrdiff_t(route.size());
    for (TreePosition position = claim.place; position != last; position = tree.parent(position))
      route.push_back({{position, Hold::shared}, tree.end(position)});
    std::reverse(route.begin() + known, route.end());
    merge(tree, route.back().claim, claim);

    if (claim.hold != Hold::held) continue;
    // The leaves that follow in its run have the same route, and only the last needs to stay open.
    const std::size_t end_of_run = index_of(claim.place) + tree.run_length(claim.place);
    const auto first = next;
    while (next != claims.end() && index_of(next->place) < end_of_run &&
           next->place != next[-1].place && next->part == 0)
      ++next;
    if (next == first) continue;
    arranged.push_back(route.back().claim);
    arranged.insert(arranged.end(), first, next - 1);
    route.back() = {next[-1], tree.end(next[-1].place)};
  }
  close_before(nowhere);
  return arranged;
}

std::vector<Claim> split_wholes(const Tree& tree, std::span<const Claim> claims,
                                const std::function<bool(TreePosition)>& splits) {
  std::vector<Claim> result;
  result.reserve(claims.size());
  for (const Claim& claim : claims) {
    if (claim.hold == Hold::whole)
      append_whole(tree, claim.place, splits, result);
    else
      result.push_back(claim);
  }
  return result;
}

void drop_idle_sharing(const Tree& tree, std::vector<Claim>& claims,
                       const std::function<bool(TreePosition)>& holds_more) {
  // In print order, what is kept beneath a vertex comes just before it.
  std::size_t kept = 0;
  for (const Claim& claim : claims)
    if (claim.hold != Hold::shared ||
        (kept > 0 && tree.is_beneath(claims[kept - 1].place, claim.place)) ||
        (holds_more && holds_more(claim.place)))
      claims[kept++] = claim;
  claims.resize(kept);
}

void drop_later_aliases(const Tree& tree, std::vector<Claim>& claims) {
  if (!tree.class_of(root_position).multi_parent) return;
  std::unordered_set<VertexId> held;
  for (Claim& claim : claims)
    if (claim.hold >= Hold::held && !held.insert(tree.vertex(claim.place)).second)
      claim.hold = Hold::shared;
  drop_idle_sharing(tree, claims);
}

}  // namespace canopy
