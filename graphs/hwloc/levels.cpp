#include "graphs/hwloc/levels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "resource/error.hpp"
#include "resource/limits.hpp"

namespace canopy::hwloc {
namespace {

using Level = std::vector<Object*>;

// Groups of different kinds, such as clusters of cores and those around a NUMA node, do not share
// a level.
auto level_key(const Object& object) {
  return std::tuple(object.type, object.element.empty(), object.element.attribute("kind").as_int(),
                    object.element.attribute("subkind").as_int());
}

bool holds_one_like(const Object& holder, const Object& wanted) {
  return std::ranges::any_of(holder.children, [&](const Object& child) {
    return level_key(child) == level_key(wanted) || holds_one_like(child, wanted);
  });
}

// Branches can differ in depth, so a type waits until those that lie above it elsewhere are done.
const Object& highest_of(const Level& waiting) {
  const Object* highest = waiting.front();
  for (const Object* other : waiting)
    if (highest->is("PU") ||
        (level_key(*other) != level_key(*highest) && holds_one_like(*other, *highest)))
      highest = other;
  return *highest;
}

std::vector<Level> levels_of(Object& machine) {
  std::vector<Level> levels;
  for (Level waiting{&machine}; !waiting.empty();) {
    if (levels.size() == limits::machine_depth)
      throw InputError(fmt::format("too many levels: the limit is {}", limits::machine_depth));
    const auto key = level_key(highest_of(waiting));
    Level& level = levels.emplace_back();
    for (Object* object : std::exchange(waiting, {})) {
      if (level_key(*object) != key) {
        waiting.push_back(object);
        continue;
      }
      object->logical_index = std::ssize(level);
      level.push_back(object);
      std::ranges::stable_sort(object->children, {}, &Object::first_cpu);
      for (Object& child : object->children) waiting.push_back(&child);
    }
  }
  return levels;
}

Worth worth_of(const Level& level) {
  const bool is_pinned = std::ranges::any_of(level, [](const Object* object) {
    return object->element.attribute("dont_merge").as_bool();
  });
  return is_pinned ? Worth::always_kept : level.front()->type->worth;
}

// Memory never hangs from a PU.
bool can_merge(const Object* parent, const Object* child) {
  return parent->children.size() == 1 && parent->children.data() == child &&
         (parent->memory.empty() || !child->is("PU"));
}

// The objects further down stay where they are in memory, so their levels remain valid.
void merge_with_only_child(Object& parent, bool child_is_kept) {
  Object child = std::move(parent.children.front());
  parent.children = std::move(child.children);
  std::ranges::move(child.memory, std::back_inserter(parent.memory));
  std::ranges::move(child.io, std::back_inserter(parent.io));
  if (child_is_kept) std::tie(parent.type, parent.element) = std::tie(child.type, child.element);
}

}  // namespace

void settle_levels(Object& machine) {
  const std::vector<Level> levels = levels_of(machine);
  for (std::size_t i = levels.size() - 1; i > 0; --i) {
    const Worth upper = worth_of(levels[i - 1]), lower = worth_of(levels[i]);
    if (std::min(upper, lower) != Worth::always_kept &&
        std::ranges::equal(levels[i - 1], levels[i], can_merge))
      for (Object* parent : levels[i - 1]) merge_with_only_child(*parent, lower > upper);
  }
}

}  // namespace canopy::hwloc
