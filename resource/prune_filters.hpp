// Prune filters (-p). Canopy totals every type everywhere, so they never decide whether a job fits.
// They show in the look order of `first` and in the `agfilter` and `jobid-span` terms of `find`.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "resource/graph.hpp"
#include "resource/tree.hpp"

namespace canopy {

class Filters {
 public:
  // "HIGH:LOW,...", where HIGH may be ALL. Empty text means no filters. Throws InputError.
  explicit Filters(std::string_view text);

  // Whether a filter names the type, on either side.
  bool mentions(std::string_view type) const;
  // By TypeId: the type whose free amount puts inner vertices of that type in look order. It is
  // std::nullopt if they have none, and no_type if the machine lacks it.
  std::vector<std::optional<TypeId>> look_order_types(const Graph& graph) const;
  // By TypeId: whether the type is on the right of a filter or occurs as a leaf.
  std::vector<bool> tracked_types(const Graph& graph, const Tree& tree) const;
  // By TypeId: the names of the types that inner vertices of that type total, sorted.
  std::vector<std::vector<std::string>> totalled_types(const Graph& graph, const Tree& tree) const;

 private:
  struct Filter {
    std::string high, low;
  };

  std::vector<std::string> wanted_by_all(std::string_view type) const;
  std::vector<std::string> wanted_by(std::string_view high) const;

  std::vector<Filter> filters_;
};

}  // namespace canopy
