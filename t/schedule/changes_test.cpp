// Two clusters take the same random steps. One changes its machine in place where it can, and must
// never differ from the other, which is built anew each time.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "match/find/find.hpp"
#include "resource/aggregate_planners.hpp"
#include "resource/graft_builder.hpp"
#include "t/match/cluster.hpp"
#include "t/match/random_inputs.hpp"
#include "t/positions.hpp"

namespace canopy {
namespace {

struct NewNode {
  std::string parent;
  int id, cores;
  bool has_rack = false, has_gpu = false, is_down = false;
};

void add_new_node(GraftBuilder& builder, const NewNode& wanted) {
  const auto add = [&](VertexId parent, const std::string& type, int id) {
    const bool divisible = type == "memory";
    const KindId kind =
        builder.kind({builder.type(type), type, 1, divisible ? "GB" : "", divisible});
    const VertexId vertex = builder.add_vertex(kind, id);
    builder.set_uniq_id(vertex, 1000 * wanted.id + id % 100);
    builder.add_edge(SubsystemId{0}, parent, vertex);
    return vertex;
  };
  const VertexId parent = builder.stand_in(builder.base().find_path(wanted.parent).at(0));
  const VertexId node =
      add(wanted.has_rack ? add(parent, "rack", wanted.id) : parent, "node", wanted.id);
  builder.set_status(node, wanted.is_down ? Status::down : Status::up);
  builder.set_properties(node, {{"block", std::to_string(wanted.id % 7)}, {"max_mhz", "2000"}});
  for (int core = 0; core < wanted.cores; ++core) add(node, "core", core);
  add(node, wanted.has_gpu ? "gpu" : "memory", 0);
}

std::string text_of(const Tree& tree, std::span<const Claim> claims) {
  std::string text;
  for (const Claim& claim : claims)
    text += fmt::format(" {}:{}:{}", tree.ordinal(claim.place), int(claim.hold), claim.part);
  return text;
}

// Nodes that are leaves lie side by side in both racks, until a larger one joins the first.
TEST(Changes, AGraftWhereManyNodesHaveLeftMovesNoMemberOfAnotherRack) {
  GraphBuilder builder;
  const SubsystemId subsystem = builder.subsystem("containment");
  const auto add = [&](GraphBuilder& to, VertexId parent, const std::string& type, int id) {
    const VertexId vertex = to.add_vertex(to.kind({to.type(type), type}), id);
    if (parent != no_vertex) to.add_edge(subsystem, parent, vertex);
    return vertex;
  };
  const VertexId root = add(builder, no_vertex, "cluster", 0);
  builder.set_root(subsystem, root);
  for (int rack = 0; rack < 2; ++rack) {
    const VertexId parent = add(builder, root, "rack", rack);
    add(builder, parent, "ssd", rack);
    for (int node = 0; node < 70; ++node) add(builder, parent, "node", 70 * rack + node);
  }
  add(builder, add(builder, add(builder, root, "rack", 2), "node", 140), "ssd", 0);
  TestCluster cluster(std::move(builder).build(), {.policy = "low", .verify = true});
  TopologyChange removal;
  for (int node = 2; node < 70; ++node)
    removal.leaving.push_back(cluster.at(fmt::format("/cluster0/rack0/node{}", node)));
  cluster.apply(removal);

  GraftBuilder graft(cluster.graph());
  const VertexId rack = graft.stand_in(cluster.at("/cluster0/rack0"));
  for (const int id : {200, 201}) add(graft, add(graft, rack, "node", id), "ssd", 0);
  cluster.apply({std::move(graft).build()});

  const auto placement = cluster.match(job({slot(75, {some("node")})}));
  EXPECT_EQ(amount_held(cluster.tree(), placement.value().plan, cluster.graph().node_type()), 75);
}

TEST(Changes, ANodeWithALowIdComesFirstThoughItJoinsBehindFullBlocks) {
  TestCluster cluster(regular_machine({.nodes = 128, .pools = {4}, .divisible = true}),
                      {.policy = "low", .verify = true});
  cluster.apply({.leaving = {cluster.at("/cluster0/node0")}});
  GraftBuilder graft(cluster.graph());
  add_new_node(graft, {"/cluster0", 0, 2});
  cluster.apply({std::move(graft).build()});

  EXPECT_FALSE(cluster.tree().class_of(root_position).ids_rise);
  EXPECT_THAT(cluster.allocate({slot(1, {some("node")})}), testing::StartsWith("node0"));
}

class Twins {
 public:
  Twins(std::uint64_t seed, std::string_view policy)
      : dice_(seed),
        in_place_(regular_machine({.racks = dice_.among({0, 1, 3}),
                                   .nodes = dice_.among({3, 6, 62}),
                                   .pools = {4},
                                   .divisible = true}),
                  {.policy = std::string(policy)}),
        rebuilt_(in_place_) {}

