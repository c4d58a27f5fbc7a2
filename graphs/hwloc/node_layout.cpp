#include "graphs/hwloc/node_layout.hpp"

#include <algorithm>
#include <set>

#include "graphs/hwloc/devices.hpp"
#include "graphs/hwloc/topology.hpp"
#include "resource/text/names.hpp"
#include "resource/text/split.hpp"

namespace canopy {
namespace {

constexpr std::string_view allowlist_names[] = {"node",    "group", "numanode", "socket",
                                                "core",    "pu",    "L1cache",  "L2cache",
                                                "L3cache", "gpu",   "storage"};
constexpr Amount bytes_per_kib = 1024;

class Allowlist {
 public:
  // Scripts name kinds that hwloc never gives, such as `cluster`, so only a slip is refused.
  explicit Allowlist(std::string_view text) {
    for_each_piece(text, ',', [&](std::string_view piece) {
      const std::string_view name = trimmed(piece);
      if (name.empty()) return;
      if (std::ranges::count(allowlist_names, name) == 0 && nearest_name(name, allowlist_names))
        throw InputError(unknown_name("kind in the allowlist", name, allowlist_names));
      names_.emplace(name);
    });
  }

  bool allows(std::string_view name) const { return names_.empty() || names_.contains(name); }

 private:
  std::set<std::string, std::less<>> names_;
};

class LayoutMaker {
 public:
  LayoutMaker(const XmlFile& xml, const Allowlist& allowlist, GraphBuilder& builder)
      : xml_(xml), allowlist_(allowlist), builder_(builder) {}

  NodeLayout make() && {
    // Format 3 has the host's name beside the Machine, and the others in it.
    for (const pugi::xml_node owner : {xml_.root(), machine_.element})
      if (const auto host = hwloc::info(owner, "HostName"); host && allowlist_.allows("node"))
        layout_.host = host.value();
    visit(machine_, 0);
    return std::move(layout_);
  }

 private:
  void visit(const hwloc::Object& object, std::size_t depth) {
    if (add(object, depth)) ++depth;
    for (const auto* list : {&object.children, &object.memory, &object.io})
      for (const hwloc::Object& child : *list) visit(child, depth);
  }

  // Returns whether the object makes a vertex.
  bool add(const hwloc::Object& object, std::size_t depth) {
    const auto part = [&](std::string_view type, std::string_view basename, std::int64_t id,
                          Amount size, const Properties& properties) {
      if (basename.empty() || !allowlist_.allows(basename)) return false;
      const KindId kind = builder_.kind({builder_.type(type), std::string(basename), size});
      layout_.parts.push_back({depth, kind, id, properties});
      return true;
    };
    if (const auto found = devices_.find(&object); found != devices_.end()) {
      const hwloc::Device& device = found->second;
      return part(device.type, device.type, device.id, device.size, device.properties);
    }
    const std::string_view name = object.type->basename;
    if (object.type->worth == hwloc::Worth::cache)
      return part("cache", name, object.logical_index,
                  Amount(object.element.attribute("cache_size").as_ullong() / bytes_per_kib), {});
    return part(name, name, object.is("NUMANode") ? numa_nodes_++ : object.logical_index, 1, {});
  }

  const XmlFile& xml_;
  const Allowlist& allowlist_;
  GraphBuilder& builder_;
  const hwloc::Object machine_ = hwloc::read_topology(xml_);
  const std::map<const hwloc::Object*, hwloc::Device> devices_ = find_devices(machine_, xml_);
  std::int64_t numa_nodes_ = 0;
  NodeLayout layout_;
};

}  // namespace

void NodeLayout::add_beneath(VertexId node, std::int64_t rank, GraphBuilder& builder) const {
  const SubsystemId subsystem = builder.subsystem(containment);
  std::vector<VertexId> ancestors{node};
  for (const Part& part : parts) {
    const VertexId vertex = builder.add_vertex(part.kind, part.id, rank);
    builder.set_properties(vertex, part.properties);
    ancestors.resize(part.depth + 1);
    builder.add_edge(subsystem, ancestors.back(), vertex);
    ancestors.push_back(vertex);
  }
}

NodeLayout read_node_layout(Source source, std::string_view allowlist, GraphBuilder& builder) {
  const Allowlist allowed(allowlist);
  const XmlFile xml(source, "topology");
  return LayoutMaker(xml, allowed, builder).make();
}

}  // namespace canopy
