// What a request takes of one node, for the policies that weigh that.
#pragma once

#include "match/request/entry.hpp"
#include "resource/ledger.hpp"

namespace canopy {

// A Footprint. Where the parts or the variants of a request differ, it has the least of each type.
std::vector<Total> least_footprint(const Ledger& ledger, std::span<const Variant> variants);

}  // namespace canopy
