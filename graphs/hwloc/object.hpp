// One object of an hwloc topology, with all beneath it.
#pragma once

#include <cstdint>
#include <pugixml.hpp>
#include <string_view>
#include <vector>

namespace canopy::hwloc {

// An object has a list of children for each of the first three.
enum class Family : std::uint8_t { cpu, memory, io, note };

// Of two levels that divide the CPUs alike, the one that is worth less is dropped.
enum class Worth : std::uint8_t { group, instruction_cache, cache, always_kept };

struct ObjectType {
  std::string_view name;
  Family family;
  std::string_view basename = {};  // of its vertices, if each such object makes one
  Worth worth = Worth::always_kept;
};

struct Object {
  const ObjectType* type;
  pugi::xml_node element;  // null for an object that the file only implies
  std::size_t first_cpu = 0;
  std::int64_t logical_index = 0;  // of the cpu family only
  std::vector<Object> children, memory, io;

  bool is(std::string_view name) const { return type->name == name; }
};

// The value of an <info> in the element; null if there is none.
inline pugi::xml_attribute info(pugi::xml_node element, const char* name) {
  return element.find_child_by_attribute("info", "name", name).attribute("value");
}

}  // namespace canopy::hwloc
