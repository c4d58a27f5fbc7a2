// Seeded machines and jobspecs of every kind that the matcher tells apart.
#pragma once

#include <cstdlib>
#include <map>
#include <random>

#include "resource/graph_builder.hpp"
#include "resource/ledger.hpp"
#include "t/match/requests.hpp"

namespace canopy {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : generator_(seed) {}

  // Not a standard distribution, since those differ between libraries.
  int from(int least, int most) { return least + int(generator_() % unsigned(most - least + 1)); }
  bool one_in(int odds) { return from(1, odds) == 1; }
  template <class Values>
  auto among(const Values& values) {
    return std::data(values)[from(0, int(std::size(values)) - 1)];
  }
  template <class Value>
  Value among(std::initializer_list<Value> values) {
    return among<std::initializer_list<Value>>(values);
  }

 private:
  std::mt19937_64 generator_;
};

// CANOPY_SEEDS=N runs that many seeds in place of the usual number.
inline int seed_count(int usual) {
  const char* const asked = std::getenv("CANOPY_SEEDS");
  return asked ? std::atoi(asked) : usual;
}

// Gives each parameter of a test seeds of its own.
inline std::uint64_t first_seed_for(std::string_view parameter) {
  std::uint64_t seed = 0;
  for (const char letter : parameter) seed = (seed * 31 + letter) % 1'000'000;
  return seed;
}

// Racks or none, sockets or none, like or unlike nodes, more than a block of siblings, ids out of
// order, pools of several sizes, divisible pools, and storage with two parents.
class RandomMachine {
 public:
  explicit RandomMachine(Dice& dice) : dice_(dice) {}

  Graph build() && {
    const VertexId cluster = add(no_vertex, "cluster");
    builder_.set_root(containment_, cluster);
    const int racks = dice_.among({0, 1, 2, 3});
    const int nodes = dice_.one_in(8) ? dice_.from(65, 80) : dice_.from(1, 5);
    std::vector<VertexId> disks;
    for (int r = 0; r < (nodes > 5 ? 1 : std::max(racks, 1)); ++r) {
      const VertexId rack = racks > 0 ? add(cluster, "rack") : cluster;
      for (int n = 0; n < nodes; ++n) add_node(rack, nodes > 5);
      for (int d = dice_.from(0, 2); d > 0; --d)
        disks.push_back(add(rack, "ssd", dice_.from(1, 2)));
    }
    if (!disks.empty() && dice_.one_in(6)) {
      const VertexId tier = add(cluster, "storage_node");
      for (const VertexId disk : disks) builder_.add_edge(containment_, tier, disk);
    }
    return std::move(builder_).build();
  }

 private:
  struct Inside {
    int sockets, cores, gpus, pools;
  };

  Inside draw_inside() {
    return {dice_.among({0, 0, 1, 2, 2}), dice_.from(1, 5), dice_.from(0, 2), dice_.from(0, 3)};
  }

  void add_node(VertexId parent, bool is_one_of_many) {
    const Inside inside = is_mixed_ && dice_.one_in(2) ? draw_inside() : usual_;
    const VertexId node = add(parent, "node");
    Properties properties{{"perf_class", std::to_string(dice_.from(1, 3))}};
    if (dice_.one_in(2)) properties["fast"] = "";
    properties["block"] = std::to_string(dice_.from(8, 11));
    properties["max_mhz"] = dice_.among({"2000", "3000"});
    if (is_mixed_) properties["partition"] = dice_.among({"0", "1", "1", "1"});
    builder_.set_properties(node, properties);
    for (const char* inner : {"socket", "core", "gpu", "memory"}) next_ids_[inner] = 0;
    for (int s = 0; s < std::max(inside.sockets, 1); ++s) {
      const VertexId socket = inside.sockets > 0 ? add(node, "socket") : node;
      const int cores = !is_one_of_many && has_many_cores_ ? 66 + inside.cores : inside.cores;
      for (int c = 0; c < cores; ++c) add(socket, "core");
      for (int g = 0; g < inside.gpus; ++g) add(socket, "gpu");
      for (int p = 0; p < inside.pools; ++p)
        add(socket, "memory", is_mixed_ ? dice_.from(0, 5) : 4);
    }
  }

