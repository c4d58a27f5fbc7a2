// The parts of an R document of version 1 (Flux RFC 20), checked. Every call throws InputError with
// file and line.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "planner/time.hpp"
#include "resource/graph.hpp"
#include "resource/text/document.hpp"
#include "resource/text/idset.hpp"

namespace canopy {

// One element of R_lite.
struct RankGroup {
  struct Children {
    std::string_view type;
    Idset ids;
  };
  struct Host {
    std::int64_t rank;
    std::string name;
  };

  const Value* element;  // for messages
  std::vector<Children> children;
  std::vector<Host> hosts;  // by rising rank
};

// The `execution` object, once the version is known to be 1.
const Value& execution_in(const Document& document);

// The value must be a string.
Idset idset_in(const Value& value);

// Those of all elements of R_lite.
Idset ranks_in(const Value& execution);

// R_lite in file order, with the name that `nodelist` gives each rank.
std::vector<RankGroup> rank_groups_in(const Value& execution);

// Flux writes times with a fraction. Those past the horizon count as the horizon.
double seconds_in(const Value& value);

// An expiration that is missing, or not later than the start, stands for the horizon.
Window window_in(const Value& execution);

// R spells a property with a value as KEY=VALUE. A key has one value, so a second stays whole.
void add_property(std::string_view text, Properties& properties);
void remove_property(std::string_view text, Properties& properties);

}  // namespace canopy
