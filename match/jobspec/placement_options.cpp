#include "match/jobspec.hpp"
#include "match/jobspec/reading.hpp"
#include "resource/text/document.hpp"

namespace canopy {

std::optional<Topology> read_topology(const Value& system) {
  const Value* value = system.find("topology");
  if (!value) return std::nullopt;
  value->allow_only({"level", "prefer", "max"});
  Topology topology{std::string(value->required("level").text())};
  if (const Value* max = value->find("max")) topology.max = max->integer(1);
  const Value* prefer = value->find("prefer");
  if (!prefer && topology.max == unlimited) value->fail("topology needs prefer or max");
  if (!prefer) return topology;
  if (prefer->text() != "pack" && prefer->text() != "spread") prefer->must_be("pack or spread");
  topology.prefer =
      prefer->text() == "pack" ? Topology::Preference::pack : Topology::Preference::spread;
  return topology;
}

PlacementOptions read_placement_options(const Value& system) {
  PlacementOptions options;
  if (const Value* tag = system.find("colocate")) options.colocate = tag->text();
  if (const Value* partition = system.find("partition")) options.partition = partition->text();
  if (const Value* exclusive = system.find("exclusive_tag"))
    options.exclusive_tag = exclusive->boolean();
  if (const Value* mhz = system.find("mhz")) options.mhz = mhz->integer(0);
  return options;
}

}  // namespace canopy
