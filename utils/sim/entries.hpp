// The pieces from which the jobs of a log are written as jobspecs.
#pragma once

#include "match/jobspec.hpp"
#include "match/request/entry.hpp"
#include "resource/ledger.hpp"
#include "resource/text/split.hpp"
#include "utils/sim/logs/records.hpp"

namespace canopy::sim {

using Entries = std::vector<JobspecEntry>;

inline JobspecEntry some(std::string type, Amount count, Entries with = {}) {
  return {.type = std::move(type), .count = Count(count), .with = std::move(with)};
}

inline JobspecEntry exclusive(JobspecEntry entry) {
  entry.exclusive = true;
  return entry;
}

inline bool is_divisible(const Ledger& ledger, std::string_view name) {
  const auto type = ledger.graph().find_type(name);
  return type && ledger.tree().scale(*type) > 1;
}

// A share of what cannot be divided is all of it.
inline JobspecEntry share(const Ledger& ledger, const char* type, Amount hundredths) {
  if (!is_divisible(ledger, type)) return some(type, divide_up(hundredths, hundredths_in_one));
  JobspecEntry entry = some(type, hundredths * (parts_per_unit / hundredths_in_one));
  entry.in_thousandths = true;
  return entry;
}

// One count is never gathered from the remains of several divisible pools, but slots are.
inline JobspecEntry cores_anywhere(const Ledger& ledger, Amount hundredths) {
  const bool is_one_node = ledger.tree().type(root_position) == ledger.graph().node_type();
  if (is_one_node || !is_divisible(ledger, "core"))
    return exclusive(share(ledger, "core", hundredths));
  return some("slot", divide_up(hundredths, hundredths_in_one), {some("core", 1)});
}

// `models` are joined by '|', and `rule` is the value of the option gpu_type_match.
inline bool heeds_models(std::string_view models, std::string_view rule) {
  return models != "CPU" && (rule == "exact" || (rule == "v100" && models == "V100"));
}

// The matcher holds each GPU to the model, and not just its node.
inline Constraint one_of_models(std::string_view models) {
  std::vector<Constraint> choices;
  if (!models.empty())
    for_each_piece(models, '|', [&](std::string_view model) {
      choices.push_back(Constraint::has_property(std::string(model)));
    });
  return Constraint::any_of(std::move(choices));
}

}  // namespace canopy::sim
