// The ledger's shortcuts, held against a model that lists every vertex of every job, and against a
// ledger in which they are booked anew.
#include "resource/ledger.hpp"

#include <gmock/gmock.h>

#include <random>

#include "resource/aggregate_planners.hpp"
#include "resource/error.hpp"
#include "resource/graph_builder.hpp"
#include "resource/tree_index.hpp"
#include "t/positions.hpp"

namespace canopy {
namespace {

constexpr SubsystemId dominant{0};

VertexId add(GraphBuilder& builder, VertexId parent, const std::string& type, std::int64_t id,
             bool divisible = false) {
  const VertexId vertex = builder.add_vertex(
      builder.kind({builder.type(type), type, 1, "", divisible}), id, type == "node" ? id : -1);
  builder.set_uniq_id(vertex, id);
  if (parent == no_vertex)
    builder.set_root(builder.subsystem(containment), vertex);
  else
    builder.add_edge(dominant, parent, vertex);
  return vertex;
}

// Racks of nodes with two cores and a divisible pool. No two vertices have one id.
Graph machine(int racks, int nodes_in_rack, bool shares_a_disk = false) {
  GraphBuilder builder;
  std::int64_t id = 0;
  const VertexId cluster = add(builder, no_vertex, "cluster", id++);
  const VertexId disk = shares_a_disk ? add(builder, cluster, "disk", id++) : no_vertex;
  for (int i = 0; i < racks; ++i) {
    const VertexId rack = add(builder, cluster, "rack", id++);
    if (shares_a_disk) builder.add_edge(dominant, rack, disk);
    for (int j = 0; j < nodes_in_rack; ++j) {
      const VertexId node = add(builder, rack, "node", id++);
      for (const char* type : {"core", "core"}) add(builder, node, type, id++);
      add(builder, node, "memory", id++, true);
    }
  }
  return std::move(builder).build();
}

class RandomLedger {
 public:
  explicit RandomLedger(unsigned seed)
      : random_(seed), ledger_(machine(2, seed % 2 ? 70 : 4, seed % 5 == 0), dominant) {}

  void step() {
    const std::size_t choice = pick(12);
    if (choice < 5) book();
    if (choice >= 5 && choice < 9 && !model_.empty()) release(choice % 2 == 0);
    if (choice == 9) reshape();
    if (choice == 10) look_around();
    // Reading the bookings closes their gaps, so some releases must follow each other unread.
    if (choice == 11) check();
  }

  void check() const {
    ASSERT_EQ(ledger_.audit(), std::nullopt);
    ASSERT_EQ(ledger_.bookings().size(), model_.size());
    Ledger rebuilt = ledger_;
    for (const auto& [job, own] : model_) rebuilt.cancel(job);
    for (const auto& [job, booking] : ledger_.bookings()) {
      ASSERT_EQ(listed(booking.plan.claims), model_.at(job));
      ASSERT_EQ(booking.plan.claims, arrange_claims(tree(), booking.plan.claims));
      booking.adopted ? rebuilt.adopt(job, booking.plan) : rebuilt.commit(job, booking.plan);
    }
    for (const TreePosition position : all_positions(tree())) {
      const VertexId vertex = tree().vertex(position);
      const BlockId block = tree().block_bit(position).block;
      ASSERT_EQ(ledger_.is_promised(vertex), rebuilt.is_promised(vertex));
      ASSERT_EQ(ledger_.planners().occupancy(block), rebuilt.planners().occupancy(block));
    }
    ASSERT_EQ(ledger_.first_end(), rebuilt.first_end());
  }

 private:
  // The ids from the root down, which stay the same when the machine changes.
  using Route = std::vector<std::int64_t>;
  using Listed = std::map<Route, Hold>;

  const Tree& tree() const { return ledger_.tree(); }
  std::size_t pick(std::size_t count) { return random_() % count; }
  TreePosition any_position() {
    return all_positions(tree())[pick(tree().class_of(root_position).positions)];
  }

  Route route_of(TreePosition position) const {
    Route route;
    for (; position != nowhere; position = tree().parent(position))
      route.insert(route.begin(), ledger_.graph().id(tree().vertex(position)));
    return route;
  }
  std::map<Route, TreePosition> routes() const {
    std::map<Route, TreePosition> all;
    for (const TreePosition position : all_positions(tree())) all[route_of(position)] = position;
    return all;
  }
  Listed listed(std::span<const Claim> claims) const {
    Listed all;
    for_each_listed(tree(), claims,
                    [&](const Claim& claim) { all[route_of(claim.place)] = claim.hold; });
    return all;
  }
  static bool passes(const Route& route, std::int64_t id) {
    return std::ranges::count(route, id) != 0;
  }
  static void drop_idle(Listed& job) {
    std::erase_if(job, [all = job](const auto& entry) {
      return std::ranges::none_of(all, [&](const auto& other) {
        return other.second != Hold::shared && other.first.size() >= entry.first.size() &&
               std::equal(entry.first.begin(), entry.first.end(), other.first.begin());
      });
    });
  }

