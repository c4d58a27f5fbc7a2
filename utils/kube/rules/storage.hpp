// Claims and volumes, and on which nodes those of one pod can be had.
#pragma once

#include <set>

#include "utils/kube/objects/storage.hpp"
#include "utils/kube/rules/node_table.hpp"

namespace canopy::kube {

template <class Object>
const Object* find_in(const std::unordered_map<std::string, Object>& table,
                      const std::string& key) {
  const auto found = table.find(key);
  return found == table.end() ? nullptr : &found->second;
}

class Storage {
 public:
  struct Use {
    std::vector<const TrackedPod*> pods;
    std::string volume;  // that we have picked while the claim is not bound
  };

  explicit Storage(const NodeTable& nodes) : nodes_(nodes) {}

  // Why the pod's claims will not do on any node, or else nothing.
  std::string obstacle_to(const Pod& pod) const;

  // For a pod that gets or loses its place.
  void add(const TrackedPod& pod);
  void remove(const TrackedPod& pod);
  const Use* use_of(const std::string& claim) const { return find_in(uses_, claim); }

  void add_volume(Volume volume);
  void remove_volume(const std::string& name);
  const Volume* volume(const std::string& name) const { return find_in(volumes_, name); }

  std::unordered_map<std::string, VolumeClaim> claims;
  std::unordered_map<std::string, StorageClass> classes;
  std::unordered_map<std::string, AttachLimits> attach_limits;  // by node

 private:
  friend class VolumeCheck;

  // Volumes by some key, and then by name.
  using Index = std::map<std::pair<std::string_view, std::string_view>, const Volume*>;

  const NodeTable& nodes_;
  std::unordered_map<std::string, Volume> volumes_;
  Index open_;  // by the one host that each is tied to, or else by ""
  Index kept_;  // by claim
  std::unordered_map<std::string, Use> uses_;  // by claim
  std::set<std::string> picked_;
};

// It holds until the storage changes.
class VolumeCheck {
 public:
  VolumeCheck(const Storage& storage, const TrackedPod& pod);

  // What is wrong with nodes like this one, or else nothing.
  std::string_view objection_to(NodeNumber number) const;
  // A volume for each claim, or null where one is to be made. Nothing if that cannot be done there.
  std::optional<std::vector<const Volume*>> pick_on(const Node& node) const;

 private:
  struct Need {
    const std::string* key;
    const Volume* volume = nullptr;  // if that is settled
    const StorageClass* storage_class = nullptr;
    std::string_view only_node{};
    const VolumeClaim* open_claim = nullptr;  // if any open volume that suits it will do
  };

  void add_unbound(Need& need, const VolumeClaim& claim, const TrackedPod* other_user);
  bool passes_attach_limits(NodeNumber number, std::span<const Volume* const> picks) const;

  const Storage& storage_;
  const TrackedPod& pod_;
  std::vector<Need> needs_;
  std::string_view objection_to_all_;
};

}  // namespace canopy::kube
