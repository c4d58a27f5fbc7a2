#include "graphs/slurm/reader.hpp"

#include "graphs/slurm/site.hpp"

namespace canopy {

Graph read_slurm(Source source, const ReadOptions& /*options*/) {
  return read_slurm_site(source).graph;
}

}  // namespace canopy
