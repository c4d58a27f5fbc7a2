// What keeps a request from the machine, counted over the candidates of its top entry.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "planner/time.hpp"

namespace canopy {

class Ledger;
class Matcher;
struct Request;

// A candidate counts under the first that applies.
enum class Cause : std::uint8_t { down, constraint, too_small, busy };
// "down", "constraint", "too-small" or "busy".
std::string_view name_of(Cause cause);

struct Reason {
  // Whether the fault lies with the candidate, with a vertex above it, or with its contents.
  enum class Where : std::uint8_t { itself, above, inside };
  // Of the resource, in the unit of its pools.
  struct Figures {
    double needed, most;
    std::string unit;
  };

  Cause cause;
  Where where;
  Amount count = 0;
  std::string resource;   // the type that is short, or that of the vertex at fault
  std::string objection;  // of a constraint: "lack the property a100"
  // None if there is enough of the resource, but not laid out as the request asks.
  std::optional<Figures> figures;
};

// The candidates are the vertices of the top entry's type. Those of a slot are its hosts or, if it
// holds just one entry that is not a leaf, as slot=4/node does, the vertices of that entry.
struct Census {
  std::string type;
  Amount candidates = 0, fitting = 0;
  bool counts_hosts = false;
  Amount needed = 0;            // candidates, or slots; 0 if that depends on the candidates' sizes
  std::vector<Reason> reasons;  // by cause, the largest count first
  std::string missing_type;     // one that the request names and the machine lacks
  std::size_t examined = 0;     // candidates that had to be looked at
};

// For the job's window from its first possible start. Of several top entries it takes the one that
// is worst supplied, and of xor-slots the first. It looks only at the candidates in racks that have
// changed since the same request's last census, and seeks no later start. Throws InputError as a
// match does.
Census take_census(const Ledger& ledger, Matcher& matcher, const Request& request);

}  // namespace canopy
