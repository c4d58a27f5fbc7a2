#include "graphs/picture/view.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <unordered_set>

#include "resource/text/hostlist.hpp"

namespace canopy::picture {
namespace {

// These keep a picture to a page and an outline to two screens, whatever the machine.
constexpr std::size_t most_boxes = 80;
constexpr std::size_t level_height = 40;  // a leaf's box takes one, and any other box two
constexpr std::size_t most_tiles = 128;
constexpr std::size_t most_measures = 6;

using Positions = std::vector<TreePosition>;
using Groups = std::vector<Positions>;

// What the vertices of one box have in common, from the most to the least.
enum class Likeness : std::uint8_t { everything, kind_and_state, type_and_state };

// A box that may be opened.
struct Opening {
  std::vector<Box>* inside;
  Positions children;
};

// Opens the boxes level by level, each level in the finest likeness for which there is room.
class Folder {
 public:
  Folder(const Ledger& ledger, TreePosition scope)
      : graph_(ledger.graph()),
        tree_(ledger.tree()),
        state_map_(ledger, scope),
        view_{ledger.now()} {}

  View fold(std::span<const TreePosition> tops) && {
    view_.totals_by_type = state_map_.totals(tops);
    choose_measures(tops);
    std::vector<Opening> level{{&view_.tops, {tops.begin(), tops.end()}}};
    while (!level.empty()) level = open(level);
    return std::move(view_);
  }

 private:
  void choose_measures(std::span<const TreePosition> tops) {
    std::map<std::pair<bool, TypeId>, Measure> found;
    std::set<SubtreeClassId> pending;
    for (const TreePosition top : tops) pending.insert(tree_.class_id(top));
    while (!pending.empty()) {
      const SubtreeClass& subtree =
          tree_.class_of(pending.extract(std::prev(pending.end())).value());
      for (const SubtreeClass::Part& part : subtree.parts) pending.insert(part.subtree);
      const bool is_node = subtree.is_node;
      const std::string name(graph_.type_name(subtree.type));
      // A core with hardware threads is no leaf, and still what people count.
      if (is_node || subtree.is_leaf() || name == "core")
        found.insert({{!is_node, subtree.type},
                      {subtree.type, name, subtree.unit, tree_.scale(subtree.type), is_node}});
    }
    for (auto& [order, measure] : found)
      if (view_.measures.size() < most_measures) view_.measures.push_back(std::move(measure));
  }

  // Returns the next level.
  std::vector<Opening> open(const std::vector<Opening>& level) {
    for (const Likeness likeness :
         {Likeness::everything, Likeness::kind_and_state, Likeness::type_and_state}) {
      if (const auto groups = group_level(level, likeness)) return fill(level, *groups, likeness);
      if (!view_.is_summary) draw_map(level);
      view_.is_summary = true;
    }
    return {};
  }

  // The groups of each opening, or nothing if there is no room for them.
  std::optional<std::vector<Groups>> group_level(const std::vector<Opening>& level,
                                                 Likeness likeness) const {
    std::vector<Groups> all;
    std::size_t boxes = boxes_, height = 0;
    for (const Opening& opening : level) {
      Groups& groups = all.emplace_back();
      for (const TreePosition position : opening.children) {
        const auto fits = [&](const Positions& group) {
          return are_alike(group[0], position, likeness);
        };
        if (const auto group = std::ranges::find_if(groups, fits); group != groups.end()) {
          group->push_back(position);
          continue;
        }
        groups.push_back({position});
        height += tree_.class_of(position).is_leaf() ? 1 : 2;
        if (++boxes > most_boxes || height > level_height) return std::nullopt;
      }
    }
    return all;
  }

  bool are_alike(TreePosition one, TreePosition other, Likeness likeness) const {
    if (tree_.type(one) != tree_.type(other) || state_map_.state(one) != state_map_.state(other))
      return false;
    if (likeness == Likeness::everything) return state_map_.are_alike(one, other);
    return likeness == Likeness::type_and_state ||
           (tree_.class_id(one) == tree_.class_id(other) && properties(one) == properties(other));
  }

