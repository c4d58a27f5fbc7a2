// The machine: vertices with their fields in arrays, and a Boost graph for each subsystem.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include "planner/time.hpp"
#include "resource/run_array.hpp"

namespace canopy {

// Ids are types, so that one cannot be passed for another.
enum class VertexId : std::uint32_t {};     // a vertex of the Graph, in the order made
enum class TypeId : std::uint32_t {};       // an interned type name, such as "core"
enum class KindId : std::uint32_t {};       // an interned Kind
enum class SubsystemId : std::uint32_t {};  // an interned subsystem name

inline constexpr VertexId no_vertex{~0U};
inline constexpr TypeId no_type{~0U};

template <class Id>
  requires std::is_enum_v<Id>
constexpr std::size_t index_of(Id id) {
  return static_cast<std::size_t>(id);
}

// Parts of a divisible pool are counted in thousandths of its unit.
inline constexpr Amount parts_per_unit = 1000;

// The subsystem that a machine file means when it names none.
inline constexpr std::string_view containment = "containment";

enum class Status : std::uint8_t { up, down };
enum class Reach : std::uint8_t { unreached, reached, barred };

// What like vertices have in common.
struct Kind {
  TypeId type;
  std::string basename;
  Amount size = 1;
  std::string unit;
  bool divisible = false;  // only a leaf can be

  friend auto operator<=>(const Kind&, const Kind&) = default;
};

// The fields that every vertex has. An id or a rank is at least -1, which means none.
struct VertexFields {
  KindId kind;
  std::int64_t id, rank;

  VertexFields after(std::size_t steps) const { return {kind, std::int64_t(id + steps), rank}; }
  friend bool operator==(const VertexFields&, const VertexFields&) = default;
};

using Properties = std::map<std::string, std::string, std::less<>>;

// The children of a vertex, as a view of the numbers that the Boost graph stores.
struct ToVertexId {
  constexpr VertexId operator()(std::uint32_t number) const { return VertexId{number}; }
};
using ChildRange = std::ranges::transform_view<std::span<const std::uint32_t>, ToVertexId>;

struct Subsystem;
class VertexTable;

struct Graft;

// A value that can be copied, and is made by GraphBuilder.
class Graph {
 public:
  std::size_t vertex_count() const { return id_limit() - gone_count_; }
  std::size_t edge_count() const;  // over all subsystems
  // All ids lie below this. A vertex that has left may have left a gap among them.
  std::size_t id_limit() const { return fields_->size(); }
  bool has_left(VertexId vertex) const {
    return index_of(vertex) < gone_.size() && gone_[index_of(vertex)];
  }
  template <class Visit>
  void for_each_vertex(Visit visit) const {
    for (std::uint32_t index = 0; index < id_limit(); ++index)
      if (!has_left(VertexId{index})) visit(VertexId{index});
  }

  // Types are numbered by first mention in the machine file.
  std::size_t type_count() const { return type_names_.size(); }
  std::string_view type_name(TypeId type) const { return type_names_[index_of(type)]; }
  std::optional<TypeId> find_type(std::string_view name) const;
  TypeId type_or_none(std::string_view name) const { return find_type(name).value_or(no_type); }
  // The same for the three that are asked for all the time.
  TypeId node_type() const { return node_type_; }
  TypeId core_type() const { return core_type_; }
  TypeId gpu_type() const { return gpu_type_; }
  TypeId memory_type() const { return memory_type_; }
  // Whether the type is `node` or `storage_node`.
  bool is_node_type(TypeId type) const;

  std::size_t kind_count() const { return kinds_.size(); }
  const Kind& kind(KindId kind) const { return kinds_[index_of(kind)]; }
  KindId kind_id(VertexId vertex) const { return (*fields_)[index_of(vertex)].kind; }
  const Kind& kind(VertexId vertex) const { return kind(kind_id(vertex)); }
  TypeId type(VertexId vertex) const { return kind(vertex).type; }

  // An id or a rank is at least -1, which means none.
  std::int64_t id(VertexId vertex) const;
  std::int64_t uniq_id(VertexId vertex) const;
  std::int64_t rank(VertexId vertex) const;
  std::string name(VertexId vertex) const;
  void append_name(VertexId vertex, std::string& out) const;
  // The same fields without a call, for the library's own loops over a whole machine.
  const VertexTable& vertices() const { return *vertices_; }
  // False for a machine from JGF, whose units count in matching but are never printed.
  bool shows_units() const { return shows_units_; }

