#include "graphs/hwloc/topology.hpp"

#include <fmt/core.h>

#include "graphs/hwloc/bitmap.hpp"
#include "graphs/hwloc/levels.hpp"
#include "resource/error.hpp"
#include "resource/limits.hpp"
#include "resource/text/names.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"

namespace canopy::hwloc {
namespace {

constexpr ObjectType types[] = {
    {"Machine", Family::cpu},
    {"Package", Family::cpu, "socket"},
    {"Die", Family::cpu},
    {"Core", Family::cpu, "core"},
    {"PU", Family::cpu, "pu"},
    {"Group", Family::cpu, "group", Worth::group},
    {"L1Cache", Family::cpu, "L1cache", Worth::cache},
    {"L2Cache", Family::cpu, "L2cache", Worth::cache},
    {"L3Cache", Family::cpu, "L3cache", Worth::cache},
    {"L4Cache", Family::cpu, "", Worth::cache},
    {"L5Cache", Family::cpu, "", Worth::cache},
    {"L1iCache", Family::cpu, "", Worth::instruction_cache},
    {"L2iCache", Family::cpu, "", Worth::instruction_cache},
    {"L3iCache", Family::cpu, "", Worth::instruction_cache},
    {"NUMANode", Family::memory, "numanode"},
    {"MemCache", Family::memory},
    {"Bridge", Family::io},
    {"PCIDev", Family::io},
    {"OSDev", Family::io},
    {"Misc", Family::note},
};

const ObjectType* type_named(std::string_view name) {
  return &row_named(types, name, "type of object");
}

// The type of the element, by the name that it has today.
std::string type_name(pugi::xml_node element, bool is_root) {
  constexpr int instructions = 2;
  const std::string_view name = element.attribute("type").value();
  if (name == "Socket") return "Package";
  if (name == "Machine" || name == "System") return is_root ? "Machine" : "Group";
  const std::string_view subtype =
      element.attribute("subtype").as_string(info(element, "Type").value());
  if (name == "Group" && subtype == "Die") return "Die";
  if (name == "Misc" && element.attribute("cpuset")) return "Group";
  if (name != "Cache") return std::string(name);
  return fmt::format("L{}{}Cache", element.attribute("depth").value(),
                     element.attribute("cache_type").as_int() == instructions ? "i" : "");
}

bool has(const Object& object, std::string_view type) {
  const auto has_it = [&](const Object& child) { return has(child, type); };
  return object.is(type) || std::ranges::any_of(object.children, has_it) ||
         std::ranges::any_of(object.memory, has_it);
}

class TopologyReader {
 public:
  explicit TopologyReader(const XmlFile& xml) : xml_(xml) {}

  Object read() const {
    if (!top_) xml_.fail(xml_.root(), "the topology has no object");
    if (const pugi::xml_node second = top_.next_sibling("object"))
      xml_.fail(second, "a second top object: a file describes one node");
    Object machine{type_of(top_), top_};
    if (!machine.is("Machine")) xml_.fail(top_, "the top object must be a Machine");
    fill(machine, top_, cpus_of(top_), 1);
    if (!has(machine, "PU")) xml_.fail(top_, "the machine has no PU that is allowed");
    if (!has(machine, "NUMANode")) add_only_numa_node(machine);
    try {
      settle_levels(machine);
    } catch (const InputError& error) {
      xml_.fail(top_, error.what());
    }
    return machine;
  }

