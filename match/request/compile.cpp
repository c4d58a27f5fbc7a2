#include "match/request/compile.hpp"

#include <fmt/core.h>

#include "match/jobspec/keys.hpp"
#include "match/request/entry_compiler.hpp"
#include "match/request/footprint.hpp"
#include "match/request/tasks.hpp"
#include "match/request/totals.hpp"
#include "resource/error.hpp"
#include "resource/limits.hpp"

namespace canopy {
namespace {

// Variants that skip a level or need a wide slot are tried after the others.
bool skips_a_level(const Variant& variant) {
  bool found = false;
  for_each_entry(variant.top, [&](const Entry& entry) {
    found |= entry.is_wide;
    for (const Entry& inner : entry.with.entries) found |= inner.descends && !inner.is_slot;
  });
  return found;
}

// Caps matter only to ranges, and stopping early only where bundles or shapes can differ.
bool may_need_capped_try(const Entry& slot, bool stops_early) {
  return (stops_early && slot.is_or_slot()) ||
         std::ranges::any_of(slot.with.entries, [&](const Entry& entry) {
           return !entry.count.is_fixed() || (stops_early && !entry.is_uniform());
         });
}

class VariantCompiler {
 public:
  VariantCompiler(const CompileContext& context, const Jobspec& jobspec, CompiledResources& result)
      : context_(context),
        jobspec_(jobspec),
        analysis_(context.ledger, context.policy.takes_whole_nodes()),
        result_(result) {}

  // Adds the strict variant, and the last resorts that could find more than it does.
  void add(const JobspecEntries& written) {
    EntryCompiler strict = entry_compiler(Strictness::strict);
    EntryList top = compile_top(strict, written);
    if (auto in_turn = looking_inside_each_other(top))
      result_.last_resorts.push_back(make_variant(strict, std::move(*in_turn)));
    result_.variants.push_back(make_variant(strict, std::move(top)));
    if (!strict.depends_on_strictness()) return;

    EntryCompiler loose = entry_compiler(Strictness::last_resort);
    top = compile_top(loose, written);
    if (auto in_turn = looking_inside_each_other(top)) top = std::move(*in_turn);
    if (result_.variants.size() == 1) result_.loosest_first = result_.last_resorts.size();
    result_.last_resorts.push_back(make_variant(loose, std::move(top)));
  }

  // For an entry whose inner counts are totals over all its vertices.
  void add_totals(const JobspecEntry& written) {
    EntryCompiler measuring = entry_compiler(Strictness::strict);
    const SplitTotals split = split_totals(context_.ledger.tree(), measuring, written);
    const auto variant_of = [&](const JobspecEntry& entry) {
      EntryCompiler compiler = entry_compiler(Strictness::last_resort);
      EntryList top = compile_top(compiler, {entry});
      EntryList totals = compiler.compile_list(split.totals, &top.entries.front(), entry.exclusive);
      return make_variant(compiler, std::move(top), std::move(totals));
    };
    result_.variants.push_back(variant_of(split.even));
    if (split.uneven) result_.last_resorts.emplace_back(variant_of(*split.uneven)).is_uneven = true;
  }

 private:
  EntryCompiler entry_compiler(Strictness strictness) const {
    return {context_, analysis_, jobspec_, strictness};
  }

  EntryList compile_top(EntryCompiler& compiler, const JobspecEntries& written) {
    EntryList top = compiler.compile_top(written);
    const Ledger& ledger = context_.ledger;
    for_each_entry(top, [&](const Entry& entry) {
      result_.bytes += entry.fits.size() * sizeof(EntryFit);
      for (const auto [type, amount] : entry.needs)
        result_.groups_nodes |=
            entry.is_slot && ledger.graph().is_node_type(type) && amount > entry.least;
    });
    return top;
  }

  // The top entries served in turn, each free to look inside the others' types, if that finds more.
  std::optional<EntryList> looking_inside_each_other(const EntryList& top) const {
    if (!top.is_plain || top.entries.size() == 1) return std::nullopt;
    EntryList in_turn{.entries = top.entries, .is_plain = false};
    for (Entry& entry : in_turn.entries) analysis_.among_topmost_of_type(entry);
    in_turn.competes = analysis_.competes(in_turn);
    return in_turn.competes ? std::optional(std::move(in_turn)) : std::nullopt;
  }

