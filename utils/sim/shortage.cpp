#include "utils/sim/shortage.hpp"

#include <algorithm>
#include <utility>

#include "match/explain/census.hpp"
#include "match/jobspec/reading.hpp"
#include "resource/aggregate_planners.hpp"
#include "resource/text/wording.hpp"
#include "utils/sim/entries.hpp"

namespace canopy::sim {
namespace {

using Types = std::vector<std::string>;

enum class Lack : std::uint8_t { now, for_good };

bool fits_now(const Cluster& cluster, const RequestHandle& request) {
  return cluster.find(request, {Duration{1}}, When::now).has_value();
}

// The types of the innermost entries that the job holds.
void append_held_types(const Entries& list, Nesting nesting, Types& types) {
  for (const JobspecEntry& entry : list) {
    const Nesting inside = nesting.inside(entry);
    append_held_types(entry.with, inside, types);
    if (entry.with.empty() && inside.exclusive && std::ranges::count(types, entry.type) == 0)
      types.push_back(entry.type);
  }
}

// Keeps the innermost entries of one type, and what encloses them.
void keep_only(const std::string& type, Entries& list) {
  std::erase_if(list, [&](const auto& entry) { return entry.with.empty() && entry.type != type; });
  for (auto entry = list.begin(); entry != list.end();) {
    const bool encloses = !entry->with.empty();
    keep_only(type, entry->with);
    entry = encloses && entry->with.empty() ? list.erase(entry) : entry + 1;
  }
}

class Inquiry {
 public:
  Inquiry(const Cluster& cluster, Jobspec jobspec, Lack lack)
      : cluster_(cluster), ledger_(cluster.ledger()), jobspec_(std::move(jobspec)), lack_(lack) {
    jobspec_.begin = epoch;
    jobspec_.duration = Duration{1};
  }

  // Empty if the request fits.
  std::string shortage() {
    if (fits(jobspec_)) return {};
    if (is_kept_by_down_nodes()) return "nodes that are down or overfull";
    Types types;
    append_held_types(jobspec_.resources, {}, types);

    if (auto bare = bare_nodes()) ask("node", std::move(*bare));
    if (everywhere_.empty() && where_allowed_.empty())
      for (const std::string& type : types) {
        Jobspec less = jobspec_;
        keep_only(type, less.resources);
        ask(type, std::move(less));
      }
    if (!everywhere_.empty()) return too_little(everywhere_);
    if (!where_allowed_.empty()) return too_little(where_allowed_) + " where the job may run";
    if (types.empty()) return "nothing that the job could hold";
    const Types& lacking = scattered_.empty() ? types : scattered_;
    return "too few nodes with enough " + free() + joined(lacking, " and ", noun_for) +
           (lacking.size() > 1 ? " at once" : "");
  }

 private:
  static std::string noun_for(const std::string& type) {
    return type == "memory" ? type : plural_of(type);
  }
  std::string free() const { return lack_ == Lack::now ? "free " : ""; }
  std::string too_little(const Types& types) const {
    return joined(types, " and ", [&](const std::string& type) {
      return (type == "memory" ? "too little " : "too few ") + free() + noun_for(type);
    });
  }

  bool fits(const Jobspec& jobspec) const { return fits_now(cluster_, cluster_.request(jobspec)); }

  // Notes how the type is short, if a request for nothing else does not fit.
  void ask(const std::string& type, Jobspec less) {
    if (fits(less)) return;
    if (lack_ == Lack::now && drop_nodes(less) && fits(less)) return scattered_.push_back(type);
    const bool is_constrained = !std::exchange(less.constraint, {}).admits_all();
    (is_constrained && fits(less) ? where_allowed_ : everywhere_).push_back(type);
  }

  // Turns "2 nodes with 8 cores each" into "16 cores", where the type is counted in whole vertices.
  bool drop_nodes(Jobspec& jobspec) const {
    const JobspecEntry top = jobspec.resources.front();
    if (jobspec.resources.size() > 1 || top.type != "node" || top.with.size() != 1) return false;
    const JobspecEntry& inner = top.with.front();
    if (!inner.with.empty() || !inner.unit.empty() || is_divisible(ledger_, inner.type))
      return false;
    const Amount times = top.counts_are_totals ? 1 : top.count.least();
    jobspec.resources = {exclusive(some(inner.type, capped_product(times, inner.count.least())))};
    jobspec.topology.reset();
    return true;
  }

  // The job's nodes without their contents, if nothing else can be on them.
  std::optional<Jobspec> bare_nodes() const {
    Jobspec bare = jobspec_;
    if (bare.resources.size() != 1) return std::nullopt;
    const JobspecEntry top = bare.resources.front();
    if (top.type != "node" || (!top.exclusive && lack_ == Lack::now)) return std::nullopt;
    bare.resources = {{.type = top.type, .count = top.count, .exclusive = true}};
    return bare;
  }

  bool is_kept_by_down_nodes() {
    if (!ledger_.planners().has_down_beneath(ledger_.tree(), root_position) &&
        ledger_.graph().status(ledger_.tree().vertex(root_position)) == Status::up)
      return false;
    if (lack_ == Lack::for_good) return cluster_.is_satisfiable(cluster_.request(jobspec_));
    Amount down = 0, busy = 0;
    for (const Reason& reason : cluster_.census(cluster_.request(jobspec_)).reasons) {
      if (reason.cause == Cause::down) down += reason.count;
      if (reason.cause == Cause::busy) busy += reason.count;
    }
    return down > 0 && down >= busy;
  }

  const Cluster& cluster_;
  const Ledger& ledger_;
  Jobspec jobspec_;
  Lack lack_;
  // The types of which there is too little: on the whole machine, on the nodes that the job may
  // use, or only on any one of those.
  Types everywhere_, where_allowed_, scattered_;
};

std::string shortage_of(const Cluster& cluster, const JobLayout& layout, Lack lack) {
  for (const JobPart& part : layout) {
    std::string shortage = Inquiry(cluster, part.jobspec, lack).shortage();
    if (!shortage.empty()) return shortage;
  }
  return "too little room for all parts of the job at once";
}

}  // namespace

std::string obstacle_to(const Cluster& cluster, const JobKind& kind) {
  if (fits_now(cluster, kind.request)) return {};
  if (cluster.tree().size() == 1) return "no node is up";
  return shortage_of(cluster, kind.first_layout, Lack::now);
}

std::string refusal_of(const Cluster& cluster, const JobKind& kind) {
  if (!kind.request) return kind.refusal;
  if (fits_now(cluster, kind.request)) return {};
  return "that the machine cannot hold, with " +
         shortage_of(cluster, kind.first_layout, Lack::for_good);
}

}  // namespace canopy::sim
