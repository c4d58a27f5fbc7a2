// Turns the resources of a jobspec into a CompiledResources.
#pragma once

#include <functional>
#include <unordered_map>

#include "match/jobspec.hpp"
#include "match/policies/policy.hpp"
#include "match/request/entry.hpp"
#include "resource/prune_filters.hpp"

namespace canopy {

struct CompileContext {
  const Ledger& ledger;
  const Policy& policy;
  const Filters& filters;
  bool flexible;
  // Whether the hosts at or beneath `scope` can give that many of the slot on an idle, all-up
  // machine. It decides which vertices host a slot.
  std::function<bool(const Entry& slot, TreePosition scope, Amount slots)> could_give;
};

// Throws InputError if the jobspec is invalid on this machine.
CompiledResources compile_resources(const CompileContext& context, const Jobspec& jobspec);

// Jobspecs that differ only in their duration or constraint are compiled once. It holds until the
// ledger is reshaped.
class CompileCache {
 public:
  explicit CompileCache(std::size_t most_bytes) : most_bytes_(most_bytes) {}
  std::shared_ptr<const CompiledResources> get(const CompileContext& context,
                                               const Jobspec& jobspec);
  void clear();

 private:
  std::unordered_map<std::string, std::shared_ptr<const CompiledResources>> by_key_;
  std::size_t bytes_ = 0, most_bytes_;
};

}  // namespace canopy
