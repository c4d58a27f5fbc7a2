#include "match/request/footprint.hpp"

namespace canopy {
namespace {

class FootprintFinder {
 public:
  explicit FootprintFinder(const Ledger& ledger)
      : families_(ledger.tree().families()), node_(ledger.graph().node_type()) {}

  void visit(const EntryList& list) {
    for (const Entry& entry : list.entries) spans_nodes(entry) ? visit(entry.with) : add(entry);
  }
  std::vector<Total> result() && { return std::move(least_).value_or(std::vector<Total>{}); }

 private:
  bool is_node(const Entry& entry) const { return entry.type == node_ && node_ != no_type; }
  bool spans_nodes(const Entry& entry) const {
    if (entry.is_slot)
      return std::ranges::any_of(entry.with.entries, [&](const Entry& inner) {
        return is_node(inner) || spans_nodes(inner);
      });
    return !is_node(entry) && std::ranges::any_of(families_, [&](const SubtreeClass& family) {
      return family.type == entry.type && family.has_nodes;
    });
  }
  bool lies_in_nodes(TypeId type) const {
    return std::ranges::any_of(families_, [&](const SubtreeClass& family) {
      return family.type == node_ && family.total_index(type);
    });
  }

  // The entry's vertices or slots may each lie on another node.
  void add(const Entry& entry) {
    std::vector<Total> one;
    one.reserve(entry.needs.size());
    for (const auto [type, amount] : entry.needs)
      if (type == node_ ? is_node(entry) && entry.is_exclusive : lies_in_nodes(type))
        one.push_back({type, divide_up(amount, std::max<Amount>(entry.fewest(), 1))});
    if (one.empty() && !is_node(entry)) return;
    if (!least_) return void(least_ = std::move(one));
    for (Total& total : *least_) {
      const auto own = std::ranges::find(one, total.type, &Total::type);
      total.amount = own == one.end() ? 0 : std::min(total.amount, own->amount);
    }
    std::erase_if(*least_, [](Total total) { return total.amount == 0; });
  }

  std::span<const SubtreeClass> families_;
  TypeId node_;
  std::optional<std::vector<Total>> least_;
};

}  // namespace

std::vector<Total> least_footprint(const Ledger& ledger, std::span<const Variant> variants) {
  FootprintFinder finder(ledger);
  for (const Variant& variant : variants) finder.visit(variant.top);
  return std::move(finder).result();
}

}  // namespace canopy
