// Holds the matcher against a brute-force search, on tiny machines that are mixed and busy.
#include "t/match/brute_force.hpp"

#include <gtest/gtest.h>

#include "match/shape.hpp"
#include "t/match/cluster.hpp"
#include "t/match/random_inputs.hpp"

namespace canopy {
namespace {

using brute::Ask;

// Makes one machine twice: as the brute-force search sees it, and as a graph with a job on it.
class TwinMachines {
 public:
  TwinMachines(Dice& dice, bool needs_fast)
      : divides_gpus(dice.one_in(2)), dice_(dice), needs_fast_(needs_fast) {
    const VertexId root = add(no_vertex, "cluster");
    builder_.set_root(containment_, root);
    brute::Vertex rack{"rack"};
    VertexId in_rack = no_vertex;
    for (int nodes = dice.from(1, 4); nodes > 0; --nodes) {
      const bool is_racked = dice.one_in(2);
      if (is_racked && in_rack == no_vertex) in_rack = add(root, "rack");
      adopt(is_racked ? rack : model, make("node", is_racked ? in_rack : root));
    }
    if (in_rack != no_vertex) adopt(model, rack);
  }

  TestCluster cluster(const std::string& policy) && {
    builder_.type("memory");
    TestCluster cluster(std::move(builder_).build(), {policy});
    for (const VertexId vertex : down_) cluster.mark(vertex, Status::down);
    std::vector<Claim> claims;
    for (const auto& [vertex, part] : used_)
      claims.push_back(
          {cluster.ledger().tree().position_of(vertex), part ? Hold::part : Hold::held, part});
    cluster.book(JobId{100}, {{epoch, horizon}, arrange_claims(cluster.ledger().tree(), claims)});
    return cluster;
  }

  brute::Vertex model{"cluster"};
  const bool divides_gpus;

 private:
  static void adopt(brute::Vertex& parent, brute::Vertex child) {
    parent.users += child.users;
    parent.children.push_back(std::move(child));
  }

  brute::Vertex make(const std::string& type, VertexId parent) {
    const VertexId vertex = add(parent, type);
    brute::Vertex made{type};
    if (type == "node" && dice_.one_in(4))
      made.is_closed = needs_fast_;
    else if (type == "node")
      builder_.set_properties(vertex, {{"fast", ""}});
    if (dice_.one_in(12)) {
      made.is_closed = true;
      down_.push_back(vertex);
    }
    const int sockets = type == "node" ? dice_.from(0, 2) : 0;
    for (int i = 0; i < sockets; ++i) adopt(made, make("socket", vertex));
    if (sockets == 0) add_cores(made, vertex);
    for (int gpus = dice_.among({0, 0, 1, 2}); gpus > 0; --gpus) add_pool(made, vertex, "gpu", 1);
    if (sockets == 0) add_pool(made, vertex, "memory", dice_.from(2, 4));
    return made;
  }

  void add_cores(brute::Vertex& made, VertexId parent) {
    brute::Pool& pool = made.pools.emplace_back(brute::Pool{"core", 2 * dice_.from(1, 3), 0});
    for (int i = 0; i < pool.size / 2; ++i) {
      const VertexId core = add(parent, "core");
      if (dice_.one_in(4)) {
        used_.emplace_back(core, 0);
        ++made.users;
      } else {
        pool.free += 2;
      }
    }
  }

  void add_pool(brute::Vertex& made, VertexId parent, const std::string& type, int size) {
    const bool is_divisible = type == "memory" || divides_gpus;
    const VertexId pool = add(parent, type, size, is_divisible);
    int used = dice_.one_in(3) ? 2 * dice_.from(1, size) : 0;
    if (used > 0 && type == "gpu" && divides_gpus) used = 1;
    if (used > 0) used_.emplace_back(pool, is_divisible ? used * parts_per_unit / 2 : 0);
    made.users += used;
    made.pools.push_back({type, 2 * size, 2 * size - used});
  }

  VertexId add(VertexId parent, const std::string& type, Amount size = 1, bool divisible = false) {
    const Kind kind{builder_.type(type), type, size, type == "memory" ? "GB" : "", divisible};
    const VertexId vertex = builder_.add_vertex(builder_.kind(kind), next_id_++);
    if (parent != no_vertex) builder_.add_edge(containment_, parent, vertex);
    return vertex;
  }

  Dice& dice_;
  bool needs_fast_;
  GraphBuilder builder_;
  SubsystemId containment_ = builder_.subsystem("containment");
  std::int64_t next_id_ = 0;
  std::vector<VertexId> down_;
  std::vector<std::pair<VertexId, Amount>> used_;
};

class RandomAsks {
 public:
  RandomAsks(Dice& dice, bool divides_gpus) : dice_(dice), divides_gpus_(divides_gpus) {}

  std::vector<Ask> request() {
    std::vector<Ask> asks = several(3, [&] { return above_nodes(); });
    return dice_.one_in(10) ? std::vector{Ask{"rack", 1, asks}} : asks;
  }

