// What a NodeName line, with the DEFAULT lines before it, says about each of its nodes.
#pragma once

#include <vector>

#include "graphs/slurm/gres.hpp"
#include "resource/text/idset.hpp"

namespace canopy::slurm {

// The defaults are Slurm's.
struct NodeKind {
  std::size_t sockets = 1, cores_per_socket = 1;
  std::size_t cpus_per_core = 1;
  std::int64_t mebibytes = 1;  // that jobs can have
  std::vector<Gres> gres;
  std::optional<Setting> topology;
  std::vector<std::string_view> features;
  bool is_down = false;
  // What is kept for the system: these cores, or this many.
  Idset system_cores;
  std::size_t system_core_count = 0;

  std::size_t cores() const { return sockets * cores_per_socket; }
  bool is_for_jobs(std::size_t core) const;
};

// Reads the NodeName lines of a file in order, and remembers their defaults. Throws InputError.
class NodeKindReader {
 public:
  explicit NodeKindReader(bool allocates_sockets) : allocates_sockets_(allocates_sockets) {}

  void set_defaults(const ConfigLine& line);
  NodeKind read(const ConfigLine& line) const;

 private:
  bool allocates_sockets_;
  Settings defaults_;
};

// Whether a node in this State takes no jobs. Throws InputError if there is no such state.
bool is_down_state(const Setting& state);

}  // namespace canopy::slurm
