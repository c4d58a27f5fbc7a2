// The `ranks` format: for each slot, its node and the cores and GPUs of each of its ranks.
#pragma once

#include "graphs/writers.hpp"

namespace canopy {

void write_ranks(const Listing& listing, std::string& out);

}  // namespace canopy
