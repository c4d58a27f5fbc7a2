#include "match/explain/census.hpp"

#include <fmt/core.h>

#include "match/explain/probe.hpp"
#include "match/explain/tally.hpp"
#include "match/jobspec/keys.hpp"
#include "match/matcher.hpp"
#include "match/request/request.hpp"
#include "resource/error.hpp"

namespace canopy {
namespace {

using Where = Reason::Where;

// Why one candidate does not fit.
struct Finding {
  Cause cause;
  Where where;
  TreePosition culprit = nowhere;  // unless the fault lies inside
  Shortage shortage{};             // if it does, and the candidate is too small or busy
  std::string_view forbidden{};    // if it does, the type that fails the constraint
};
using Judgement = std::optional<Finding>;

// The topmost vertices on the way to a candidate, itself included, that close it.
struct Blockers {
  TreePosition down = nowhere, forbidden = nowhere, in_use = nowhere;

  bool are_none() const { return down == nowhere && forbidden == nowhere && in_use == nowhere; }
};

std::string first_missing_type(const Graph& graph, const std::vector<JobspecEntry>& list,
                               bool knows_xor_slots) {
  for (const JobspecEntry& entry : list) {
    const bool is_known =
        entry.is_slot() ? entry.type == "slot" || knows_xor_slots : !!graph.find_type(entry.type);
    std::string missing =
        is_known ? first_missing_type(graph, entry.with, knows_xor_slots) : entry.type;
    if (!missing.empty()) return missing;
  }
  return {};
}

// The entry whose candidates are counted: the top one, or what a slot of one container holds.
Entry subject_of(const Tree& tree, const Entry& top) {
  if (!top.is_slot) return top;
  const Entry& inner = top.with.entries.front();
  const auto is_container = [&](const SubtreeClass& subtree) {
    return subtree.type == inner.type && (!subtree.is_leaf() || subtree.is_node);
  };
  if (top.with.entries.size() == 1 && !top.is_or_slot() &&
      std::ranges::any_of(tree.families(), is_container))
    return inner;
  Entry one_slot = top;
  one_slot.most_per_host = 1;
  return one_slot;
}

bool takes_unlike_sizes(const Entry& entry) {
  return std::ranges::any_of(entry.with.entries, [](const Entry& inner) {
    return inner.lightest != inner.heaviest || takes_unlike_sizes(inner);
  });
}

// Whether any vertex in the subtree has children of one type and of several classes.
bool has_unlike_siblings(const Tree& tree, const SubtreeClass& subtree) {
  const auto type_of = [&](SubtreeClass::Part part) { return tree.class_of(part.subtree).type; };
  return std::ranges::any_of(subtree.parts, [&](SubtreeClass::Part part) {
    return std::ranges::count(subtree.parts, type_of(part), type_of) > 1 ||
           has_unlike_siblings(tree, tree.class_of(part.subtree));
  });
}

Window first_window(const Ledger& ledger, const Jobspec& jobspec) {
  return window_from(std::max(ledger.now(), jobspec.begin), jobspec.duration);
}

// Each cause is what goes away when the machine is seen in one of four ways.
class CensusTaker {
 public:
  CensusTaker(const SearchContext& context, const Jobspec& jobspec, const Variant& variant,
              const Entry& top, const Entry& strict_top, std::string_view missing_type,
              SubtreeMemo<Tally>* tallies)
      : context_(context),
        jobspec_(jobspec),
        graph_(context.ledger.graph()),
        tree_(context.ledger.tree()),
        top_(top),
        subject_(subject_of(tree_, top)),
        as_it_is_(context, caches_, variant, first_window(context.ledger, jobspec)),
        without_jobs_(context, caches_, variant, after_all_jobs),
        all_up_(context, caches_, variant, std::nullopt),
        unconstrained_({context.ledger, context.policy, all_nodes_, context.options}, caches_,
                       variant, std::nullopt),
        sizes_(tree_.classes().size()),
        missing_type_(missing_type),
        tallies_(tallies) {
    // A last resort finds all that the strict variant does, except that it may bundle pools of
    // unlike sizes in a worse way.
    if (&strict_top != &top && takes_unlike_sizes(subject_))
      strict_subject_ = subject_of(tree_, strict_top);
  }

