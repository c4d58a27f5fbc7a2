// A site's slurm.conf, with the topology.conf and gres.conf beside it, or a topology file alone.
#pragma once

#include "graphs/readers.hpp"

namespace canopy {

Graph read_slurm(Source source, const ReadOptions& options);

}  // namespace canopy