 private:
  // Adds the objects in `element` to `parent`, whose CPUs are given.
  void fill(Object& parent, pugi::xml_node element, const Bitmap& cpus, std::size_t depth) const {
    if (depth > limits::machine_depth)
      xml_.fail(element, fmt::format("the topology is too deep: the limit is {} levels",
                                     limits::machine_depth));
    for (const pugi::xml_node child : element.children("object")) {
      Object object{type_of(child), child};
      if (object.type->family == Family::note) continue;
      if (!can_hold(parent, object))
        xml_.fail(child,
                  fmt::format("a {} cannot lie in a {}", object.type->name, parent.type->name));
      if (object.type->family == Family::io) {
        fill(object, child, cpus, depth + 1);
        parent.io.push_back(std::move(object));
      } else if (object.type->family == Family::cpu) {
        add_cpus(parent, std::move(object), child, depth);
      } else if (format_ == 1 && cpus_of(child) != cpus) {
        // A NUMA node of format 1 holds its cores. They become its siblings, in a group if the
        // parent has other cores too.
        add_cpus(parent, {type_named("Group")}, child, depth);
      } else {
        add_memory(parent, child, cpus, depth);
      }
    }
  }

  static bool can_hold(const Object& parent, const Object& child) {
    if (parent.type->family == Family::io) return child.type->family == Family::io;
    return !parent.is("PU") || child.type->family != Family::cpu;
  }

  void add_cpus(Object& parent, Object object, pugi::xml_node element, std::size_t depth) const {
    const Bitmap cpus = cpus_of(element);
    object.first_cpu = cpus.first();
    if (object.element)
      fill(object, element, cpus, depth + 1);
    else
      add_memory(object, element, cpus, depth);
    if (set_in(element, "cpuset").intersects(allowed_cpus_) || !object.children.empty() ||
        !object.memory.empty() || !object.io.empty())
      parent.children.push_back(std::move(object));
  }

  // Whatever the element holds goes to the parent too, so NUMA nodes are leaves.
  void add_memory(Object& parent, pugi::xml_node element, const Bitmap& cpus,
                  std::size_t depth) const {
    Object object{type_of(element), element};
    if (object.is("NUMANode") && set_in(element, "nodeset").intersects(allowed_nodes_))
      parent.memory.push_back(std::move(object));
    fill(parent, element, cpus, depth + 1);
  }

  // Format 1 names no NUMA node on a machine that has just one.
  static void add_only_numa_node(Object& machine) {
    const bool has_one_part = machine.children.size() == 1 && !machine.children[0].is("PU");
    (has_one_part ? machine.children[0] : machine).memory.push_back({type_named("NUMANode")});
  }

  const ObjectType* type_of(pugi::xml_node element) const try {
    return type_named(type_name(element, element == top_));
  } catch (const InputError& error) {
    xml_.fail(element, error.what());
  }

  // With those that are offline or not allowed.
  Bitmap cpus_of(pugi::xml_node element) const {
    return set_in(element, element.attribute("complete_cpuset") ? "complete_cpuset" : "cpuset");
  }

  Bitmap allowed(const char* name) const {
    return top_.attribute(name) ? set_in(top_, name) : Bitmap::everything();
  }

  Bitmap set_in(pugi::xml_node element, const char* name) const {
    const pugi::xml_attribute text = element.attribute(name);
    if (!text)
      xml_.fail(element, fmt::format("the {} object has no {}",
                                     quote(element.attribute("type").value()), name));
    if (auto set = Bitmap::parse(text.value())) return *std::move(set);
    xml_.fail(element, fmt::format("{} must be a mask such as 0x0000000f,0xffffffff, got {}", name,
                                   quote(text.value())));
  }

  const XmlFile& xml_;
  int format_ = format_of(xml_);
  pugi::xml_node top_ = xml_.root().child("object");
  Bitmap allowed_cpus_ = allowed("allowed_cpuset"), allowed_nodes_ = allowed("allowed_nodeset");
};

}  // namespace

int format_of(const XmlFile& xml) {
  const std::string_view version = xml.root().attribute("version").as_string("1");
  const std::int64_t format = parse_digits(cut_at(version, '.').before).value_or(0);
  if (format < 1 || format > 3)
    xml.fail(xml.root(), fmt::format("XML format {} is not known: write the file with "
                                     "'lstopo --export-xml-flags v2'",
                                     quote(version)));
  return int(format);
}

Object read_topology(const XmlFile& xml) { return TopologyReader(xml).read(); }

}  // namespace canopy::hwloc