  VertexId add(VertexId parent, const std::string& type, Amount size = 1) {
    const bool divisible = is_divisible_ && (type == "memory" || type == "gpu");
    const Kind kind{builder_.type(type), type, size, type == "memory" ? "GB" : "", divisible};
    const std::int64_t id = is_shuffled_ ? dice_.from(0, 9) : next_ids_[type]++;
    const VertexId vertex = builder_.add_vertex(builder_.kind(kind), id);
    if (is_shuffled_) {
      builder_.set_name(vertex, type + std::to_string(index_of(vertex)));
      builder_.set_uniq_id(vertex, std::int64_t(index_of(vertex) * 7919 % 100003));
    }
    if (parent != no_vertex) builder_.add_edge(containment_, parent, vertex);
    return vertex;
  }

  Dice& dice_;
  GraphBuilder builder_;
  SubsystemId containment_ = builder_.subsystem("containment");
  std::map<std::string, std::int64_t> next_ids_;
  Inside usual_ = draw_inside();
  bool is_mixed_ = dice_.one_in(2), is_shuffled_ = dice_.one_in(5);
  bool is_divisible_ = dice_.one_in(4), has_many_cores_ = dice_.one_in(12);
};

class RandomRequest {
 public:
  RandomRequest(Dice& dice, const Ledger& ledger) : dice_(dice), ledger_(ledger) {}

  Entries resources() {
    Entries top{entry(dice_.among({0, 1, 2, 2, 2, 2, 3, 4}), false)};
    if (dice_.one_in(8)) top.push_back(entry(dice_.from(1, 4), false));
    return top;
  }

  Constraint constraint() {
    if (!dice_.one_in(5)) return {};
    return Constraint::property(dice_.one_in(2) ? "fast" : "^fast");
  }

  JobspecEntry totals() {
    JobspecEntry nodes =
        some("node", dice_.from(1, 3), {exclusive(some("core", dice_.from(1, 9)))});
    for (const char* type : {"gpu", "memory"})
      if (ledger_.graph().find_type(type) && dice_.one_in(2))
        nodes.with.push_back(exclusive(some(type, dice_.from(1, 4))));
    nodes.counts_are_totals = true;
    return nodes;
  }

 private:
  static constexpr int leaf_level = 4;

  Count count(int most) {
    const int least = dice_.one_in(2) ? 1 : dice_.from(1, most);
    if (!dice_.one_in(6)) return Count(least);
    if (dice_.one_in(4)) return Count(Count::Range{least, unlimited, '*', 2});
    return between(least, dice_.one_in(3) ? unlimited : least + dice_.from(1, 3));
  }

  JobspecEntry entry(int level, bool is_under_slot, bool may_be_slot = true) {
    if (may_be_slot && level > 0 &&
        dice_.one_in(is_under_slot         ? 12
                     : level == leaf_level ? 1
                                           : 3) &&
        !dice_.one_in(6))
      return some(dice_.one_in(12) ? "xor_slot" : "slot", count(4), list(level, true, false));
    if (level == leaf_level) return leaf();
    const char* const types[] = {"cluster", "rack", "node", "socket"};
    JobspecEntry inner = some(types[level], count(level == 2 ? 4 : level == 0 ? 1 : 2));
    inner.exclusive = dice_.one_in(8);
    if (!dice_.one_in(is_under_slot || inner.exclusive ? 2 : 20))
      inner.with =
          list(dice_.from(level + 1, std::min(level + 2, leaf_level)), is_under_slot, true);
    inner.shared = is_under_slot && !inner.exclusive && !inner.with.empty() && dice_.one_in(4);
    return inner;
  }

  Entries list(int level, bool is_under_slot, bool may_have_slots) {
    Entries entries{entry(level, is_under_slot, may_have_slots)};
    while (entries.size() < 3 && dice_.one_in(level == leaf_level ? 4 : 8))
      entries.push_back(entry(dice_.from(level, leaf_level), is_under_slot, may_have_slots));
    return entries;
  }

  JobspecEntry leaf() {
    std::string name = dice_.among({"core", "core", "core", "core", "gpu", "memory", "ssd"});
    const auto type = ledger_.graph().find_type(name);
    if (!type) name = "core";
    JobspecEntry leaf = some(name, count(name == "gpu" ? 2 : name == "memory" ? 7 : 4));
    leaf.exclusive = dice_.one_in(2);
    if (type && ledger_.tree().scale(*type) > 1 && dice_.one_in(2)) {
      leaf.count = Count(250 * dice_.from(1, 6));
      leaf.in_thousandths = true;
    }
    return leaf;
  }

  Dice& dice_;
  const Ledger& ledger_;
};

}  // namespace canopy
