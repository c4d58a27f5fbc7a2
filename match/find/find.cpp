#include "match/find/find.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "match/find/expression.hpp"
#include "match/find/positions.hpp"
#include "match/jobspec.hpp"
#include "resource/aggregate_planners.hpp"
#include "resource/text/hostlist.hpp"
#include "resource/text/names.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"
#include "resource/tree_index.hpp"

namespace canopy {
namespace {

// Whether a term has the first of its two values.
bool is_first_of(const FindExpression& term, std::string_view first, std::string_view second) {
  const std::string value = lower_case(term.value);
  if (value != first && value != second)
    throw InputError(unknown_name(term.key, term.value, std::array{first, second}));
  return value == first;
}

// Each term becomes a set of positions. It has to be right only within a scope, which is what the
// terms before it have left open, so the terms after `names=` look at just those vertices.
class Finder {
 public:
  Finder(const Ledger& ledger, const Filters& filters)
      : ledger_(ledger),
        graph_(ledger.graph()),
        tree_(ledger.tree()),
        tracked_(filters.tracked_types(graph_, tree_)),
        totalled_(filters.totalled_types(graph_, tree_)) {}

  Found find(const FindExpression& expression) {
    Found found{.claims = with_ancestors(select(expression, all_))};
    if (shows_usage_) {
      std::erase_if(found.claims, [&](const Claim& claim) { return !has_totals(claim.place); });
      found.usage = usage_of(found.claims);
    }
    found.examined = examined_;
    return found;
  }

 private:
  using Term = const FindExpression&;
  using Scope = const Positions&;

  Positions select(const FindExpression& expression, Scope scope) {
    struct Predicate {
      std::string_view name;
      Positions (Finder::*select)(Term, Scope);
    };
    static constexpr Predicate predicates[] = {
        {"status", &Finder::status},
        {"sched-now", &Finder::sched_now},
        {"sched-future", &Finder::sched_future},
        {"jobid-alloc", &Finder::jobid_alloc},
        {"jobid-reserved", &Finder::jobid_reserved},
        {"jobid-tag", &Finder::jobid_tag},
        {"jobid-span", &Finder::jobid_span},
        {"names", &Finder::names},
        {"property", &Finder::property},
        {"agfilter", &Finder::agfilter},
    };
    if (expression.series.empty())
      return (this->*row_named(predicates, expression.key, "key").select)(expression, scope) & all_;
    Positions positions = scope;
    for (const FindExpression& part : expression.series)
      positions =
          part.joined_by_or ? positions | select(part, scope) : positions & select(part, positions);
    return positions;
  }

  Positions status(Term term, Scope scope) {
    Positions::Builder down;
    if (!scope.empty())
      ledger_.planners().for_each_down_around(
          tree_, top_of(scope), [&](TreePosition top) { down.add(top, tree_.end(top)); });
    return these_or_the_rest(std::move(down).build(), is_first_of(term, "down", "up"));
  }
  Positions sched_now(Term term, Scope scope) {
    return these_or_the_rest(held_by(Stage::allocated, scope),
                             is_first_of(term, "allocated", "free"));
  }
  Positions sched_future(Term term, Scope scope) {
    return these_or_the_rest(held_by(Stage::reserved, scope),
                             is_first_of(term, "reserved", "free"));
  }
  Positions jobid_alloc(Term term, Scope /*scope*/) {
    return held_by(job_of(term), Stage::allocated);
  }
  Positions jobid_reserved(Term term, Scope /*scope*/) {
    return held_by(job_of(term), Stage::reserved);
  }

  Positions jobid_tag(Term term, Scope /*scope*/) {
    Positions::Builder positions;
    for_each_listed_by(job_of(term), [&](const Claim& claim) { positions.add(claim.place); });
    return std::move(positions).build();
  }

  Positions jobid_span(Term term, Scope /*scope*/) {
    Positions::Builder positions;
    TreePosition last_parent = nowhere;
    for_each_listed_by(job_of(term), [&](const Claim& claim) {
      if (!tracked_[index_of(tree_.type(claim.place))] || tree_.parent(claim.place) == last_parent)
        return;
      last_parent = tree_.parent(claim.place);
      for (TreePosition above = last_parent; above != nowhere; above = tree_.parent(above))
        if (has_totals(above)) positions.add(above);
    });
    return std::move(positions).build();
  }

  // Fluxion lowers the case of every value, and so cannot find a capital. Both spellings count
  // here.
  Positions names(Term term, Scope scope) {
    const Hostlist written(term.value), lowered(lower_case(term.value));
    if (written.size() > scope.size())
      return where(scope, [&, one = HostSet(written), other = HostSet(lowered)](VertexId vertex) {
        const std::string name = graph_.name(vertex);
        return one.contains(name) || other.contains(name);
      });
    Positions::Builder positions;
    std::unordered_set<std::string> seen;
    for (const Hostlist* hosts : {&written, &lowered})
      hosts->for_each([&](std::string_view name) {
        if (!seen.emplace(name).second) return;
        for (const TreePosition position : tree_.index().named(graph_, tree_, name))
          positions.add(position);
      });
    return std::move(positions).build();
  }
  Positions property(Term term, Scope scope) {
    const std::string lowered = lower_case(term.value);
    Positions::Builder maybe;
    // An index is not worth making for a scope of a few vertices.
    const bool is_wide = scope.size() > block_width;
    if (is_wide)
      for (const std::string_view spelling :
           {std::string_view(term.value), std::string_view(lowered)})
        for (const TreePosition each : tree_.index().maybe_with_property(graph_, tree_, spelling))
          maybe.add(each);
    return where(is_wide ? std::move(maybe).build() & scope : scope, [&](VertexId vertex) {
      const Properties& properties = graph_.properties(vertex);
      return has_property(properties, term.value) || has_property(properties, lowered);
    });
  }

