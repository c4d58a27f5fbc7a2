// The scheduler under a host that is not the simulator: tasks go to Parsl's managers, step by step.
#include <gmock/gmock.h>

#include <filesystem>

#include "match/policies/nodes.hpp"
#include "match/schedule/scheduler.hpp"
#include "resource/graft_builder.hpp"
#include "resource/text/document.hpp"
#include "resource/text/file.hpp"

namespace canopy {
namespace {

using Deliveries = std::vector<std::pair<std::string, std::int64_t>>;  // manager and task

Graph lone_root() {
  GraphBuilder builder;
  const KindId cluster = builder.kind({builder.type("cluster"), "cluster"});
  builder.set_root(builder.subsystem(containment), builder.add_vertex(cluster, 0));
  return std::move(builder).build();
}

class Interchange {
 public:
  explicit Interchange(std::string_view selector)
      : scheduler_(Cluster(lone_root(), {std::string(selector)}),
                   {.backfill = "greedy", .rejects_unsatisfiable = false}) {}

  void follow(const Value& step) {
    const std::string_view op = step.required("op").text();
    if (op == "register")
      attach(step);
    else if (op == "submit")
      submit(JobId{step.required("task").integer()}, step.find("priority"));
    else if (op == "finish")
      scheduler_.handle(epoch, event::Ended{JobId{step.required("task").integer()}});
    else if (op == "dispatch")
      dispatch(step.required("expected"));
    else
      hold(step.required("manager").text());
  }

 private:
  void hold(std::string_view manager) {
    const auto nodes = cluster_.graph().find_path("/cluster0/" + std::string(manager));
    scheduler_.handle(epoch, event::SetStatus{{nodes.at(0)}, Status::down});
  }

  void attach(const Value& step) {
    GraftBuilder builder(cluster_.graph());
    const SubsystemId subsystem = builder.subsystem(containment);
    const std::string name(step.required("manager").text());
    const VertexId node =
        builder.add_vertex(builder.kind({builder.type("node"), "node"}), managers_++);
    builder.set_name(node, name);
    builder.set_properties(node, {{"block", std::string(step.required("block").text())}});
    builder.add_edge(subsystem, builder.stand_in(cluster_.graph().root(subsystem)), node);
    const KindId core = builder.kind({builder.type("core"), "core"});
    for (Amount id = 0; id < step.required("capacity").integer(); ++id)
      builder.add_edge(subsystem, node, builder.add_vertex(core, id));
    scheduler_.handle(epoch, TopologyChange{std::move(builder).build()});
  }

  void submit(JobId task, const Value* priority) {
    const double key = priority ? std::stod(std::string(priority->text()))
                                : std::numeric_limits<double>::infinity();
    const Jobspec worker{"task", {{.type = "core", .exclusive = true}}};
    scheduler_.handle(epoch,
                      event::Submit{.job = task, .request = cluster_.request(worker), .key = key});
  }

  void dispatch(const Value& batches) {
    Deliveries expected, delivered;
    for (const Value& batch : batches.items())
      for (const Value& task : batch.required("tasks").items())
        expected.emplace_back(batch.required("manager").text(), task.integer());
    for (const Decision& decision : scheduler_.pass(epoch)) {
      const JobId task = std::get<decision::Start>(decision).job;
      const auto nodes = nodes_of(cluster_.ledger(), cluster_.ledger().find(task)->plan);
      delivered.emplace_back(cluster_.graph().name(cluster_.tree().vertex(nodes.front())),
                             number_of(task));
    }
    EXPECT_EQ(delivered, expected) << "line " << batches.line();
  }

  Scheduler scheduler_;
  const Cluster& cluster_ = scheduler_.cluster();
  std::int64_t managers_ = 0;
};

void replay(Source source) {
  SCOPED_TRACE(source.name);
  const Document document = read_yaml(source);
  Interchange interchange(document.root().required("options").required("selector").text());
  for (const Value& step : document.root().required("steps").items()) interchange.follow(step);
}

TEST(Dispatch, FillsTheNewestBlockFirstAndGivesAHeldManagerNothing) {
  replay({"sample", R"(
    options: {selector: newest-block}
    steps:
      - {op: register, manager: old, block: "9", capacity: 2}
      - {op: register, manager: new, block: "10", capacity: 1}
      - {op: submit, task: 0}
      - {op: submit, task: 1, priority: 5}
      - {op: dispatch, expected: [{manager: new, tasks: [1]}, {manager: old, tasks: [0]}]}
      - {op: hold, manager: old}
      - {op: submit, task: 2}
      - {op: dispatch, expected: []}
      - {op: finish, task: 1}
      - {op: dispatch, expected: [{manager: new, tasks: [2]}]}
      - {op: register, manager: late, block: "11", capacity: 1}
      - {op: hold, manager: late}
      - {op: submit, task: 3}
      - {op: dispatch, expected: []}
  )"});
}

TEST(Dispatch, MakesTheRecordedChoices) {
  const char* const folder = std::getenv("CANOPY_DISPATCH_CASES");
  if (!folder) GTEST_SKIP() << "CANOPY_DISPATCH_CASES names no folder of recorded cases";
  ASSERT_FALSE(std::filesystem::is_empty(folder));
  for (const auto& file : std::filesystem::directory_iterator(folder))
    replay({file.path().native(), read_file(file.path(), 1 << 20)});
}

}  // namespace
}  // namespace canopy
