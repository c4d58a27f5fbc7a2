// Prints a set as R version 1 (Flux RFC 20), or as its R_lite list alone. A set with no core or GPU
// on any node prints nothing.
#pragma once

#include <string>

#include "graphs/writers.hpp"

namespace canopy {

void write_rlite(const Listing& listing, std::string& out);
void write_rv1(const Listing& listing, std::string& out);
void write_rv1_nosched(const Listing& listing, std::string& out);
void write_rv1_shorthand(const Listing& listing, std::string& out);

}  // namespace canopy
