#include "match/walk/offers.hpp"

#include <array>
#include <map>
#include <ranges>

#include "match/policies/policy.hpp"

namespace canopy {
namespace {

// Cuts time into a few hundred buckets, and keeps the offers that touch one in which all offers
// together reach the need.
void drop_insufficient(std::vector<Offer>& offers, Amount need) {
  constexpr std::size_t buckets = 512;
  if (offers.size() < buckets) return;
  const auto start_of = [](const Offer& offer) { return offer.starts.start; };
  const auto [earliest, latest] = std::ranges::minmax(offers | std::views::transform(start_of));
  const int shift = std::bit_width(std::uint64_t((latest - earliest).count()) / buckets);
  const auto buckets_of = [&, from = earliest](const Offer& offer) {
    const auto bucket = [&](Time time) {
      return std::min(std::size_t((time - from).count() >> shift), buckets - 1);
    };
    return std::pair(bucket(offer.starts.start), bucket(offer.starts.end - Duration{1}) + 1);
  };
  std::array<Key, buckets + 1> steps{};
  for (const Offer& offer : offers) {
    const auto [first, end] = buckets_of(offer);
    steps[first] += offer.weight;
    steps[end] -= offer.weight;
  }
  std::array<int, buckets + 1> enough_before{};
  Key supply = 0;
  for (std::size_t i = 0; i < buckets; ++i)
    enough_before[i + 1] = enough_before[i] + ((supply += steps[i]) >= need ? 1 : 0);
  std::erase_if(offers, [&](const Offer& offer) {
    const auto [first, end] = buckets_of(offer);
    return enough_before[first] == enough_before[end];
  });
}

// Appends to ranges that rise, and joins those that meet.
void append(std::vector<Window>& ranges, Window range) {
  if (!ranges.empty() && ranges.back().end >= range.start)
    ranges.back().end = std::max(ranges.back().end, range.end);
  else
    ranges.push_back(range);
}

// The topmost vertex of the level above the block, or else the block's parent. It stands for all
// that nest in it, which can only make a span look smaller.
TreePosition region_of(const Tree& tree, BlockId block, TypeId level) {
  TreePosition region = tree.parent(block);
  for (TreePosition above = region; above != nowhere; above = tree.parent(above))
    if (tree.type(above) == level) region = above;
  return region;
}

}  // namespace

std::vector<Window> starts_with_enough(std::vector<Offer> offers, Amount need) {
  struct Edge {
    Time time;
    Amount step;
  };
  // Most holes in a long schedule lie far from any time that has enough, and need no sorting.
  drop_insufficient(offers, need);
  std::vector<Edge> edges;
  for (const auto& [starts, weight, members, block] : offers) {
    edges.push_back({starts.start, weight});
    if (starts.end < horizon) edges.push_back({starts.end, -weight});
  }
  std::ranges::sort(edges, {}, &Edge::time);

  std::vector<Window> ranges;
  Key supply = 0;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    supply += edges[i].step;
    const Window range{edges[i].time, i + 1 < edges.size() ? edges[i + 1].time : horizon};
    if (supply >= need && range.start < range.end) append(ranges, range);
  }
  return ranges;
}

// The richest region of a job has at least an even share of it.
std::vector<Window> starts_within_span(const Tree& tree, std::span<const Offer> offers, Amount need,
                                       const Spanning& spanning) {
  std::map<TreePosition, std::vector<Offer>> by_region;
  for (auto first = offers.begin(), end = first; first != offers.end(); first = end) {
    end = std::find_if(first, offers.end(), [&](auto& each) { return each.block != first->block; });
    std::vector<Offer>& own = by_region[region_of(tree, first->block, spanning.level)];
    own.insert(own.end(), first, end);
  }
  std::vector<Window> in_any;
  for (auto& [top, own] : by_region)
    std::ranges::copy(starts_with_enough(std::move(own), divide_up(need, spanning.max)),
                      std::back_inserter(in_any));
  std::ranges::sort(in_any, {}, &Window::start);
  std::vector<Window> ranges;
  for (const Window range : in_any) append(ranges, range);
  return ranges;
}

}  // namespace canopy
