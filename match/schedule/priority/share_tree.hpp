// Accounts and their users, with the shares that each has and what it has used.
//
// Usage decays at one rate for all, and only its ratios count. So it is never decayed: later use is
// scaled up instead, and an account costs nothing while it is idle. A factor is worked out when it
// is first asked for after a renewal, from the siblings along its own path.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "planner/time.hpp"

namespace canopy {

enum class ShareId : std::uint32_t {};

class ShareTree {
 public:
  static constexpr ShareId root{0};

  // With a half-life of 0, usage never decays.
  ShareTree(Duration half_life, bool is_fair_tree);

  // Without shares, it has the standing of its parent. Such an account is its parent.
  ShareId add_account(ShareId parent, std::optional<double> shares);
  ShareId add_user(ShareId account, std::optional<double> shares, double usage = 0);
  // It must have no children, and nothing that runs.
  void remove(ShareId id);

  // The first call says when the usage that users were added with was counted.
  void advance(Time now);
  // A job that is billed so much for each second starts (1) or stops (-1).
  void charge(ShareId user, double rate, int step);
  double part_of_all_usage(ShareId id) const;

  void renew() { ++renewals_; }
  // From 0 to 1, and the higher the less the user has had for its shares.
  double factor(ShareId user);

 private:
  struct Node {
    ShareId parent{};
    std::optional<double> shares{};
    bool is_user = false;
    std::vector<ShareId> children{};
    double shares_of_children = 0;
    Amount users = 0, running = 0;
    double usage = 0, rate = 0, counted_until = 0;  // the last is a value of clock_

    // Its place in the walk of Fair Tree, as of that renewal.
    std::uint64_t ranked_at = 0;
    double level = 0;
    Amount ahead = 0;                                    // the users that rank above all of its own
    Amount tied_users = 0;                               // those outside it that rank with its best
    std::shared_ptr<const std::vector<ShareId>> pool{};  // the accounts of its level, if several
  };

  Node& at(ShareId id) { return nodes_[std::size_t(id)]; }
  const Node& at(ShareId id) const { return nodes_[std::size_t(id)]; }
  void for_each_up(ShareId id, auto visit);
  ShareId add(Node node);
  double usage_of(const Node& node) const;

  void set_levels(const Node& parent);
  void rank(ShareId id);
  void rank_in_turn(const std::vector<ShareId>& best_first, Amount ahead, Amount tied_users);
  // The effective usage and the share of the whole, for the factor that came before Fair Tree.
  std::pair<double, double> classic_standing(ShareId id) const;

  double decay_rate_;
  bool is_fair_tree_;
  std::vector<Node> nodes_{1};
  std::vector<ShareId> unused_;
  std::optional<Time> base_;  // at which a second counts as 1
  Time now_ = epoch;
  double clock_ = 0;  // the scaled seconds since the base
  std::uint64_t renewals_ = 1;
};

}  // namespace canopy
