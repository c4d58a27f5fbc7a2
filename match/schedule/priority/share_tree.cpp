#include "match/schedule/priority/share_tree.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace canopy {

// Slurm takes 0.693 for the logarithm of 2.
ShareTree::ShareTree(Duration half_life, bool is_fair_tree)
    : decay_rate_(half_life > Duration{0} ? -std::log1p(-0.693 / double(half_life.count())) : 0),
      is_fair_tree_(is_fair_tree) {}

void ShareTree::for_each_up(ShareId id, auto visit) {
  for (; id != root; id = at(id).parent) visit(at(id));
  visit(at(root));
}

ShareId ShareTree::add(Node node) {
  if (unused_.empty()) {
    unused_.push_back(ShareId(nodes_.size()));
    nodes_.emplace_back();
  }
  const ShareId id = unused_.back();
  unused_.pop_back();
  at(node.parent).children.push_back(id);
  at(node.parent).shares_of_children += node.shares.value_or(0);
  at(id) = std::move(node);
  renew();
  return id;
}

ShareId ShareTree::add_account(ShareId parent, std::optional<double> shares) {
  return shares ? add({parent, shares}) : parent;
}

ShareId ShareTree::add_user(ShareId account, std::optional<double> shares, double usage) {
  const ShareId id = add({account, shares, true});
  for_each_up(id, [&](Node& node) {
    ++node.users;
    node.usage += usage;
  });
  return id;
}

void ShareTree::remove(ShareId id) {
  const Node& old = at(id);
  std::erase(at(old.parent).children, id);
  at(old.parent).shares_of_children -= old.shares.value_or(0);
  for_each_up(old.parent, [&](Node& node) { node.users -= old.users; });
  unused_.push_back(id);
  renew();
}

double ShareTree::usage_of(const Node& node) const {
  return node.usage + node.rate * (clock_ - node.counted_until);
}

void ShareTree::advance(Time now) {
  if (!base_) base_ = now_ = now;
  if (now <= now_) return;
  // Before the scale can overflow, all usage is decayed once, and now becomes the base.
  constexpr double largest_exponent = 100;
  const auto seconds = double((now - *base_).count());
  if (decay_rate_ * seconds > largest_exponent) {
    const double lately = -std::expm1(-decay_rate_ * double((now - now_).count())) / decay_rate_;
    const double left = std::exp(-decay_rate_ * seconds);
    for (Node& node : nodes_) {
      node.usage = usage_of(node) * left + node.rate * lately;
      node.counted_until = 0;
    }
    base_ = now;
    clock_ = 0;
  } else {
    clock_ = decay_rate_ > 0 ? std::expm1(decay_rate_ * seconds) / decay_rate_ : seconds;
  }
  now_ = now;
}

void ShareTree::charge(ShareId user, double rate, int step) {
  for_each_up(user, [&](Node& node) {
    node.usage = usage_of(node);
    node.counted_until = clock_;
    // Sums of fractions would leave a trace when the last job has stopped.
    node.rate = (node.running += step) == 0 ? 0 : node.rate + step * rate;
  });
}

double ShareTree::part_of_all_usage(ShareId id) const {
  const double all = usage_of(at(root));
  return all > 0 ? usage_of(at(id)) / all : 0;
}

// Shares are divided by usage first, so that equal ratios give equal levels.
void ShareTree::set_levels(const Node& parent) {
  constexpr double infinite = std::numeric_limits<double>::infinity();
  const double scale = usage_of(parent) / parent.shares_of_children;
  for (const ShareId id : parent.children) {
    Node& child = at(id);
    const double usage = usage_of(child);
    child.level = child.shares == 0.0                      ? 0
                  : child.shares && usage > 0 && scale > 0 ? *child.shares / usage * scale
                                                           : infinite;
  }
}

void ShareTree::rank(ShareId id) {
  if (id == root || at(id).ranked_at == renewals_) return;
  rank(at(id).parent);
  Node& parent = at(at(id).parent);
  std::vector<ShareId> pooled;
  if (parent.pool) {
    for (const ShareId account : *parent.pool) {
      set_levels(at(account));
      pooled.insert(pooled.end(), at(account).children.begin(), at(account).children.end());
    }
  } else {
    set_levels(parent);
  }
  // A parent keeps its children in their last order, from which few will have moved.
  std::vector<ShareId>& siblings = parent.pool ? pooled : parent.children;
  std::ranges::sort(siblings, std::greater{}, [&](ShareId each) { return at(each).level; });
  rank_in_turn(siblings, parent.ahead, parent.tied_users);
}

void ShareTree::rank_in_turn(const std::vector<ShareId>& best_first, Amount ahead,
                             Amount tied_users) {
  for (auto first = best_first.begin(), end = first; first != best_first.end(); first = end) {
    Amount users = 0, single_users = 0;
    for (const double level = at(*first).level; end != best_first.end() && at(*end).level == level;
         ++end) {
      users += at(*end).users;
      single_users += at(*end).is_user ? 1 : 0;
    }
    std::shared_ptr<std::vector<ShareId>> pool;
    if (end - first > single_users + 1) {
      pool = std::make_shared<std::vector<ShareId>>();
      std::copy_if(first, end, std::back_inserter(*pool),
                   [&](ShareId id) { return !at(id).is_user; });
    }
    for (auto each = first; each != end; ++each) {
      Node& node = at(*each);
      node.ranked_at = renewals_;
      node.ahead = ahead;
      node.tied_users = tied_users + single_users;
      node.pool = pool;
    }
    if (users == 0) continue;
    ahead += users + tied_users;
    tied_users = 0;
  }
}

std::pair<double, double> ShareTree::classic_standing(ShareId id) const {
  if (id == root) return {1, 1};
  const Node& node = at(id);
  const auto [usage_above, share_above] = classic_standing(node.parent);
  if (!node.shares) return {usage_above, share_above};
  const double fraction = *node.shares > 0 ? *node.shares / at(node.parent).shares_of_children : 0;
  const double usage = part_of_all_usage(id);
  return {node.parent == root ? usage : usage + (usage_above - usage) * fraction,
          share_above * fraction};
}

double ShareTree::factor(ShareId user) {
  if (is_fair_tree_) {
    rank(user);
    return 1 - double(at(user).ahead) / double(at(root).users);
  }
  const auto [usage, share] = classic_standing(user);
  return share > 0 ? std::exp2(-usage / share) : 0;
}

}  // namespace canopy
