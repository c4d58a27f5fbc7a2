// A recipe itself, not the machine that it makes, in Graphviz's dot language.
#pragma once

#include <string>

#include "graphs/grug/recipe.hpp"

namespace canopy {

enum class RecipeDetail : std::uint8_t { outline, attributes };

std::string recipe_as_dot(const Recipe& recipe, RecipeDetail detail);

}  // namespace canopy
