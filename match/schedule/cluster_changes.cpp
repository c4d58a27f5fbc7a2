// Cluster::apply: vertices join and leave. Whole nodes and racks mostly do so in place. For any
// other change the machine is built anew, which must come to the same.
#include "match/schedule/cluster_state.hpp"
#include "resource/error.hpp"
#include "resource/text/quote.hpp"

namespace canopy {
namespace {

std::size_t count_listed(const Tree& tree, const Plan& plan) {
  std::size_t count = 0;
  for (const Claim& claim : plan.claims)
    count += claim.hold == Hold::whole ? tree.class_of(claim.place).positions : 1;
  return count;
}

}  // namespace

Affected Cluster::apply(const TopologyChange& change) {
  const VertexId root = graph().root(change.subsystem.value_or(tree().subsystem()));
  if (std::ranges::count(change.leaving, root) != 0)
    throw InputError("cannot remove the root " + quote(graph().name(root)));
  std::optional<Affected> affected;
  state_->maintenance.lift_all(state_->ledger);
  try {
    affected = state_->change_in_place(change);
    if (!affected) affected = state_->rebuild(change);
  } catch (const InputError&) {
    state_->maintenance.book_all(state_->ledger);
    throw;
  }
  state_->maintenance.book_all(state_->ledger);
  ++state_->machine_version;
  state_->root_totals_as_of.reset();
  return std::move(*affected);
}

std::optional<Affected> Cluster::State::change_in_place(const TopologyChange& change) {
  if (overfill.has_debts() || ledger.graph().subsystem_count() > 1) return std::nullopt;
  if (change.joining) {
    if (!change.leaving.empty() || !ledger.can_graft(*change.joining)) return std::nullopt;
    matcher.note_changed_in_place(ledger, ledger.graft(*change.joining));
    return Affected{};
  }
  const std::vector<TreePosition> tops = ledger.tree().topmost(change.leaving);
  if (tops.empty() || !ledger.can_cut(tops)) return std::nullopt;
  for (const TreePosition top : tops) matcher.note_leaving(ledger, top);
  Affected affected;
  std::ranges::copy_if(ledger.cut(tops), std::back_inserter(affected),
                       [&](JobId job) { return reservations.contains(job); });
  matcher.note_changed_in_place(ledger, {});
  return affected;
}

Affected Cluster::State::rebuild(const TopologyChange& change) {
  Graph grown = ledger.graph();
  if (change.joining) grown.graft(*change.joining);
  ShrunkGraph next =
      without_subtrees(grown, change.subsystem.value_or(ledger.tree().subsystem()), change.leaving);

  const auto size_of = [&](JobId job) {
    return count_listed(ledger.tree(), ledger.find(job)->plan);
  };
  std::vector<std::pair<JobId, std::size_t>> sizes;
  sizes.reserve(reservations.size());
  for (const JobId job : reservations) sizes.emplace_back(job, size_of(job));
  const auto new_positions = ledger.reshape(std::move(next.graph), next.new_ids);
  matcher.note_reshaped(ledger, new_positions);
  overfill.note_reshaped(ledger, new_positions);

  Affected affected;
  for (const auto& [job, size] : sizes)
    if (size_of(job) < size) affected.push_back(job);
  return affected;
}

}  // namespace canopy
