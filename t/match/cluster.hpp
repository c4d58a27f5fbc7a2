// A Cluster over a regular machine, with calls that let tests read as rules.
#pragma once

#include <map>

#include "match/policies/policy.hpp"
#include "match/schedule/cluster.hpp"
#include "resource/graph_builder.hpp"
#include "t/match/requests.hpp"

namespace canopy {

// A level of 0 is left out. Cores, GPUs and pools are counted for each socket, and ids run through
// the node.
struct Layout {
  int racks = 0, nodes = 2, sockets = 0, cores = 2, gpus = 0;
  std::vector<Amount> pools{};  // of memory, in GB
  bool divisible = false;       // GPUs and pools
};

inline Graph regular_machine(const Layout& layout) {
  GraphBuilder builder;
  const SubsystemId containment = builder.subsystem("containment");
  std::map<std::string, std::int64_t> next_ids;
  std::int64_t rank = -1;
  const auto add = [&](VertexId parent, const std::string& type, Amount size = 1) {
    const bool divisible = layout.divisible && (type == "memory" || type == "gpu");
    const Kind kind{builder.type(type), type, size, type == "memory" ? "GB" : "", divisible};
    const VertexId vertex = builder.add_vertex(builder.kind(kind), next_ids[type]++, rank);
    if (parent != no_vertex) builder.add_edge(containment, parent, vertex);
    return vertex;
  };
  const VertexId cluster = add(no_vertex, "cluster");
  builder.set_root(containment, cluster);
  for (int r = 0; r < std::max(layout.racks, 1); ++r) {
    rank = -1;
    const VertexId rack = layout.racks > 0 ? add(cluster, "rack") : cluster;
    for (int n = 0; n < layout.nodes; ++n) {
      rank = next_ids["node"];
      for (const char* inner : {"socket", "core", "gpu", "memory"}) next_ids[inner] = 0;
      const VertexId node = add(rack, "node");
      for (int s = 0; s < std::max(layout.sockets, 1); ++s) {
        const VertexId socket = layout.sockets > 0 ? add(node, "socket") : node;
        for (int c = 0; c < layout.cores; ++c) add(socket, "core");
        for (int g = 0; g < layout.gpus; ++g) add(socket, "gpu");
        for (const Amount size : layout.pools) add(socket, "memory", size);
      }
    }
  }
  return std::move(builder).build();
}

class TestCluster : public Cluster {
 public:
  using Cluster::Cluster;
  explicit TestCluster(const Layout& layout, std::string policy = "low", bool flexible = false)
      : Cluster(regular_machine(layout), {std::move(policy), flexible}) {}

  std::optional<Placement> match(const Jobspec& jobspec, When when = When::now) const {
    return find(request(jobspec), timing_of(jobspec), when);
  }

  std::optional<Placement> place(const Jobspec& jobspec, When when = When::now) {
    auto placement = match(jobspec, when);
    if (placement) commit(jobspec, placement->plan);
    return placement;
  }

  void commit(const Jobspec& jobspec, const Plan& plan) {
    book(JobId{++last_job}, plan);
    confirm(JobId{last_job}, request(jobspec));
  }

  void mark(VertexId vertex, Status status) { set_status({&vertex, 1}, status); }

  // Ends the jobs whose time is up, as the shell does.
  void pass_time(Duration duration) {
    advance(now() + duration);
    for (auto end = ledger().first_end(); end && end->first <= now(); end = ledger().first_end())
      release(end->second);
  }

  // What the job holds, as in "node0/core1 node1! node2/gpu0:250", or "no match". A mark stands for
  // a whole subtree, and a number for thousandths.
  std::string allocate(const Jobspec& jobspec) {
    const auto placement = place(jobspec);
    if (!placement) return "no match";
    std::string text;
    for (const Claim& claim : placement->plan.claims) {
      if (claim.hold == Hold::shared) continue;
      const TreePosition node = tree().node_above(claim.place);
      text += (text.empty() ? "" : " ") + (node == nowhere ? "" : name(node) + "/");
      text += name(claim.place) + (claim.hold == Hold::whole ? "!" : "");
      if (claim.hold == Hold::part) text += ":" + std::to_string(claim.part);
    }
    return text;
  }
  std::string allocate(Entries resources) { return allocate(job(std::move(resources))); }

  // The start, or -1.
  std::int64_t reserve(Entries resources, std::int64_t seconds) {
    const auto placement = place(job(std::move(resources), Duration{seconds}), When::now_or_later);
    return placement ? seconds_of(placement->plan.window.start) : -1;
  }

  bool could_ever_fit(Entries resources) const {
    return is_satisfiable(request(job(std::move(resources))));
  }

  VertexId at(std::string_view path) const { return graph().find_path(path).at(0); }
  std::string name(TreePosition position) const { return graph().name(tree().vertex(position)); }

  std::int64_t last_job = 0;
};

}  // namespace canopy
