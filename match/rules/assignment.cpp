// For each subtree, the assignment keeps the allotments that no other beats for every entry, and
// merges those of siblings. So its cost grows with the counts and not with the ways to choose.
#include "match/rules/assignment.hpp"

#include <numeric>

#include "match/rules/apportion.hpp"
#include "match/rules/frontier.hpp"
#include "match/rules/or_slots.hpp"
#include "match/rules/slots.hpp"
#include "resource/limits.hpp"

namespace canopy {
namespace {

// An allotment can grant more than is asked, so picks are taken from its grants as from any
// candidates.
class GrantPicker {
 public:
  GrantPicker(Attempt& attempt, GrantsByEntry grants)
      : attempt_(attempt), tree_(attempt.tree), grants_(std::move(grants)) {}

  std::optional<Picks> pick(std::span<const Entry> entries, TreePosition top) {
    Selection selection;
    for (const Entry& entry : entries) {
      CandidateList candidates = granted_to(entry, top);
      const Amount least = entry.is_slot ? std::min(entry.least, entry.target) : entry.least;
      if (!take(attempt_, candidates, least, selection)) return std::nullopt;
    }
    return selection.picks;
  }

  void cut(const Entry& slot, TreePosition host) {
    std::vector<CandidateList> lists;
    std::vector<Amount> caps;
    for (const Entry& entry : slot.with.entries) {
      lists.push_back(granted_to(entry, host));
      caps.push_back(entry.least);
    }
    cut_slots(attempt_, slot, host, lists, caps, false);
  }

 private:
  // At or beneath `top`.
  CandidateList granted_to(const Entry& entry, TreePosition top) {
    std::vector<Candidate>& found = attempt_.found(entry);
    found.clear();
    const std::vector<Grant>& grants = grants_[&entry];
    for (auto grant = std::ranges::lower_bound(grants, top, {}, &Grant::position);
         grant != grants.end() && grant->position < tree_.end(top); ++grant) {
      const TreePosition position = grant->position;
      if (entry.is_slot) {
        cut(entry, position);
      } else if (const auto inner = pick(entry.with.entries, position)) {
        const Amount weight = tree_.class_of(position).divisible
                                  ? grant->amount
                                  : attempt_.free_weight(entry, position);
        found.push_back({weight >= entry.least ? 0 : 1, weight, position, *inner});
      }
    }
    // Pools that meet the count alone go first, whatever the policy makes of them.
    const CandidateList candidates = rank(entry, found);
    if (!entry.is_slot)
      for (Candidate& candidate : found) candidate.key = attempt_.ranker.key_of(candidate.position);
    return candidates;
  }

  Attempt& attempt_;
  const Tree& tree_;
  GrantsByEntry grants_;
};

class Assignment {
 public:
  explicit Assignment(Attempt& attempt)
      : attempt_(attempt),
        tree_(attempt.tree),
        frontiers_(attempt.assignment_steps,
                   limits::assignment_steps + limits::assignment_steps_per_vertex * tree_.size()) {}

  std::optional<Picks> solve(std::span<const Entry> entries, TreePosition scope) {
    Needs needs;
    for (const Entry& entry : entries) needs.push_back({&entry, entry.least});
    only_source_ = scope == nowhere ? root_position : scope;
    for (const Allotment& allotment : within(scope, needs, 0)) {
      if (!meets(allotment, needs, 0)) continue;
      return GrantPicker(attempt_, frontiers_.list(allotment.grants)).pick(entries, root_position);
    }
    return std::nullopt;
  }

  void offer_slots(const Entry& slot, TreePosition host, Amount most) {
    const Allotment best = hosting(host, {{&slot, most}}, 0).front();
    if (best.supplies.front() == 0) return;
    GrantPicker(attempt_, frontiers_.list(best.grants)).cut(slot, host);
  }

 private:
  // The frontier of what lies beneath the position. The slots among the needs from `first_host` on
  // are hosted here if this is a host of theirs.
  Frontier within(TreePosition position, const Needs& needs, std::size_t first_host) {
    for (std::size_t i = first_host; i < needs.size(); ++i)
      if (needs[i].entry && needs[i].entry->is_hosted_by(tree_, position))
        return hosting(position, needs, i);
    if (position == nowhere) return at(root_position, needs);
    if (tree_.class_of(position).has_nodes) return among_nodes(position, needs);
    Frontier frontier = empty_frontier(needs);
    tree_.for_each_child(position, [&](TreePosition child) {
      if (!meets(frontier.front(), needs, 0)) frontiers_.merge(frontier, at(child, needs), needs);
    });
    return frontier;
  }

