// Drives the scheduler as a hostile world would, and checks each decision against the world's own
// record of what runs where. CANOPY_SEEDS=N runs more seeds than the default.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "match/schedule/scheduler.hpp"
#include "match/shape.hpp"
#include "resource/graft_builder.hpp"
#include "t/match/random_inputs.hpp"

namespace canopy {
namespace {

constexpr int cores_per_node = 3;
constexpr Amount memory_per_node = 4 * parts_per_unit;

using Seen = std::map<std::string, int>;
// The paths of cores and of memory pools, with the parts taken of the latter.
using Holdings = std::map<std::string, Amount>;

struct WorldJob {
  std::string shape;
  int fewest_nodes = 0;
  event::Submit submit;  // without a request, which a restart would void
  bool is_foreign = false, runs = false, is_cancelled = false;
  Holdings holdings;
  Time end, promised = horizon;
};

class World {
 public:
  World(std::uint64_t seed, const std::string& backfill, Seen& seen)
      : dice_(seed), seen_(seen), policy_(dice_.among({"first", "low", "lonodex", "least-used"})) {
    options_.backfill = backfill;
    options_.rules.weights.age = dice_.among({0.0, 1e5});
    options_.rules.max_age = Duration{1'000'000};
    options_.rules.weights.fair_share = dice_.among({0.0, 0.0, 5.0});
    options_.rules.period = Duration{1};
    jobs_per_user_ = dice_.among({unlimited, unlimited, Amount{2}});
    if (jobs_per_user_ != unlimited)
      options_.rules.associations = {
          {.account = "root", .per_user = {{Measure::jobs, jobs_per_user_}}}};
    for (int nodes = dice_.from(2, 5); nodes > 0; --nodes) nodes_[next_node_++] = Status::up;
    restart();
  }

  void step() {
    const Time due = scheduler_->next_wakeup();
    // The host is sometimes late.
    const Time next = now_ + Duration{dice_.from(0, 8)};
    now_ = dice_.one_in(10) ? next : std::min(next, due);
    may_slip_ = now_ > due;
    end_jobs();
    for (int events = dice_.from(0, 3); events > 0; --events) happen();
    run_passes();
  }

