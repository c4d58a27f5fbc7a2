// Generic resources: a node's Gres key, the lines of gres.conf, and the devices that they make.
#pragma once

#include <span>

#include "graphs/slurm/name_lists.hpp"

namespace canopy::slurm {

// NAME[:TYPE][:no_consume]:COUNT in slurm.conf.
struct Gres {
  std::string name;  // in lower case
  std::string_view type;
  std::int64_t count = 1;
  bool is_consumable = true;

  bool is_part_of_gpu() const { return name == "shard" || name == "mps"; }
};

// Throws InputError.
std::vector<Gres> read_gres(const Setting& setting);

// A line of gres.conf for GPUs, or for their shards or MPS shares.
struct GresLine {
  Gres gres;
  Setting name;
  std::optional<Setting> nodes;    // none if it is for every node that has the resource
  std::vector<std::string> files;  // one for each GPU, or none at all
};

// Nothing for any other line. Throws InputError.
std::optional<GresLine> read_gres_line(const ConfigLine& line, NameLists& lists);

struct Gpu {
  std::string_view model, file;  // either may be empty
  std::int64_t shards = 0, mps = 0;
};

// What both files say about one node. Where they disagree slurm.conf decides, as it does for
// Slurm's scheduler.
struct NodeGres {
  std::span<const Gres> stated;
  std::vector<const GresLine*> lines;

  bool states(std::string_view name) const;
  // A count past the limit on vertices comes out as just past it.
  std::size_t gpu_count() const;
  std::vector<Gpu> gpus() const;
};

}  // namespace canopy::slurm
