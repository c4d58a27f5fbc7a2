#include "match/explain/census.hpp"

#include "match/explain/probe.hpp"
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

// Each cause is what goes away when the machine is seen in one of four ways.
class CensusTaker {
 public:
  CensusTaker(const SearchContext& context, const Jobspec& jobspec, const Variant& variant,
              const Entry& top, Census census)
      : context_(context),
        jobspec_(jobspec),
        graph_(context.ledger.graph()),
        tree_(context.ledger.tree()),
        top_(top),
        subject_(subject_of(tree_, top)),
        as_it_is_(context, caches_, variant,
                  window_from(std::max(context.ledger.now(), jobspec.begin), jobspec.duration)),
        without_jobs_(context, caches_, variant, after_all_jobs),
        all_up_(context, caches_, variant, std::nullopt),
        unconstrained_({context.ledger, context.policy, all_nodes_, context.options}, caches_,
                       variant, std::nullopt),
        sizes_(tree_.classes().size()),
        census_(std::move(census)) {}

  Census take() && {
    census_.counts_hosts = subject_.is_slot;
    if (subject_.is_uniform())
      census_.needed = capped_product(is_inner(subject_) ? top_.least : 1, subject_.fewest());
    visit(top_, root_position, {});
    for (const auto& [vertex, judgement] : aliases_) count(tree_.position_of(vertex), judgement);
    std::ranges::stable_sort(census_.reasons, {}, [](const Reason& reason) {
      return std::pair(reason.cause, -reason.count);
    });
    return std::move(census_);
  }

 private:
  bool is_inner(const Entry& entry) const { return entry.index != top_.index; }

  void visit(const Entry& entry, TreePosition position, Blockers blockers) {
    const Role role = entry.role_at(tree_, position);
    if (role == Role::none) return;
    add_blockers(position, blockers);
    if (role == Role::wanted && entry.index == subject_.index)
      return note(position, judge(position, blockers));
    const Entry& next = role == Role::wanted ? subject_ : entry;
    tree_.for_each_child(position, [&](TreePosition child) { visit(next, child, blockers); });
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
    if (is_available && ((!has_forbidden && !has_down && is_untouched(position)) ||
                         as_it_is_.fits(subject_, position)))
      return std::nullopt;

    if (has_forbidden && !all_up_.fits(subject_, position))
      return Finding{Cause::constraint,
                     Where::inside,
                     nowhere,
                     {},
                     tree_.class_of(position).has_nodes ? "node" : "gpu"};
    if (has_down && !without_jobs_.fits(subject_, position))
      return Finding{Cause::down, Where::inside};
    if (!is_available)
      return blocked(Cause::busy, blockers.in_use == nowhere ? position : blockers.in_use);
    if (subject_.with.entries.empty()) return blocked(Cause::busy, position);
    return Finding{Cause::busy, Where::inside, nowhere, as_it_is_.shortage(subject_, position)};
  }

  bool is_untouched(TreePosition position) const {
    const BlockBit at = tree_.block_bit(position);
    return !tree_.class_of(position).multi_parent &&
           (context_.ledger.planners().in_use(at.block) & at.mask()) == 0;
  }

  // Candidates of one subtree class are alike in this, unless a vertex in them has two parents.
  Judgement judge_size(TreePosition position) {
    std::optional<Judgement>& known = sizes_[index_of(tree_.class_id(position))];
    if (known && !tree_.class_of(position).multi_parent) return *known;
    if (unconstrained_.fits(subject_, position)) return known.emplace();
    if (subject_.with.entries.empty())
      return known.emplace(Finding{Cause::too_small, Where::itself, position});
    return known.emplace(Finding{Cause::too_small, Where::inside, nowhere,
                                 unconstrained_.shortage(subject_, position)});
  }

  // A vertex with several parents counts once, by the route that comes closest to fitting.
  void note(TreePosition position, const Judgement& judgement) {
    if (tree_.aliases(position).empty()) return count(position, judgement);
    Judgement& best = aliases_.try_emplace(tree_.vertex(position), judgement).first->second;
    if (best && (!judgement || judgement->cause > best->cause)) best = judgement;
  }

  void count(TreePosition position, const Judgement& judgement) {
    if (census_.candidates++ == 0) census_.type = graph_.type_name(tree_.type(position));
    if (census_.type != graph_.type_name(tree_.type(position))) census_.type = "host";
    if (judgement)
      merge(reason_for(*judgement));
    else
      ++census_.fitting;
  }

  void merge(Reason reason) {
    const auto key = [](const Reason& each) {
      return std::tuple(each.cause, each.where, std::string_view(each.resource),
                        std::string_view(each.objection), each.figures ? each.figures->needed : 0);
    };
    const auto same = std::ranges::find(census_.reasons, key(reason), key);
    if (same == census_.reasons.end()) return census_.reasons.push_back(std::move(reason));
    ++same->count;
    if (same->figures) same->figures->most = std::max(same->figures->most, reason.figures->most);
  }

  Reason reason_for(const Finding& finding) const {
    Reason reason{finding.cause, finding.where, 1, std::string(finding.forbidden)};
    if (finding.culprit != nowhere) {
      reason.resource = graph_.type_name(tree_.type(finding.culprit));
      if (finding.cause == Cause::constraint) reason.objection = objection_to(finding.culprit);
    } else if (const Entry* entry = finding.shortage.entry) {
      reason.resource = entry->type == no_type ? std::string_view(census_.missing_type)
                                               : graph_.type_name(entry->type);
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
  const NodeMask all_nodes_;
  SearchCaches caches_;
  Probe as_it_is_, without_jobs_, all_up_, unconstrained_;
  std::vector<std::optional<Judgement>> sizes_;  // by subtree class
  std::map<VertexId, Judgement> aliases_;
  Census census_;
};

double plenty_of(const Census& census) {
  return double(census.fitting) / double(std::max<Amount>(census.needed, 1));
}

}  // namespace

std::string_view name_of(Cause cause) {
  constexpr std::string_view names[] = {"down", "constraint", "too-small", "busy"};
  return names[index_of(cause)];
}

Census take_census(const Ledger& ledger, const Matcher& matcher, const Request& request) try {
  const SearchContext context = matcher.context(ledger, request);
  const CompiledResources& resources = *request.resources;
  const Variant& variant = resources.loosest_first && request.spanning.allows_last_resorts
                               ? resources.last_resorts[*resources.loosest_first]
                               : resources.variants.front();
  const Census blank{.missing_type = first_missing_type(ledger.graph(), request.jobspec.resources,
                                                        matcher.options().flexible)};
  std::vector<Census> all;
  all.reserve(variant.top.entries.size());
  for (const Entry& top : variant.top.entries)
    all.push_back(CensusTaker(context, request.jobspec, variant, top, blank).take());
  return std::move(*std::ranges::min_element(all, {}, plenty_of));
} catch (const SearchTooLong& error) {
  throw InputError(request.jobspec.file, request.jobspec.resources.front().line, error.what());
}

}  // namespace canopy
