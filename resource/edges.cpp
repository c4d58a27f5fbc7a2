#include "resource/edges.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/iterator/iterator_facade.hpp>

#include "resource/headroom.hpp"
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

// A depth-first walk that finds the height of every parent, and any fault on the way. It goes by
// runs, so leaves cost nothing.
class ShapeCheck {
 public:
  // The runs are sorted by parent.
  ShapeCheck(std::span<const EdgeRun> runs, const VertexTable& vertices)
      : runs_(runs), vertices_(vertices), heights_(runs.size(), unseen) {}

  void check() {
    for (std::size_t first = 0; first < runs_.size(); first += runs_of_parent(first).size())
      if (heights_[first] == unseen) measure(first, 1);
  }

 private:
  static constexpr std::uint16_t unseen = 0, open = 0xFFFF;
  static_assert(limits::machine_depth < open);

  // A parent is known by the index of its first run.
  std::span<const EdgeRun> runs_of_parent(std::size_t first) const {
    std::size_t end = first;
    while (end < runs_.size() && runs_[end].parent == runs_[first].parent) ++end;
    return runs_.subspan(first, end - first);
  }
  std::size_t first_parent_from(std::size_t number) const {
    if (number > index_of(runs_.back().parent)) return runs_.size();
    return std::ranges::lower_bound(runs_, VertexId(number), {}, &EdgeRun::parent) - runs_.begin();
  }

  // The limit on depth also bounds the recursion.
  void measure(std::size_t first, std::size_t depth) {
    const VertexId vertex = runs_[first].parent;
    if (vertices_.kind(vertex).divisible)
      throw ShapeError(fmt::format("{} is divisible, so it cannot have children", label(vertex)),
                       vertex);
    heights_[first] = open;
    std::uint16_t tallest = 1;
    require_depth(depth + 1, vertex, runs_[first].first);
    for (const EdgeRun& run : runs_of_parent(first))
      for (std::size_t child = first_parent_from(index_of(run.first));
           child < runs_.size() && index_of(runs_[child].parent) < run.end();
           child = first_parent_from(index_of(runs_[child].parent) + 1)) {
        if (heights_[child] == open) refuse_edge("closes a cycle", vertex, runs_[child].parent);
        if (heights_[child] == unseen) measure(child, depth + 1);
        require_depth(depth + heights_[child], vertex, runs_[child].parent);
        tallest = std::max(tallest, heights_[child]);
      }
    refuse_repeats(runs_of_parent(first));
    heights_[first] = tallest + 1;
  }

  void require_depth(std::size_t depth, VertexId parent, VertexId child) const {
    if (depth > limits::machine_depth)
      refuse_edge(
          fmt::format("makes the machine too deep: the limit is {} levels", limits::machine_depth),
          parent, child);
  }

  void refuse_repeats(std::span<const EdgeRun> of_one_parent) {
    sorted_.assign(of_one_parent.begin(), of_one_parent.end());
    std::ranges::sort(sorted_, {}, &EdgeRun::first);
    for (std::size_t i = 1; i < sorted_.size(); ++i)
      if (index_of(sorted_[i].first) < sorted_[i - 1].end())
        refuse_edge("is repeated", sorted_[i].parent, sorted_[i].first);
  }

  [[noreturn]] void refuse_edge(std::string_view fault, VertexId parent, VertexId child) const {
    throw ShapeError(fmt::format("the edge from {} to {} {}", label(parent), label(child), fault),
                     child, parent);
  }

  std::string label(VertexId vertex) const { return quote(vertices_.name(vertex)); }

  std::span<const EdgeRun> runs_;
  const VertexTable& vertices_;
  std::vector<std::uint16_t> heights_;
  std::vector<EdgeRun> sorted_;
};

}  // namespace

struct Edges::Store : BoostGraph {
  using BoostGraph::BoostGraph;
};

Edges::Edges(std::vector<EdgeRun> runs, std::size_t edge_count, const VertexTable& vertices)
    : size_(edge_count) {
  if (!std::ranges::is_sorted(runs, {}, &EdgeRun::parent))
    std::ranges::stable_sort(runs, {}, &EdgeRun::parent);
  ShapeCheck(runs, vertices).check();
  store_ = std::make_shared<const Store>(boost::edges_are_sorted, EdgeIterator(runs.data()),
                                         EdgeIterator(runs.data() + runs.size()),
                                         Index(vertices.size()), Index(edge_count));
  reserve_with_headroom(parents_, runs.size());
  for (const EdgeRun& run : runs)
    if (parents_.empty() || parents_.back() != run.parent) parents_.push_back(run.parent);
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