  void step() {
    const int roll = dice_.from(0, 9);
    if (roll < 4) match();
    if (roll == 4 || roll == 5) join();
    if (roll == 6 || roll == 7) leave();
    if (roll == 8) release();
    if (roll == 9) mark();
    ASSERT_EQ(state_of(in_place_), state_of(rebuilt_));
    ASSERT_EQ(in_place_.ledger().audit(), std::nullopt);
  }

  bool has_gaps() const { return in_place_.graph().id_limit() > in_place_.graph().vertex_count(); }

 private:
  static std::string state_of(const TestCluster& cluster) {
    const Graph& graph = cluster.graph();
    const Tree& tree = cluster.tree();
    std::string text =
        fmt::format("{} vertices, {} edges, {} classes, {} families\n", graph.vertex_count(),
                    graph.edge_count(), tree.classes().size(), tree.families().size());
    for (const TreePosition position : all_positions(tree)) {
      const SubtreeClass& subtree = tree.class_of(position);
      text += fmt::format("{} {} {} {:d}{:d} ", cluster.name(position), subtree.positions,
                          tree.ordinal(subtree.example), subtree.ids_rise, subtree.uniq_ids_rise);
    }
    for (const auto& [job, booking] :
         std::map(cluster.ledger().bookings().begin(), cluster.ledger().bookings().end()))
      text += fmt::format("\njob {}{}", number_of(job), text_of(tree, booking.plan.claims));
    for (const PolicyFact& fact : cluster.policy_state())
      text += '\n' + fact.kind + testing::PrintToString(fact.numbers);
    return text + "\nup" + text_of(tree, cluster.select("status=up").claims);
  }

  std::string path_of_any(const std::function<bool(const SubtreeClass&)>& suits) {
    std::vector<TreePosition> all = all_positions(rebuilt_.tree());
    std::erase_if(all, [&](TreePosition each) { return !suits(rebuilt_.tree().class_of(each)); });
    const TreePosition position = all.empty() ? root_position : dice_.among(all);
    return *rebuilt_.graph().path(SubsystemId{0}, rebuilt_.tree().vertex(position));
  }
  std::string any_node_or_rack() {
    return path_of_any([](const SubtreeClass& subtree) { return !subtree.is_leaf(); });
  }

  void match() {
    const Amount count = dice_.from(1, 3);
    Jobspec jobspec =
        job({dice_.among({slot(count, {some("core")}), slot(count, {some("node")}),
                          slot(1, {some("core", 3)}),
                          some("node", count, {slot(1, {some("core"), some("memory")})})})},
            Duration{10 * dice_.from(1, 5)});
    if (dice_.one_in(5)) jobspec.options.colocate = "a";
    const auto place_on = [&](TestCluster& cluster) {
      const auto placement = cluster.place(jobspec, When::now_or_later);
      return placement ? seconds_of(placement->plan.window.start) : -1;
    };
    ASSERT_EQ(place_on(in_place_), place_on(rebuilt_));
  }

  // A change in which some vertices join and others leave is never made in place.
  Affected rebuild(std::span<const NewNode> joining, std::vector<VertexId> leaving) {
    GraftBuilder builder(rebuilt_.graph());
    builder.add_edge(SubsystemId{0}, builder.stand_in(rebuilt_.at("/cluster0")),
                     builder.add_vertex(builder.kind({builder.type("core"), "core"}), 999));
    leaving.push_back(VertexId(rebuilt_.graph().id_limit()));
    for (const NewNode& node : joining) add_new_node(builder, node);
    return rebuilt_.apply({std::move(builder).build(), std::move(leaving)});
  }

  void join() {
    std::vector<NewNode> nodes;
    for (int count = dice_.among({1, 1, 3}); count > 0; --count) {
      const std::string parent = path_of_any(&SubtreeClass::has_nodes);
      nodes.push_back({parent, next_id_ += dice_.among({1, 1, 100}), dice_.from(1, 4),
                       parent == "/cluster0" && dice_.one_in(4), dice_.one_in(12),
                       dice_.one_in(6)});
    }
    GraftBuilder builder(in_place_.graph());
    for (const NewNode& node : nodes) add_new_node(builder, node);
    ASSERT_EQ(in_place_.apply({std::move(builder).build()}), rebuild(nodes, {}));
  }

