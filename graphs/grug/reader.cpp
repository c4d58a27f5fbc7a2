#include "graphs/grug/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "graphs/grug/steps.hpp"
#include "resource/graph_builder.hpp"
#include "resource/limits.hpp"
#include "resource/text/quote.hpp"

namespace canopy {
namespace {

// Vertices in the order in which they arose. Those made in a row take no room of their own.
class VertexList {
 public:
  struct Run {
    VertexId first;
    std::uint32_t count;
  };

  void append(VertexId first, std::uint32_t count = 1) {
    size_ += count;
    if (!runs_.empty() && index_of(runs_.back().first) + runs_.back().count == index_of(first))
      runs_.back().count += count;
    else
      runs_.push_back({first, count});
  }
  void append(const VertexList& other) {
    for (const auto [first, count] : other.runs_) append(first, count);
  }

  std::size_t size() const { return size_; }
  std::span<const Run> runs() const { return runs_; }
  bool contains(VertexId vertex) const {
    return std::ranges::any_of(runs_, [&](Run run) {
      return vertex >= run.first && index_of(vertex) < index_of(run.first) + run.count;
    });
  }
  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto [first, count] : runs_)
      for (std::size_t offset = 0; offset < count; ++offset)
        visit(VertexId(index_of(first) + offset));
  }

 private:
  std::vector<Run> runs_;
  std::size_t size_ = 0;
};

std::int64_t child_id(const RecipeLink& link, std::int64_t parent_in_period, std::int64_t child) {
  if (link.id_scope < 0) return -1;
  std::int64_t id = child;
  if ((link.id_scope > 0 &&
       __builtin_mul_overflow(parent_in_period * link.scale + child, link.id_stride, &id)) ||
      __builtin_add_overflow(id, link.id_start, &id))
    throw InputError("id_start and id_stride give an id that passes 64 bits");
  return id;
}

std::string without_last_names(std::string path, std::int64_t count) {
  for (; count > 0 && !path.empty(); --count) path.erase(path.rfind('/'));
  return path;
}

class Generator {
 public:
  explicit Generator(const Recipe& recipe)
      : recipe_(recipe), plan_(steps_of(recipe)), instances_(recipe.kinds.size()) {}

  Graph generate() && {
    std::size_t line = 0;
    try {
      for (const RecipeKind& kind : recipe_.kinds) {
        line = kind.line;
        declare(kind);
      }
      builder_.reserve(plan_.vertex_count);
      for (const RecipeStep& step : plan_.steps) {
        line = step.line;
        carry_out(step);
      }
      return std::move(builder_).build();
    } catch (const ShapeError& error) {
      throw InputError(recipe_.file, line_behind(error), error.what());
    } catch (const InputError& error) {
      throw InputError(recipe_.file, line, error.what());
    }
  }

 private:
  void declare(const RecipeKind& kind) {
    builder_.subsystem(kind.subsystem);
    kind_ids_.push_back(
        builder_.kind({builder_.type(kind.type), kind.basename, kind.size, kind.unit}));
  }

  void carry_out(const RecipeStep& step) {
    if (step.link && step.link->method != Method::multiply) return associate(*step.link);
    if (step.link)
      multiply(*step.link, step.id_period);
    else
      make_root(step.kind);
    made_[recipe_.kinds[step.kind].type].append(instances_[step.kind]);
  }

  bool is_ranked(std::size_t kind) const { return recipe_.kinds[kind].type == "node"; }

  void make_root(std::size_t kind) {
    const VertexId root = builder_.add_vertex(kind_ids_[kind], 0, is_ranked(kind) ? ranks_++ : -1);
    instances_[kind].append(root);
    builder_.set_root(builder_.subsystem(recipe_.kinds[kind].subsystem), root);
  }

