// Flux speaks of ranks and of R, and the scheduler of vertices and claims. These calls translate.
// They throw InputError for a malformed text, and pass over ranks that the machine does not have:
// a job may still hold one that has been excluded or lost.
#pragma once

#include <optional>

#include "graphs/writers.hpp"
#include "match/schedule/scheduler.hpp"
#include "resource/text/document.hpp"

namespace canopy::flux {

// A job's R, once for the job manager and once for the key-value store.
struct JobR {
  std::string bare, stored;
};

class Inventory {
 public:
  // With `has_graph`, the machine may have more in it than an execution part can name.
  Inventory(const Cluster& cluster, bool has_graph) : cluster_(cluster), has_graph_(has_graph) {}

  std::vector<VertexId> nodes_of(const Idset& ranks) const;
  // Those of the ranks in an R document.
  std::vector<VertexId> nodes_in(const Value& r) const;
  // From the members `property-add` and `property-remove` (Flux RFC 28).
  event::SetProperties changed_properties(const Value& update) const;

  std::vector<Claim> claims_in(Source r, const Document& outline) const;
  // Nothing if the job has no core and no GPU, since R cannot name a node without them.
  std::optional<JobR> r_of(JobId job, const Grant& grant);

  void note_machine_changed() { whole_nodes_ = {}; }

 private:
  const Cluster& cluster_;
  bool has_graph_;
  WholeNodeMemo whole_nodes_;
};

}  // namespace canopy::flux
