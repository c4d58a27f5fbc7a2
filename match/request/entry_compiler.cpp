#include "match/request/entry_compiler.hpp"

#include <fmt/core.h>

#include "match/request/weights.hpp"
#include "resource/error.hpp"
#include "resource/text/names.hpp"

namespace canopy {
namespace {

// These are valid on any machine, so that one jobspec can be offered to several.
constexpr std::string_view standard_types[] = {
    "slot", "xor_slot", "cluster", "rack", "node", "storage_node", "socket", "core", "gpu", "ssd"};

bool has_distinct_types(const EntryList& list) {
  boost::container::small_vector<TypeId, 8> types;
  for (const Entry& entry : list.entries)
    if (entry.type != no_type) types.push_back(entry.type);
  std::ranges::sort(types);
  return std::ranges::adjacent_find(types) == types.end();
}

}  // namespace

std::vector<std::string_view> type_names_of(const Graph& graph) {
  std::vector<std::string_view> names;
  for (std::uint32_t i = 0; i < graph.type_count(); ++i)
    names.push_back(graph.type_name(TypeId(i)));
  return names;
}

EntryCompiler::EntryCompiler(const CompileContext& context, const FitAnalysis& analysis,
                             const Jobspec& jobspec, Strictness strictness)
    : context_(context),
      analysis_(analysis),
      jobspec_(jobspec),
      graph_(context.ledger.graph()),
      tree_(context.ledger.tree()),
      strictness_(strictness) {}

EntryList EntryCompiler::compile_top(const JobspecEntries& written) {
  return compile_list(written, nullptr, false);
}

EntryList EntryCompiler::compile_list(const JobspecEntries& written, const Entry* parent,
                                      bool is_exclusive) {
  std::vector<const JobspecEntry*> slots;
  for (const JobspecEntry& each : written)
    if (each.type == "slot") slots.push_back(&each);
  const bool slots_are_alternatives = context_.flexible && slots.size() > 1;
  const bool spans_nodes =
      !parent || std::ranges::any_of(tree_.families(), [&](const SubtreeClass& subtree) {
        return subtree.type == parent->type && subtree.has_nodes;
      });

  EntryList list;
  list.entries.reserve(written.size());
  for (const JobspecEntry& each : written) {
    if (each.type != "slot")
      list.entries.push_back(compile_vertex(each, is_exclusive, spans_nodes));
    else if (!slots_are_alternatives)
      list.entries.push_back(compile_slot(each, parent));
    else if (&each == slots.front())
      list.entries.push_back(compile_or_slot(slots));
  }
  list.is_plain = slots.empty() && has_distinct_types(list);
  if (parent)
    analyse_nested(list, parent->type);
  else
    analyse_top(list);
  list.competes = !list.is_plain && analysis_.competes(list);
  return list;
}

void EntryCompiler::analyse_nested(EntryList& list, TypeId parent) {
  for (Entry& entry : list.entries) {
    if (entry.is_slot) continue;
    const bool is_deep = !analysis_.is_ever_child(entry.type, parent);
    // On a mixed machine, the cores of only some nodes may lie in sockets.
    const auto hides_some = [&](const SubtreeClass& subtree) {
      return subtree.type == parent && analysis_.has_deeper(subtree, entry.type);
    };
    if (is_deep || loosens_if(std::ranges::any_of(tree_.families(), hides_some))) {
      is_deep ? analysis_.among_topmost_of_type(entry)
              : analysis_.among_topmost_outside_nodes(entry);
      list.is_plain = false;
    } else {
      analysis_.among_children(entry);
    }
  }
}

// Whether to loosen a rule, which is worth a last resort only if that makes a difference.
bool EntryCompiler::loosens_if(bool makes_a_difference) {
  depends_on_strictness_ |= makes_a_difference;
  return strictness_ == Strictness::last_resort && makes_a_difference;
}

// Top entries of different types do not look inside each other's vertices.
void EntryCompiler::analyse_top(EntryList& list) const {
  const auto is_barrier = [&](const SubtreeClass& subtree) {
    return list.is_plain &&
           std::ranges::find(list.entries, subtree.type, &Entry::type) != list.entries.end();
  };
  for (Entry& entry : list.entries)
    if (!entry.is_slot) analysis_.among_topmost_of_type(entry, is_barrier);
}

Entry EntryCompiler::start_entry(const JobspecEntry& written, bool is_exclusive) {
  Entry entry{.index = next_index_++, .is_slot = written.type == "slot"};
  entry.is_exclusive = (is_exclusive && !written.shared) || written.exclusive || entry.is_slot;
  entry.cuts_worst_first = entry.is_slot && context_.policy.cuts_worst_first();
  try {
    if (!entry.is_slot) entry.type = type_named(written.type);
    weigh(entry, written, tree_);
  } catch (const InputError& error) {
    throw InputError(jobspec_.file, written.line, error.what());
  }
  return entry;
}

TypeId EntryCompiler::type_named(const std::string& name) const {
  if (name == "xor_slot") return no_type;
  if (const auto type = graph_.find_type(name)) return *type;
  if (std::ranges::count(standard_types, name) > 0 || context_.filters.mentions(name))
    return no_type;
  if (context_.policy.places_ranks() && (name == "memory" || name == "lfs")) return no_type;
  std::vector<std::string_view> known = type_names_of(graph_);
  known.emplace_back("slot");
  throw InputError(unknown_name("resource type", name, known));
}

Entry EntryCompiler::compile_vertex(const JobspecEntry& written, bool is_exclusive,
                                    bool spans_nodes) {
  Entry entry = start_entry(written, is_exclusive);
  entry.is_whole = written.exclusive;
  entry.label = written.label;
  entry.gathers =
      loosens_if(entry.draws_parts && analysis_.has_pools_to_gather(entry.type, spans_nodes));
  entry.with = compile_list(written.with, &entry, is_exclusive || written.exclusive);
  return entry;
}

Entry EntryCompiler::compile_slot(const JobspecEntry& written, const Entry* parent) {
  Entry slot = start_entry(written, true);
  if (context_.flexible) slot.most_per_host = slot.target;
  slot.with.entries.reserve(written.with.size());
  for (const JobspecEntry& each : written.with)
    slot.with.entries.push_back(compile_vertex(each, true));
  slot.with.is_plain = has_distinct_types(slot.with);
  SlotHosts hosts(context_, analysis_, slot, parent);
  hosts.choose();
  if (const auto wider = hosts.last_resort(); loosens_if(wider.has_value()))
    hosts.host_wide(*wider);
  return slot;
}

Entry EntryCompiler::compile_or_slot(std::span<const JobspecEntry* const> shapes) {
  Entry slot = start_entry(*shapes.back(), true);
  std::vector<Entry>& entries = slot.with.entries;
  for (const JobspecEntry* shape : shapes) {
    slot.least = std::max(slot.least, shape->count.least());
    Alternative& alternative = slot.alternatives.emplace_back();
    for (const JobspecEntry& each : shape->with) {
      Entry entry = compile_vertex(each, true);
      const auto same = std::ranges::find(entries, entry.type, &Entry::type);
      alternative.requirements.push_back(
          {std::size_t(same - entries.begin()), entry.count, entry.per_count});
      if (same == entries.end()) {
        entries.push_back(std::move(entry));
      } else {
        require_same_unit(*same, entry, each);
        if (entry.least > same->least) *same = std::move(entry);
      }
    }
  }
  for (Entry& entry : entries) analysis_.among_children(entry);
  const auto is_host = [&](const SubtreeClass& subtree) {
    return std::ranges::any_of(slot.alternatives, [&](const Alternative& alternative) {
      return std::ranges::all_of(
          alternative.requirements, [&](const Alternative::Requirement& requirement) {
            return analysis_.has_child(subtree, entries[requirement.entry].type);
          });
    });
  };
  analysis_.among_topmost(slot, is_host);
  return slot;
}

// The shapes of an or-slot draw on one supply of each type, which has one weight.
void EntryCompiler::require_same_unit(const Entry& one, const Entry& other,
                                      const JobspecEntry& written) const {
  if (!std::ranges::equal(one.fits, other.fits, {}, &EntryFit::factor, &EntryFit::factor))
    throw InputError(
        jobspec_.file, written.line,
        fmt::format("the shapes of an or-slot must ask for {} in one unit", written.type));
}

}  // namespace canopy
