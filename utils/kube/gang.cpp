#include "utils/kube/gang.hpp"

#include <boost/container_hash/hash.hpp>

namespace canopy::kube {
namespace {

using Pods = std::span<TrackedPod* const>;

// Their labels may differ, as those of an indexed Job do. The rules are checked for each anyway.
bool are_alike(const TrackedPod& a, const TrackedPod& b) {
  const Footprint &one = *a.footprint, &other = *b.footprint;
  return a.terms.rules == b.terms.rules && a.terms.topology == b.terms.topology &&
         one.requests == other.requests && one.ports == other.ports && one.claims == other.claims &&
         one.anti_affinity.size() == other.anti_affinity.size();
}

bool bars_its_like(const Neighbours& neighbours, const TrackedPod& pod) {
  return !pod.footprint->ports.empty() ||
         std::ranges::any_of(pod.footprint->anti_affinity, [&](const PodTerm& term) {
           return term.topology_key == hostname_label && neighbours.selects(term, pod);
         });
}

// The hardest to place go first: those bound to a domain, then by devices, CPUs and memory.
auto difficulty_of(const Gang::Part& part) {
  Amount devices = 0, cpus = 0, bytes = 0;
  for (const auto& [name, amount] : part.pods.front()->footprint->requests)
    (name == "cpu" ? cpus : is_counted_in_bytes(name) ? bytes : devices) += amount;
  return std::tuple(part.topology.is_required, devices, cpus, bytes);
}

// The topology key of a term of the part's affinity that selects the other, or null.
const std::string* key_towards(const Neighbours& neighbours, const Gang::Part& part,
                               const Gang::Part& other) {
  for (const PodTerm& term : part.pods.front()->terms.rules->affinity)
    if (neighbours.selects(term, *other.pods.front())) return &term.topology_key;
  return nullptr;
}

// A part that must be near another goes after it. One that selects itself may go first.
void order_by_affinity(const Neighbours& neighbours, std::span<Gang::Part> parts) {
  for (; !parts.empty(); parts = parts.subspan(1)) {
    const auto may_go = std::ranges::find_if(parts, [&](const Gang::Part& part) {
      const auto is_wanted = [&](const Gang::Part& other) {
        return key_towards(neighbours, part, other) != nullptr;
      };
      return part.pods.front()->terms.rules->affinity.empty() || is_wanted(part) ||
             std::ranges::none_of(parts, is_wanted);
    });
    if (may_go != parts.end()) std::rotate(parts.begin(), may_go, may_go + 1);
  }
}

void add_to_hash(std::size_t& hash, const TrackedPod& pod) {
  const auto add = [&](const auto&... values) { (boost::hash_combine(hash, values), ...); };
  add(pod.name_space, pod.terms.rules.get(), pod.terms.topology.key,
      pod.terms.topology.is_required);
  if (pod.terms.gang) add(pod.terms.gang->key);
  add(*pod.footprint);
}

}  // namespace

// One try to add all parts to a trial. The members have their places while it lasts.
class Gang::Draft {
 public:
  struct Domain {
    const std::string& key;
    std::string_view value;
  };

  // The first part is kept to the domain, and so are those that must share one of that key.
  Draft(Gang& gang, Trial& trial, std::optional<Domain> domain = {})
      : gang_(gang), site_(gang.site_), trial_(trial), domain_(domain) {
    if (trial.start() > site_.scheduler.cluster().now()) later_ = trial.start();
  }
  Draft(const Draft&) = delete;
  ~Draft() { gang_.unseat(gang_.members_); }

  // A part can take the one node that a later part needs, so one that fails goes first next time.
  bool add_all() {
    std::vector<const Part*> order;
    order.reserve(gang_.parts_.size());
    for (const Part& part : gang_.parts_) order.push_back(&part);
    constexpr std::size_t most_tries = 6;
    for (std::size_t tries = 0; tries < most_tries; ++tries) {
      const auto failed =
          std::ranges::find_if_not(order, [&](const Part* part) { return add(*part); });
      if (failed == order.end()) return tries == 0 || put_in_order();
      gang_.unseat(gang_.members_);
      trial_.cut_back(0);
      if (failed == order.begin()) break;
      std::rotate(order.begin(), failed, failed + 1);
    }
    return false;
  }

  // Whether the matcher has found room for anything.
  bool has_come_close() const { return has_come_close_; }

 private:
  enum class Outcome : std::uint8_t { added, no_room, against_the_rules };

  // All at once if that keeps to the rules. A spread admits more nodes with each pod that is added.
  bool add(const Part& part) {
    const Outcome outcome = add(part, part.pods);
    const bool is_spread = !part.pods.front()->terms.rules->spreads.empty();
    if (part.pods.size() == 1 || outcome == Outcome::added ||
        (outcome == Outcome::no_room && !is_spread))
      return outcome == Outcome::added;
    return std::ranges::all_of(part.pods, [&](TrackedPod* const& pod) {
      return add(part, {&pod, 1}) == Outcome::added;
    });
  }

