// The `find` expressions, which select vertices by status, booking, name or property.
#pragma once

#include <string_view>
#include <vector>

#include "resource/ledger.hpp"
#include "resource/prune_filters.hpp"
#include "resource/usage.hpp"

namespace canopy {

struct Found {
  std::vector<Claim> claims;  // the vertices and their ancestors in print order, all held
  UsageByPosition usage;      // only with agfilter=true
  std::size_t examined = 0;   // the vertices and jobs that the terms looked at one by one
};

// Throws InputError for a malformed expression.
Found find_vertices(const Ledger& ledger, const Filters& filters, std::string_view expression);

}  // namespace canopy