  const Properties& properties(VertexId vertex) const;
  // If not, no vertex of the type has any. Without a type, none at all has.
  bool may_have_properties(std::optional<TypeId> wanted = std::nullopt) const;
  // Those for which set_property() has been called, in no particular order.
  std::vector<VertexId> vertices_with_changed_properties() const;
  // Without a value, the vertex loses the property.
  void set_property(VertexId vertex, std::string key, std::optional<std::string> value);
  Status status(VertexId vertex) const {
    return index_of(vertex) < down_.size() && down_[index_of(vertex)] ? Status::down : Status::up;
  }
  void set_status(VertexId vertex, Status status);
  std::vector<VertexId> down_vertices() const;

  // `containment` comes first if there is one, and the rest by first mention.
  std::size_t subsystem_count() const;
  std::string_view subsystem_name(SubsystemId subsystem) const;
  std::optional<SubsystemId> find_subsystem(std::string_view name) const;
  VertexId root(SubsystemId subsystem) const;  // no_vertex if it has none
  // In the order in which the edges were made: a view of the Boost graph's own storage.
  ChildRange children(SubsystemId subsystem, VertexId vertex) const;

  // By KindId: whether a vertex of the kind may have any.
  std::vector<char> kinds_with_children(SubsystemId subsystem) const;
  // If not, no vertex has two parents there.
  bool may_share_children(SubsystemId subsystem) const;

  std::optional<std::string> path(SubsystemId subsystem, VertexId vertex) const;
  // Returns false, and appends nothing, if the vertex has no path in the subsystem.
  bool append_path(SubsystemId subsystem, VertexId vertex, std::string& out) const;
  // The vertices that have this path in any subsystem, in the order made.
  std::vector<VertexId> find_path(std::string_view path) const;

  // Walks from every root along the edges of all subsystems, through the vertices that are marked
  // unreached, and marks them reached.
  void reach_from_roots(std::span<Reach> marks) const;

  // These two cost what the change does, and leave all other vertices their ids.
  // Returns the id that each vertex of the graft has here. Unless the graft is plain, the result
  // may be unsound, and must go through without_subtrees() to be checked.
  std::vector<VertexId> graft(const Graft& graft);
  // Takes away a child with all beneath it. The graph must be a tree in a single subsystem.
  void cut(VertexId parent, VertexId child);

 private:
  friend class GraphBuilder;
  friend class GraftBuilder;
  Graph() = default;

  void refresh_views();
  void graft_subsystem(const Graft& graft, SubsystemId subsystem, std::span<const VertexId> ids);
  const Subsystem& at(SubsystemId subsystem) const { return *subsystems_[index_of(subsystem)]; }

  // Copies share this and the subsystems until they change them.
  std::shared_ptr<VertexTable> vertices_;
  // Views of that table.
  std::span<const std::string> type_names_;
  std::span<const Kind> kinds_;
  const RunArray<VertexFields>* fields_ = nullptr;
  TypeId node_type_ = no_type, core_type_ = no_type, gpu_type_ = no_type, memory_type_ = no_type;
  std::vector<std::shared_ptr<Subsystem>> subsystems_;
  std::unordered_map<VertexId, Properties> changed_properties_;
  std::vector<bool> down_, gone_;  // no longer than they need to be
  std::size_t gone_count_ = 0;
  bool shows_units_ = true;
};

// Vertices that are to join a machine, as GraftBuilder makes them.
struct Graft {
  // A small machine with the same types and subsystems, and maybe more. Beside the new vertices it
  // has stand-ins for the old ones that they touch, and for those above.
  Graph graph;
  std::vector<VertexId> stands_for;  // by vertex of that graph; no_vertex for a new one
  // Whether it only hangs trees from old vertices, in a machine of one subsystem.
  bool is_plain = false;

  bool is_new(VertexId vertex) const { return stands_for[index_of(vertex)] == no_vertex; }
};

struct ShrunkGraph {
  Graph graph;
  std::vector<VertexId> new_ids;  // by old id; no_vertex for a vertex that is gone
};

// The graph without these vertices and all that lies beneath them in the subsystem, nor what no
// root reaches after that. It is built anew, without gaps among its ids. Types, subsystems and
// uniq_ids keep their numbers.
ShrunkGraph without_subtrees(const Graph& graph, SubsystemId subsystem,
                             std::span<const VertexId> tops);

}  // namespace canopy
