// Turns the entries of a jobspec into those of one Variant.
#pragma once

#include "match/request/slot_hosts.hpp"
#include "match/request/variants.hpp"

namespace canopy {

// The last resort gives up the rules that are only preferences.
enum class Strictness : std::uint8_t { strict, last_resort };

// Its calls throw InputError if an entry is invalid on this machine.
class EntryCompiler {
 public:
  EntryCompiler(const CompileContext& context, const FitAnalysis& analysis, const Jobspec& jobspec,
                Strictness strictness);

  EntryList compile_top(const JobspecEntries& written);
  // `parent` is null for the top list, and never a slot.
  EntryList compile_list(const JobspecEntries& written, const Entry* parent, bool is_exclusive);
  // The type and the weights alone.
  Entry start_entry(const JobspecEntry& written, bool is_exclusive);
  TypeId type_named(const std::string& name) const;

  // Of all that has been compiled so far.
  std::uint32_t entry_count() const { return next_index_; }
  bool depends_on_strictness() const { return depends_on_strictness_; }

 private:
  Entry compile_vertex(const JobspecEntry& written, bool is_exclusive, bool spans_nodes = false);
  Entry compile_slot(const JobspecEntry& written, const Entry* parent);
  Entry compile_or_slot(std::span<const JobspecEntry* const> shapes);
  void require_same_unit(const Entry& one, const Entry& other, const JobspecEntry& written) const;
  void analyse_top(EntryList& list) const;
  void analyse_nested(EntryList& list, TypeId parent);
  bool loosens_if(bool makes_a_difference);

  const CompileContext& context_;
  const FitAnalysis& analysis_;
  const Jobspec& jobspec_;
  const Graph& graph_;
  const Tree& tree_;
  const Strictness strictness_;
  std::uint32_t next_index_ = 0;
  bool depends_on_strictness_ = false;
};

std::vector<std::string_view> type_names_of(const Graph& graph);

}  // namespace canopy