  Variant make_variant(const EntryCompiler& compiler, EntryList top, EntryList totals = {}) const {
    const Policy& policy = context_.policy;
    Variant variant{std::move(top), std::move(totals), compiler.entry_count()};
    bool has_exclusive = !variant.totals.entries.empty();
    variant.has_competition = variant.top.competes;
    for_each_entry(variant.top, [&](const Entry& entry) {
      has_exclusive |= entry.is_exclusive;
      variant.has_competition |= entry.with.competes;
      variant.may_need_capped_try |=
          entry.is_slot && may_need_capped_try(entry, policy.look_order() != nullptr);
    });
    // Without an exclusive entry, it depends on the choice whether anything is held.
    variant.may_need_capped_try |= variant.has_competition || !has_exclusive;
    variant.may_fit =
        analysis_.set_root_limits(variant) && (has_exclusive || policy.takes_whole_nodes());
    if (policy.places_ranks()) measure_task(context_, variant);
    return variant;
  }

  const CompileContext& context_;
  const Jobspec& jobspec_;
  const FitAnalysis analysis_;
  CompiledResources& result_;
};

// The walk remembers keys by the kind of an entry, so that must tell all that they depend on.
void mark_kinds(EntryList& list, const std::string& mark) {
  for (Entry& entry : list.entries) {
    entry.signature += mark;
    mark_kinds(entry.with, mark);
  }
}

// An entry can have an EntryFit for each subtree class.
void require_room(const Jobspec& jobspec, std::span<const JobspecEntries> variants,
                  std::size_t classes) {
  std::size_t entries = 0;
  for (const JobspecEntries& variant : variants) entries += count_entries(variant);
  if (entries > limits::few_entries && entries * classes > limits::entries_times_classes)
    throw InputError(jobspec.file, jobspec.resources.front().line,
                     fmt::format("{} entries times the machine's {} distinct subtrees pass the "
                                 "limit of {}",
                                 entries, classes, limits::entries_times_classes));
}

}  // namespace

CompiledResources compile_resources(const CompileContext& context, const Jobspec& jobspec) {
  const std::vector<JobspecEntries> variants =
      context.flexible ? expand_xor_slots(jobspec) : std::vector(1, jobspec.resources);
  require_room(jobspec, variants, context.ledger.tree().classes().size());
  CompiledResources compiled;
  VariantCompiler compiler(context, jobspec, compiled);
  for (const JobspecEntries& written : variants) {
    if (written.front().counts_are_totals)
      compiler.add_totals(written.front());
    else
      compiler.add(written);
  }
  std::ranges::stable_partition(compiled.variants, std::not_fn(skips_a_level));
  compiled.footprint = least_footprint(context.ledger, compiled.variants);
  if (context.policy.key_traits().weighs_footprint) {
    std::string mark;
    for (const auto [type, amount] : compiled.footprint)
      mark += fmt::format("+{}:{}", index_of(type), amount);
    for (auto* list : {&compiled.variants, &compiled.last_resorts})
      for (Variant& variant : *list) mark_kinds(variant.top, mark);
  }
  return compiled;
}

std::shared_ptr<const CompiledResources> CompileCache::get(const CompileContext& context,
                                                           const Jobspec& jobspec) {
  constexpr std::size_t most_compiled = 1024;
  std::string key = resources_key(jobspec);
  if (const auto known = by_key_.find(key); known != by_key_.end()) return known->second;
  auto compiled = std::make_shared<const CompiledResources>(compile_resources(context, jobspec));
  if (by_key_.size() == most_compiled || bytes_ > most_bytes_) clear();
  bytes_ += compiled->bytes;
  return by_key_[std::move(key)] = std::move(compiled);
}

void CompileCache::clear() {
  by_key_.clear();
  bytes_ = 0;
}

}  // namespace canopy
