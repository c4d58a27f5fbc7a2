// A GRUG recipe as its file states it: kinds of vertex, and links that say how to make them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "resource/error.hpp"

namespace canopy {

enum class Method : std::uint8_t { multiply, associate, associate_by_path };

// As `gen_method` spells it.
std::string_view method_name(Method method);

// A <node>.
struct RecipeKind {
  std::string label;  // its `id`
  std::size_t line = 0;
  bool is_root = false;
  std::string type, basename, unit, subsystem;
  std::int64_t size = 0;
};

// An <edge>.
struct RecipeLink {
  std::size_t source = 0, target = 0;  // in Recipe::kinds
  std::size_t line = 0;
  std::string subsystem;
  Method method = Method::multiply;
  std::int64_t scale = 0, id_scope = 0, id_start = 0, id_stride = 0;
  std::string path_subsystem;
  std::int64_t source_levels_up = 0, target_levels_up = 0;
};

// Both lists are in file order.
struct Recipe {
  std::string file;
  std::vector<RecipeKind> kinds;
  std::vector<RecipeLink> links;
};

// Throws InputError for bad XML, an unknown attribute, a bad value or an edge to no node.
Recipe read_recipe(Source source);

}  // namespace canopy
