#include "match/request/spanning.hpp"

#include <fmt/core.h>

#include "match/request/entry_compiler.hpp"
#include "resource/text/names.hpp"
#include "resource/text/quote.hpp"

namespace canopy {
namespace {

bool lies_above(const Tree& tree, TypeId level, const Entry& entry) {
  bool wants_any = false, is_above = false, is_inside = false;
  for (const SubtreeClass& subtree : entry.fitted_classes(tree)) {
    const Role role = entry.fit(subtree).role;
    wants_any |= role == Role::wanted;
    is_above |= role != Role::none && subtree.type == level;
    is_inside |= role == Role::wanted && subtree.type != level && subtree.total_index(level);
  }
  return !is_inside && (is_above || !wants_any);
}

TypeId level_named(const Graph& graph, std::string_view name) {
  if (const auto level = graph.find_type(name)) return *level;
  throw InputError(unknown_name("topology level", name, type_names_of(graph)));
}

}  // namespace

Spanning compile_topology(const Ledger& ledger, const Jobspec& jobspec,
                          const CompiledResources& resources) try {
  if (!jobspec.topology) return {};
  const Topology& topology = *jobspec.topology;
  const TypeId level = level_named(ledger.graph(), topology.level);
  const auto is_beneath_level = [&](const Variant& variant) {
    return lies_above(ledger.tree(), level, variant.top.entries.front());
  };
  for (const Variant& variant : resources.variants) {
    const Entry& top = variant.top.entries.front();
    if (variant.top.entries.size() > 1 || top.draws_parts || !variant.totals.entries.empty())
      throw InputError("a topology needs one top entry, which is a slot or cannot be divided");
    if (!is_beneath_level(variant))
      throw InputError(fmt::format(
          "the topology level {} does not lie above {}", quote(topology.level),
          top.is_slot ? "the vertices that host the slot" : "the top entry of the request"));
  }
  return {level, topology.prefer, topology.max,
          std::ranges::all_of(resources.last_resorts, is_beneath_level)};
} catch (const InputError& error) {
  throw InputError(jobspec.file, jobspec.resources.front().line, error.what());
}

}  // namespace canopy
