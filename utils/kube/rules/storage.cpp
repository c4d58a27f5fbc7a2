#include "utils/kube/rules/storage.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace canopy::kube {
namespace {

std::string_view fault_of(const Storage& storage, const ClaimUse& use, const Pod& pod) {
  const VolumeClaim* const claim = find_in(storage.claims, use.key);
  if (!claim) return "does not exist";
  if (claim->is_deleted) return "is being deleted";
  if (use.is_ephemeral && std::ranges::count(claim->owners, pod.uid) == 0)
    return "was not made for this pod";
  if (claim->is_bound) return storage.volume(claim->volume) ? "" : "has lost its volume";
  const StorageClass* const storage_class = find_in(storage.classes, claim->wanted.storage_class);
  return claim->volume.empty() && storage_class && storage_class->waits_for_consumer
             ? ""
             : "is not bound";
}

std::string_view host_of(const Volume& volume) {
  const std::vector<Selector>& terms = volume.affinity.terms;
  const auto* const hosts = terms.size() == 1 ? terms.front().values_of(hostname_label) : nullptr;
  return hosts && hosts->size() == 1 ? std::string_view(hosts->front()) : "";
}

void for_each_under(const auto& index, std::string_view key, auto visit) {
  for (auto each = index.lower_bound({key, ""}); each != index.end() && each->first.first == key;
       ++each)
    visit(*each->second);
}

}  // namespace

void Storage::add_volume(Volume volume) {
  const std::string name = volume.name;
  const Volume& own = volumes_.emplace(name, std::move(volume)).first->second;
  if (own.is_available) open_[{host_of(own), own.name}] = &own;
  if (!own.claim.empty()) kept_[{own.claim, own.name}] = &own;
}

void Storage::remove_volume(const std::string& name) {
  const auto old = volumes_.extract(name);
  if (!old) return;
  open_.erase({host_of(old.mapped()), name});
  kept_.erase({old.mapped().claim, name});
}

std::string Storage::obstacle_to(const Pod& pod) const {
  for (const ClaimUse& use : pod.footprint->claims)
    if (const std::string_view fault = fault_of(*this, use, pod); !fault.empty())
      return fmt::format("The claim {} {}.", use.key, fault);
  return {};
}

void Storage::add(const TrackedPod& pod) {
  const std::vector<ClaimUse>& own = pod.footprint->claims;
  if (own.empty()) return;
  const Node* const node = nodes_.node(pod.place);
  const auto picks =
      node && pod.terms.rules ? VolumeCheck(*this, pod).pick_on(*node) : std::nullopt;
  for (std::size_t i = 0; i < own.size(); ++i) {
    Use& use = uses_[own[i].key];
    use.pods.push_back(&pod);
    if (picks && (*picks)[i] && use.volume.empty()) picked_.insert(use.volume = (*picks)[i]->name);
  }
}

void Storage::remove(const TrackedPod& pod) {
  for (const ClaimUse& claim : pod.footprint->claims) {
    Use& use = uses_[claim.key];
    std::erase(use.pods, &pod);
    if (use.pods.empty()) picked_.erase(uses_.extract(claim.key).mapped().volume);
  }
}

VolumeCheck::VolumeCheck(const Storage& storage, const TrackedPod& pod)
    : storage_(storage), pod_(pod) {
  for (const ClaimUse& own : pod.footprint->claims) {
    if (!fault_of(storage, own, pod).empty()) {
      objection_to_all_ = "lack its claims";
      return;
    }
    const VolumeClaim& claim = storage.claims.at(own.key);
    const TrackedPod* other_user = nullptr;
    if (const Storage::Use* use = storage.use_of(own.key))
      if (const auto other =
              std::ranges::find_if(use->pods, [&](auto* user) { return user != &pod; });
          other != use->pods.end())
        other_user = *other;
    if (other_user && claim.wanted.has_mode("ReadWriteOncePod"))
      objection_to_all_ = "lack a claim that another pod has to itself";
    Need& need = needs_.emplace_back(Need{&own.key});
    if (claim.is_bound)
      need.volume = storage.volume(claim.volume);
    else
      add_unbound(need, claim, other_user);
  }
}