  void leave() {
    std::vector<VertexId> of_one, of_other;
    for (int count = dice_.among({1, 1, 3}); count > 0; --count)
      if (const std::string path = any_node_or_rack(); path != "/cluster0") {
        of_one.push_back(in_place_.at(path));
        of_other.push_back(rebuilt_.at(path));
      }
    ASSERT_EQ(in_place_.apply({.leaving = of_one}), rebuild({}, of_other));
  }

  void release() {
    const JobId job{dice_.from(0, int(rebuilt_.last_job))};
    const std::string path = any_node_or_rack();
    const Duration time{dice_.among({0, 10})};
    for (TestCluster* cluster : {&in_place_, &rebuilt_}) {
      const TreePosition top = cluster->tree().position_of(cluster->at(path));
      if (cluster->ledger().is_live(job)) cluster->release_part(job, {&top, 1}, true);
      cluster->pass_time(time);
    }
  }

  void mark() {
    const std::string path = path_of_any([](const SubtreeClass& each) { return !each.has_nodes; });
    const Status status = dice_.among({Status::up, Status::down});
    for (TestCluster* cluster : {&in_place_, &rebuilt_}) cluster->mark(cluster->at(path), status);
  }

  Dice dice_;
  TestCluster in_place_, rebuilt_;
  int next_id_ = 1000;
};

TEST(ChangesInPlace, ComeToTheSameAsARebuild) {
  int steps_with_gaps = 0;
  for (const PolicyDescription& policy : describe_policies())
    for (int i = 0; i < seed_count(3) && !HasFailure(); ++i) {
      const std::uint64_t seed = first_seed_for(policy.name) + i;
      SCOPED_TRACE(fmt::format("policy {}, seed {}", policy.name, seed));
      Twins twins(seed, policy.name);
      for (int step = 0; step < 60 && !HasFailure(); ++step) {
        twins.step();
        steps_with_gaps += twins.has_gaps() ? 1 : 0;
      }
    }
  EXPECT_GT(steps_with_gaps, 300);
}

class ChangesOfALargeMachine : public testing::Test {
 protected:
  void join(const std::string& parent, int id) {
    GraftBuilder builder(cluster.graph());
    add_new_node(builder, {parent, id, 2});
    cluster.apply({std::move(builder).build()});
  }
  // The journal has a line for each block that a posting or a change touches.
  std::uint64_t postings() const { return cluster.ledger().planners().change_count(); }
  TreePosition last_node() const {
    return cluster.tree().position_of(cluster.at("/cluster0/rack19/node999"));
  }

  TestCluster cluster{{.racks = 20, .nodes = 50, .pools = {1}, .divisible = true}, "lonode"};
};

TEST_F(ChangesOfALargeMachine, ANodeThatLeavesMovesNoOtherAndKeepsWhatIsKnownToBeFull) {
  cluster.apply({.leaving = {cluster.at("/cluster0/rack0/node0")}});
  const TreePosition before = last_node();
  for (int jobs = 0; jobs < 900; ++jobs) cluster.allocate({slot(1, {some("core", 2)})});
  const std::uint64_t posted = postings();

  cluster.apply({.leaving = {cluster.at("/cluster0/rack3/node150")}});
  EXPECT_EQ(last_node(), before);
  EXPECT_LE(postings() - posted, 12);
  EXPECT_EQ(cluster.allocate({slot(1, {some("core", 2)})}), "node901/core0 node901/core1");
  EXPECT_LT(cluster.last_effort().entered, 15);
}

TEST_F(ChangesOfALargeMachine, OnlyTheFirstNodeThatJoinsARackMovesOthers) {
  const TreePosition at_first = last_node();
  join("/cluster0", 2000);
  EXPECT_EQ(last_node(), at_first);

  join("/cluster0/rack0", 2001);
  const TreePosition with_spare_places = last_node();
  for (int rack = 0; rack < 19; ++rack) join(fmt::format("/cluster0/rack{}", rack), 3000 + rack);
  EXPECT_EQ(last_node(), with_spare_places);
}

}  // namespace
}  // namespace canopy
