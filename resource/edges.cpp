#include "resource/edges.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/iterator/iterator_facade.hpp>

#include "resource/limits.hpp"
#include "resource/shape_error.hpp"
#include "resource/text/quote.hpp"

namespace canopy {
namespace {

using Index = std::underlying_type_t<VertexId>;
using Edge = std::pair<Index, Index>;
using BoostGraph =
    boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                       boost::no_property, Index, Index>;

// Spells out runs as the pairs that Boost reads.
class EdgeIterator
    : public boost::iterator_facade<EdgeIterator, Edge, boost::single_pass_traversal_tag, Edge> {
 public:
  explicit EdgeIterator(const EdgeRun* run) : run_(run) {}

  Edge dereference() const { return {Index(run_->parent), Index(run_->first) + offset_}; }
  bool equal(const EdgeIterator& other) const {
    return run_ == other.run_ && offset_ == other.offset_;
  }
  void increment() {
    if (++offset_ < run_->count) return;
    offset_ = 0;
    ++run_;
  }

 private:
  const EdgeRun* run_;
  Index offset_ = 0;
};

inline ChildRange children_in(const BoostGraph& graph, VertexId vertex) {
  const auto [first, last] = boost::adjacent_vertices(Index(vertex), graph);
  return ChildRange(std::span(first, last), {});
}

// A depth-first walk that finds the height of every vertex, and any fault on the way.
class ShapeCheck {
 public:
  ShapeCheck(const BoostGraph& graph, const VertexTable& vertices)
      : graph_(graph), vertices_(vertices), heights_(vertices.size(), unseen) {}

  void walk_from(VertexId vertex) {
    if (heights_[index_of(vertex)] == unseen) measure(vertex, 1);
  }

 private:
  static constexpr std::uint16_t unseen = 0, open = 0xFFFF;
  static_assert(limits::machine_depth < open);

  // The limit on depth also bounds the recursion.
  void measure(VertexId vertex, std::size_t depth) {
    if (vertices_.kind(vertex).divisible)
      throw ShapeError(fmt::format("{} is divisible, so it cannot have children", label(vertex)),
                       vertex);
    heights_[index_of(vertex)] = open;
    std::uint16_t tallest = 0;
    bool has_shared_child = false;
    for (const VertexId child : children_in(graph_, vertex)) {
      std::uint16_t& height = heights_[index_of(child)];
      if (height == open) refuse_edge("closes a cycle", vertex, child);
      if (height != unseen)
        has_shared_child = true;
      else if (depth < limits::machine_depth && !children_in(graph_, child).empty())
        measure(child, depth + 1);
      else
        height = 1;
      if (depth + height > limits::machine_depth)
        refuse_edge(fmt::format("makes the machine too deep: the limit is {} levels",
                                limits::machine_depth),
                    vertex, child);
      tallest = std::max(tallest, height);
    }
    if (has_shared_child) refuse_repeats(vertex);
    heights_[index_of(vertex)] = tallest + 1;
  }

  void refuse_repeats(VertexId vertex) const {
    const auto children = children_in(graph_, vertex);
    std::vector<VertexId> sorted(children.begin(), children.end());
    std::ranges::sort(sorted);
    if (const auto repeat = std::ranges::adjacent_find(sorted); repeat != sorted.end())
      refuse_edge("is repeated", vertex, *repeat);
  }

  [[noreturn]] void refuse_edge(std::string_view fault, VertexId parent, VertexId child) const {
    throw ShapeError(fmt::format("the edge from {} to {} {}", label(parent), label(child), fault),
                     child, parent);
  }

  std::string label(VertexId vertex) const { return quote(vertices_.name(vertex)); }

  const BoostGraph& graph_;
  const VertexTable& vertices_;
  std::vector<std::uint16_t> heights_;
};

}  // namespace

struct Edges::Store : BoostGraph {
  using BoostGraph::BoostGraph;
};

Edges::Edges(std::vector<EdgeRun> runs, std::size_t edge_count, const VertexTable& vertices)
    : size_(edge_count) {
  if (!std::ranges::is_sorted(runs, {}, &EdgeRun::parent))
    std::ranges::stable_sort(runs, {}, &EdgeRun::parent);
  store_ = std::make_shared<const Store>(boost::edges_are_sorted, EdgeIterator(runs.data()),
                                         EdgeIterator(runs.data() + runs.size()),
                                         Index(vertices.size()), Index(edge_count));
  ShapeCheck check(*store_, vertices);
  reserve_with_headroom(parents_, runs.size());
  for (const EdgeRun& run : runs) {
    if (parents_.empty() || parents_.back() != run.parent) parents_.push_back(run.parent);
    check.walk_from(run.parent);
  }
}

ChildRange Edges::children(VertexId vertex) const {
  if (!changed_.empty())
    if (const auto list = changed_.find(vertex); list != changed_.end())
      return ChildRange(std::span<const Index>(list->second), {});
  return index_of(vertex) < boost::num_vertices(*store_) ? children_in(*store_, vertex)
                                                         : ChildRange();
}

void Edges::add(VertexId parent, VertexId child) {
  list_to_change(parent).push_back(Index(child));
  ++size_;
  if (const auto next = std::ranges::lower_bound(parents_, parent);
      next == parents_.end() || *next != parent)
    parents_.insert(next, parent);
}

void Edges::remove(VertexId parent, VertexId child) {
  size_ -= std::erase(list_to_change(parent), Index(child));
}

void Edges::remove_all_from(VertexId parent) {
  if (const std::size_t count = children(parent).size()) {
    size_ -= count;
    changed_[parent] = {};
  }
}

std::vector<Index>& Edges::list_to_change(VertexId parent) {
  const auto present = children(parent).base();
  return changed_.try_emplace(parent, present.begin(), present.end()).first->second;
}

}  // namespace canopy