  Outcome add(const Part& part, Pods pods) {
    const Eligibility eligibility(site_.world, *pods.front(), later_);
    const std::set<std::string_view> domains = gang_.domains_in_use(part.topology);
    const std::optional<Domain> within = domain_for(part, domains);
    const bool has_its_domain =
        part.topology.is_required && within && within->key == part.topology.key;
    std::optional<NodeChoice> narrowed;
    if (eligibility.tells_nodes_apart() || !domains.empty() || within)
      narrowed.emplace(narrow(part, eligibility, domains, within), site_.world.nodes);
    const NodeChoice& choice = narrowed ? *narrowed : *part.choice;
    if (choice.nodes.empty()) return Outcome::no_room;

    const bool is_outline = gang_.members_.size() == 1 && !narrowed && choice.tiers.size() == 1;
    for (const Constraint& tier : choice.tiers) {
      const Placement* const placement = trial_.add(
          is_outline ? gang_.outline_
                     : site_.inventory.request_for(
                           {pods.front()->footprint->requests, std::ssize(pods), part.one_to_a_node,
                            tier, has_its_domain ? TopologyWish() : part.topology}));
      if (!placement) continue;
      has_come_close_ = true;
      if (gang_.seat(part, pods, placement->slots, later_)) return Outcome::added;
      trial_.cut_back(trial_.part_count() - 1);
      return Outcome::against_the_rules;
    }
    return Outcome::no_room;
  }

  std::optional<Domain> domain_for(const Part& part,
                                   const std::set<std::string_view>& in_use) const {
    const auto& [key, is_required] = part.topology;
    const bool is_first = &part == &gang_.parts_.front();
    if (is_required && !in_use.empty() && !(domain_ && is_first))
      return Domain{key, *in_use.begin()};
    return domain_ && (is_first || (is_required && key == domain_->key)) ? domain_ : std::nullopt;
  }

  std::vector<ScoredNode> narrow(const Part& part, const Eligibility& eligibility,
                                 const std::set<std::string_view>& domains,
                                 const std::optional<Domain>& within) const {
    const NodeTable& nodes = site_.world.nodes;
    const std::vector<ScoredNode>& all = part.choice->nodes;
    std::vector<ScoredNode> left;
    const auto consider = [&](ScoredNode each) {
      if (!eligibility.objection_to(each.number).empty()) return;
      const std::string* const domain =
          domains.empty() ? nullptr : nodes.node(each.number)->domain(part.topology.key);
      each.score += eligibility.score(each.number) +
                    (domain && domains.contains(*domain) ? topology_score : 0);
      left.push_back(each);
    };
    if (!within) {
      std::ranges::for_each(all, consider);
    } else {
      for (const NodeNumber number : nodes.domains(within->key).find(within->value)->second)
        if (const auto found = std::ranges::lower_bound(all, number, {}, &ScoredNode::number);
            found != all.end() && found->number == number)
          consider(*found);
    }
    return left;
  }

  // The slots are read in the order of the members, so each is asked for again where it lies.
  bool put_in_order() {
    trial_.cut_back(0);
    for (const TrackedPod* pod : gang_.members_) {
      const auto rank = std::int64_t(pod->place);
      const Constraint there = Constraint::ranks(Idset(std::vector{IdRange{rank, rank}}));
      if (!trial_.add(
              site_.inventory.request_for({.each = pod->footprint->requests, .nodes = there})))
        break;
    }
    gang_.unseat(gang_.members_);
    const bool holds = trial_.part_count() == gang_.members_.size() &&
                       gang_.seat_all(trial_.placement().slots, later_);
    if (!holds) trial_.cut_back(0);
    return holds;
  }

