#include "graphs/rv1/writer.hpp"

#include <fmt/core.h>

#include <map>
#include <vector>

#include "graphs/jgf/writer.hpp"
#include "graphs/rv1/execution.hpp"
#include "resource/text/hostlist.hpp"
#include "resource/text/idset.hpp"
#include "resource/text/json_writer.hpp"
#include "resource/vertex_table.hpp"

namespace canopy {
namespace {

void write_idset(const Idset& ranks, JsonWriter& json) {
  json.plain_string([&](std::string& out) { ranks.append_to(out); });
}

void write_r_lite(const Execution& execution, JsonWriter& json) {
  std::vector<Idset> ranks(execution.groups.size());
  for (const Execution::Node& node : execution.nodes) ranks[node.group].push_back(node.rank);

  json.list([&] {
    for (const auto& group : execution.groups) {
      if (ranks[group.second].empty()) continue;
      json.object([&] {
        write_idset(ranks[group.second], json.key("rank"));
        json.key("children").raw() += group.first;
      });
    }
  });
}

void write_nodelist(const Listing& listing, const Execution& execution, JsonWriter& json) {
  std::string hostlist;
  HostlistWriter hosts(hostlist);
  for (const Execution::Node& node : execution.nodes) {
    const auto [stem, number] =
        listing.graph.vertices().name_parts(listing.tree.vertex(node.position));
    hosts.add(stem, number);
  }
  hosts.finish();
  json.key("nodelist").list([&] { json.string(hostlist); });
}

void write_properties(const Listing& listing, const Execution& execution, JsonWriter& json) {
  if (!listing.graph.may_have_properties()) return;
  std::map<std::string, Idset> ranks;
  std::string property;
  for (const Execution::Node& node : execution.nodes) {
    for (const auto& [key, value] : listing.graph.properties(listing.tree.vertex(node.position))) {
      if (!listing.shows_property(key)) continue;
      property = key;
      if (!value.empty()) property.append("=").append(value);
      ranks[property].push_back(node.rank);
    }
  }
  if (ranks.empty()) return;
  json.key("properties").object([&] {
    for (const auto& [name, holders] : ranks) write_idset(holders, json.key(name));
  });
}

void write_window(Window window, JsonWriter& json) {
  json.key("starttime").integer(seconds_of(window.start));
  json.key("expiration").integer(seconds_of(window.end));
}

void write_grant(const Grant& grant, JsonWriter& json) {
  if (grant.nslots > 0) json.key("nslots").integer(std::int64_t(grant.nslots));
  json.key("starttime").raw() += fmt::format("{:.6f}", grant.starttime);
  json.key("expiration").raw() += fmt::format("{:.6f}", grant.expiration);
}

void write_queue(std::string_view queue, JsonWriter& json) {
  json.key("attributes").object([&] {
    json.key("system").object(
        [&] { json.key("scheduler").object([&] { json.key("queue").string(queue); }); });
  });
}

void write_document(const Listing& listing, decltype(&embed_jgf) embed_graph, std::string& out) {
  const Execution execution = execution_of(listing);
  if (execution.nodes.empty()) return;
  JsonWriter json(out, listing.is_compact);
  json.object([&] {
    json.key("version").integer(1);
    json.key("execution").object([&] {
      write_r_lite(execution, json.key("R_lite"));
      write_nodelist(listing, execution, json);
      write_properties(listing, execution, json);
      if (listing.grant)
        write_grant(*listing.grant, json);
      else
        write_window(listing.window, json);
    });
    if (embed_graph) embed_graph(listing, json.key("scheduling"));
    if (embed_graph && listing.queue) write_queue(*listing.queue, json);
  });
  out += '\n';
}

}  // namespace

void write_rlite(const Listing& listing, std::string& out) {
  const Execution execution = execution_of(listing);
  if (execution.nodes.empty()) return;
  JsonWriter json(out, listing.is_compact);
  write_r_lite(execution, json);
  out += '\n';
}

void write_rv1(const Listing& listing, std::string& out) {
  write_document(listing, embed_jgf, out);
}

void write_rv1_nosched(const Listing& listing, std::string& out) {
  write_document(listing, nullptr, out);
}

void write_rv1_shorthand(const Listing& listing, std::string& out) {
  write_document(listing, embed_jgf_shorthand, out);
}

}  // namespace canopy