void VolumeCheck::add_unbound(Need& need, const VolumeClaim& claim, const TrackedPod* other_user) {
  need.storage_class = &storage_.classes.at(claim.wanted.storage_class);
  if (const Storage::Use* use = storage_.use_of(*need.key))
    if ((need.volume = storage_.volume(use->volume))) return;
  // Its volume is about to be made. Until then, nobody knows which other nodes will reach it.
  if (other_user || !claim.selected_node.empty()) {
    if (!claim.wanted.has_mode("ReadWriteMany") && !claim.wanted.has_mode("ReadOnlyMany"))
      need.only_node = other_user ? storage_.nodes_.name(other_user->place) : claim.selected_node;
    return;
  }
  for_each_under(storage_.kept_, *need.key, [&](const Volume& volume) {
    if (volume.claim_uid.empty() || volume.claim_uid == claim.uid) need.volume = &volume;
  });
  if (!need.volume) need.open_claim = &claim;
}

std::optional<std::vector<const Volume*>> VolumeCheck::pick_on(const Node& node) const {
  if (!objection_to_all_.empty()) return std::nullopt;
  const std::string* const host = node.domain(hostname_label);
  std::vector<const Volume*> picks;
  for (const Need& need : needs_) {
    const Volume* smallest = nullptr;
    const auto consider = [&](const Volume& each) {
      if ((!smallest || each.offered.bytes < smallest->offered.bytes) &&
          !storage_.picked_.contains(each.name) && each.suits(*need.open_claim) &&
          each.reaches(node) && std::ranges::count(picks, &each) == 0)
        smallest = &each;
    };
    if (need.open_claim) for_each_under(storage_.open_, "", consider);
    if (need.open_claim && host) for_each_under(storage_.open_, *host, consider);
    const Volume* const pick = picks.emplace_back(need.volume ? need.volume : smallest);
    const bool can_be_had =
        pick ? pick->reaches(node)
             : !need.storage_class->driver.empty() &&
                   need.storage_class->topologies.match(node.labels, node.name) &&
                   (need.only_node.empty() || need.only_node == node.name);
    if (!can_be_had) return std::nullopt;
  }
  return picks;
}

// A claim counts once on a node, however many pods use it there.
bool VolumeCheck::passes_attach_limits(NodeNumber number,
                                       std::span<const Volume* const> picks) const {
  const AttachLimits* const limits = find_in(storage_.attach_limits, storage_.nodes_.name(number));
  if (!limits || limits->empty()) return false;
  std::map<std::string_view, std::set<std::string_view>> attached;  // the claims of each driver
  for (const TrackedPod* resident : storage_.nodes_.residents(number))
    for (const ClaimUse& use : resident->footprint->claims) {
      const VolumeClaim* const claim =
          resident == &pod_ ? nullptr : find_in(storage_.claims, use.key);
      if (!claim) continue;
      if (const Volume* volume =
              storage_.volume(claim->is_bound ? claim->volume : storage_.use_of(use.key)->volume))
        attached[volume->driver].insert(use.key);
      else if (const StorageClass* maker = find_in(storage_.classes, claim->wanted.storage_class))
        attached[maker->driver].insert(use.key);
    }
  for (std::size_t i = 0; i < picks.size(); ++i) {
    const std::string& driver = picks[i] ? picks[i]->driver : needs_[i].storage_class->driver;
    const auto limit = limits->find(driver);
    if (attached[driver].insert(*needs_[i].key).second && limit != limits->end() &&
        std::ssize(attached[driver]) > limit->second)
      return true;
  }
  return false;
}

std::string_view VolumeCheck::objection_to(NodeNumber number) const {
  if (needs_.empty() || !objection_to_all_.empty()) return objection_to_all_;
  const auto picks = pick_on(*storage_.nodes_.node(number));
  if (!picks) return "have no way to its volumes";
  return passes_attach_limits(number, *picks) ? "have attached as many volumes as allowed" : "";
}

}  // namespace canopy::kube
