#include "graphs/yaml/entry.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <unordered_set>

#include "graphs/vertex_product.hpp"
#include "resource/text/document.hpp"
#include "resource/text/file.hpp"
#include "resource/text/quote.hpp"

namespace canopy {
namespace {

// Runs code that does not know where its input came from, and gives its errors the value's line.
template <class Action>
auto at(const Value& value, Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    value.fail(error.what());
  }
}

Properties read_properties(const Value& map) {
  Properties properties;
  for (const Value& member : map.members()) {
    if (member.key().empty()) member.fail("the name of a property must not be empty");
    properties.emplace(member.key(), member.is_null() ? "" : member.text());
  }
  return properties;
}

Status read_status(const Value& value) {
  if (value.text() != "up" && value.text() != "down") value.must_be("up or down");
  return value.text() == "up" ? Status::up : Status::down;
}

// What lies above an entry.
struct Context {
  std::size_t parents = 1;  // copies in the machine
  std::size_t depth = 0;
  bool is_in_node = false;
};

class EntryReader {
 public:
  EntryReader(Source source, const ReadOptions& options, GraphBuilder& builder)
      : folder_(std::filesystem::path(source.name).parent_path()),
        options_(options),
        builder_(builder) {}

  std::size_t vertex_count() const { return vertex_count_; }

  // The limit on depth bounds the recursion.
  MachineEntry read(const Value& map, Context context) {
    map.allow_only({"type", "count", "basename", "names", "size", "unit", "divisible", "properties",
                    "status", "with", "hwloc"});
    if (context.depth == limits::machine_depth)
      map.fail(
          fmt::format("the machine is too deep: the limit is {} levels", limits::machine_depth));

    const Kind kind = read_kind(map);
    MachineEntry entry{.kind = at(map, [&] { return builder_.kind(kind); }),
                       .type = kind.type,
                       .is_node = map.required("type").text() == "node"};
    if (entry.is_node && context.is_in_node) map.fail("a node cannot lie inside another node");
    if (const Value* count = map.find("count")) {
      entry.count = count->integer(1);
      if (context.depth == 0 && entry.count != 1) count->must_be("1 at the root of the machine");
    }
    const std::size_t copies = vertex_product(context.parents, entry.count);
    count_vertices(map, copies);

    if (const Value* names = map.find("names"))
      entry.names = read_names(*names, copies, entry.is_node);
    if (const Value* properties = map.find("properties"))
      entry.properties = read_properties(*properties);
    if (const Value* status = map.find("status")) entry.status = read_status(*status);
    read_inside(map, entry, {copies, context.depth + 1, context.is_in_node || entry.is_node});
    if (kind.divisible && (entry.layout || !entry.children.empty()))
      map.required("divisible").fail("a divisible pool cannot have children");
    return entry;
  }

  // This spells out every name, so it waits until the machine is known to be within the limits.
  void refuse_repeated_hosts() const {
    std::unordered_set<std::string> hosts;
    for (const Value* list : host_lists_)
      for (const std::string& name : Hostlist(list->text()).expand())
        if (!hosts.insert(name).second)
          list->fail(fmt::format("two nodes are named {}", quote(name)));
  }

 private:
  Kind read_kind(const Value& map) {
    const Value& type = map.required("type");
    const std::string_view name = type.text();
    Kind kind{.type = at(type, [&] { return builder_.type(name); }), .basename = std::string(name)};
    if (const Value* basename = map.find("basename")) kind.basename = basename->text();
    if (const Value* size = map.find("size")) kind.size = size->integer(0);
    if (const Value* unit = map.find("unit")) kind.unit = unit->text();
    if (const Value* divisible = map.find("divisible")) kind.divisible = divisible->boolean();
    return kind;
  }

  Hostlist read_names(const Value& value, std::size_t copies, bool are_hosts) {
    const std::string_view text = value.text();
    Hostlist list = at(value, [&] { return Hostlist(text); });
    if (list.size() != copies)
      value.fail(
          fmt::format("names must give one name for each copy in the machine: it gives {} for {}",
                      list.size(), copies));
    if (are_hosts) host_lists_.push_back(&value);
    return list;
  }

  void read_inside(const Value& map, MachineEntry& entry, Context inside) {
    const Value* with = map.find("with");
    if (const Value* hwloc = map.find("hwloc")) {
      if (!entry.is_node) hwloc->fail("hwloc belongs on an entry of type node");
      if (with) hwloc->fail("hwloc takes the place of with, so give only one of them");
      entry.layout = read_layout(*hwloc);
      count_vertices(*hwloc, vertex_product(inside.parents, entry.layout->parts.size()));
    } else if (with) {
      for (const Value& child : with->items()) entry.children.push_back(read(child, inside));
    }
  }

  std::shared_ptr<const NodeLayout> read_layout(const Value& value) {
    const std::string path = folder_ / value.text();
    std::shared_ptr<const NodeLayout>& layout = layouts_[path];
    if (!layout)
      layout = at(value, [&] {
        const std::string text = read_file(path, limits::machine_xml_bytes);
        return std::make_shared<const NodeLayout>(
            read_node_layout({path, text}, options_.allowlist, builder_));
      });
    return layout;
  }

  void count_vertices(const Value& value, std::size_t count) {
    vertex_count_ += count;
    if (vertex_count_ > limits::vertices)
      value.fail(fmt::format("too many vertices: this entry takes the machine past the limit of {}",
                             limits::vertices));
  }

  std::filesystem::path folder_;
  const ReadOptions& options_;
  GraphBuilder& builder_;
  std::map<std::string, std::shared_ptr<const NodeLayout>> layouts_;  // by path
  std::vector<const Value*> host_lists_;
  std::size_t vertex_count_ = 0;
};

}  // namespace

MachineEntries read_machine_entries(Source source, const ReadOptions& options,
                                    GraphBuilder& builder) {
  const Document document = read_yaml(source);
  const Value& top = document.root();
  if (top.is_null()) throw InputError(source.name, "the file is empty");
  if (top.is_map() && top.find("resources"))
    top.fail("this is a jobspec, not a machine: it has resources in place of machine");
  top.allow_only({"version", "machine"});
  if (const Value& version = top.required("version"); version.integer() != 1) version.must_be("1");

  EntryReader reader(source, options, builder);
  MachineEntry root = reader.read(top.required("machine"), {});
  reader.refuse_repeated_hosts();
  return {std::move(root), reader.vertex_count()};
}

}  // namespace canopy