  Census take() && {
    Tally all;
    visit(top_, root_position, {}, all);
    for (const auto& [vertex, judgement] : aliases_)
      count(tree_.position_of(vertex), judgement, all);
    std::ranges::stable_sort(all.reasons, {}, [](const Reason& reason) {
      return std::pair(reason.cause, -reason.count);
    });
    Census census{.candidates = all.candidates,
                  .fitting = all.fitting,
                  .counts_hosts = subject_.is_slot,
                  .reasons = std::move(all.reasons),
                  .missing_type = std::string(missing_type_),
                  .examined = examined_};
    if (all.candidates > 0) census.type = all.type == no_type ? "host" : graph_.type_name(all.type);
    if (subject_.is_uniform())
      census.needed = capped_product(is_inner(subject_) ? top_.least : 1, subject_.fewest());
    return census;
  }

 private:
  bool is_inner(const Entry& entry) const { return entry.index != top_.index; }

  void visit(const Entry& entry, TreePosition position, Blockers blockers, Tally& tally) {
    const Role role = entry.role_at(tree_, position);
    if (role == Role::none) return;
    add_blockers(position, blockers);
    if (role == Role::wanted && entry.index == subject_.index)
      return note(position, judge(position, blockers), tally);
    const Entry& next = role == Role::wanted ? subject_ : entry;
    // Beneath a vertex that is closed, a tally would hold only for as long as that is.
    if (tallies_ && blockers.are_none() && tree_.class_of(position).has_nodes)
      return add_kept_beneath(next, position, tally);
    tree_.for_each_child(position,
                         [&](TreePosition child) { visit(next, child, blockers, tally); });
  }

  // Tallies are kept for blocks and racks. A node costs less to look at than to keep.
  void add_kept_beneath(const Entry& entry, TreePosition parent, Tally& tally) {
    const auto tally_of_member = [&](TreePosition member) {
      Tally own;
      visit(entry, member, {}, own);
      return own;
    };
    const auto tally_of_block = [&](BlockId block) {
      Tally sum;
      for (Mask members = tree_.members(block); members != 0;) {
        const BlockBit at{block, pop_lowest(members)};
        const TreePosition member = tree_.member(block, at.bit);
        if (tree_.class_of(member).has_nodes)
          sum.add(tallies_->find_or_count(at, [&] { return tally_of_member(member); }));
        else
          visit(entry, member, {}, sum);
      }
      return sum;
    };
    const BlockRange blocks = tree_.blocks(parent);
    for (std::uint32_t i = blocks.first; i < blocks.end; ++i)
      tally.add(tallies_->find_or_count(BlockId(i), [&] { return tally_of_block(BlockId(i)); }));
  }

  void add_blockers(TreePosition position, Blockers& blockers) const {
    if (as_it_is_.is_open(position)) return;
    const auto block = [position](TreePosition& topmost) {
      topmost = topmost == nowhere ? position : topmost;
    };
    if (graph_.status(tree_.vertex(position)) == Status::down)
      block(blockers.down);
    else
      block(all_up_.is_open(position) ? blockers.in_use : blockers.forbidden);
  }