  Positions agfilter(Term term, Scope /*scope*/) {
    const std::string value = lower_case(term.value);
    const bool wanted = value == "t" || (value != "f" && is_first_of(term, "true", "false"));
    shows_usage_ |= wanted;
    return wanted ? all_ : Positions();
  }

  enum class Stage { allocated, reserved };
  Stage stage_of(const Booking& booking) const {
    return booking.has_begun(ledger_.now()) ? Stage::allocated : Stage::reserved;
  }

  // What the jobs of a stage hold, and all that lies beneath it.
  Positions held_by(Stage stage, Scope scope) {
    if (scope.empty()) return {};
    Positions::Builder positions;
    examined_ += ledger_.for_each_hold_around(
        top_of(scope), [&](JobId /*job*/, const Booking& booking, const Claim& claim) {
          if (stage_of(booking) != stage) return;
          tree_.for_each_position(tree_.vertex(claim.place),
                                  [&](TreePosition top) { positions.add(top, tree_.end(top)); });
        });
    return std::move(positions).build();
  }

  Positions held_by(JobId job, Stage stage) const {
    Positions::Builder positions;
    if (const Booking* booking = ledger_.find(job); booking && stage_of(*booking) == stage)
      for_each_listed_by(job, [&](const Claim& claim) {
        if (claim.hold != Hold::shared) positions.add(claim.place);
      });
    return std::move(positions).build();
  }

  JobId job_of(Term term) {
    const auto number = parse_digits(term.value);
    if (!number)
      throw InputError(std::string(term.key) + " must be a job id, got " + quote(term.value));
    return last_job_.emplace(JobId{*number});
  }

  template <class Visit>
  void for_each_listed_by(JobId job, Visit visit) const {
    if (const Booking* booking = ledger_.find(job))
      for_each_listed(tree_, booking->plan.claims, visit);
  }

  static Positions all_of(const Tree& tree) {
    Positions::Builder gaps;
    for (const Tree::Gap& gap : tree.gaps()) gaps.add(gap.first, gap.end);
    return std::move(gaps).build().complement(tree.end(root_position));
  }
  Positions these_or_the_rest(Positions positions, bool wants_these) const {
    return wants_these ? std::move(positions) : positions.complement(tree_.end(root_position));
  }
  TreePosition top_of(Scope scope) const { return tree_.common_top(scope.front(), scope.back()); }

  template <class Test>
  Positions where(Scope scope, Test test) {
    examined_ += scope.size();
    Positions::Builder positions;
    scope.for_each([&](TreePosition position) {
      if (test(tree_.vertex(position))) positions.add(position);
    });
    return std::move(positions).build();
  }

  // In print order. A vertex with several parents comes once, on its first route.
  std::vector<Claim> with_ancestors(const Positions& positions) const {
    std::vector<Claim> claims;
    std::unordered_set<VertexId> seen;
    positions.for_each([&](TreePosition position) {
      if (tree_.aliases(position).empty() || seen.insert(tree_.vertex(position)).second)
        claims.push_back({position, Hold::held});
    });
    claims = arrange_claims(tree_, std::move(claims));
    for (Claim& claim : claims) claim.hold = Hold::held;
    return claims;
  }

  bool has_totals(TreePosition position) const {
    return !tree_.class_of(position).is_leaf() &&
           !totalled_[index_of(tree_.type(position))].empty();
  }

  // The amounts of each type that are held beneath each position, now or by the last job named.
  std::map<std::pair<TreePosition, TypeId>, Amount> held_amounts() const {
    std::map<std::pair<TreePosition, TypeId>, Amount> held;
    for (const auto& [job, booking] : ledger_.bookings()) {
      if (last_job_ ? job != *last_job_ : !booking.plan.window.contains(ledger_.now())) continue;
      for_each_listed(tree_, booking.plan.claims, [&](const Claim& claim) {
        if (claim.hold == Hold::shared) return;
        const SubtreeClass& subtree = tree_.class_of(claim.place);
        for (TreePosition above = tree_.parent(claim.place); above != nowhere;
             above = tree_.parent(above))
          held[{above, subtree.type}] += claim.hold == Hold::part ? claim.part : subtree.amount;
      });
    }
    return held;
  }

  UsageByPosition usage_of(std::span<const Claim> claims) const {
    auto held = held_amounts();
    UsageByPosition usage;
    for (const Claim& claim : claims) {
      const SubtreeClass& subtree = tree_.class_of(claim.place);
      for (const std::string& name : totalled_[index_of(subtree.type)]) {
        TypeUsage& row = usage[claim.place].emplace_back(TypeUsage{name, 0, 0});
        const auto type = graph_.find_type(name);
        if (!type) continue;
        const Amount scale = tree_.scale(*type), used = held[{claim.place, *type}];
        row.used = used / scale + (used % scale != 0);  // a unit that is partly taken is in use
        row.total = subtree.total(*type) / scale;
      }
    }
    return usage;
  }

  const Ledger& ledger_;
  const Graph& graph_;
  const Tree& tree_;
  const Positions all_ = all_of(tree_);
  const std::vector<bool> tracked_;
  const std::vector<std::vector<std::string>> totalled_;
  std::optional<JobId> last_job_;
  bool shows_usage_ = false;
  std::size_t examined_ = 0;
};

}  // namespace

Found find_vertices(const Ledger& ledger, const Filters& filters, std::string_view expression) {
  return Finder(ledger, filters).find(parse_find_expression(expression));
}

}  // namespace canopy