  std::vector<Opening> fill(const std::vector<Opening>& level, const std::vector<Groups>& groups,
                            Likeness likeness) {
    std::vector<Opening> next;
    std::vector<std::pair<Box*, const Positions*>> plain;
    const auto open_later = [&](Box& box, const Positions& members) {
      opened_.insert(tree_.class_id(members[0]));
      next.push_back({&box.inside, children_of(members)});
    };
    for (std::size_t i = 0; i < level.size(); ++i) {
      level[i].inside->reserve(groups[i].size());  // the next level points into it
      boxes_ += groups[i].size();
      for (const Positions& members : groups[i]) {
        Box& box = level[i].inside->emplace_back(box_of(members));
        // The insides of unlike nodes, thrown together, would say no more than their totals.
        const bool is_exact = likeness == Likeness::everything || members.size() == 1;
        if (tree_.class_of(members[0]).has_nodes || (is_exact && !is_plain(box, members[0])))
          open_later(box, members);
        else if (is_exact)
          plain.emplace_back(&box, &members);
      }
    }
    // A plain box has only its shape to show, and once is enough for that.
    for (const auto& [box, members] : plain)
      if (!opened_.contains(tree_.class_id(members->front()))) open_later(*box, *members);
    return next;
  }

  // Whether the box's own state, jobs and properties tell of all that lies in its vertices.
  bool is_plain(const Box& box, TreePosition member) const {
    for (TreePosition each = tree_.next(member); each < tree_.end(member); each = tree_.next(each))
      if (!properties(each).empty()) return false;
    return box.jobs.running.size() <= 1 &&
           std::ranges::all_of(box.totals_by_type, [&](const auto& entry) {
             return entry.second[box.state] == entry.second.total();
           });
  }

  Box box_of(const Positions& members) const {
    Properties common = properties(members[0]);
    for (const TreePosition member : members)
      std::erase_if(common, [&own = properties(member)](const auto& property) {
        const auto found = own.find(property.first);
        return found == own.end() || *found != property;
      });
    return {names_of(members),         members.size(),
            tree_.type(members[0]),    state_map_.state(members[0]),
            std::move(common),         state_map_.jobs(members),
            state_map_.totals(members)};
  }

  // A vertex with several parents comes once.
  Positions children_of(const Positions& parents) const {
    Positions children;
    std::unordered_set<VertexId> seen;
    for (const TreePosition parent : parents)
      tree_.for_each_child(parent, [&](TreePosition child) {
        if (!tree_.class_of(child).multi_parent || seen.insert(tree_.vertex(child)).second)
          children.push_back(child);
      });
    return children;
  }

  // Each name once: the cores of all nodes in a box have the same few.
  std::string names_of(std::span<const TreePosition> positions) const {
    std::unordered_set<std::string> distinct;
    for (const TreePosition position : positions)
      distinct.insert(graph_.name(tree_.vertex(position)));
    std::vector<std::pair<HostName, std::string_view>> names;
    names.reserve(distinct.size());
    for (const std::string& name : distinct) names.emplace_back(split_host_name(name), name);
    std::ranges::sort(names, {}, [](const auto& name) {
      return std::tie(name.first.prefix, name.first.number, name.second);
    });
    std::string text;
    HostlistWriter writer(text);
    for (const auto& [parts, name] : names) writer.add(name);
    writer.finish();
    return text;
  }

  // Boxes by state do not show where in the machine the room is. The map does.
  void draw_map(const std::vector<Opening>& level) {
    Positions positions;
    for (const Opening& opening : level)
      std::ranges::copy_if(
          opening.children, std::back_inserter(positions), [&](TreePosition position) {
            return tree_.class_of(position).has_nodes || tree_.class_of(position).is_node;
          });
    std::ranges::sort(positions);
    std::size_t run = (positions.size() + most_tiles - 1) / most_tiles;
    if (run > 10) run = (run + 9) / 10 * 10;
    for (std::size_t first = 0; first < positions.size(); first += run) {
      const auto tile =
          std::span(positions).subspan(first, std::min(run, positions.size() - first));
      view_.map.push_back({names_of(tile), state_map_.totals(tile)});
    }
  }

  const Properties& properties(TreePosition position) const {
    return graph_.properties(tree_.vertex(position));
  }

  const Graph& graph_;
  const Tree& tree_;
  const StateMap state_map_;
  View view_;
  std::size_t boxes_ = 0;
  std::set<SubtreeClassId> opened_;
};

}  // namespace

View fold(const Ledger& ledger, std::span<const TreePosition> tops) {
  return Folder(ledger, ledger.tree().common_top(tops.front(), tops.back())).fold(tops);
}

}  // namespace canopy::picture
