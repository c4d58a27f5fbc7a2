// Packs a job into the fewest racks, switches or blocks, or spreads it over the most.
#pragma once

#include <functional>

#include "match/request/spanning.hpp"
#include "match/rules/candidate.hpp"

namespace canopy {

// `candidates` are all those of the entry, in the policy's order. Rearranges and shortens them so
// that taking the returned weight from the front spans the level as asked.
std::optional<Amount> arrange_for_span(const Tree& tree, const Entry& entry,
                                       const Spanning& spanning,
                                       std::vector<Candidate>& candidates);

// For a finder that knows what each region has. Each of the `summaries`, which are in the policy's
// order, stands for candidates of one region, with their best key and their whole weight. The last
// call of find_in() is for summaries among whose candidates arrange_for_span() chooses as it would
// among all. There is no call if the count cannot be met.
using FindIn = std::function<std::vector<Candidate>&(std::span<const Candidate> summaries)>;
void choose_regions(const Tree& tree, const Entry& entry, const Spanning& spanning,
                    std::vector<Candidate>& summaries, const FindIn& find_in);

}  // namespace canopy
