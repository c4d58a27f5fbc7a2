#include "match/request/variants.hpp"

#include <fmt/core.h>

#include "match/request/entry.hpp"
#include "resource/error.hpp"
#include "resource/limits.hpp"

namespace canopy {
namespace {

bool is_xor_slot(const JobspecEntry& entry) { return entry.type == "xor_slot"; }

Amount count_ways(const JobspecEntries& list) {
  Amount nested = 1, own = 0;
  for (const JobspecEntry& entry : list) {
    if (is_xor_slot(entry))
      own = capped_sum(own, count_ways(entry.with));
    else
      nested = capped_product(nested, count_ways(entry.with));
  }
  return capped_product(nested, std::max<Amount>(own, 1));
}

// Ways are numbered in mixed radix: the list's own choice is the lowest digit, and the first
// sibling's the highest.
JobspecEntries choose(const JobspecEntries& list, Amount way) {
  Amount own_ways = 0;
  for (const JobspecEntry& entry : list)
    if (is_xor_slot(entry)) own_ways += count_ways(entry.with);
  Amount own = own_ways == 0 ? 0 : way % own_ways;
  Amount stride = count_ways(list);

  JobspecEntries chosen;
  for (const JobspecEntry& entry : list) {
    const Amount ways = count_ways(entry.with);
    Amount inner = own;
    if (is_xor_slot(entry)) {
      own -= ways;
      if (inner < 0 || inner >= ways) continue;
    } else {
      stride /= ways;
      inner = way / stride % ways;
    }
    JobspecEntry& copy = chosen.emplace_back(entry);
    if (is_xor_slot(entry)) copy.type = "slot";
    copy.with = choose(entry.with, inner);
  }
  return chosen;
}

}  // namespace

Amount count_entries(const JobspecEntries& list) {
  Amount count = std::ssize(list);
  for (const JobspecEntry& entry : list) count += count_entries(entry.with);
  return count;
}

std::vector<JobspecEntries> expand_xor_slots(const Jobspec& jobspec) {
  const Amount ways = count_ways(jobspec.resources);
  const std::size_t line = jobspec.resources.front().line;
  if (ways > Amount{limits::xor_variants})
    throw InputError(jobspec.file, line,
                     fmt::format("the xor-slots allow more than the limit of {} variants",
                                 limits::xor_variants));
  std::vector<JobspecEntries> variants;
  Amount entries = 0;
  for (Amount way = 0; way < ways; ++way) {
    entries += count_entries(variants.emplace_back(choose(jobspec.resources, way)));
    if (entries > Amount{limits::variant_entries})
      throw InputError(jobspec.file, line,
                       fmt::format("the variants of the xor-slots have more than the limit of {} "
                                   "entries in all",
                                   limits::variant_entries));
  }
  return variants;
}

}  // namespace canopy
