#include "match/schedule/verification.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace canopy {
namespace {

// Whole subtrees are spelled out, since two searches may sum up one set in different claims.
std::vector<Claim> listed_by(const Tree& tree, const Plan& plan) {
  std::vector<Claim> listed;
  for_each_listed(tree, plan.claims, [&](const Claim& claim) { listed.push_back(claim); });
  return listed;
}

std::string describe(const Ledger& ledger, std::span<const Claim> rest) {
  if (rest.empty()) return "lists no more";
  const VertexId vertex = ledger.tree().vertex(rest.front().place);
  const auto path = ledger.graph().path(ledger.tree().subsystem(), vertex);
  return fmt::format("{} {}", rest.front().hold == Hold::shared ? "shares" : "holds",
                     path.value_or(ledger.graph().name(vertex)));
}

std::string describe(const std::optional<Placement>& placement) {
  if (!placement) return "finds no match";
  const Window window = placement->plan.window;
  return fmt::format("matches from {} to {}", seconds_of(window.start), seconds_of(window.end));
}

[[noreturn]] void report(const std::string& fast, const std::string& exhaustive) {
  throw VerificationError(
      fmt::format("the pruned search {} where the exhaustive search {}", fast, exhaustive));
}

}  // namespace

void verify_totals(const Ledger& ledger) {
  if (const auto difference = ledger.audit()) throw VerificationError(*difference);
}

void verify_placement(const Ledger& ledger, const std::optional<Placement>& fast,
                      const std::optional<Placement>& exhaustive) {
  if (!fast && !exhaustive) return;
  if (!fast || !exhaustive || fast->plan.window != exhaustive->plan.window)
    report(describe(fast), describe(exhaustive));
  const std::vector<Claim> ours = listed_by(ledger.tree(), fast->plan);
  const std::vector<Claim> theirs = listed_by(ledger.tree(), exhaustive->plan);
  if (ours == theirs) return;
  const auto [our_rest, their_rest] = std::ranges::mismatch(ours, theirs);
  report(describe(ledger, {our_rest, ours.end()}), describe(ledger, {their_rest, theirs.end()}));
}

void verify_satisfiability(bool fast, bool exhaustive) {
  const auto say = [](bool fits) { return fits ? "says satisfiable" : "says unsatisfiable"; };
  if (fast != exhaustive) report(say(fast), say(exhaustive));
}

}  // namespace canopy
