// How pods say that they form a gang, in the conventions of the batch schedulers.
#pragma once

#include <map>

#include "utils/kube/objects/fields.hpp"

namespace canopy::kube {

// The node label of which a gang's nodes are to have one value, or as few as can be.
struct TopologyWish {
  std::string key;  // empty if there is no such wish
  bool is_required = false;

  friend auto operator<=>(const TopologyWish&, const TopologyWish&) = default;
};
TopologyWish read_topology_wish(const Value& pod);

// How many members of each role must start together. Only YuniKorn names roles.
using GangSizes = std::map<std::string, std::int64_t>;

struct GangMark {
  std::string key;  // the convention, the namespace and the name
  std::string name, role;
  std::optional<GangSizes> sizes;  // none if a PodGroup of that key has them

  // Equal only for equal marks.
  std::string signature() const;
};
// Throws InputError.
std::optional<GangMark> read_gang_mark(const Value& pod);

struct PodGroup {
  std::int64_t size = 1;
  TopologyWish topology;
  std::string fault;  // why it cannot be honoured

  friend bool operator==(const PodGroup&, const PodGroup&) = default;
};
PodGroup read_pod_group(const Value& object);

struct PodGroupApi {
  std::string_view group;
  std::vector<std::string_view> versions;  // of which a server has at most one that matters
};
std::span<const PodGroupApi> pod_group_apis();
// As GangMark::key. `object` is as key_of() gives it.
std::string gang_key(std::string_view api_group, std::string_view object);

}  // namespace canopy::kube
