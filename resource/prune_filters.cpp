#include "resource/prune_filters.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "resource/error.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy {
namespace {

constexpr std::string_view all = "ALL";

// Fluxion's answers under `first` depend on this order: the types that it knows, then those of the
// machine, and last those that only a filter names. The latter are all alike in the look order.
std::size_t type_rank(const Graph& graph, std::string_view type) {
  constexpr std::array known{"cluster", "core", "socket", "gpu",
                             "node",    "rack", "ssd",    "storage_node"};
  if (const auto found = std::ranges::find(known, type); found != known.end())
    return found - known.begin();
  return known.size() + index_of(graph.type_or_none(type));
}

}  // namespace

Filters::Filters(std::string_view text) {
  std::string packed(text);
  std::erase_if(packed, [](char c) { return c == ' ' || c == '\t'; });
  for_each_piece(packed, ',', [&](std::string_view pair) {
    if (pair.empty()) return;
    const auto [high, low] = cut_at(pair, ':');
    if (high.empty() || !low || low->empty() || cut_at(*low, ':').after)
      throw InputError("a prune filter must be HIGH:LOW, such as ALL:core, got " + quote(pair));
    filters_.push_back({std::string(high), std::string(*low)});
  });
}

bool Filters::mentions(std::string_view type) const {
  return std::ranges::any_of(filters_, [&](const Filter& filter) {
    return filter.low == type || (filter.high == type && type != all);
  });
}

std::vector<std::optional<TypeId>> Filters::look_order_types(const Graph& graph) const {
  std::vector<std::optional<TypeId>> counted(graph.type_count());
  for (std::uint32_t type = 0; type < counted.size(); ++type) {
    const std::string_view name = graph.type_name(TypeId{type});
    auto wanted = wanted_by_all(name);
    if (wanted.empty()) wanted = wanted_by(name);
    const auto last = std::ranges::max_element(
        wanted, {}, [&](const std::string& low) { return type_rank(graph, low); });
    if (last != wanted.end()) counted[type] = graph.type_or_none(*last);
  }
  return counted;
}

std::vector<bool> Filters::tracked_types(const Graph& graph, const Tree& tree) const {
  std::vector<bool> tracked(graph.type_count());
  for (const Filter& filter : filters_)
    if (const auto type = graph.find_type(filter.low)) tracked[index_of(*type)] = true;
  for (const SubtreeClass& subtree : tree.families())
    if (subtree.is_leaf()) tracked[index_of(subtree.type)] = true;
  return tracked;
}

std::vector<std::vector<std::string>> Filters::totalled_types(const Graph& graph,
                                                              const Tree& tree) const {
  std::vector<std::vector<std::string>> totalled;
  for (std::uint32_t type = 0; type < graph.type_count(); ++type) {
    const std::string_view name = graph.type_name(TypeId{type});
    std::set<std::string> names;
    for (const auto& wanted : {wanted_by_all(name), wanted_by(name)})
      names.insert(wanted.begin(), wanted.end());
    if (name == "cluster")
      for (const SubtreeClass& subtree : tree.families())
        if (const auto leaf = graph.type_name(subtree.type); subtree.is_leaf() && !mentions(leaf))
          names.emplace(leaf);
    totalled.emplace_back(names.begin(), names.end());
  }
  return totalled;
}

std::vector<std::string> Filters::wanted_by_all(std::string_view type) const {
  auto wanted = wanted_by(all);
  std::erase(wanted, type);
  return wanted;
}

std::vector<std::string> Filters::wanted_by(std::string_view high) const {
  std::vector<std::string> wanted;
  for (const Filter& filter : filters_)
    if (filter.high == high) wanted.push_back(filter.low);
  return wanted;
}

}  // namespace canopy
