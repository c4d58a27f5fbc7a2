// The order in which a recipe is carried out. It is worked out on the kinds alone, so a recipe that
// is circular or too large is refused before any vertex is made.
#pragma once

#include <vector>

#include "graphs/grug/recipe.hpp"

namespace canopy {

// Gives one kind its instances.
struct RecipeStep {
  std::size_t kind;
  const RecipeLink* link;  // null for a root
  std::size_t line;
  std::size_t id_period = 1;  // ids start again after this many parents
};

struct RecipeSteps {
  std::vector<RecipeStep> steps;
  std::size_t vertex_count = 0;  // may be too high after ASSOCIATE_BY_PATH_IN
};

// Throws InputError for a cycle, a kind that no root reaches, or a machine past the limits.
RecipeSteps steps_of(const Recipe& recipe);

}  // namespace canopy