  void book() {
    std::vector<Claim> claims;
    for (std::size_t count = 1 + pick(6); count > 0; --count) {
      const TreePosition position = any_position();
      const SubtreeClass& subtree = tree().class_of(position);
      if (subtree.divisible)
        claims.push_back({position, Hold::part, 100});
      else if (!subtree.is_leaf() && pick(3) == 0)
        claims.push_back({position, Hold::shared});
      else
        claims.push_back({position, subtree.is_leaf() || subtree.multi_parent || pick(3) == 0
                                        ? Hold::held
                                        : Hold::whole});
    }
    const Time start = time_at(std::int64_t(pick(40)));
    Plan plan{{start, start + Duration(1 + pick(9))}, arrange_claims(tree(), claims)};
    drop_later_aliases(tree(), plan.claims);
    const auto has_room = [&](const Claim& claim) { return ledger_.has_room(claim, plan.window); };
    if (plan.claims.empty() || !std::ranges::all_of(plan.claims, has_room)) return;
    const JobId job{next_id_++};
    model_[job] = listed(plan.claims);
    pick(4) == 0 ? ledger_.adopt(job, plan) : ledger_.commit(job, plan);
  }

  void release(bool with_subtree) {
    const auto entry = std::next(model_.begin(), std::ptrdiff_t(pick(model_.size())));
    auto& [job, own] = *entry;
    if (own.empty()) return;
    const auto [route, hold] = *std::next(own.begin(), std::ptrdiff_t(pick(own.size())));
    const std::int64_t id = route.back();
    const TreePosition position = routes().at(route);
    if (!tree().aliases(position).empty() && !with_subtree) return;
    if (!with_subtree && hold == Hold::shared) {
      EXPECT_THROW(ledger_.release_positions(job, {&position, 1}), InputError);
      return;
    }
    if (with_subtree)
      std::erase_if(own, [&](const auto& each) { return passes(each.first, id); });
    else
      own[route] = Hold::shared;
    drop_idle(own);
    ASSERT_EQ(with_subtree ? ledger_.release_subtrees(job, {&position, 1})
                           : ledger_.release_positions(job, {&position, 1}),
              !own.empty());
    if (own.empty()) model_.erase(entry);
  }

  // A vertex joins, or a subtree leaves, or both.
  void reshape() {
    const std::size_t choice = pick(3);
    const TreePosition leaving = any_position();
    const TreePosition parent = pick(2) == 0 ? any_position() : tree().parent(leaving);
    ShrunkGraph next{ledger_.graph()};
    if (choice != 0 && parent != nowhere && !tree().class_of(parent).divisible) {
      GraphBuilder builder(next.graph);
      const char* type = std::array{"core", "gpu", "node", "memory"}[pick(4)];
      add(builder, tree().vertex(parent), type, next_id_++, pick(12) == 0);
      next.graph = std::move(builder).build();
    }
    if (const VertexId top = tree().vertex(leaving); choice != 1 && leaving != root_position)
      next = without_subtrees(next.graph, dominant, {&top, 1});
    const auto old_routes = routes();
    const auto new_positions = ledger_.reshape(std::move(next.graph), next.new_ids);

    const auto new_routes = routes();
    for (const auto& [route, position] : old_routes)
      ASSERT_EQ(new_positions[index_of(position)],
                new_routes.contains(route) ? new_routes.at(route) : nowhere);
    for (auto& [job, own] : model_) {
      std::erase_if(own, [&](const auto& each) { return !new_routes.contains(each.first); });
      drop_idle(own);
      // A subtree that has traded one vertex for another is still held whole.
      if (choice == 2) own = listed(ledger_.find(job)->plan.claims);
    }
    check();
  }

  void look_around() {
    const TreePosition top = any_position();
    std::set<std::pair<JobId, TreePosition>> found, expected;
    const auto note = [&](auto& set, JobId job, const Claim& claim) {
      if (claim.place == top || tree().is_beneath(claim.place, top) ||
          tree().is_beneath(top, claim.place))
        set.emplace(job, claim.place);
    };
    ledger_.for_each_hold_around(
        top, [&](JobId job, const Booking&, const Claim& claim) { note(found, job, claim); });
    for (const auto& [job, booking] : ledger_.bookings())
      for (const Claim& claim : booking.plan.claims)
        if (claim.hold != Hold::shared) note(expected, job, claim);
    ASSERT_EQ(found, expected);
  }

