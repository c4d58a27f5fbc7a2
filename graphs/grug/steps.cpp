#include "graphs/grug/steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "graphs/vertex_product.hpp"
#include "resource/error.hpp"
#include "resource/limits.hpp"
#include "resource/text/quote.hpp"

namespace canopy {
namespace {

class RecipeWalk {
 public:
  explicit RecipeWalk(const Recipe& recipe)
      : recipe_(recipe), links_from_(recipe.kinds.size()), reached_(recipe.kinds.size()) {
    for (const RecipeLink& link : recipe.links) links_from_[link.source].push_back(&link);
  }

  RecipeSteps walk() && {
    for (std::size_t kind = 0; kind < recipe_.kinds.size(); ++kind) {
      if (!recipe_.kinds[kind].is_root) continue;
      const RecipeStep step{.kind = kind, .link = nullptr, .line = recipe_.kinds[kind].line};
      count_vertices(step, 1);
      expand(step, 1);
    }
    if (result_.steps.empty())
      throw InputError(recipe_.file, "the recipe has no root: no node has root set to 1");
    if (const auto orphan = std::ranges::find(reached_, false); orphan != reached_.end()) {
      const std::size_t kind = orphan - reached_.begin();
      fail(recipe_.kinds[kind].line,
           fmt::format("no root reaches {}: it lacks an edge from a parent", label(kind)));
    }
    return std::move(result_);
  }

 private:
  // The limit on depth bounds the recursion.
  void expand(const RecipeStep& step, std::size_t instances) {
    reached_[step.kind] = true;
    result_.steps.push_back(step);
    for (const RecipeLink* link : links_from_[step.kind]) {
      route_.push_back(link);
      if (reached_[link->target])
        refuse_cycle(*link);
      else
        follow(*link, instances);
      route_.pop_back();
    }
  }

  void follow(const RecipeLink& link, std::size_t sources) {
    const RecipeKind& target = recipe_.kinds[link.target];
    if (target.is_root)
      fail(link.line, fmt::format("{} is a root, so no edge can lead to it", label(link.target)));
    if (route_.size() == limits::machine_depth)
      fail(link.line,
           fmt::format("the recipe is too deep: the limit is {} levels", limits::machine_depth));

    const RecipeStep step{link.target, &link, link.line, id_period(link.id_scope)};
    if (link.method != Method::multiply) return expand(step, sources ? made_[target.type] : 0);
    const std::size_t instances = vertex_product(sources, link.scale);
    count_vertices(step, instances);
    expand(step, instances);
  }

  void count_vertices(const RecipeStep& step, std::size_t count) {
    made_[recipe_.kinds[step.kind].type] += count;
    result_.vertex_count += count;
    if (result_.vertex_count > limits::vertices)
      fail(step.line, fmt::format("too many vertices: {} takes the recipe past the limit of {}",
                                  label(step.kind), limits::vertices));
  }

  // The product of the scales of the nearest `scope` multiplying links above the last.
  std::size_t id_period(std::int64_t scope) const {
    std::size_t period = 1;
    for (auto above = route_.rbegin() + 1; above != route_.rend() && scope > 0; ++above) {
      if ((*above)->method != Method::multiply) continue;
      period = vertex_product(period, (*above)->scale);
      --scope;
    }
    return period;
  }

  // A link to a kind that is already reached makes nothing, but it must not lead back up its own
  // subsystem.
  void refuse_cycle(const RecipeLink& last) const {
    for (auto link = route_.rbegin(); link != route_.rend(); ++link) {
      if ((*link)->subsystem != last.subsystem) return;
      if ((*link)->source == last.target)
        fail(last.line, fmt::format("the edge from {} to {} closes a cycle", label(last.source),
                                    label(last.target)));
    }
  }

  std::string label(std::size_t kind) const { return quote(recipe_.kinds[kind].label); }
  [[noreturn]] void fail(std::size_t line, const std::string& cause) const {
    throw InputError(recipe_.file, line, cause);
  }

  const Recipe& recipe_;
  std::vector<std::vector<const RecipeLink*>> links_from_;
  std::vector<bool> reached_;
  std::vector<const RecipeLink*> route_;          // from the root to where the walk is
  std::map<std::string_view, std::size_t> made_;  // by type
  RecipeSteps result_;
};

}  // namespace

RecipeSteps steps_of(const Recipe& recipe) { return RecipeWalk(recipe).walk(); }

}  // namespace canopy
