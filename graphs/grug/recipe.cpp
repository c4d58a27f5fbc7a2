#include "graphs/grug/recipe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <map>
#include <ranges>
#include <span>

#include "graphs/xml.hpp"
#include "resource/text/names.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"

namespace canopy {
namespace {

using Names = std::span<const std::string_view>;
using Elements = std::map<std::string_view, pugi::xml_node>;

constexpr std::string_view node_attributes[] = {"root", "type", "basename",
                                                "unit", "size", "subsystem"};
constexpr std::string_view edge_attributes[] = {
    "e_subsystem", "relation",  "rrelation",        "gen_method",   "multi_scale", "id_scope",
    "id_start",    "id_stride", "as_tgt_subsystem", "as_tgt_uplvl", "as_src_uplvl"};
constexpr std::string_view method_names[] = {"MULTIPLY", "ASSOCIATE_IN", "ASSOCIATE_BY_PATH_IN"};

bool is_among(std::string_view name, Names names) {
  return std::ranges::find(names, name) != names.end();
}

template <class Map>
std::string unknown_among(std::string_view what, std::string_view name, const Map& known) {
  const auto keys = std::views::keys(known);
  return unknown_name(what, name, std::vector<std::string_view>(keys.begin(), keys.end()));
}

// A misspelt element would otherwise drop part of the machine without a word.
void allow_only(const XmlFile& xml, pugi::xml_node parent,
                std::initializer_list<std::string_view> names) {
  for (const pugi::xml_node child : parent.children())
    if (child.type() == pugi::node_element && !is_among(child.name(), names))
      xml.fail(child, unknown_name("element", child.name(), names));
}

// What the <key> elements declare for nodes, or for edges.
struct Keys {
  std::map<std::string_view, std::string_view> attributes;  // by the key's id
  Elements defaults;                                        // by attribute
};

// The attributes of one node or edge.
class Attributes {
 public:
  Attributes(const XmlFile& xml, const Keys& keys, pugi::xml_node owner)
      : xml_(xml), keys_(keys), owner_(owner) {
    allow_only(xml, owner, {"data", "desc"});
    for (const pugi::xml_node data : owner.children("data")) {
      const std::string_view id = data.attribute("key").value();
      const auto key = keys.attributes.find(id);
      if (key == keys.attributes.end())
        xml.fail(data, unknown_among(fmt::format("{} key", owner.name()), id, keys.attributes));
      if (!given_.emplace(key->second, data).second)
        xml.fail(data, fmt::format("{} is given twice", key->second));
    }
  }

  std::string text(std::string_view name) const {
    return boost::trim_copy(std::string(holder(name).text().get()));
  }

  std::string required_text(std::string_view name) const {
    std::string value = text(name);
    if (value.empty())
      xml_.fail(owner_, fmt::format("this {} has no {}: give it a <data>, or its <key> a <default>",
                                    owner_.name(), name));
    return value;
  }

  std::int64_t integer(std::string_view name) const {
    if (!holder(name)) return 0;
    const auto number = parse_integer(text(name));
    if (!number) must_be(name, "a 64-bit integer");
    return *number;
  }

  std::int64_t natural(std::string_view name) const {
    const std::int64_t number = integer(name);
    if (number < 0) must_be(name, "0 or more");
    return number;
  }

  bool flag(std::string_view name) const {
    if (natural(name) > 1) must_be(name, "0 or 1");
    return natural(name) == 1;
  }

  std::size_t choice(std::string_view name, Names choices) const {
    const std::string value = required_text(name);
    const auto found = std::ranges::find(choices, value);
    if (found == choices.end()) xml_.fail(holder(name), unknown_name(name, value, choices));
    return found - choices.begin();
  }

 private:
  // The <data> or <default> that holds the value, or a null element.
  pugi::xml_node holder(std::string_view name) const {
    for (const Elements* elements : {&given_, &keys_.defaults})
      if (const auto found = elements->find(name); found != elements->end()) return found->second;
    return {};
  }

  [[noreturn]] void must_be(std::string_view name, std::string_view wanted) const {
    xml_.fail(holder(name), fmt::format("{} must be {}, got {}", name, wanted, quote(text(name))));
  }

