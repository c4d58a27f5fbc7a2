#include "match/schedule/priority/associations.hpp"

#include "resource/error.hpp"
#include "resource/text/quote.hpp"

namespace canopy {

Associations::Associations(const std::vector<AssociationRules>& listed, ShareTree& shares)
    : shares_(shares) {
  for (const AssociationRules& rules : listed) {
    const bool is_user = !rules.user.empty();
    const Key key(rules.account, is_user ? std::optional(rules.user) : std::nullopt,
                  rules.partition);
    if (all_.contains(key))
      throw InputError(quote(is_user ? rules.user : rules.account) +
                       " is listed twice, or after one that lies beneath it");
    if (!is_user && rules.account == AssociationRules::root)
      root_.rules = rules;
    else
      add(key, rules, account_named(is_user ? rules.account : rules.parent)).is_listed = true;
  }
}

Association& Associations::add(const Key& key, AssociationRules rules, Association& parent) {
  rules.per_job.insert(parent.rules.per_job.begin(), parent.rules.per_job.end());
  rules.per_user.insert(parent.rules.per_user.begin(), parent.rules.per_user.end());
  if (!rules.priority) rules.priority = parent.rules.priority;
  const ShareId share = std::get<1>(key) ? shares_.add_user(parent.share, rules.shares, rules.usage)
                                         : shares_.add_account(parent.share, rules.shares);
  ++parent.uses;
  return all_[key] = {std::move(rules), &parent, share};
}

Association& Associations::account_named(const std::string& name) {
  if (name.empty() || name == AssociationRules::root) return root_;
  const Key key(name, std::nullopt, "");
  const auto known = all_.find(key);
  return known == all_.end() ? add(key, {name}, root_) : known->second;
}

Association& Associations::of(const Owner& owner) {
  for (const std::string& partition : {owner.partition, std::string()})
    if (const auto known = all_.find({owner.account, owner.user, partition}); known != all_.end())
      return known->second;
  return add({owner.account, owner.user, ""}, {owner.account, owner.user},
             account_named(owner.account));
}

// An account comes before its users, so it goes in the next round.
void Associations::forget_idle() {
  constexpr double negligible = 1e-6;
  std::erase_if(all_, [&](const auto& entry) {
    const Association& each = entry.second;
    if (each.is_listed || each.uses > 0 || each.is_watched ||
        shares_.part_of_all_usage(each.share) > negligible)
      return false;
    --each.parent->uses;
    shares_.remove(each.share);
    return true;
  });
}

}  // namespace canopy
