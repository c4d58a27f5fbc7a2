// The keys of slurm.conf that hold for the whole site.
#pragma once

#include "graphs/slurm/line.hpp"
#include "graphs/slurm/site.hpp"

namespace canopy::slurm {

struct SiteOptions {
  SlurmAllocation allocation;
  bool lets_partitions_select = true;  // by SelectTypeParameters of their own
  bool allocates_sockets = false;      // here or in some partition
  std::string topology_plugin;         // "tree" for topology/tree
  bool is_topology_optional = false;
};

// Both throw InputError.
SiteOptions read_site_options(const ConfigLines& lines);
SlurmAllocation with_parameters(SlurmAllocation allocation, const Setting& select_type_parameters);

}  // namespace canopy::slurm
