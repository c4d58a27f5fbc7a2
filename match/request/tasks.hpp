// Tasks: the requests whose nodes a policy that places ranks chooses itself.
#pragma once

#include "match/request/compile.hpp"

namespace canopy {

// Sets Variant::is_task, and how many slots an idle node gives, if the request is a number of
// nodes or of slots that lie in nodes.
void measure_task(const CompileContext& context, Variant& variant);

// Ranks that ask for a fraction of a GPU that cannot be divided share whole ones. Gives the task
// with as many ranks in a slot as it takes to make their GPUs whole, and nothing for other jobs.
struct GroupedRanks {
  Jobspec jobspec;
  Amount ranks_per_slot;
};
std::optional<GroupedRanks> group_ranks(const Ledger& ledger, const Jobspec& jobspec);

}  // namespace canopy
