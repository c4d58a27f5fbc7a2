#include "graphs/vertex_states.hpp"

#include <fmt/core.h>

#include "resource/aggregate_planners.hpp"

namespace canopy {
namespace {

void append_item(std::string_view item, std::string& list) {
  list.append(list.empty() ? "" : "; ").append(item);
}

std::string booking_text(JobId job, const Claim& claim, Window window) {
  std::string hold = claim.hold == Hold::shared ? "shared" : "held";
  if (claim.hold == Hold::part) hold = fmt::format("{}", double(claim.part) / parts_per_unit);
  return fmt::format("{} {} {}-{}",
                     is_maintenance(job) ? "maintenance" : std::to_string(number_of(job)), hold,
                     seconds_of(window.start),
                     window.end == horizon ? "" : std::to_string(seconds_of(window.end)));
}

}  // namespace

VertexStates::VertexStates(const Ledger& ledger, const std::vector<bool>& chosen)
    : ledger_(ledger) {
  std::map<JobId, const Plan*> plans;
  for (const auto& [job, booking] : ledger.bookings()) plans.emplace(job, &booking.plan);
  const Tree& tree = ledger.tree();
  for (const auto& [job, plan] : plans) {
    for (const Claim& claim : plan->claims) {
      const auto note = [&, job = job, window = plan->window](TreePosition position) {
        const VertexId vertex = tree.vertex(position);
        if (!chosen[index_of(vertex)]) return;
        append_item(booking_text(job, claim, window), bookings_[vertex]);
        if (claim.hold == Hold::whole && window.start <= ledger.now()) held_whole_.insert(position);
      };
      claim.hold == Hold::whole ? tree.for_each_in(claim.place, note) : note(claim.place);
    }
  }
}

std::array<std::string, VertexStates::keys.size()> VertexStates::of(VertexId vertex) const {
  const auto booked = bookings_.find(vertex);
  return {ledger_.graph().status(vertex) == Status::up ? "up" : "down",
          booked == bookings_.end() ? "" : booked->second, totals_of(vertex)};
}

std::string VertexStates::totals_of(VertexId vertex) const {
  const Tree& tree = ledger_.tree();
  const TreePosition position = tree.position_of(vertex);
  std::string text;
  if (position == nowhere) return text;
  const std::vector<Total>& totals = tree.class_of(position).totals;
  for (std::size_t i = 0; i < totals.size(); ++i) {
    const auto [type, size] = totals[i];
    const Timeline& timeline = ledger_.planners().timeline(tree.branch(position));
    const Amount used =
        held_whole_.contains(position)
            ? size
            : timeline.used_at(ledger_.now(), AggregatePlanners::column_of_total(i));
    const auto scale = double(tree.scale(type));
    append_item(fmt::format("{} {}/{}", ledger_.graph().type_name(type), double(used) / scale,
                            double(size) / scale),
                text);
  }
  return text;
}

}  // namespace canopy
