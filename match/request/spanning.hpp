// How a job may span racks, switches or blocks, compiled for one machine.
#pragma once

#include "match/jobspec.hpp"
#include "match/request/entry.hpp"
#include "resource/ledger.hpp"

namespace canopy {

struct Spanning {
  TypeId level = no_type;  // no_type if the job does not care
  Topology::Preference prefer = Topology::Preference::none;
  Amount max = unlimited;
  bool allows_last_resorts = true;  // not if they would host a slot above the level
};

// Throws InputError if the level does not lie above the request.
Spanning compile_topology(const Ledger& ledger, const Jobspec& jobspec,
                          const CompiledResources& resources);

}  // namespace canopy
