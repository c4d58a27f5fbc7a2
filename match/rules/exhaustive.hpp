// The search that prunes nothing and trusts no planner. It is the oracle of --verify and the tests.
#pragma once

#include "match/rules/availability.hpp"

namespace canopy {

std::optional<Placement> place_exhaustively(Search& search, const CompiledResources& resources,
                                            MatchWindow window);

}  // namespace canopy