  Gang& gang_;
  const Site& site_;
  Trial& trial_;
  std::optional<Domain> domain_;
  std::optional<Time> later_;
  bool has_come_close_ = false;
};

Gang::Gang(const Site& site, Pods pods, const PodSet* set) : site_(site), set_(set) {
  for (TrackedPod* pod : pods) {
    auto part = std::ranges::find_if(
        parts_, [&](const Part& each) { return are_alike(*each.pods.front(), *pod); });
    if (part == parts_.end())
      part = parts_.insert(part, {{},
                                  topology_of(*pod),
                                  site.choices.of(pod->terms.rules->nodes, topology_of(*pod)),
                                  bars_its_like(site.world.neighbours, *pod)});
    part->pods.push_back(pod);
    add_to_hash(kind_, *pod);
  }
  std::ranges::stable_sort(parts_, std::greater{}, difficulty_of);
  order_by_affinity(site.world.neighbours, parts_);
  for (const Part& part : parts_)
    members_.insert(members_.end(), part.pods.begin(), part.pods.end());

  const Part& first = parts_.front();
  const bool must_span_one =
      first.topology.is_required && site.inventory.has_whole_domains(first.topology.key);
  outline_ = site.inventory.request_for(
      {first.pods.front()->footprint->requests, std::ssize(first.pods), first.one_to_a_node,
       first.choice->tiers.back(), must_span_one ? first.topology : TopologyWish()});
}

Duration Gang::estimate() const {
  Duration longest{};
  for (const TrackedPod* pod : members_)
    longest = std::max(longest, pod->terms.estimate.value_or(planned_without_limit));
  return longest;
}

std::int64_t Gang::priority() const {
  return std::ranges::min(members_, {}, [](const TrackedPod* pod) { return pod->terms.priority; })
      ->terms.priority;
}

const TopologyWish& Gang::topology_of(const TrackedPod& pod) const {
  return pod.terms.topology.key.empty() && set_ ? set_->topology : pod.terms.topology;
}

// By the members that have a place and the same wish. Of a required topology, there is at most one.
std::set<std::string_view> Gang::domains_in_use(const TopologyWish& topology) const {
  std::set<std::string_view> domains;
  if (!set_ || topology.key.empty()) return domains;
  for (const auto& [job, pod] : set_->members) {
    if (pod->place == no_node || pod->deleted || topology_of(*pod).key != topology.key) continue;
    if (const std::string* domain = site_.world.nodes.domain_of(*pod, topology.key))
      domains.insert(*domain);
    if (topology.is_required && !domains.empty()) break;
  }
  return domains;
}

std::string_view Gang::objection_to(const Part& part, const Eligibility& eligibility,
                                    NodeNumber number) const {
  const Node& node = *site_.world.nodes.node(number);
  if (const auto objection = objection_by(part.pods.front()->terms.rules->nodes, node);
      !objection.empty())
    return objection;
  if (part.topology.is_required) {
    const std::string* const domain = node.domain(part.topology.key);
    if (!domain) return "lack its topology label";
    if (const auto in_use = domains_in_use(part.topology);
        !in_use.empty() && *in_use.begin() != *domain)
      return "lie outside the domain of its gang";
  }
  return eligibility.objection_to(number);
}

// Gives each pod in turn the node of its slot. If the rules forbid one, none keeps its place.
bool Gang::seat(const Part& part, Pods pods, std::span<const SlotContents> slots,
                std::optional<Time> later) {
  for (std::size_t i = 0; i < pods.size(); ++i) {
    const NodeNumber number = site_.inventory.node_of(slots[i]);
    if (!objection_to(part, Eligibility(site_.world, *pods[i], later), number).empty()) {
      unseat(pods);
      return false;
    }
    site_.world.place(*pods[i], number);
  }
  return true;
}

bool Gang::seat_all(std::span<const SlotContents> slots, std::optional<Time> later) {
  for (const Part& part : parts_) {
    if (!seat(part, part.pods, slots, later)) {
      unseat(members_);
      return false;
    }
    slots = slots.subspan(part.pods.size());
  }
  return true;
}

void Gang::unseat(Pods pods) {
  for (TrackedPod* pod : pods) site_.world.unplace(*pod);
}

bool Gang::compose_in_any_domain(Trial& trial, const std::string& key) {
  std::vector<std::string> values;
  for (const auto& [value, nodes] : site_.world.nodes.domains(key)) values.push_back(value);
  return std::ranges::any_of(values, [&](const std::string& value) {
    return Draft(*this, trial, Draft::Domain{key, value}).add_all();
  });
}

// The matcher picks the domain for the first part. If those that must be near it do not fit there,
// or if it does not see the domains whole, they are tried one by one.
bool Gang::compose(Trial& trial) {
  const TopologyWish& topology = parts_.front().topology;
  Draft first(*this, trial);
  if (first.add_all()) return true;
  const bool has_seen_all = members_.size() == 1 || site_.inventory.has_whole_domains(topology.key);
  if (topology.is_required && domains_in_use(topology).empty() &&
      (!has_seen_all || first.has_come_close()) && compose_in_any_domain(trial, topology.key))
    return true;
  if (members_.size() > 1 && first.has_come_close())
    for (const Part& part : parts_)
      if (const std::string* key = key_towards(site_.world.neighbours, part, parts_.front()))
        return compose_in_any_domain(trial, *key);
  return false;
}

bool Gang::accept(std::span<const SlotContents> slots) { return seat_all(slots, std::nullopt); }

bool Gang::may_take(std::span<const SlotContents> slots) {
  const bool may = accept(slots);
  unseat(members_);
  return may;
}

}  // namespace canopy::kube
