#include "match/schedule/coallocation.hpp"

#include <algorithm>
#include <map>

#include "match/schedule/trial_bookings.hpp"
#include "match/schedule/verification.hpp"

namespace canopy {

std::optional<Placement> Coallocator::match(std::span<const CompiledLayout> layouts,
                                            const Timing& timing, When when) {
  if (layouts.size() == 1 && layouts.front().size() == 1)
    return match_part(*layouts.front().front().request, timing, when);
  std::optional<Placement> best;
  for (const CompiledLayout& layout : layouts) {
    const Time before = best ? best->plan.window.start : horizon;
    if (before <= std::max(timing.begin, ledger_.now())) break;
    auto placement = layout.size() == 1  ? match_part(*layout.front().request, timing, when)
                     : when == When::now ? match_at(layout, timing)
                                         : match_together(layout, timing, before);
    if (placement && placement->plan.window.start < before) best = std::move(placement);
  }
  return best;
}

bool Coallocator::is_satisfiable(std::span<const CompiledLayout> layouts) {
  const auto fits_alone = [&](const CompiledPart& part) {
    const bool fits = matcher_.is_satisfiable(ledger_, *part.request);
    if (verifies_)
      verify_satisfiability(fits, matcher_.is_satisfiable_exhaustively(ledger_, *part.request));
    return fits;
  };
  return std::ranges::any_of(layouts, [&](const CompiledLayout& layout) {
    return std::ranges::all_of(layout, fits_alone) &&
           (layout.size() == 1 || fit_an_idle_machine(layout));
  });
}

// Parts are tried by booking them, so this takes a second ledger, without jobs and all up.
bool Coallocator::fit_an_idle_machine(const CompiledLayout& layout) {
  Ledger idle(ledger_.graph(), ledger_.tree().subsystem());
  for (const VertexId vertex : idle.graph().down_vertices()) idle.set_status(vertex, Status::up);
  Matcher matcher(idle, matcher_.options());
  return Coallocator(idle, matcher, verifies_).match_at(layout, {}).has_value();
}

std::optional<Placement> Coallocator::match_part(const Request& request, const Timing& timing,
                                                 When when) {
  auto placement = matcher_.match(ledger_, request, when, timing);
  if (verifies_)
    verify_placement(ledger_, placement,
                     matcher_.match_exhaustively(ledger_, request, when, timing));
  return placement;
}

// No start is tried before each part could have one on its own.
std::optional<Placement> Coallocator::match_together(const CompiledLayout& layout, Timing timing,
                                                     Time before) {
  while (timing.begin < before) {
    const Time tried = timing.begin;
    for (const CompiledPart& part : layout) {
      const auto alone = match_part(*part.request, timing, When::now_or_later);
      if (!alone) return std::nullopt;
      timing.begin = alone->plan.window.start;
    }
    if (timing.begin != tried) continue;
    if (auto placement = match_at(layout, timing)) return placement;
    timing.begin = ledger_.next_event(tried + Duration{1});
  }
  return std::nullopt;
}

// A part can take the one node that a later part needs, so a part that fails goes first next time.
std::optional<Placement> Coallocator::match_at(const CompiledLayout& layout, const Timing& timing) {
  std::vector<const CompiledPart*> order;
  for (const CompiledPart& part : layout) order.push_back(&part);
  for (std::size_t tries = 0; tries < 2 * layout.size(); ++tries) {
    Plan plan;
    const std::size_t placed = match_in_order(order, timing, plan);
    if (placed == 0) break;
    if (placed == order.size()) {
      plan.claims = arrange_claims(ledger_.tree(), std::move(plan.claims));
      return Placement{std::move(plan)};
    }
    const auto failed = order.begin() + std::ptrdiff_t(placed);
    std::rotate(order.begin(), failed, failed + 1);
  }
  return std::nullopt;
}

// Adds parts to the plan until one fails. Returns how many it has added.
std::size_t Coallocator::match_in_order(std::span<const CompiledPart* const> order,
                                        const Timing& timing, Plan& plan) {
  const Tree& tree = ledger_.tree();
  std::map<std::uint32_t, std::vector<VertexId>> nodes_of_components;
  TrialBookings placed(ledger_);
  for (const CompiledPart* const part : order) {
    std::vector<VertexId>& taken = nodes_of_components[part->component];
    std::shared_ptr<const Request> request = part->request;
    if (!taken.empty()) {
      Jobspec elsewhere = jobspec_of(*request);
      elsewhere.constraint = Constraint::all_of(
          {elsewhere.constraint, Constraint::nodes(ledger_.graph(), taken).negated()});
      request = matcher_.compile(ledger_, std::move(elsewhere));
    }
    auto placement = match_part(*request, timing, When::now);
    if (!placement) break;
    for (const Claim& claim : placement->plan.claims) {
      plan.claims.push_back(claim);
      if (tree.class_of(claim.place).is_node) taken.push_back(tree.vertex(claim.place));
    }
    plan.window = placement->plan.window;
    placed.add(std::move(placement->plan));
  }
  return placed.size();
}

}  // namespace canopy