  void multiply(const RecipeLink& link, std::size_t id_period) {
    if (link.scale == 0) return;
    const SubsystemId subsystem = builder_.subsystem(link.subsystem);
    const SubsystemId path_subsystem = builder_.subsystem(recipe_.kinds[link.target].subsystem);
    const KindId kind = kind_ids_[link.target];
    const bool ranked = is_ranked(link.target);
    const bool ids_count_up = link.id_scope == 0 || (link.id_scope > 0 && link.id_stride == 1);
    const std::int64_t run =
        ids_count_up && !ranked && path_subsystem == subsystem ? link.scale : 1;
    std::size_t parents = 0;
    instances_[link.source].for_each([&](VertexId parent) {
      const auto first = VertexId(builder_.vertices().size());
      const std::size_t in_period = parents++ % id_period;
      for (std::int64_t index = 0; index < link.scale; index += run) {
        // If the last id stays within 64 bits, all do.
        const std::int64_t id = child_id(link, in_period, index + run - 1) - (run - 1);
        const VertexId child = builder_.add_vertices({kind, id, ranked ? ranks_++ : -1}, run);
        if (path_subsystem != subsystem) give_path(path_subsystem, parent, child);
      }
      builder_.add_edges(subsystem, parent, first, link.scale);
      instances_[link.target].append(first, link.scale);
    });
  }

  // For a subsystem in which no edge joins the two.
  void give_path(SubsystemId subsystem, VertexId parent, VertexId child) {
    builder_.set_path(subsystem, child,
                      builder_.path(subsystem, parent) + '/' + builder_.vertices().name(child));
  }

  // Sources are linked to the targets that have the same key.
  struct PathGroup {
    VertexList targets;
    bool is_linked = false;
  };

  std::optional<std::string> group_key(const RecipeLink& link, VertexId vertex,
                                       std::int64_t levels_up) {
    if (link.method == Method::associate) return "";
    std::string path = builder_.path(path_subsystem(link), vertex);
    if (path.empty()) return std::nullopt;
    return without_last_names(std::move(path), levels_up);
  }

  SubsystemId path_subsystem(const RecipeLink& link) const {
    if (const auto subsystem = builder_.find_subsystem(link.path_subsystem)) return *subsystem;
    throw InputError(fmt::format("as_tgt_subsystem is {}, and no vertex has a path there",
                                 quote(link.path_subsystem)));
  }

  void associate(const RecipeLink& link) {
    std::unordered_map<std::string, PathGroup> groups;
    made_[recipe_.kinds[link.target].type].for_each([&](VertexId target) {
      if (const auto key = group_key(link, target, link.target_levels_up))
        groups[*key].targets.append(target);
    });

    std::vector<std::pair<VertexId, PathGroup*>> pairs;
    instances_[link.source].for_each([&](VertexId source) {
      const auto key = group_key(link, source, link.source_levels_up);
      const auto group = key ? groups.find(*key) : groups.end();
      if (group == groups.end()) return;
      pairs.emplace_back(source, &group->second);
      associations_ += group->second.targets.size();
    });
    if (associations_ > limits::associations)
      throw InputError(
          fmt::format("too many edges by association: the limit is {}", limits::associations));

    const SubsystemId subsystem = builder_.subsystem(link.subsystem);
    for (const auto& [source, group] : pairs) {
      for (const auto [first, count] : group->targets.runs())
        builder_.add_edges(subsystem, source, first, count);
      if (!std::exchange(group->is_linked, true)) instances_[link.target].append(group->targets);
    }
  }

  // The line of the last step that can have made the faulty vertex or edge.
  std::size_t line_behind(const ShapeError& error) const {
    for (const RecipeStep& step : std::views::reverse(plan_.steps))
      if (instances_[step.kind].contains(error.vertex) &&
          (error.parent == no_vertex ||
           (step.link && instances_[step.link->source].contains(error.parent))))
        return step.line;
    return plan_.steps.front().line;
  }

  const Recipe& recipe_;
  RecipeSteps plan_;
  GraphBuilder builder_;
  std::vector<KindId> kind_ids_;                           // by kind of the recipe
  std::vector<VertexList> instances_;                      // by kind of the recipe
  std::unordered_map<std::string_view, VertexList> made_;  // by type
  std::int64_t ranks_ = 0;
  std::size_t associations_ = 0;
};

}  // namespace

Graph read_grug(Source source, const ReadOptions& /*options*/) {
  return Generator(read_recipe(source)).generate();
}

}  // namespace canopy
