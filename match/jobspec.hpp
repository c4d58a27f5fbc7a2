// A jobspec as it was written (Flux RFC 14), well formed but not yet checked against a machine.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "resource/error.hpp"
#include "resource/graph.hpp"
#include "resource/text/idset.hpp"

namespace canopy {

class Hostlist;
class Tree;

// The set of amounts that an entry of a jobspec accepts.
class Count {
 public:
  // From `min`, each value gives the next by the operator (+, * or ^) and the operand.
  struct Range {
    Amount min, max = unlimited;
    char op = '+';
    Amount operand = 1;
  };

  // These and parse() throw InputError, with the cause alone.
  explicit Count(Amount exactly);
  explicit Count(Range range);
  explicit Count(Idset values);
  // "4", a range such as "2-9:3" or "2+:2:*" (Flux RFC 45), or an idset.
  static Count parse(std::string_view text);

  Amount least() const { return range_.min; }
  // The largest value allowed, or `unlimited` if the count is open-ended.
  Amount target() const { return range_.max; }
  bool is_fixed() const { return least() == target(); }
  // The largest value allowed that does not exceed the supply.
  std::optional<Amount> largest_within(Amount supply) const;
  // As parse() reads it.
  std::string text() const;

 private:
  Range range_;   // its max is a value that is allowed, or `unlimited`
  Idset values_;  // if there are any, the only values of the range that are allowed
};

struct JobspecEntry {
  std::string type;
  Count count{1};
  bool in_thousandths = false;  // a decimal count, such as 0.25, is kept as 250
  bool exclusive = false;       // it says `exclusive: true` itself
  std::string label, unit;
  std::vector<JobspecEntry> with;
  std::size_t line = 0;
  bool shared = false;  // it says `exclusive: false` where it would otherwise be exclusive
  // Only for a lone top entry with a fixed count, whose list has exclusive leaves with fixed whole
  // counts. Those are then totals over all its vertices, as Slurm's are over a job's nodes.
  bool counts_are_totals = false;

  bool is_slot() const { return type == "slot" || type == "xor_slot"; }
  // Takes what Count::parse() does, or a decimal. Throws InputError, with the cause alone.
  void set_count(std::string_view text);
  void set_thousandths(Amount parts);
};

// "KEY" asks for a key, and "KEY=VALUE" for a key with that value or for one spelt just so.
bool has_property(const Properties& properties, std::string_view wanted);
// By its `partition` property or, if it has none, by a property of that name.
bool is_in_partition(const Properties& properties, const std::string& partition);

// A condition on nodes (Flux RFC 31). It never changes, so copies are cheap.
class Constraint {
 public:
  // The default admits every node.
  Constraint() = default;
  // "key" asks for a property and "^key" for its absence. Throws InputError, with the cause alone.
  static Constraint property(std::string_view text);
  // The same for text that does not come from a jobspec, and may hold any character.
  static Constraint has_property(std::string key);
  static Constraint hosts(Hostlist hosts);
  static Constraint ranks(Idset ranks);
  static Constraint nodes(const Graph& graph, std::span<const VertexId> nodes);
  static Constraint all_of(std::vector<Constraint> parts);
  // With no parts it admits every node, as RFC 31 says.
  static Constraint any_of(std::vector<Constraint> parts);
  Constraint negated() const;

  bool admits_all() const { return !test_; }
  bool admits(const Graph& graph, VertexId node) const {
    return admits(graph, node, graph.properties(node));
  }
  // Whether the node would pass if it had these properties.
  bool admits(const Graph& graph, VertexId node, const Properties& properties) const;
  // The tree's nodes that pass, by rising VertexId.
  std::vector<VertexId> admitted(const Graph& graph, const Tree& tree) const;
  // Whether only the hosts or ranks that it names can pass, and they are fewer than the nodes. Then
  // admitted() costs in proportion to those named, not to the machine.
  bool names_few(const Tree& tree) const;

  // What nodes like this one, which fails, do wrong: "lack the property a100".
  std::string objection_to(const Graph& graph, VertexId node) const;
  // As the JSON of RFC 31.
  std::string text() const;

 private:
  struct Test;
  template <class Kind>
  static Constraint make(Kind kind, std::uint64_t named);

  // How many hosts or ranks it names, if only those can pass. Otherwise more than any machine has.
  std::uint64_t named() const;
  bool asks_only_for_properties() const;
  // Appends at least the nodes that pass, for a constraint that names them.
  void append_named(const Graph& graph, const Tree& tree, std::vector<VertexId>& out) const;

  std::shared_ptr<const Test> test_;
};

struct Topology {
  enum class Preference : std::uint8_t { none, pack, spread };

  std::string level;  // a type above the request, such as rack
  Preference prefer = Preference::none;
  Amount max = unlimited;  // the most vertices of that level that the job may span
};

// What a job asks of its placement, beyond the resources themselves.
// The partition binds under every policy. The others are read by the policies named.
struct PlacementOptions {
  std::optional<std::string> colocate;  // continuous and scattered
  std::optional<std::string> partition;
  bool exclusive_tag = false;  // continuous and scattered
  std::optional<Amount> mhz;   // dvfs
};

struct Jobspec {
  std::string file;  // for messages
  std::vector<JobspecEntry> resources;
  Duration duration = horizon - epoch;
  std::optional<std::string> queue;
  Constraint constraint;
  Time begin = epoch;  // the earliest start
  std::optional<Topology> topology;
  PlacementOptions options;
};

// For a job with a begin time, `now` is that time if it is still to come.
enum class When : std::uint8_t { now, now_or_later };

// What jobs that share a compiled request may differ in.
struct Timing {
  Duration duration = horizon - epoch;
  Time begin = epoch;
  std::optional<Amount> mhz{};  // in place of the jobspec's
};
inline Timing timing_of(const Jobspec& jobspec) { return {jobspec.duration, jobspec.begin}; }

// Reads YAML or JSON. Throws InputError.
Jobspec read_jobspec(Source source);
// As YAML, without tasks.
std::string jobspec_text(const Jobspec& jobspec);

// Whether it has a slot or an exclusive entry. Nothing else is booked, unless the policy gives out
// whole nodes.
bool holds_anything(const Jobspec& jobspec);

// A duration from time 0 that ends before the horizon. Throws InputError, with the cause alone.
Time parse_begin_time(std::string_view text);

}  // namespace canopy