  Judgement judge(TreePosition position, Blockers blockers) {
    ++examined_;
    const auto blocked = [position](Cause cause, TreePosition culprit) {
      return Finding{cause, culprit == position ? Where::itself : Where::above, culprit};
    };
    if (blockers.down != nowhere) return blocked(Cause::down, blockers.down);
    if (blockers.forbidden != nowhere) return blocked(Cause::constraint, blockers.forbidden);
    if (const Judgement too_small = judge_size(position)) return too_small;

    const bool is_available =
        blockers.in_use == nowhere && as_it_is_.is_available(subject_, position);
    const bool has_forbidden = tree_.class_of(position).has_nodes
                                   ? !context_.node_mask.admits_all()
                                   : context_.node_mask.closes_gpus();
    const bool has_down = context_.ledger.planners().has_down_beneath(tree_, position);
    if (is_available &&
        ((!has_forbidden && !has_down && is_untouched(position)) || fits(as_it_is_, position)))
      return std::nullopt;

    if (has_forbidden && !fits(all_up_, position))
      return Finding{Cause::constraint,
                     Where::inside,
                     nowhere,
                     {},
                     tree_.class_of(position).has_nodes ? "node" : "gpu"};
    if (has_down && !fits(without_jobs_, position)) return Finding{Cause::down, Where::inside};
    if (!is_available)
      return blocked(Cause::busy, blockers.in_use == nowhere ? position : blockers.in_use);
    if (subject_.with.entries.empty()) return blocked(Cause::busy, position);
    return Finding{Cause::busy, Where::inside, nowhere, as_it_is_.shortage(subject_, position)};
  }

  bool fits(Probe& probe, TreePosition position) const {
    return probe.fits(subject_, position) ||
           (strict_subject_ && strict_subject_->would_choose(tree_, position) &&
            probe.fits(*strict_subject_, position));
  }

  bool is_untouched(TreePosition position) const {
    const BlockBit at = tree_.block_bit(position);
    return !tree_.class_of(position).multi_parent &&
           (context_.ledger.planners().in_use(at.block) & at.mask()) == 0;
  }

  // Candidates of one subtree class are alike in this, unless a vertex in them has two parents. A
  // class does not say in which order pools of unlike sizes lie, either, and that can decide.
  Judgement judge_size(TreePosition position) {
    const SubtreeClass& subtree = tree_.class_of(position);
    std::optional<Judgement>& known = sizes_[index_of(subtree.id)];
    if (known) return *known;
    const Judgement judgement = judge_own_size(position);
    if (!subtree.multi_parent &&
        !(takes_unlike_sizes(subject_) && has_unlike_siblings(tree_, subtree)))
      known = judgement;
    return judgement;
  }

  Judgement judge_own_size(TreePosition position) {
    if (fits(unconstrained_, position)) return std::nullopt;
    if (subject_.with.entries.empty()) return Finding{Cause::too_small, Where::itself, position};
    return Finding{Cause::too_small, Where::inside, nowhere,
                   unconstrained_.shortage(subject_, position)};
  }

  // A vertex with several parents counts once, by the route that comes closest to fitting.
  void note(TreePosition position, const Judgement& judgement, Tally& tally) {
    if (tree_.aliases(position).empty()) return count(position, judgement, tally);
    Judgement& best = aliases_.try_emplace(tree_.vertex(position), judgement).first->second;
    if (best && (!judgement || judgement->cause > best->cause)) best = judgement;
  }

  void count(TreePosition position, const Judgement& judgement, Tally& tally) const {
    tally.add_candidates(tree_.type(position), 1);
    if (judgement)
      tally.add(reason_for(*judgement));
    else
      ++tally.fitting;
  }

  Reason reason_for(const Finding& finding) const {
    Reason reason{finding.cause, finding.where, 1, std::string(finding.forbidden)};
    if (finding.culprit != nowhere) {
      reason.resource = graph_.type_name(tree_.type(finding.culprit));
      if (finding.cause == Cause::constraint) reason.objection = objection_to(finding.culprit);
    } else if (const Entry* entry = finding.shortage.entry) {
      reason.resource = entry->type == no_type ? missing_type_ : graph_.type_name(entry->type);
      if (finding.shortage.needed > 0) reason.figures = figures_of(finding.shortage);
    }
    return reason;
  }