  // The world calms down: all nodes come up, and nothing more arrives or fails.
  void drain() {
    is_calm_ = true;
    for (const auto& [node, status] : nodes_) set_status(node, Status::up);
    for (int instants = 0; !jobs_.empty() && !testing::Test::HasFailure(); ++instants) {
      ASSERT_LT(instants, 10'000);
      Time next = scheduler_->next_wakeup();
      for (const auto& [id, job] : jobs_)
        if (job.runs) next = std::min(next, job.end);
      ASSERT_LT(next, horizon) << "job " << number_of(jobs_.begin()->first)
                               << " would wait for ever";
      now_ = std::max(now_, next);
      may_slip_ = false;
      end_jobs();
      run_passes();
    }
    EXPECT_TRUE(cluster().ledger().bookings().empty());
    EXPECT_TRUE(cluster().graph().down_vertices().empty());
  }

 private:
  const Cluster& cluster() const { return scheduler_->cluster(); }
  void tell(Event event) { scheduler_->handle(now_, std::move(event)); }
  static std::string path_of(int node) { return fmt::format("/cluster0/node{}", node); }
  VertexId vertex_at(const std::string& path) const {
    return cluster().graph().find_path(path).at(0);
  }

  // Under EASY only the head has a reservation, so a change in the order explains its loss.
  void note_reordered() { may_slip_ |= options_.backfill == "easy"; }

  void happen() {
    const int roll = dice_.from(0, 99);
    if (roll < 55) return submit();
    if (roll < 62) return with_job([&](JobId id, WorldJob& job) { cancel(id, job); });
    if (roll < 68) return with_job([&](JobId id, WorldJob& job) { reprioritise(id, job); });
    if (roll < 76) return place_by_others();
    if (roll < 90) return set_status(any_node(), dice_.one_in(3) ? Status::down : Status::up);
    if (roll < 94) return join();
    if (roll < 98) return leave();
    restart();
  }

  template <class Act>
  void with_job(Act act) {
    if (jobs_.empty()) return;
    auto& [id, job] = *std::next(jobs_.begin(), dice_.from(0, int(jobs_.size()) - 1));
    act(id, job);
  }
  int any_node() { return std::next(nodes_.begin(), dice_.from(0, int(nodes_.size()) - 1))->first; }

  void submit() {
    const int count = dice_.from(1, 4);
    WorldJob job =
        dice_.among<WorldJob>({{fmt::format("node={}{{x}}", count), count},
                               {fmt::format("node={}/slot/[core=2;memory=3]", count), count},
                               {fmt::format("slot={}/[core;memory=1]", count), (count + 2) / 3}});
    job.submit = {.job = JobId{++last_job_},
                  .estimate = Duration{dice_.from(1, 40)},
                  .key = dice_.one_in(6) ? -double(last_job_) : 100.0 + last_job_,
                  .queue = dice_.among({"", "", "debug"}),
                  .owner = {dice_.among({"a", "b", "c"})},
                  .not_before = dice_.one_in(8) ? now_ + Duration{dice_.from(1, 20)} : epoch,
                  .submitted = now_,
                  .eviction_key = dice_.one_in(2) ? std::optional(1.0) : std::nullopt};
    if (job.submit.key < 0) note_reordered();
    enqueue(jobs_[job.submit.job] = job);
  }

  void enqueue(const WorldJob& job) {
    event::Submit submit = job.submit;
    submit.request = cluster().request(read_shape(job.shape));
    if (job.fewest_nodes > std::ssize(nodes_)) too_large_.insert(submit.job);
    tell(std::move(submit));
  }

  void cancel(JobId id, WorldJob& job) {
    if (too_large_.contains(id)) return;
    ++seen_["cancels"];
    tell(event::Cancel{id});
    job.is_cancelled = true;
    job.end = std::min(job.end, now_ + Duration{3});
    if (!job.runs) jobs_.erase(id);
  }

  void reprioritise(JobId id, WorldJob& job) {
    if (too_large_.contains(id)) return;
    note_reordered();
    tell(event::Reprioritise{id, job.submit.key = dice_.from(0, 100)});
  }

  void place_by_others() {
    ++seen_["jobs placed by others"];
    const std::string node = path_of(any_node());
    WorldJob job{.submit = {.job = JobId{++last_job_}},
                 .is_foreign = true,
                 .runs = true,
                 .end = now_ + Duration{dice_.from(1, 30)}};
    job.holdings = {{fmt::format("{}/core{}", node, dice_.from(0, cores_per_node - 1)), 0},
                    {node + "/memory0", dice_.from(1, 3) * parts_per_unit}};
    adopt(jobs_[job.submit.job] = job);
  }

  void adopt(const WorldJob& job) {
    event::Adopt adopt{.job = job.submit.job,
                       .end = dice_.one_in(3) ? horizon : now_ + Duration{dice_.from(0, 30)},
                       .owner = job.submit.owner};
    for (const auto& [path, part] : job.holdings)
      adopt.claims.push_back({cluster().tree().position_of(vertex_at(path)),
                              part > 0 ? Hold::part : Hold::held, part});
    may_slip_ = true;
    tell(std::move(adopt));
  }

  void set_status(int node, Status status) {
    may_slip_ |= status == Status::down;
    nodes_[node] = status;
    tell(event::SetStatus{{vertex_at(path_of(node))}, status});
  }

  static void add_node(GraphBuilder& builder, VertexId root, int id) {
    const auto add = [&](VertexId parent, const Kind& kind, int number) {
      const VertexId vertex = builder.add_vertex(builder.kind(kind), number);
      builder.add_edge(SubsystemId{0}, parent, vertex);
      return vertex;
    };
    const VertexId node = add(root, {builder.type("node"), "node"}, id);
    for (int core = 0; core < cores_per_node; ++core)
      add(node, {builder.type("core"), "core"}, core);
    add(node, {builder.type("memory"), "memory", memory_per_node / parts_per_unit, "GB", true}, 0);
  }

  void join() {
    ++seen_["joins"];
    GraftBuilder builder(cluster().graph());
    nodes_[next_node_] = Status::up;
    add_node(builder, builder.stand_in(cluster().graph().root(SubsystemId{0})), next_node_++);
    tell(TopologyChange{std::move(builder).build()});
  }

  void leave() {
    if (nodes_.size() == 1) return;
    ++seen_["leaves"];
    const int node = any_node();
    nodes_.erase(node);
    may_slip_ = true;
    tell(TopologyChange{.leaving = {vertex_at(path_of(node))}});
    for (auto& [id, job] : jobs_) {
      std::erase_if(job.holdings,
                    [&](const auto& held) { return held.first.starts_with(path_of(node) + "/"); });
      if (!job.runs && job.fewest_nodes > std::ssize(nodes_)) too_large_.insert(id);
    }
  }

  // A new scheduler learns all that it needs from events.
  void restart() {
    ++seen_["restarts"];
    GraphBuilder builder;
    const VertexId root = builder.add_vertex(builder.kind({builder.type("cluster"), "cluster"}), 0);
    builder.set_root(builder.subsystem(containment), root);
    for (const auto& [node, status] : nodes_) add_node(builder, root, node);
    scheduler_.emplace(Cluster(std::move(builder).build(), {.policy = policy_, .verify = true}),
                       options_);
    too_large_.clear();
    for (const auto& [node, status] : nodes_) set_status(node, status);
    for (auto& [id, job] : jobs_) {
      job.promised = horizon;
      job.is_foreign = job.runs;
      job.runs ? adopt(job) : enqueue(job);
    }
  }

  void end_jobs() {
    std::erase_if(jobs_, [&](const auto& each) {
      const bool ends = each.second.runs && each.second.end <= now_;
      if (ends) tell(event::Ended{each.first});
      return ends;
    });
    for (const auto& [id, job] : jobs_)
      if (job.runs && cluster().ledger().find(id)->plan.window.end <= now_) {
        ++seen_["overruns"];
        may_slip_ = true;
      }
  }

  void run_passes() {
    // Usage moves the order by itself, and so does a job that a limit or its time lets in.
    const auto may_go_now = [&](const auto& each) {
      return !each.second.runs && each.second.submit.not_before > passed_ &&
             each.second.submit.not_before <= now_;
    };
    if (options_.rules.weights.fair_share > 0 || jobs_per_user_ != unlimited ||
        std::ranges::any_of(jobs_, may_go_now))
      note_reordered();
    passed_ = now_;
    int passes = 0;
    do {
      ASSERT_LT(++passes, 1000) << "the passes do not end";
      const std::size_t searches = dice_.among({1, 3, 1000});
      failed_.clear();
      for (const Decision& decision : scheduler_->pass(now_, {searches}))
        std::visit([this](const auto& each) { this->check(each); }, decision);
      for (const JobId id : failed_) requeue(id);
    } while (scheduler_->next_wakeup() <= now_ && !testing::Test::HasFailure());
    check_the_whole();
  }

  void check(const decision::Start& start) {
    WorldJob& job = jobs_.at(start.job);
    ASSERT_FALSE(job.runs);
    EXPECT_GE(now_, job.submit.not_before);
    EXPECT_TRUE(may_slip_ || now_ <= job.promised);
    seen_["reservations kept"] += job.promised < horizon ? 1 : 0;
    const Tree& tree = cluster().tree();
    Holdings holdings;
    for_each_listed(tree, cluster().ledger().find(start.job)->plan.claims, [&](const Claim& claim) {
      if (!tree.class_of(claim.place).is_leaf()) return;
      const Amount whole = tree.class_of(claim.place).divisible ? memory_per_node : 0;
      holdings[*cluster().graph().path(SubsystemId{0}, tree.vertex(claim.place))] =
          claim.hold == Hold::part ? claim.part : whole;
    });
    std::set<int> nodes;
    for (const auto& [path, part] : holdings) {
      const int node = *nodes.insert(std::stoi(path.substr(path_of(0).size() - 1))).first;
      EXPECT_EQ(nodes_.at(node), Status::up) << path;
      check_room(path, part);
    }
    EXPECT_GE(std::ssize(nodes), job.fewest_nodes);
    const auto is_a_fellow = [&](const auto& each) {
      return each.second.runs && !each.second.is_foreign &&
             each.second.submit.owner == job.submit.owner;
    };
    EXPECT_LT(std::ranges::count_if(jobs_, is_a_fellow), jobs_per_user_);

    job.runs = true;
    job.promised = horizon;
    job.holdings = std::move(holdings);
    const Amount estimate = job.submit.estimate.count();
    job.end =
        now_ + Duration{dice_.among({estimate, estimate, 1 + estimate / 2, 2 * estimate + 1})};
    if (!is_calm_ && dice_.one_in(12)) {
      ++seen_["failed starts"];
      failed_.push_back(start.job);
    }
  }

  void check_room(const std::string& path, Amount part) const {
    for (const auto& [id, other] : jobs_)
      if (const auto held = other.holdings.find(path); other.runs && held != other.holdings.end()) {
        EXPECT_GT(part, 0) << path << " is booked twice, by job " << number_of(id) << " too";
        part += held->second;
      }
    EXPECT_LE(part, memory_per_node) << path;
  }

  void check(const decision::Reserve& reserve) {
    const auto job = jobs_.find(reserve.job);
    if (job == jobs_.end()) return;  // it has been cancelled
    if (reserve.start > job->second.promised) {
      ++seen_["slips"];
      EXPECT_TRUE(may_slip_) << "job " << number_of(reserve.job) << " slips for no reason";
    }
    job->second.promised = reserve.start;
  }

  void check(const decision::Evict& evict) {
    ++seen_["evictions"];
    const WorldJob& job = jobs_.at(evict.job);
    EXPECT_TRUE(job.runs && job.submit.eviction_key && !job.is_foreign);
    failed_.push_back(evict.job);
  }

  void check(const decision::Reject& reject) {
    ++seen_["rejections"];
    EXPECT_EQ(too_large_.erase(reject.job), 1) << reject.cause;
    jobs_.erase(reject.job);
  }

  void requeue(JobId id) {
    WorldJob& job = jobs_.at(id);
    job.runs = false;
    job.submit.not_before = now_ + Duration{dice_.from(0, 5)};
    note_reordered();
    tell(event::Requeue{id, job.submit.not_before});
    if (job.is_cancelled)
      jobs_.erase(id);
    else if (job.fewest_nodes > std::ssize(nodes_))
      too_large_.insert(id);
  }

  void check_the_whole() {
    EXPECT_EQ(cluster().ledger().audit(), std::nullopt);
    EXPECT_TRUE(too_large_.empty());
    ASSERT_EQ(scheduler_->job_count(), jobs_.size()) << "a job is lost, or is not forgotten";
    for (const auto& [id, job] : jobs_) {
      if (job.runs) continue;
      EXPECT_GT(job.promised, now_) << "job " << number_of(id) << " has missed its reservation";
      // EASY and greedy let no job wait that could start beside the reservations.
      if (options_.backfill == "none" || options_.backfill == "conservative" ||
          job.promised < horizon || job.submit.not_before > now_ || jobs_per_user_ != unlimited)
        continue;
      const Duration length = options_.backfill == "easy" ? job.submit.estimate : horizon - epoch;
      EXPECT_FALSE(cluster().find(cluster().request(read_shape(job.shape)), {length}, When::now))
          << "job " << number_of(id) << " waits although it fits";
    }
  }

  Dice dice_;
  Seen& seen_;
  std::string policy_;
  SchedulerOptions options_;
  Amount jobs_per_user_;
  std::optional<Scheduler> scheduler_;
  Time now_ = epoch, passed_ = epoch;
  std::map<int, Status> nodes_;
  std::map<JobId, WorldJob> jobs_;
  std::set<JobId> too_large_;  // and about to be rejected
  std::vector<JobId> failed_;  // in this pass
  int next_node_ = 0, last_job_ = 0;
  bool may_slip_ = false;  // something has happened in this instant that explains a later start
  bool is_calm_ = false;
};

using HostileWorld = testing::TestWithParam<std::string>;

TEST_P(HostileWorld, NeverMakesTheSchedulerBookTwiceLoseAJobOrBreakItsWord) {
  Seen seen;
  const std::uint64_t first = first_seed_for(GetParam());
  for (std::uint64_t seed = first; seed < first + seed_count(60); ++seed) {
    World world(seed, GetParam(), seen);
    for (int step = 0; step < 100; ++step) {
      world.step();
      ASSERT_FALSE(HasFailure()) << "seed " << seed << ", step " << step;
    }
    world.drain();
    ASSERT_FALSE(HasFailure()) << "seed " << seed;
  }
  std::vector<std::string> cases{"cancels",  "jobs placed by others", "joins",     "leaves",
                                 "restarts", "failed starts",         "evictions", "rejections"};
  if (GetParam() == "easy" || GetParam() == "conservative")
    cases.insert(cases.end(), {"overruns", "slips", "reservations kept"});
  for (const std::string& each : cases) EXPECT_GT(seen[each], 10) << each;
}

INSTANTIATE_TEST_SUITE_P(Backfills, HostileWorld,
                         testing::Values("none", "easy", "conservative", "greedy"));

}  // namespace
}  // namespace canopy