  // Merging costs the product of the counts, which is too much for thousands of nodes. So it is
  // left for the cases that apportion() cannot decide.
  Frontier among_nodes(TreePosition position, const Needs& needs) {
    std::vector<Frontier> parts;
    list_parts(position, needs, parts);
    std::vector<Options> options(parts.size());
    for (std::size_t i = 0; i < parts.size(); ++i)
      for (const Allotment& allotment : parts[i])
        options[i].emplace_back(allotment.supplies.data(), allotment.supplies.size());
    std::vector<Amount> amounts;
    for (const Need& need : needs) amounts.push_back(need.entry ? need.enough : 0);

    using enum Apportionment::Verdict;
    const auto [verdict, choices] = apportion(options, amounts);
    Frontier frontier = empty_frontier(needs);
    // The entries of an or-slot want all there is, and can do with less.
    if (verdict == impossible && position == only_source_ && std::ranges::max(amounts) < unlimited)
      return frontier;
    for (std::size_t i = 0; i < parts.size() && !meets(frontier.front(), needs, 0); ++i)
      frontiers_.merge(frontier, verdict == met ? Frontier{parts[i][choices[i]]} : parts[i], needs);
    return frontier;
  }

  // A rack that the needs merely pass through counts as its nodes.
  void list_parts(TreePosition parent, const Needs& needs, std::vector<Frontier>& parts) {
    tree_.for_each_child(parent, [&](TreePosition child) {
      const auto stops_here = [&](const Need& need) {
        return need.entry && need.entry->role_at(tree_, child) == Role::wanted;
      };
      if (tree_.class_of(child).has_nodes && std::ranges::none_of(needs, stops_here))
        list_parts(child, reaching(child, needs), parts);
      else
        parts.push_back(at(child, needs));
    });
  }

  // The same needs, less those that cannot use the position or anything beneath it.
  Needs reaching(TreePosition position, Needs needs) {
    frontiers_.count_steps(needs.size());
    for (auto& [entry, enough, stride] : needs)
      if (entry && !(entry->is_large_enough(tree_.class_of(position)) &&
                     attempt_.eligibility.is_available(*entry, position) &&
                     attempt_.allows(*entry, position)))
        entry = nullptr;
    return needs;
  }

  // Turns the need for a slot into needs for its contents, and their supplies back into slots.
  Frontier hosting(TreePosition host, const Needs& needs, std::size_t which) {
    const Entry& slot = *needs[which].entry;
    const Amount wanted = std::min(needs[which].enough, slot.most_per_host);
    Needs inner = needs;
    inner[which].entry = nullptr;
    if (!slot.is_large_enough(tree_.class_of(host))) return within(host, inner, which + 1);
    for (const Entry& entry : slot.with.entries) {
      // The entries of the slot are no slots, so the loop in within() passes them by.
      inner.push_back(slot.is_or_slot() ? Need{&entry, unlimited} : bundles_of(entry, wanted));
    }
    Frontier frontier;
    for (Allotment& allotment : within(host, inner, which + 1)) {
      const std::span supplies(allotment.supplies.data() + needs.size(), slot.with.entries.size());
      const Amount slots = std::min(slots_in(slot, supplies), wanted);
      allotment.supplies.resize(needs.size());
      allotment.supplies[which] = slots;
      allotment.grants = frontiers_.add({&slot, host, slots}, allotment.grants);
      frontiers_.keep(frontier, std::move(allotment));
    }
    return frontier;
  }

  // The frontier of the position itself together with what lies beneath it.
  Frontier at(TreePosition position, const Needs& needs) {
    Needs passing = reaching(position, needs);
    FewOf<std::size_t> choosers;
    for (std::size_t i = 0; i < needs.size(); ++i)
      if (passing[i].entry && passing[i].entry->would_choose(tree_, position)) {
        choosers.push_back(i);
        passing[i].entry = nullptr;
      }
    Frontier frontier = std::ranges::any_of(passing, &Need::entry) ? within(position, passing, 0)
                                                                   : empty_frontier(needs);
    if (tree_.class_of(position).divisible) {
      divide(position, needs, choosers, frontier);
      return frontier;
    }
    for (const std::size_t chooser : choosers)
      choose(position, needs[chooser], chooser, passing, frontier);
    return frontier;
  }

  // Every way to split a divisible pool: the entries take whole bundles, but for the last, which
  // takes all it can use. Each entry that can gather from several pools is last once.
  void divide(TreePosition pool, const Needs& needs, FewOf<std::size_t> choosers,
              Frontier& frontier) {
    for (std::size_t turn = 0; turn < choosers.size(); ++turn) {
      const Entry& last = *needs[choosers.back()].entry;
      if (turn == 0 || gathers_from(last, pool))
        split(pool, needs, {choosers.data(), choosers.size()}, 0, empty_frontier(needs).front(),
              frontier);
      std::rotate(choosers.begin(), choosers.begin() + 1, choosers.end());
    }
  }

