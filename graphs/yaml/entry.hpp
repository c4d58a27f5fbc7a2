// The entries of a YAML machine, checked and counted before any vertex is made.
#pragma once

#include <memory>
#include <vector>

#include "graphs/hwloc/node_layout.hpp"
#include "graphs/readers.hpp"
#include "resource/text/hostlist.hpp"

namespace canopy {

struct MachineEntry {
  KindId kind;
  TypeId type;
  bool is_node = false;
  std::size_t count = 1;  // beneath each parent
  Hostlist names;         // none, or one for each copy in the machine
  Properties properties;
  Status status = Status::up;
  std::vector<MachineEntry> children;
  std::shared_ptr<const NodeLayout> layout;  // in place of children
};

struct MachineEntries {
  MachineEntry root;
  std::size_t vertex_count;
};

// The entries' kinds are those of this builder. Throws InputError.
MachineEntries read_machine_entries(Source source, const ReadOptions& options,
                                    GraphBuilder& builder);

}  // namespace canopy
