// Puts the checks of the production walk to one vertex at a time, where a match wants only the
// vertices that pass.
#pragma once

#include "match/walk/walk.hpp"

namespace canopy {

// No booking reaches this far, so the machine is seen without jobs but with all that is down.
inline constexpr Window after_all_jobs = instant(horizon);

// An entry inside a candidate that finds too little there.
struct Shortage {
  const Entry* entry;
  // As weights. Both are 0 if the amount is there, but not laid out as the request asks.
  Amount needed = 0, free = 0;
};

// A call judges a vertex and what lies beneath it, but not its ancestors.
class Probe {
 public:
  Probe(const SearchContext& context, SearchCaches& caches, const Variant& variant,
        MatchWindow window);

  bool is_open(TreePosition position) const { return eligibility_.is_open(position); }
  bool is_available(const Entry& entry, TreePosition position) const {
    return eligibility_.is_available(entry, position);
  }
  // Whether any of the tries makes a candidate of an available vertex.
  bool fits(const Entry& entry, TreePosition position);
  // For a vertex that does not fit an entry that has a list.
  Shortage shortage(const Entry& entry, TreePosition position) const;

 private:
  // Entries of which each lies directly in the one before.
  using Chain = std::vector<const Entry*>;

  std::optional<Shortage> short_in_total(const EntryList& list, Amount times,
                                         TreePosition position) const;
  Amount free_beneath(const Entry& entry, TreePosition scope) const;
  bool falls_short_alone(const EntryList& list, TreePosition position, Chain& chain) const;
  Amount supply_along(std::span<const Entry* const> chain, TreePosition scope) const;

  Search search_;
  Walk walk_;
  const Eligibility eligibility_;
  const Tree& tree_;
  const Variant& variant_;
};

}  // namespace canopy