  // `given` is the part of the pool that the earlier choosers have.
  void split(TreePosition pool, const Needs& needs, std::span<const std::size_t> choosers,
             Amount given, const Allotment& so_far, Frontier& frontier) {
    if (choosers.empty()) return frontiers_.keep(frontier, so_far);
    const Need& need = needs[choosers.front()];
    const Entry& entry = *need.entry;
    const EntryFit& fit = entry.fit(tree_.class_of(pool));
    const Amount room = attempt_.free_weight(entry, pool) - given * fit.factor;
    const bool is_last = choosers.size() == 1;
    const bool gathers = gathers_from(entry, pool);
    // A count beyond one pool that cannot be gathered is served by wholly free pools.
    const Amount step = gathers && is_last ? 1
                        : gathers || entry.least <= entry.heaviest
                            ? entry.least
                            : entry.weight(tree_.class_of(pool));
    const Amount most = step == 0 ? 0 : std::min(room / step, divide_up(need.enough, step));
    for (Amount steps = most; steps >= (is_last ? most : 0); --steps) {
      Allotment allotment = so_far;
      allotment.supplies[choosers.front()] = std::min(steps * step, need.enough);
      if (steps > 0) allotment.grants = frontiers_.add({&entry, pool, steps * step}, so_far.grants);
      split(pool, needs, choosers.subspan(1), given + divide_up(steps * step, fit.factor),
            allotment, frontier);
    }
  }

  bool gathers_from(const Entry& entry, TreePosition pool) const {
    return !tree_.class_of(pool).unit.empty() && (entry.gathers || entry.least > entry.heaviest);
  }

  // Adds the allotments in which the need with the index `which` gets the vertex.
  void choose(TreePosition position, Need need, std::size_t which, Needs inner,
              Frontier& frontier) {
    const Entry& entry = *need.entry;
    const Amount weight = usable_weight(need, position);
    if (weight <= 0) return;
    const std::size_t outer_count = inner.size();
    if (entry.is_exclusive)
      for (Need& other : inner) other.entry = nullptr;
    for (const Entry& each : entry.with.entries) inner.push_back({&each, each.least});
    for (Allotment& allotment : within(position, inner, 0)) {
      if (!meets(allotment, inner, outer_count)) continue;
      allotment.supplies.resize(outer_count);
      allotment.supplies[which] = std::min(weight, need.enough);
      allotment.grants = frontiers_.add({&entry, position, weight}, allotment.grants);
      frontiers_.keep(frontier, std::move(allotment));
    }
  }

  Amount usable_weight(Need need, TreePosition position) const {
    const Amount weight = attempt_.free_weight(*need.entry, position);
    return need.stride > 0 && weight >= need.entry->least ? need.stride : weight;
  }

  // The stride is the weight that each slot but the last can use up, its excess included. Pools
  // that fill a slot alone are cut first, so only the smaller ones count. It is exact if those are
  // all alike.
  Amount measure_stride(const Entry& entry) const {
    const auto is_gathered = [&](const SubtreeClass& subtree) {
      return subtree.type == entry.type && subtree.divisible &&
             gathers_from(entry, subtree.example);
    };
    if (std::ranges::any_of(tree_.classes(), is_gathered)) return entry.least;
    Amount lightest = unlimited, heaviest = 0;
    for (const SubtreeClass& subtree : tree_.classes()) {
      const Amount weight = subtree.type == entry.type ? entry.weight(subtree) : 0;
      if (weight == 0 || weight >= entry.least) continue;
      lightest = std::min(lightest, weight);
      heaviest = std::max(heaviest, weight);
    }
    if (heaviest == 0 || (entry.draws_parts && entry.least <= entry.heaviest)) return entry.least;
    if (lightest == heaviest && !entry.draws_parts)
      return capped_product(divide_up(entry.least, heaviest), heaviest);
    return capped_sum(entry.least, heaviest - 1);
  }

  Amount stride_of(const Entry& entry) {
    const auto [known, is_new] = strides_.try_emplace(&entry);
    if (is_new) known->second = measure_stride(entry);
    return known->second;
  }

  Need bundles_of(const Entry& entry, Amount slots) {
    const Amount stride = stride_of(entry);
    return {&entry, capped_sum(capped_product(stride, slots - 1), entry.least), stride};
  }

  Amount slots_in(const Entry& slot, std::span<const Amount> supplies) {
    if (slot.is_or_slot()) {
      const std::vector<Amount> mix = longest_mix(slot, supplies);
      return std::accumulate(mix.begin(), mix.end(), Amount{0});
    }
    Amount slots = unlimited;
    for (std::size_t i = 0; i < supplies.size(); ++i) {
      const Entry& entry = slot.with.entries[i];
      const Amount spare = supplies[i] - entry.least;
      slots = std::min(slots, spare < 0 ? 0 : 1 + spare / stride_of(entry));
    }
    return slots;
  }

  Attempt& attempt_;
  const Tree& tree_;
  Frontiers frontiers_;
  std::unordered_map<const Entry*, Amount> strides_;
  TreePosition only_source_ = nowhere;  // what falls short beneath it cannot be made up elsewhere
};

}  // namespace

std::optional<Picks> assign(Attempt& attempt, std::span<const Entry> entries,
                            TreePosition scope) try {
  return attempt.search.gave_up ? std::nullopt : Assignment(attempt).solve(entries, scope);
} catch (const Frontiers::TooLong&) {
  attempt.search.gave_up = true;
  return std::nullopt;
}

void assign_slots(Attempt& attempt, const Entry& slot, TreePosition host, Amount most) try {
  if (!attempt.search.gave_up) Assignment(attempt).offer_slots(slot, host, most);
} catch (const Frontiers::TooLong&) {
  attempt.search.gave_up = true;
}

}  // namespace canopy
