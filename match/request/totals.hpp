// An entry whose inner counts are totals, such as four nodes with 100 cores between them, restated
// as entries with counts for each vertex.
#pragma once

#include "match/request/entry_compiler.hpp"

namespace canopy {

struct SplitTotals {
  JobspecEntry even;  // asks each vertex for an even share
  // If that is less: asks each only for what the other vertices could never make up for.
  std::optional<JobspecEntry> uneven;
  JobspecEntries totals;  // the inner entries, each as a range up to its total
};

SplitTotals split_totals(const Tree& tree, EntryCompiler& compiler, const JobspecEntry& written);

}  // namespace canopy
