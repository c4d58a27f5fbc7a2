#include "match/policies/job_mix.hpp"

#include <cmath>
#include <set>

#include "match/jobspec/reading.hpp"
#include "resource/free_amounts.hpp"
#include "resource/text/document.hpp"

namespace canopy {
namespace {

constexpr std::int64_t bookings_between_reviews = 1000, bookings_between_halvings = 50'000;
constexpr std::size_t most_kinds = 1000, longest_constraint = 4096;

// Reviews come often at first, when each job still teaches much.
bool is_time_to_review(std::int64_t bookings) {
  return bookings < bookings_between_reviews ? std::has_single_bit(std::uint64_t(bookings))
                                             : bookings % bookings_between_reviews == 0;
}

// The C++ interface can spell a property that no file can, which then counts as no constraint.
Constraint constraint_from(const std::string& text) try {
  return text.empty() ? Constraint() : read_constraint(read_json({"", text}).root());
} catch (const InputError&) {
  return {};
}

}  // namespace

bool JobMix::count(const Ledger& ledger, const BookedJob& job) {
  if (const GpuShape shape = GpuShape::of(ledger, job.footprint); shape.gpus > 0) {
    std::string text = job.constraint.admits_all() ? "" : job.constraint.text();
    if (text.size() > longest_constraint) text.clear();
    const auto [entry, is_new] = tallies_.try_emplace({shape, std::move(text)});
    auto& [kind, tally] = *entry;
    if (is_new && !kind.second.empty()) tally.constraint = job.constraint;
    ++tally.jobs;
  }
  if (!is_time_to_review(++bookings_)) return false;
  forget_the_rare();
  review(ledger);
  return true;
}

// Old jobs fade, so that the mix follows the users.
void JobMix::forget_the_rare() {
  std::vector<std::int64_t> counts;
  for (auto& [kind, tally] : tallies_) {
    if (bookings_ % bookings_between_halvings == 0) tally.jobs /= 2;
    counts.push_back(tally.jobs);
  }
  std::ranges::sort(counts, std::greater{});
  const std::int64_t too_few = counts.size() > most_kinds ? counts[most_kinds] : 0;
  std::erase_if(tallies_, [&](const auto& each) { return each.second.jobs <= too_few; });
}

void JobMix::give_bit(const std::string& text, Tally& tally) {
  const auto known = std::ranges::find(constraints_, text, [](auto& each) { return each.first; });
  tally.needs = ConstraintBits{1} << (known - constraints_.begin());
  if (known == constraints_.end()) constraints_.emplace_back(text, tally.constraint);
}

JobMix::ConstraintBits JobMix::constraints_passed_by(const Ledger& ledger,
                                                     TreePosition node) const {
  if (constraints_.empty()) return 0;
  const Graph& graph = ledger.graph();
  const Tree& tree = ledger.tree();
  // A model can be a property of the node or of its GPUs.
  Properties properties = graph.properties(tree.vertex(node));
  if (graph.may_have_properties(graph.gpu_type()))
    tree.for_each_in(node, [&](TreePosition inner) {
      if (tree.type(inner) == graph.gpu_type())
        properties.merge(Properties(graph.properties(tree.vertex(inner))));
    });
  ConstraintBits passed = 0;
  for (std::size_t bit = 0; bit < constraints_.size(); ++bit)
    passed |= ConstraintBits{constraints_[bit].second.admits(graph, tree.vertex(node), properties)}
              << bit;
  return passed;
}

void JobMix::review(const Ledger& ledger) {
  const auto gpus_of = [](const auto& each) {
    return double(each.first.first.gpus) * double(each.second.jobs);
  };
  double asked = 0;
  std::map<std::string_view, double> asked_by_constraint;
  for (const auto& each : tallies_) {
    asked += gpus_of(each);
    if (!each.first.second.empty()) asked_by_constraint[each.first.second] += gpus_of(each);
  }
  // There are bits for only so many constraints. Jobs with a rarer one count as having none.
  std::multimap<double, std::string_view, std::greater<>> by_demand;
  for (const auto& [text, gpus] : asked_by_constraint) by_demand.emplace(gpus, text);
  std::set<std::string_view> common;
  for (const auto& [gpus, text] : by_demand)
    if (common.size() < std::numeric_limits<ConstraintBits>::digits) common.insert(text);
  constraints_.clear();
  for (auto& [kind, tally] : tallies_) {
    tally.needs = 0;
    if (common.contains(kind.second)) give_bit(kind.second, tally);
  }

  struct Supply {
    double unused = 0;
    std::vector<GpuRoom> wide_nodes;
  };
  std::map<ConstraintBits, Supply> supplies;
  double unused = 0;
  for_each_node(ledger, root_position, [&](TreePosition node) {
    GpuRoom room = GpuRoom::of(ledger, node, ledger.now());
    if (room.unused_gpus == 0 || !is_open_at(ledger, node, ledger.now())) return;
    Supply& supply = supplies[constraints_passed_by(ledger, node)];
    supply.unused += double(room.unused_gpus);
    unused += double(room.unused_gpus);
    if (room.unused_gpus > 1) supply.wide_nodes.push_back(std::move(room));
  });

  for (auto& each : tallies_) {
    const GpuShape& shape = each.first.first;
    Tally& tally = each.second;
    const bool is_wide = shape.whole_gpus() > 1;
    double passing = 0, fitting = 0;
    for (const auto& [passed, supply] : supplies) {
      if ((tally.needs & ~passed) != 0) continue;
      passing += supply.unused;
      if (!is_wide) continue;
      for (const GpuRoom& room : supply.wide_nodes)
        if (room.fits_but_for_share(shape)) fitting += double(room.unused_gpus);
    }
    const auto pressure_on = [&](double serving) {
      const double demand = gpus_of(each) / asked * unused;
      return std::llround(full_pressure * (demand >= serving ? 1 : demand / serving));
    };
    tally.finding = {tally.jobs, tally.needs == 0 ? 0 : pressure_on(passing),
                     is_wide ? pressure_on(fitting) : 0};
  }
}

PolicyState JobMix::state() const {
  PolicyState facts{{"bookings", {}, {bookings_}}};
  for (const auto& [kind, tally] : tallies_) {
    const auto& [shape, constraint] = kind;
    const auto [jobs, model_pressure, wide_pressure] = tally.finding;
    facts.push_back({"shape",
                     {constraint},
                     {shape.cores, shape.memory, shape.gpus, tally.jobs, jobs, model_pressure,
                      wide_pressure, tally.needs != 0}});
  }
  return facts;
}

void JobMix::restore(const PolicyFact& fact) {
  const auto number = [&](std::size_t index, std::int64_t least, std::int64_t most) {
    if (fact.number(index) < least || fact.number(index) > most) throw fact.misfit();
    return fact.number(index);
  };
  constexpr std::int64_t many = std::int64_t{1} << 62, full{std::int64_t(full_pressure)};
  if (fact.kind == "bookings") return void(bookings_ = number(0, 0, many));
  if (fact.kind != "shape" || fact.words.size() != 1) throw fact.misfit();
  const std::string& text = fact.words.front();
  const GpuShape shape{number(0, 0, unlimited), number(1, 0, unlimited), number(2, 1, unlimited)};
  Tally& tally =
      tallies_[{shape, text}] = {constraint_from(text),
                                 number(3, 1, many),
                                 {number(4, 0, many), number(5, 0, full), number(6, 0, full)}};
  if (number(7, 0, 1) == 0) return;
  if (constraints_.size() == std::numeric_limits<ConstraintBits>::digits &&
      std::ranges::none_of(constraints_, [&](auto& each) { return each.first == text; }))
    throw fact.misfit();
  give_bit(text, tally);
}

}  // namespace canopy