  std::string objection_to(TreePosition node) const {
    const VertexId vertex = tree_.vertex(node);
    if (jobspec_.constraint.admits(graph_, vertex)) return "are not in the partition asked for";
    return jobspec_.constraint.objection_to(graph_, vertex);
  }

  Reason::Figures figures_of(const Shortage& shortage) const {
    const Entry& entry = *shortage.entry;
    const auto classes = tree_.classes();
    const auto pool = std::ranges::find(classes, entry.type, &SubtreeClass::type);
    if (pool == classes.end()) return {double(shortage.needed) / double(entry.per_count), 0};
    const double per_unit = double(entry.fit(*pool).factor) * double(tree_.scale(entry.type));
    return {double(shortage.needed) / per_unit, double(shortage.free) / per_unit, pool->unit};
  }

  const SearchContext& context_;
  const Jobspec& jobspec_;
  const Graph& graph_;
  const Tree& tree_;
  const Entry& top_;
  const Entry subject_;
  std::optional<Entry> strict_subject_;
  const NodeMask all_nodes_;
  SearchCaches caches_;
  Probe as_it_is_, without_jobs_, all_up_, unconstrained_;
  std::vector<std::optional<Judgement>> sizes_;  // by subtree class
  std::map<VertexId, Judgement> aliases_;
  const std::string_view missing_type_;
  SubtreeMemo<Tally>* const tallies_;  // null if none can be kept
  std::size_t examined_ = 0;
};

// Null for a job that begins later, and where a vertex could count in two subtrees.
SubtreeMemo<Tally>* kept_tallies(const Ledger& ledger, Matcher& matcher, const Request& request,
                                 const Entry& top) {
  const Jobspec& jobspec = request.jobspec;
  if (jobspec.begin > ledger.now() || ledger.tree().class_of(root_position).multi_parent)
    return nullptr;
  std::string kind = fmt::format("{} {} {} {}", resources_key(jobspec), top.index,
                                 request.spanning.allows_last_resorts, jobspec.constraint.text());
  // What a constraint objects to can change with a property, even if the same nodes fail it.
  if (!request.node_mask.admits_all()) kind += std::to_string(ledger.property_changes());
  request.node_mask.append_key(kind);
  return &matcher.caches().memo<Tally>(ledger, std::move(kind), first_window(ledger, jobspec));
}

double plenty_of(const Census& census) {
  return double(census.fitting) / double(std::max<Amount>(census.needed, 1));
}

}  // namespace

std::string_view name_of(Cause cause) {
  constexpr std::string_view names[] = {"down", "constraint", "too-small", "busy"};
  return names[index_of(cause)];
}

Census take_census(const Ledger& ledger, Matcher& matcher, const Request& request) try {
  const SearchContext context = matcher.context(ledger, request);
  const CompiledResources& resources = *request.resources;
  const Variant& variant = resources.loosest_first && request.spanning.allows_last_resorts
                               ? resources.last_resorts[*resources.loosest_first]
                               : resources.variants.front();
  // With xor-slots, the first variant may be of other entries.
  const Variant& strict = resources.variants.size() == 1 ? resources.variants.front() : variant;
  const std::string missing_type =
      first_missing_type(ledger.graph(), request.jobspec.resources, matcher.options().flexible);
  std::vector<Census> all;
  all.reserve(variant.top.entries.size());
  for (std::size_t i = 0; i < variant.top.entries.size(); ++i) {
    const Entry& top = variant.top.entries[i];
    all.push_back(CensusTaker(context, request.jobspec, variant, top, strict.top.entries[i],
                              missing_type, kept_tallies(ledger, matcher, request, top))
                      .take());
  }
  return std::move(*std::ranges::min_element(all, {}, plenty_of));
} catch (const SearchTooLong& error) {
  throw InputError(request.jobspec.file, request.jobspec.resources.front().line, error.what());
}

}  // namespace canopy
