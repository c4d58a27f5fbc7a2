#include "graphs/jgf/writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <vector>

#include "resource/vertex_table.hpp"

namespace canopy {
namespace {

class GraphWriter {
 public:
  GraphWriter(const Listing& listing, JsonWriter& json)
      : listing_(listing), graph_(listing.graph), tree_(listing.tree), json_(json) {}

  // The member `graph` of the document.
  void write(std::span<const Claim> claims) {
    json_.key("graph").object([&] {
      json_.key("nodes").list(
          [&] { for_each_listed(tree_, claims, [&](const Claim& claim) { write_node(claim); }); });
      json_.key("edges").list(
          [&] { for_each_listed(tree_, claims, [&](const Claim& claim) { write_edge(claim); }); });
    });
  }

 private:
  [[gnu::flatten]] void write_node(const Claim& claim) {
    json_.object([&] {
      write_reference(claim.place, json_.key("id"));
      json_.key("metadata").object([&] { write_metadata(claim); });
    });
  }

  [[gnu::flatten]] void write_edge(const Claim& claim) {
    if (claim.place == root_position) return;
    json_.object([&] {
      write_reference(tree_.parent(claim.place), json_.key("source"));
      write_reference(claim.place, json_.key("target"));
      if (subsystem_ != containment)
        json_.key("metadata").object([&] { json_.key("subsystem").string(subsystem_); });
    });
  }

  void write_reference(TreePosition position, JsonWriter& json) const {
    json.plain_string([&](std::string& out) {
      append_integer(graph_.vertices().uniq_id(tree_.vertex(position)), out);
    });
  }

  void write_metadata(const Claim& claim) {
    const VertexId vertex = tree_.vertex(claim.place);
    write_names(vertex);
    json_.key("id").integer(graph_.vertices().id(vertex));
    json_.key("rank").integer(graph_.vertices().rank(vertex));
    write_properties(graph_.properties(vertex));
    write_pool(graph_.kind(vertex), claim);
    write_paths(vertex);
    write_label(claim.place);
    write_usage(claim.place);
  }

  void write_names(VertexId vertex) {
    const Kind& kind = graph_.kind(vertex);
    const std::string_view type = graph_.type_name(kind.type);
    json_.key("type").string(type);
    if (kind.basename != type) json_.key("basename").string(kind.basename);

    text_.clear();
    graph_.vertices().append_name(vertex, text_);
    const fmt::format_int id(graph_.vertices().id(vertex));
    if (!text_.starts_with(kind.basename) || std::string_view(text_).substr(kind.basename.size()) !=
                                                 std::string_view(id.data(), id.size()))
      json_.key("name").string(text_);
  }

  void write_properties(const Properties& properties) {
    if (properties.empty()) return;
    json_.key("properties").object([&] {
      for (const auto& [name, value] : properties)
        if (listing_.shows_property(name)) json_.key(name).string(value);
    });
  }

  // A part shows its size rounded up, which makes a pool that holds it when the set is loaded as a
  // machine. JGF has only integers, so a fraction needs a key of its own.
  void write_pool(const Kind& kind, const Claim& claim) {
    const bool is_part = claim.hold == Hold::part;
    const Amount size = is_part ? (claim.part - 1) / parts_per_unit + 1 : kind.size;
    if (graph_.shows_units() && !kind.unit.empty()) json_.key("unit").string(kind.unit);
    if (claim.hold != Hold::shared) json_.key("exclusive").boolean(true);
    if (size != 1) json_.key("size").integer(size);
    if (kind.divisible) json_.key("divisible").boolean(true);
    if (claim.part % parts_per_unit != 0) json_.key("thousandths").integer(claim.part);
  }

  void write_paths(VertexId vertex) {
    json_.key("paths").object([&] {
      for (std::uint32_t index = 0; index < graph_.subsystem_count(); ++index) {
        const SubsystemId subsystem{index};
        text_.clear();
        if (graph_.append_path(subsystem, vertex, text_))
          json_.key(graph_.subsystem_name(subsystem)).string(text_);
      }
    });
  }

  void write_label(TreePosition position) {
    const auto label = std::ranges::lower_bound(listing_.labels, position, {},
                                                &std::pair<TreePosition, std::string>::first);
    if (label == listing_.labels.end() || label->first != position) return;
    json_.key("ephemeral").object([&] { json_.key("label").string(label->second); });
  }

  void write_usage(TreePosition position) {
    if (!listing_.usage) return;
    const auto found = listing_.usage->find(position);
    if (found == listing_.usage->end()) return;
    json_.key("agfilter").object([&] {
      for (const TypeUsage& usage : found->second)
        json_.key(usage.type).string(fmt::format("used:{}, total:{}", usage.used, usage.total));
    });
  }

  const Listing& listing_;
  const Graph& graph_;
  const Tree& tree_;
  const std::string_view subsystem_ = graph_.subsystem_name(tree_.subsystem());
  JsonWriter& json_;
  std::string text_;  // kept between vertices for its capacity
};

// The claims that lie beneath no held vertex, none of them whole.
std::vector<Claim> topmost_claims(const Tree& tree, std::span<const Claim> claims) {
  std::vector<Claim> kept;
  // Backwards, a vertex comes just before all that is beneath it.
  for (const Claim& claim : std::views::reverse(claims)) {
    const bool is_covered = !kept.empty() && kept.back().hold == Hold::held &&
                            tree.is_beneath(claim.place, kept.back().place);
    if (!is_covered) kept.push_back({claim.place, std::min(claim.hold, Hold::held), claim.part});
  }
  std::ranges::reverse(kept);
  return kept;
}

void write_line(const Listing& listing, decltype(embed_jgf) embed, std::string& out) {
  if (listing.claims.empty()) return;
  JsonWriter json(out, listing.is_compact);
  embed(listing, json);
  out += '\n';
}

}  // namespace

void embed_jgf(const Listing& listing, JsonWriter& json) {
  json.object([&] { GraphWriter(listing, json).write(listing.claims); });
}

void embed_jgf_shorthand(const Listing& listing, JsonWriter& json) {
  if (listing.is_find_result) return embed_jgf(listing, json);
  const std::vector<Claim> kept = topmost_claims(listing.tree, listing.claims);
  json.object([&] {
    GraphWriter(listing, json).write(kept);
    if (!std::ranges::equal(kept, listing.claims)) json.key("writer").string(shorthand_writer);
  });
}

void write_jgf(const Listing& listing, std::string& out) { write_line(listing, embed_jgf, out); }

void write_jgf_shorthand(const Listing& listing, std::string& out) {
  write_line(listing, embed_jgf_shorthand, out);
}

}  // namespace canopy