  const XmlFile& xml_;
  const Keys& keys_;
  pugi::xml_node owner_;
  Elements given_;
};

class RecipeReader {
 public:
  explicit RecipeReader(Source source)
      : xml_(source, "graphml"), recipe_{.file = std::string(source.name)} {}

  Recipe read() && {
    allow_only(xml_, xml_.root(), {"key", "graph", "desc"});
    for (const pugi::xml_node key : xml_.root().children("key")) declare(key);

    const pugi::xml_node graph = xml_.root().child("graph");
    if (!graph) xml_.fail(xml_.root(), "the recipe has no <graph>");
    if (const pugi::xml_node second = graph.next_sibling("graph"))
      xml_.fail(second, "a recipe has one <graph>, and this is a second");
    allow_only(xml_, graph, {"node", "edge", "desc"});
    for (const pugi::xml_node node : graph.children("node")) add_kind(node);
    for (const pugi::xml_node edge : graph.children("edge")) add_link(edge);
    return std::move(recipe_);
  }

 private:
  void declare(pugi::xml_node key) {
    const std::string_view id = key.attribute("id").value();
    const std::string_view name = key.attribute("attr.name").value();
    const std::string_view owner = key.attribute("for").value();
    const bool for_edges = owner == "edge" || (owner != "node" && is_among(name, edge_attributes));
    const Names known = for_edges ? Names(edge_attributes) : Names(node_attributes);
    if (!is_among(name, known))
      xml_.fail(key, unknown_name(for_edges ? "edge attribute" : "node attribute", name, known));
    allow_only(xml_, key, {"default", "desc"});

    Keys& keys = for_edges ? edge_keys_ : node_keys_;
    if (!keys.attributes.emplace(id, name).second)
      xml_.fail(key, fmt::format("the key {} is declared twice", quote(id)));
    if (const pugi::xml_node value = key.child("default")) keys.defaults[name] = value;
  }

  void add_kind(pugi::xml_node node) {
    const std::string_view label = node.attribute("id").value();
    if (label.empty()) xml_.fail(node, "this node has no id");
    if (!kinds_by_label_.emplace(label, recipe_.kinds.size()).second)
      xml_.fail(node, fmt::format("the node {} is declared twice", quote(label)));
    const Attributes attributes(xml_, node_keys_, node);
    recipe_.kinds.push_back({.label = std::string(label),
                             .line = xml_.line(node),
                             .is_root = attributes.flag("root"),
                             .type = attributes.required_text("type"),
                             .basename = attributes.text("basename"),
                             .unit = attributes.text("unit"),
                             .subsystem = attributes.required_text("subsystem"),
                             .size = attributes.natural("size")});
  }

  void add_link(pugi::xml_node edge) {
    const Attributes attributes(xml_, edge_keys_, edge);
    RecipeLink link{.source = end_of(edge, "source"),
                    .target = end_of(edge, "target"),
                    .line = xml_.line(edge),
                    .subsystem = attributes.required_text("e_subsystem"),
                    .method = Method(attributes.choice("gen_method", method_names)),
                    .scale = attributes.natural("multi_scale"),
                    .id_scope = attributes.integer("id_scope"),
                    .id_start = attributes.integer("id_start"),
                    .id_stride = attributes.integer("id_stride"),
                    .source_levels_up = attributes.natural("as_src_uplvl"),
                    .target_levels_up = attributes.natural("as_tgt_uplvl")};
    if (link.method == Method::associate_by_path)
      link.path_subsystem = attributes.required_text("as_tgt_subsystem");
    recipe_.links.push_back(std::move(link));
  }

  std::size_t end_of(pugi::xml_node edge, const char* end) const {
    const std::string_view label = edge.attribute(end).value();
    const auto kind = kinds_by_label_.find(label);
    if (kind == kinds_by_label_.end()) xml_.fail(edge, unknown_among(end, label, kinds_by_label_));
    return kind->second;
  }

  XmlFile xml_;
  Keys node_keys_, edge_keys_;
  std::map<std::string_view, std::size_t> kinds_by_label_;
  Recipe recipe_;
};

}  // namespace

std::string_view method_name(Method method) { return method_names[std::size_t(method)]; }

Recipe read_recipe(Source source) { return RecipeReader(source).read(); }

}  // namespace canopy
