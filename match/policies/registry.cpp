// The policies (-P), in one table.
#include <fmt/core.h>

#include "match/policies/by_function.hpp"
#include "match/policies/by_id.hpp"
#include "match/policies/continuous.hpp"
#include "match/policies/dvfs.hpp"
#include "match/policies/first_found.hpp"
#include "match/policies/free_gpus.hpp"
#include "match/policies/least_used.hpp"
#include "match/policies/least_waste.hpp"
#include "match/policies/locality.hpp"
#include "match/policies/newest_block.hpp"
#include "match/policies/shuffled.hpp"
#include "match/policies/variation.hpp"
#include "resource/text/names.hpp"
#include "resource/text/split.hpp"

namespace canopy {
namespace {

// Spares each policy its own clone().
template <class Base>
struct Concrete final : Base {
  using Base::Base;
  std::unique_ptr<Policy> clone() const override { return std::make_unique<Concrete>(*this); }
};

struct IdChoices : ById::Choices {
  bool stops_early = false;
};

std::unique_ptr<Policy> make_by_id(const IdChoices& choices) {
  if (choices.stops_early) return std::make_unique<Concrete<FirstFound>>(choices);
  return std::make_unique<Concrete<ById>>(choices);
}

enum Flag : unsigned { node_centric = 1, node_exclusive = 2, stops_early = 4 };

template <IdOrder order, unsigned flags = 0>
std::unique_ptr<Policy> by_id(std::uint64_t /*rng*/) {
  return make_by_id({{order, (flags & node_centric) != 0, (flags & node_exclusive) != 0},
                     (flags & stops_early) != 0});
}

template <class Base>
std::unique_ptr<Policy> make([[maybe_unused]] std::uint64_t rng) {
  if constexpr (std::is_constructible_v<Concrete<Base>, std::uint64_t>)
    return std::make_unique<Concrete<Base>>(rng);
  else
    return std::make_unique<Concrete<Base>>();
}

struct PolicyRow {
  std::string_view name;
  std::unique_ptr<Policy> (*make)(std::uint64_t rng);
  std::string_view summary;
};

using enum IdOrder;
constexpr PolicyRow policies[] = {
    {"first", by_id<high_first, node_centric | stops_early>,
     "the first resources found, least used parts of the machine first"},
    {"firstnodex", by_id<high_first, node_centric | node_exclusive | stops_early>,
     "first, with whole nodes"},
    {"low", by_id<low_first>, "lowest ids first"},
    {"high", by_id<high_first>, "highest ids first"},
    {"lonode", by_id<low_first, node_centric>, "node by node, from the lowest id"},
    {"hinode", by_id<high_first, node_centric>, "node by node, from the highest id"},
    {"lonodex", by_id<low_first, node_centric | node_exclusive>, "lonode, with whole nodes"},
    {"hinodex", by_id<high_first, node_centric | node_exclusive>, "hinode, with whole nodes"},
    {"locality", make<Locality>, "the highest run of consecutive ids"},
    {"variation", make<Variation>, "the best perf_class first"},
    {"fewest-free-gpus", make<FewestFreeGpus>, "the node with the fewest free GPUs first"},
    {"most-free-gpus", make<MostFreeGpus>, "the node with the most free GPUs first"},
    {"least-used", make<LeastUsed>, "the node whose cores and GPUs are least used first"},
    {"least-waste", make<LeastWaste>, "the node and GPU that strand the fewest GPUs, by past jobs"},
    {"random", make<Shuffled>, "nodes in a random order, from --rng"},
    {"newest-block", make<NewestBlock>, "the node with the highest `block` property first"},
    {"dvfs", make<Dvfs>, "the node that runs closest to the job's frequency"},
    {"continuous", make<Continuous>, "a task's ranks on a run of neighbouring nodes"},
    {"scattered", make<Scattered>, "a task's ranks on any nodes, from a rotating cursor"},
};

struct CustomKey {
  std::string_view name;
  bool IdChoices::*flag;
};
constexpr CustomKey custom_keys[] = {
    {"policy", nullptr},
    {"node_centric", &IdChoices::node_centric},
    {"node_exclusive", &IdChoices::node_exclusive},
    {"stop_on_1_matches", &IdChoices::stops_early},
};

void read_custom_word(std::string_view word, IdChoices& choices) {
  const auto [name, value] = cut_at(word, '=');
  const auto flag = row_named(custom_keys, name, "policy key").flag;
  const std::string_view yes = flag ? "true" : "low", no = flag ? "false" : "high";
  if (value != yes && value != no)
    throw InputError(fmt::format("the policy key {} must be {} or {}, got '{}'", name, yes, no,
                                 value.value_or("")));
  if (flag)
    choices.*flag = value == yes;
  else
    choices.order = value == yes ? low_first : high_first;
}

}  // namespace

std::unique_ptr<Policy> make_policy(std::string_view text, std::uint64_t rng) {
  if (text.find('=') == std::string_view::npos)
    return row_named(policies, text, "policy").make(rng);
  IdChoices choices;
  for_each_piece(text, ' ', [&](std::string_view word) {
    if (!word.empty()) read_custom_word(word, choices);
  });
  if (choices.order == none) throw InputError("a custom policy needs policy=low or policy=high");
  return make_by_id(choices);
}

std::unique_ptr<Policy> make_policy(NodeRanking ranking) {
  return std::make_unique<Concrete<ByFunction>>(std::move(ranking));
}

std::vector<PolicyDescription> describe_policies() {
  std::vector<PolicyDescription> rows;
  for (const PolicyRow& row : policies) rows.push_back({row.name, row.summary});
  return rows;
}

}  // namespace canopy
