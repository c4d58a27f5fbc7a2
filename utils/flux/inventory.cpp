#include "utils/flux/inventory.hpp"

#include <algorithm>

#include "graphs/rv1/document.hpp"
#include "graphs/rv1/instance.hpp"
#include "graphs/rv1/outline.hpp"
#include "graphs/rv1/writer.hpp"
#include "graphs/sets.hpp"
#include "resource/tree_index.hpp"

namespace canopy::flux {
namespace {

// A graph tells a nested instance how its cores lie, but takes hundreds of bytes for each. So a
// wide job names just its nodes, if that is enough to say what it holds.
bool suits_shorthand(const Tree& tree, std::span<const Claim> claims) {
  constexpr std::size_t most_vertices_listed = 10'000;
  std::size_t vertices = 0;
  for (const Claim& claim : claims) {
    const SubtreeClass& subtree = tree.class_of(claim.place);
    if (claim.hold != Hold::shared && !(subtree.is_node && claim.hold == Hold::whole)) return false;
    vertices += claim.hold == Hold::whole ? subtree.positions : 1;
  }
  return vertices > most_vertices_listed;
}

}  // namespace

std::vector<VertexId> Inventory::nodes_of(const Idset& ranks) const {
  const Tree& tree = cluster_.tree();
  std::vector<VertexId> nodes;
  for (const TreePosition node : tree.index().nodes_of_ranks(cluster_.graph(), tree, ranks))
    nodes.push_back(tree.vertex(node));
  return nodes;
}

std::vector<VertexId> Inventory::nodes_in(const Value& r) const {
  return nodes_of(ranks_in(r.required("execution")));
}

event::SetProperties Inventory::changed_properties(const Value& update) const {
  event::SetProperties changed;
  for (const auto& [key, edit] :
       {std::pair("property-remove", &remove_property), std::pair("property-add", &add_property)})
    if (const Value* properties = update.find(key))
      for (const Value& property : properties->members())
        for (const VertexId node : nodes_of(idset_in(property)))
          edit(property.key(),
               changed.vertices.try_emplace(node, cluster_.graph().properties(node)).first->second);
  return changed;
}

std::vector<Claim> Inventory::claims_in(Source r, const Document& outline) const {
  const Graph& graph = cluster_.graph();
  const Tree& tree = cluster_.tree();
  try {
    if (has_graph_ && has_graph(outline))
      return set_reader_for(r, "jgf").read_set(graph, tree, r).claims;
  } catch (const InputError&) {
    // The machine has changed since the job's graph was written, but ranks and ids still hold.
  }
  return claims_of_execution(graph, tree, execution_in(outline));
}

std::optional<JobR> Inventory::r_of(JobId job, const Grant& grant) {
  const Listing listing{.graph = cluster_.graph(),
                        .tree = cluster_.tree(),
                        .claims = cluster_.ledger().find(job)->plan.claims,
                        .memo = &whole_nodes_,
                        .grant = grant};
  const auto text_by = [&](decltype(write_rv1) write) {
    std::string text;
    write(listing, text);
    return text.substr(0, text.rfind('\n'));
  };
  JobR r{text_by(write_rv1_nosched)};
  if (r.bare.empty()) return std::nullopt;
  if (!has_graph_)
    r.stored = r.bare;
  else
    r.stored =
        text_by(suits_shorthand(listing.tree, listing.claims) ? write_rv1_shorthand : write_rv1);
  return r;
}

}  // namespace canopy::flux
