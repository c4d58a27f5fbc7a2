// The tree of accounts and users: those that the rules list, and those that jobs bring along.
#pragma once

#include <tuple>

#include "match/schedule/priority/share_tree.hpp"
#include "match/schedule/priority/site_rules.hpp"

namespace canopy {

struct Association {
  AssociationRules rules;  // with what it inherits
  Association* parent = nullptr;
  ShareId share = ShareTree::root;
  bool is_listed = false;
  Amount uses = 0;  // by its children, and by those who have asked for it

  // For the user of this class.
  Amount waiting_jobs = 0;
  bool is_watched = false;
};

class Associations {
 public:
  // Throws InputError for one that is listed twice, or before its parent.
  Associations(const std::vector<AssociationRules>& listed, ShareTree& shares);

  // It is always a user's, and lasts while it has uses.
  Association& of(const Owner& owner);
  // Forgets those that are not listed, have no uses, and have used next to nothing.
  void forget_idle();
  std::size_t size() const { return all_.size(); }

 private:
  // An account has no user, and a job without one has "".
  using Key = std::tuple<std::string, std::optional<std::string>, std::string>;

  Association& account_named(const std::string& name);
  Association& add(const Key& key, AssociationRules rules, Association& parent);

  ShareTree& shares_;
  Association root_{{std::string(AssociationRules::root)}};
  std::map<Key, Association> all_;
};

}  // namespace canopy
