// What scheduling needs of claims, volumes and their classes. Readers throw InputError.
#pragma once

#include <algorithm>

#include "utils/kube/objects/node.hpp"
#include "utils/kube/objects/selector.hpp"

namespace canopy::kube {

// What a claim asks for, or a volume offers.
struct StorageTerms {
  std::string storage_class, volume_mode;
  std::vector<std::string> access_modes;
  Amount bytes = 0;

  bool has_mode(std::string_view mode) const { return std::ranges::count(access_modes, mode) > 0; }
};

struct VolumeClaim {
  std::string uid, version;
  StorageTerms wanted;
  Selector selector;
  std::string volume;  // that it names, even if it is not bound yet
  std::string selected_node;
  std::vector<std::string> owners;  // their uids
  bool is_bound = false, is_deleted = false;
};
VolumeClaim read_claim(const Value& object);

struct Volume {
  std::string name, version;
  Labels labels;
  StorageTerms offered;
  NodeTerms affinity;
  std::string claim, claim_uid;  // for which it is kept, if any
  std::string driver;            // of CSI
  bool is_available = false;

  // By its node affinity and its zone.
  bool reaches(const Node& node) const;
  // Apart from where it is, and from who else wants it.
  bool suits(const VolumeClaim& claim) const;
};
Volume read_volume(const Value& object);

struct StorageClass {
  std::string driver;  // empty if it makes no volumes
  bool waits_for_consumer = false;
  NodeTerms topologies;
};
StorageClass read_storage_class(const Value& object);

// Of a CSINode: the most volumes that each driver can attach.
using AttachLimits = boost::container::flat_map<std::string, std::int64_t>;
AttachLimits read_attach_limits(const Value& object);

}  // namespace canopy::kube