  std::mt19937 random_;
  Ledger ledger_;
  std::map<JobId, Listed> model_;
  std::int64_t next_id_ = 10'000;
};

TEST(Ledger, AgreesWithARebuildAfterRandomReleasesAndChangesOfShape) {
  for (unsigned seed = 0; seed < 30 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomLedger ledger(seed);
    for (int step = 0; step < 150 && !HasFailure(); ++step) ledger.step();
    ledger.check();
  }
}

TEST(Ledger, DoesNotGiveAJobTheCoreThatJoinsAsOneOfItsOwnLeaves) {
  Ledger ledger(machine(1, 1), dominant);
  const TreePosition node{2};
  ledger.commit(JobId{1},
                {{epoch, time_at(10)}, arrange_claims(ledger.tree(), {{node, Hold::whole}})});
  GraphBuilder builder(ledger.graph());
  add(builder, ledger.tree().vertex(node), "core", 99);
  const VertexId leaving = ledger.tree().vertex(TreePosition{3});
  ShrunkGraph next = without_subtrees(std::move(builder).build(), dominant, {&leaving, 1});

  ledger.reshape(std::move(next.graph), next.new_ids);
  std::vector<std::string> listed;
  for_each_listed(ledger.tree(), ledger.find(JobId{1})->plan.claims, [&](const Claim& claim) {
    listed.push_back(ledger.graph().name(ledger.tree().vertex(claim.place)));
  });
  EXPECT_THAT(listed, testing::ElementsAre("core4", "memory5", "node2", "rack1", "cluster0"));
}

class ThousandNodes : public testing::Test {
 protected:
  ThousandNodes() {
    for (std::uint32_t i = 0; i < ledger.tree().size(); ++i)
      if (ledger.graph().is_node_type(ledger.tree().type(TreePosition{i})))
        nodes.push_back(TreePosition{i});
  }
  void book_a_core_on(JobId job, std::span<const TreePosition> hosts) {
    std::vector<Claim> claims;
    for (const TreePosition node : hosts)
      claims.push_back({TreePosition(index_of(node) + 1), Hold::held});
    ledger.commit(job, {{epoch, time_at(10)}, arrange_claims(ledger.tree(), claims)});
  }
  void book_a_job_on_each_node() {
    for (const TreePosition& node : nodes) book_a_core_on(JobId(index_of(node)), {&node, 1});
  }
  std::uint64_t postings() const { return ledger.planners().change_count(); }

  Ledger ledger{machine(20, 50), dominant};
  std::vector<TreePosition> nodes;
};

TEST_F(ThousandNodes, GivingBackANodePostsOnlyItsRoute) {
  book_a_core_on(JobId{1}, nodes);
  const auto before = postings();

  EXPECT_TRUE(ledger.release_subtrees(JobId{1}, {&nodes[500], 1}));
  EXPECT_LE(postings() - before, 8);
}

TEST_F(ThousandNodes, ALeavingNodeHasOnlyItsOwnJobPostedAgain) {
  book_a_job_on_each_node();
  const auto before = postings();
  const VertexId leaving = ledger.tree().vertex(nodes[500]);
  ShrunkGraph next = without_subtrees(ledger.graph(), dominant, {&leaving, 1});

  ledger.reshape(std::move(next.graph), next.new_ids);
  EXPECT_THAT(postings(), testing::AllOf(testing::Gt(before), testing::Le(before + 8)));
}

TEST_F(ThousandNodes, ALookAtOneNodeReadsOnlyItsJobs) {
  book_a_job_on_each_node();
  int holds = 0;

  EXPECT_EQ(ledger.for_each_hold_around(nodes[500], [&](auto&&...) { ++holds; }), 1);
  EXPECT_EQ(holds, 1);
}

TEST_F(ThousandNodes, AreFoundByNameAndRankWithOnePassOverTheNodes) {
  const Graph& graph = ledger.graph();
  const Tree& tree = ledger.tree();
  for (const TreePosition node : nodes) {
    const Idset rank(std::to_string(graph.rank(tree.vertex(node))));
    ASSERT_EQ(tree.index().named(graph, tree, graph.name(tree.vertex(node))), std::vector{node});
    ASSERT_EQ(tree.index().nodes_of_ranks(graph, tree, rank), std::vector{node});
    ASSERT_EQ(tree.index().tops_of_ranks(graph, tree, rank), std::vector{node});
  }
  // A rank may also begin beneath a node, so its table takes one pass over everything.
  EXPECT_LE(tree.index().visits(), 2 * 1021 + tree.size());
}

}  // namespace
}  // namespace canopy
