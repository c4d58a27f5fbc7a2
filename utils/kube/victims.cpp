#include "utils/kube/victims.hpp"

#include <ranges>

namespace canopy::kube {
namespace {

struct Candidate {
  TrackedPod* pod;
  NodeNumber place;
  double use;  // how much of what a member wants it would free
  bool breaks_a_budget = false;

  // A class is touched only once all of those before it have proved too little.
  auto victim_class() const {
    return std::tuple(!pod->deleted, breaks_a_budget, pod->terms.priority);
  }
  // To evict a member of a gang is to stall the others too. The youngest have least to lose.
  auto order() const {
    return std::tuple(victim_class(), pod->terms.gang != nullptr, -use, -number_of(pod->job));
  }
};

double use_to(const Resources& wanted, const Resources& held) {
  double use = 0;
  for (const auto& [name, amount] : wanted)
    if (const auto own = held.find(name); own != held.end())
      use += std::min(1.0, double(own->second) / double(amount));
  return use;
}

// The most expendable come first.
std::vector<Candidate> candidates_for(const Site& site, const Gang& gang) {
  const World& world = site.world;
  const Resources& wanted = gang.members().front()->footprint->requests;
  const std::int64_t priority = gang.priority();
  std::set<NodeNumber> nodes;
  for (const Gang::Part& part : gang.parts())
    for (const ScoredNode node : part.choice->nodes) nodes.insert(node.number);
  std::vector<Candidate> candidates;
  // To overfill a node would call off the pods that we have promised it to.
  const auto is_promised = [](const TrackedPod* pod) {
    return pod->is_ours && pod->stage != TrackedPod::Stage::bound;
  };
  std::erase_if(nodes, [&](NodeNumber number) {
    return site.inventory.is_overfull(number) ||
           std::ranges::any_of(world.nodes.residents(number), is_promised);
  });
  for (const NodeNumber number : nodes)
    for (TrackedPod* pod : world.nodes.residents(number))
      if (pod->stage == TrackedPod::Stage::bound &&
          (pod->deleted || pod->terms.priority < priority) &&
          !is_stuck_ending(*pod, site.scheduler.cluster().now()))
        candidates.push_back({pod, number, use_to(wanted, pod->footprint->requests)});
  std::ranges::sort(candidates, {}, &Candidate::order);
  for (const auto& [key, budget] : world.budgets) {
    std::int64_t left = budget.allowed - std::ssize(budget.spent);
    for (Candidate& candidate : candidates)
      if (!candidate.pod->deleted && is_covered_by(budget, *candidate.pod) && --left < 0)
        candidate.breaks_a_budget = true;
  }
  if (!world.budgets.empty()) std::ranges::sort(candidates, {}, &Candidate::order);
  return candidates;
}

// The first so many candidates are taken out of the ledger and the world, until this value ends.
class Clearing {
 public:
  Clearing(const Site& site, JobId job, std::vector<Candidate> candidates)
      : world_(site.world),
        trial_(site.scheduler.trial_for(job)),
        candidates_(std::move(candidates)) {}
  Clearing(const Clearing&) = delete;
  ~Clearing() {
    for (const Candidate& candidate : lifted())
      if (candidate.pod->place == no_node) world_.place(*candidate.pod, candidate.place);
  }

  Trial& trial() { return *trial_; }
  std::span<const Candidate> lifted() const { return std::span(candidates_).first(count_); }

  // Up to twice as many as so far, but of one class. Returns false if none is left.
  bool lift_more() {
    const std::size_t first = count_;
    for (; count_ < std::min(2 * first + 1, candidates_.size()) &&
           candidates_[count_].victim_class() == candidates_[first].victim_class();
         ++count_) {
      trial_->lift(candidates_[count_].pod->job);
      world_.unplace(*candidates_[count_].pod);
    }
    return count_ > first;
  }

 private:
  World& world_;
  std::unique_ptr<Trial> trial_;
  std::vector<Candidate> candidates_;
  std::size_t count_ = 0;
};

void add_requests(Resources& room, const Pod& pod, Amount times) {
  for (const auto& [name, amount] : pod.footprint->requests) room[name] += times * amount;
}

bool has_room_for(const Resources& room, const Pod& pod) {
  return std::ranges::all_of(pod.footprint->requests, [&](const auto& request) {
    const auto own = room.find(request.first);
    return own != room.end() && own->second >= request.second;
  });
}

}  // namespace

bool is_stuck_ending(const Pod& pod, Time now) {
  return pod.deleted && *pod.deleted + std::chrono::minutes{1} < now;
}

bool is_covered_by(const DisruptionBudget& budget, const Pod& pod) {
  return budget.name_space == pod.name_space && budget.pods.matches(pod.footprint->labels);
}

void Surplus::add(const TrackedPod& victim) {
  const Node* const node = world_.nodes.node(victim.place);
  if (!node) return;
  const auto [entry, is_new] = by_node_.try_emplace(victim.place, node->allocatable);
  if (is_new)
    for (const TrackedPod* pod : world_.nodes.residents(victim.place))
      add_requests(entry->second, *pod, -1);
  add_requests(entry->second, victim, 1);
}

bool Surplus::take_for(const Gang& gang) {
  if (by_node_.empty()) return false;
  std::vector<std::pair<Resources*, const TrackedPod*>> taken;
  for (const Gang::Part& part : gang.parts()) {
    const TrackedPod& pod = *part.pods.front();
    const Eligibility eligibility(world_, pod);
    std::size_t left = part.pods.size();
    for (auto& [number, room] : by_node_)
      for (; left > 0 && has_room_for(room, pod) &&
             gang.objection_to(part, eligibility, number).empty();
           --left)
        add_requests(*taken.emplace_back(&room, &pod).first, pod, -1);
  }
  if (taken.size() == gang.members().size()) return true;
  for (const auto& [room, pod] : taken) add_requests(*room, *pod, 1);
  return false;
}

// Ever more pods are taken away until the gang fits. Then each comes back if it can, the most
// important first.
std::optional<Preemption> find_victims(const Site& site, JobId job, Gang& gang) {
  Clearing clearing(site, job, candidates_for(site, gang));
  while (!gang.compose(clearing.trial()))
    if (!clearing.lift_more()) return std::nullopt;

  Preemption result{.slots = clearing.trial().placement().slots};
  const bool goes_by_others = std::ranges::any_of(
      gang.members(), [](const TrackedPod* pod) { return depends_on_others(*pod); });
  for (const Candidate& candidate : clearing.lifted() | std::views::reverse) {
    TrackedPod& pod = *candidate.pod;
    site.world.place(pod, candidate.place);
    const bool may_conflict = goes_by_others || !pod.footprint->anti_affinity.empty();
    if ((!may_conflict || gang.may_take(result.slots)) && clearing.trial().put_back(pod.job))
      continue;
    site.world.unplace(pod);
    result.victims.push_back(&pod);
  }
  return result.victims.empty() ? std::nullopt : std::optional(std::move(result));
}

}  // namespace canopy::kube
