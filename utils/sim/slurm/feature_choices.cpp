#include "utils/sim/slurm/feature_choices.hpp"

#include "resource/limits.hpp"

namespace canopy::sim::slurm {
namespace {

using Choices = std::vector<FeatureChoice>;
using sacct::FeatureTerm;

void add(FeatureChoice choice, Choices& choices) {
  if (choices.size() <= limits::job_layouts) choices.push_back(std::move(choice));
}

Choices both(const Choices& left, const Choices& right, bool in_brackets) {
  Choices choices;
  for (const FeatureChoice& one : left)
    for (const FeatureChoice& other : right) {
      FeatureChoice apart{one.nodes & other.nodes, one.quotas};
      apart.quotas.insert(apart.quotas.end(), other.quotas.begin(), other.quotas.end());
      // Outside brackets, a node with both features counts for both.
      if (!in_brackets && one.quotas.size() == 1 && other.quotas.size() == 1) {
        const auto [few, many] = std::ranges::minmax(apart.quotas, {}, &NodeQuota::count);
        FeatureChoice overlapping{apart.nodes, {{few.nodes & many.nodes, few.count}}};
        if (many.count > few.count)
          overlapping.quotas.push_back({many.nodes, many.count - few.count});
        add(std::move(overlapping), choices);
      }
      add(std::move(apart), choices);
    }
  return choices;
}

// Outside brackets, each node may pass in its own way. Inside, all must pass in the same.
Choices either(Choices left, const Choices& right, bool in_brackets) {
  const auto is_plain = [](const Choices& side) {
    return side.size() == 1 && side.front().quotas.empty();
  };
  if (!in_brackets && is_plain(left) && is_plain(right))
    left.front().nodes |= right.front().nodes;
  else
    for (const FeatureChoice& choice : right) add(choice, left);
  return left;
}

struct Evaluation {
  Choices of_terms(std::span<const FeatureTerm> terms, bool in_brackets) const {
    Choices choices{{all}};
    for (const FeatureTerm& term : terms)
      choices = term.follows_or ? either(std::move(choices), of_term(term), in_brackets)
                                : both(choices, of_term(term), in_brackets);
    return choices;
  }

  Choices of_term(const FeatureTerm& term) const {
    Choices choices = term.name.empty() ? of_terms(term.group, term.in_brackets)
                                        : Choices{{nodes_with(term.name)}};
    if (term.count > 0)
      for (FeatureChoice& choice : choices)
        choice.quotas.push_back({std::exchange(choice.nodes, all), term.count});
    return choices;
  }

  const NodeSet& all;
  const std::function<NodeSet(const std::string&)>& nodes_with;
};

}  // namespace

Choices choices_for(std::span<const FeatureTerm> terms, const NodeSet& all,
                    const std::function<NodeSet(const std::string&)>& nodes_with) {
  return Evaluation{all, nodes_with}.of_terms(terms, false);
}

}  // namespace canopy::sim::slurm
