#include "graphs/slurm/nodes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "resource/limits.hpp"
#include "resource/text/names.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy::slurm {

void Nodes::read_slurm_conf(const ConfigLines& lines, NodeKindReader reader) {
  for (const ConfigLine& line : lines) {
    if (!line.head().is("NodeName")) continue;
    if (line.sets_defaults()) {
      reader.set_defaults(line);
      continue;
    }
    const NodeKind& kind = kinds_.emplace_back(reader.read(line));
    line.head().require_name();
    lists_.for_each(line.head(), [&](std::string_view name) { add(line.head(), name, kind); });
  }
}

void Nodes::add_plain(const Setting& list) {
  lists_.for_each(list, [&](std::string_view name) {
    if (!find(name)) add(list, name, kinds_.front());
  });
}

void Nodes::add(const Setting& list, std::string_view name, const NodeKind& kind) {
  if (nodes_.size() == limits::slurm_nodes)
    list.fail(fmt::format("too many nodes: the limit is {}", limits::slurm_nodes));
  ConfiguredNode& node =
      nodes_.emplace_back(ConfiguredNode{std::string(name), &kind, {kind.gres}, {}, kind.is_down});
  if (!by_name_.emplace(node.name, &node).second)
    list.fail(fmt::format("the node {} is defined twice", quote(name)));
  lists_.spend(kind.features.size() + kind.gres.size(), list);
}

void Nodes::read_gres_conf(const ConfigLines& lines) {
  for (const ConfigLine& line : lines) {
    auto read = read_gres_line(line, lists_);
    if (!read) continue;
    const GresLine& kept = gres_lines_.emplace_back(std::move(*read));
    const auto none = [](std::string_view) { return Members(); };
    for (ConfiguredNode* node : kept.nodes ? members_of(*kept.nodes, none) : all(kept.name)) {
      if (!kept.nodes && !node->gres.states(kept.gres.name)) continue;
      if (kept.gres.is_part_of_gpu()) lists_.spend(kept.files.size(), kept.name);
      node->gres.lines.push_back(&kept);
    }
  }
}

Members Nodes::all(const Setting& cause) {
  lists_.spend(nodes_.size(), cause);
  Members members;
  for (ConfiguredNode& node : nodes_) members.push_back(&node);
  return members;
}

ConfiguredNode* Nodes::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

Members Nodes::with_features(std::string_view features, const Setting& cause) {
  const bool needs_all = features.find('|') == features.npos;
  if (features.find_first_of(needs_all ? ",()[]*!" : ",()[]*!&") != features.npos)
    cause.fail(fmt::format("expected a feature, or several joined by only '&' or only '|', got {}",
                           quote(features)));
  Members members = all(cause);
  std::erase_if(members, [&](const ConfiguredNode* node) {
    bool has_all = true, has_any = false;
    for_each_piece(features, needs_all ? '&' : '|', [&](std::string_view feature) {
      lists_.spend(std::max<std::size_t>(node->kind->features.size(), 1), cause);
      const bool has = std::ranges::count(node->kind->features, feature) > 0;
      has_all &= has;
      has_any |= has;
    });
    return !(needs_all ? has_all : has_any);
  });
  return members;
}

Members Nodes::members_of(const Setting& list,
                          const std::function<Members(std::string_view)>& other) {
  Members members;
  lists_.for_each(list, [&](std::string_view name) {
    if (ConfiguredNode* node = find(name)) return members.push_back(node);
    const auto features = argument_of("feature", name);
    const Members more = features ? with_features(*features, list) : other(name);
    lists_.spend(more.size(), list);
    members.insert(members.end(), more.begin(), more.end());
  });
  return members;
}

std::optional<std::string_view> argument_of(std::string_view function, std::string_view name) {
  const auto [called, rest] = cut_at(name, '{');
  if (!rest || !rest->ends_with('}') || lower_case(called) != function) return std::nullopt;
  return rest->substr(0, rest->size() - 1);
}

}  // namespace canopy::slurm