 private:
  template <class Draw>
  std::vector<Ask> several(int odds, Draw draw) {
    std::vector<Ask> asks{draw()};
    if (dice_.one_in(odds)) asks.push_back(draw());
    return asks;
  }

  Ask above_nodes() {
    switch (dice_.from(0, 7)) {
      case 0: return held(leaf());
      case 1: return {"slot", dice_.from(1, 2), {{"node", 1, leaves(), sharing()}}};
      case 2:
      case 3: return slot();
      default: return {"node", dice_.from(1, 2), several(3, [&] { return in_node(); })};
    }
  }

  Ask in_node() {
    switch (dice_.from(0, 5)) {
      case 0: return held(leaf());
      case 1: return {"socket", dice_.from(1, 2), {slot()}};
      case 2: return {"slot", 1, {{"socket", 1, leaves(), sharing()}}};
      default: return slot();
    }
  }

  Ask slot() { return {"slot", dice_.among({1, 1, 2, 3}), leaves()}; }
  std::vector<Ask> leaves() {
    return several(2, [&] { return leaf(); });
  }
  Ask::Sharing sharing() { return dice_.among({Ask::unsaid, Ask::shared}); }
  static Ask held(Ask ask) {
    ask.sharing = Ask::exclusive;
    return ask;
  }

  Ask leaf() {
    const std::string type = dice_.among({"core", "core", "gpu", "memory"});
    if (type != "gpu") return {type, dice_.among({1, 1, 2, 3, 4})};
    const bool is_half = divides_gpus_ && dice_.one_in(2);
    return {type, is_half ? 1 : dice_.from(1, 2), {}, Ask::unsaid, is_half};
  }

  Dice& dice_;
  bool divides_gpus_;
};

Entries entries_of(const std::vector<Ask>& asks) {
  Entries entries;
  for (const Ask& ask : asks) {
    JobspecEntry& entry = entries.emplace_back(some(ask.type, ask.count, entries_of(ask.with)));
    entry.exclusive = ask.sharing == Ask::exclusive;
    entry.shared = ask.sharing == Ask::shared;
    if (ask.is_half) entry.set_thousandths(parts_per_unit / 2);
  }
  return entries;
}

void list_counts(std::vector<Ask>& asks, std::vector<int*>& counts) {
  for (Ask& ask : asks) {
    if (ask.count > 1) counts.push_back(&ask.count);
    list_counts(ask.with, counts);
  }
}

std::string text_of(const brute::Vertex& vertex) {
  std::string text = vertex.type + (vertex.is_closed ? "-closed(" : "(");
  for (const auto& [type, size, free] : vertex.pools)
    text += type + "=" + std::to_string(free) + "/" + std::to_string(size) + " ";
  for (const brute::Vertex& child : vertex.children) text += text_of(child);
  return text + ") ";
}

using BruteForce = testing::TestWithParam<const char*>;

TEST_P(BruteForce, FindsAnAssignmentExactlyWhenTheMatcherDoesAndLowerCountsStillFit) {
  int fits = 0, refusals = 0;
  const std::uint64_t first = first_seed_for(GetParam());
  for (std::uint64_t seed = first; seed < first + seed_count(150); ++seed) {
    Dice dice(seed);
    const bool needs_fast = dice.one_in(3);
    TwinMachines machines(dice, needs_fast);
    const brute::Vertex model = machines.model;
    RandomAsks draw(dice, machines.divides_gpus);
    TestCluster cluster = std::move(machines).cluster(GetParam());
    const auto is_placed = [&](const std::vector<Ask>& asks) {
      const Constraint constraint = needs_fast ? Constraint::property("fast") : Constraint();
      const auto placement = cluster.match(job(entries_of(asks), Duration{1}, constraint));
      if (!placement) return false;
      // The ledger refuses a plan that has no room.
      cluster.book(JobId{1}, placement->plan);
      cluster.release(JobId{1});
      return true;
    };
    for (int i = 0; i < 20; ++i) {
      std::vector<Ask> asks = draw.request();
      SCOPED_TRACE("seed " + std::to_string(seed) + ": " + shape_text(entries_of(asks)) + " on " +
                   text_of(model));
      const bool exists = brute::Search::fits(model, asks);
      ASSERT_EQ(is_placed(asks), exists);
      ++(exists ? fits : refusals);
      std::vector<int*> counts;
      if (exists) list_counts(asks, counts);
      for (int* count : counts) {
        --*count;
        ASSERT_TRUE(is_placed(asks)) << shape_text(entries_of(asks));
        ++*count;
      }
    }
  }
  EXPECT_GT(fits, refusals / 8);
  EXPECT_GT(refusals, fits / 8);
}

INSTANTIATE_TEST_SUITE_P(Policies, BruteForce,
                         testing::Values("first", "low", "high", "lonode", "locality", "variation",
                                         "least-used", "random", "scattered"));

}  // namespace
}  // namespace canopy
