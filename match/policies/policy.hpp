// A policy states a preference among vertices. The search walks and the ledger books.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "match/jobspec.hpp"
#include "match/policies/node_ranking.hpp"
#include "match/policies/policy_state.hpp"
#include "resource/ledger.hpp"

namespace canopy {

class Filters;
class LookOrder;

// Lower is better. The key of a slot is the sum over the vertices in it, and one vertex's key can
// already pass 64 bits.
__extension__ using Key = __int128;
inline constexpr Key worst_key = Key{1} << 126;

// Whether the keys of siblings of one type differ by just as much as their ids, and which way.
enum class IdOrder : std::uint8_t { none, low_first, high_first };

// What a key depends on, besides the machine's shape and properties. It decides for how long the
// walk may remember one.
enum class KeysFollow : std::uint8_t { nothing, own_bookings, anything };

// The job that a key is asked for.
struct RankContext {
  const Ledger& ledger;
  const PlacementOptions& options;
  Time start;  // the horizon if the question is whether it fits the idle machine
  Footprint footprint{};
};

// A job whose booking is to stay.
struct BookedJob {
  JobId id;
  const PlacementOptions& options;
  const Constraint& constraint;
  Footprint footprint;
};

// What the nodes can give a task, for a policy that places ranks itself.
class NodeOffers {
 public:
  virtual ~NodeOffers() = default;
  // The first node from this position on, in tree order, that may have room, or nowhere.
  virtual TreePosition next_with_room(TreePosition from) = 0;
  // The slots that the node can give, up to `enough`, as it is and if it were idle.
  virtual Amount free_slots(TreePosition node, Amount enough) = 0;
  virtual Amount idle_slots(TreePosition node, Amount enough) const = 0;
};

struct NodeShare {
  TreePosition node;
  Amount slots;
};

class Policy {
 public:
  // What the fast walk may assume of key(), in order to ask for few keys.
  struct KeyTraits {
    IdOrder id_order = IdOrder::none;
    KeysFollow keys_follow = KeysFollow::nothing;
    bool ranks_nodes = false;         // only nodes have keys, which all inside them share
    bool ignores_properties = false;  // so that keys outlast a change of properties
    bool weighs_footprint = false;    // so keys hold only for jobs that take as much
    bool weighs_frequency = false;    // so keys hold only for jobs with the same `mhz`
  };

  explicit Policy(KeyTraits key_traits) : key_traits_(key_traits) {}
  virtual ~Policy() = default;
  virtual std::unique_ptr<Policy> clone() const = 0;

  const KeyTraits& key_traits() const { return key_traits_; }
  virtual Key key(const RankContext& job, TreePosition position) const = 0;

  // Goes up whenever what the policy has learnt changes its keys.
  virtual std::uint64_t key_version() const { return 0; }
  // If that changes the keys of only some nodes, this gives those since the last call instead.
  virtual std::vector<TreePosition> take_rekeyed_nodes() { return {}; }

  // Most policies need only key(). The yes-or-no answers below must never change.

  // For a policy that weighs footprints: of the divisible siblings with room for a part, the one
  // with the lowest key gives it, and among equals the fullest. Amounts are in thousandths.
  virtual Key key_of_part(const RankContext& /*job*/, TreePosition /*pool*/, Amount /*room*/,
                          Amount /*part*/) const {
    return 0;
  }

  // If there is one, the search stops early: only the first candidates in this order compete.
  virtual const LookOrder* look_order() const { return nullptr; }
  // Whether every node that a job touches is its own, whole.
  virtual bool takes_whole_nodes() const { return false; }
  // Whether slots are cut from the worst end of a host's children.
  virtual bool cuts_worst_first() const { return false; }

  // Whether the candidates of a top entry whose keys form a run of consecutive numbers all rank as
  // the best of them does.
  virtual bool ranks_by_runs() const { return false; }

  // If so, share_out() gives the nodes that take a task's slots, in the order placed, or none if
  // they do not fit.
  virtual bool places_ranks() const { return false; }
  // Whether those nodes are neighbours, of which all but the first and last give all their slots.
  virtual bool places_in_runs() const { return false; }
  virtual std::vector<NodeShare> share_out(const RankContext& /*job*/, NodeOffers& /*offers*/,
                                           Amount /*slots*/) const {
    return {};
  }

  // A policy's own state moves only through these, so a failed or dry match leaves it alone. The
  // machine is announced before all else, and again after each change. `new_positions` is empty if
  // no vertex has moved, and then any that left were announced just before they did.
  virtual void note_machine(const Ledger& /*ledger*/, const Filters& /*filters*/,
                            std::span<const TreePosition> /*new_positions*/) {}
  virtual void note_leaving(const Tree& /*tree*/, TreePosition /*top*/) {}
  virtual void note_booked(const Ledger& /*ledger*/, const BookedJob& /*job*/) {}
  virtual void note_matched_without_booking(const Ledger& /*ledger*/, const Plan& /*plan*/) {}
  virtual void note_adopted(const Ledger& /*ledger*/, const Plan& /*plan*/) {}
  // The job has given up all or some of what it had at and beneath the tops.
  virtual void note_released(const Ledger& /*ledger*/, JobId /*job*/,
                             std::span<const TreePosition> /*tops*/) {}
  virtual PolicyState state(const Tree& /*tree*/) const { return {}; }
  virtual void restore(const Tree& /*tree*/, const PolicyFact& fact) { throw fact.misfit(); }

 protected:
  Policy(const Policy&) = default;

 private:
  KeyTraits key_traits_;
};

// A name from the table, or a custom policy of key=value words. Throws InputError for any other.
std::unique_ptr<Policy> make_policy(std::string_view text, std::uint64_t rng = 0);
std::unique_ptr<Policy> make_policy(NodeRanking ranking);

struct PolicyDescription {
  std::string_view name, summary;
};
std::vector<PolicyDescription> describe_policies();

}  // namespace canopy
