#include "match/request/tasks.hpp"

#include <numeric>

#include "resource/limits.hpp"

namespace canopy {

void measure_task(const CompileContext& context, Variant& variant) {
  Entry& task = variant.top.entries.front();
  const TypeId node = context.ledger.graph().node_type();
  if (variant.top.entries.size() > 1 || !variant.totals.entries.empty() || task.is_or_slot() ||
      (!task.is_slot && task.type != node) || !task.is_uniform() || task.heaviest != 1)
    return;
  const Tree& tree = context.ledger.tree();
  for (const SubtreeClass& subtree : task.fitted_classes(tree))
    if (task.fit(subtree).role == Role::wanted && subtree.has_nodes) return;
  const Amount ceiling = std::min(task.target, Amount{limits::slots_on_a_host});
  task.idle_slots.resize(tree.classes().size());
  for (const SubtreeClass& subtree : tree.classes()) {
    if (subtree.type != node || !task.is_large_enough(subtree)) continue;
    const auto gives = [&](Amount slots) {
      return context.could_give(task, subtree.example, slots);
    };
    task.idle_slots[index_of(subtree.id)] = task.is_slot ? largest_that(0, ceiling, gives) : 1;
    variant.is_task = true;
  }
}

std::optional<GroupedRanks> group_ranks(const Ledger& ledger, const Jobspec& jobspec) {
  const JobspecEntry& task = jobspec.resources.front();
  const auto share = std::ranges::find(task.with, "gpu", &JobspecEntry::type);
  const auto gpu = ledger.graph().find_type("gpu");
  if (jobspec.resources.size() > 1 || task.type != "slot" || share == task.with.end() ||
      !share->in_thousandths || (gpu && ledger.tree().scale(*gpu) > 1))
    return std::nullopt;
  const auto is_fixed = [](const JobspecEntry& entry) { return entry.count.is_fixed(); };
  if (!is_fixed(task) || !std::ranges::all_of(task.with, is_fixed))
    throw InputError(jobspec.file, share->line, "ranks that share GPUs need fixed counts");

  const Amount ranks = task.count.least();
  const Amount gpus = divide_up(capped_product(ranks, share->count.least()), parts_per_unit);
  const Amount slots = std::gcd(ranks, gpus);
  GroupedRanks grouped{jobspec, ranks / slots};
  JobspecEntry& slot = grouped.jobspec.resources.front();
  slot.count = Count(slots);
  for (JobspecEntry& entry : slot.with)
    entry.count = Count(capped_product(entry.count.least(), grouped.ranks_per_slot));
  JobspecEntry& whole = slot.with[share - task.with.begin()];
  whole.count = Count(gpus / slots);
  whole.in_thousandths = false;
  return grouped;
}

}  // namespace canopy
