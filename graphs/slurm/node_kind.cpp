#include "graphs/slurm/node_kind.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "graphs/vertex_product.hpp"
#include "resource/text/names.hpp"
#include "resource/text/split.hpp"

namespace canopy::slurm {
namespace {

// clang-format off
enum NodeField {
  boards, sockets, cores_per_socket, threads_per_core, cpus, core_spec_count, cpu_spec_list,
  real_memory, mem_spec_limit, gres, features, state, topology, gres_name
};
constexpr Key node_keys[] = {
  {"Boards"}, {"Sockets", "SocketsPerBoard"}, {"CoresPerSocket"}, {"ThreadsPerCore"},
  {"CPUs", "Procs", true}, {"CoreSpecCount"}, {"CpuSpecList"},
  {"RealMemory"}, {"MemSpecLimit"}, {"Gres"}, {"Features", "Feature"}, {"State"}, {"Topology"},
  {"Name"}
};
// clang-format on

constexpr std::string_view up_states[] = {"unknown",   "idle",  "cloud", "external",
                                          "allocated", "mixed", "busy"};
constexpr std::string_view down_states[] = {"down", "drain", "fail", "failing", "future", "error"};

std::size_t count_or_one(const std::optional<Setting>& setting) {
  if (!setting) return 1;
  const std::size_t count = setting->number(1);
  if (count > limits::vertices) setting->fail(fmt::format("the limit is {}", limits::vertices));
  return count;
}

// How many parts of this many cores the CPUs make. They count threads, or else cores.
std::size_t parts_of(const Settings& given, std::size_t cores) {
  const std::size_t total = count_or_one(given[cpus]);
  for (const std::size_t part :
       {vertex_product(cores, count_or_one(given[threads_per_core])), cores})
    if (total % part == 0) return total / part;
  given[cpus]->fail(fmt::format(
      "{} does not divide evenly into sockets and cores: give Sockets and CoresPerSocket", total));
}

void read_cores(const Settings& given, bool allocates_sockets, NodeKind& kind) {
  kind.sockets = vertex_product(count_or_one(given[boards]), count_or_one(given[sockets]));
  kind.cores_per_socket = count_or_one(given[cores_per_socket]);
  if (!given[cpus]) return;
  count_or_one(given[cpus]);
  // For CPUs alone Slurm assumes sockets of one core. That matters only where jobs get whole
  // sockets, and elsewhere one socket makes half as many vertices.
  if (!given[cores_per_socket] && (given[sockets] || !allocates_sockets))
    kind.cores_per_socket = parts_of(given, kind.sockets);
  else if (!given[sockets])
    kind.sockets *= parts_of(given, vertex_product(kind.sockets, kind.cores_per_socket));
}

// CPUs are threads, unless the line counts no more of them than there are cores.
std::size_t cpus_per_core(const Settings& given, const NodeKind& kind) {
  const bool counts_cores = given[cpus] && count_or_one(given[cpus]) <= kind.cores();
  return counts_cores ? 1 : count_or_one(given[threads_per_core]);
}

Idset cores_of_cpus(const Setting& list, std::int64_t threads) try {
  std::vector<IdRange> cores;
  for_each_piece(list.value, ',', [&](std::string_view piece) {
    const IdRange ids = parse_id_range(piece);
    cores.push_back({ids.first / threads, ids.last / threads});
  });
  return Idset(std::move(cores));
} catch (const InputError& error) {
  list.fail(error.what());
}

void read_system_cores(const Settings& given, NodeKind& kind) {
  if (const auto& list = given[cpu_spec_list]; list && !list->value.empty()) {
    kind.system_cores = cores_of_cpus(*list, std::int64_t(kind.cpus_per_core));
    if (std::size_t(kind.system_cores.ranges().back().last) >= kind.cores())
      list->fail(fmt::format("it names a CPU past the node's {} cores", kind.cores()));
  } else if (const auto& count = given[core_spec_count]) {
    kind.system_core_count = count->number(0);
    if (kind.system_core_count >= kind.cores())
      count->fail(fmt::format("it leaves none of the node's {} cores", kind.cores()));
  }
}

void read_memory(const Settings& given, NodeKind& kind) {
  constexpr std::int64_t most = std::int64_t{1} << 40;
  if (const auto& total = given[real_memory]) {
    kind.mebibytes = total->number(0);
    if (kind.mebibytes > most) total->fail(fmt::format("the limit is {} MiB", most));
  }
  if (const auto& kept = given[mem_spec_limit]) {
    if (kept->number(0) > kind.mebibytes)
      kept->fail(fmt::format("it is more than the RealMemory of {}", kind.mebibytes));
    kind.mebibytes -= kept->number(0);
  }
}

NodeKind kind_of(const Settings& given, bool allocates_sockets) {
  if (given[gres_name])
    given[gres_name]->fail("this is a line of gres.conf; load the slurm.conf beside it");
  NodeKind kind;
  read_cores(given, allocates_sockets, kind);
  kind.cpus_per_core = cpus_per_core(given, kind);
  read_system_cores(given, kind);
  read_memory(given, kind);
  if (given[gres]) kind.gres = read_gres(*given[gres]);
  kind.topology = given[topology];
  if (given[features])
    for_each_piece(given[features]->value, ',', [&](std::string_view feature) {
      if (!feature.empty()) kind.features.push_back(feature);
    });
  kind.is_down = given[state] && is_down_state(*given[state]);
  return kind;
}

}  // namespace

bool NodeKind::is_for_jobs(std::size_t core) const {
  // Slurm takes the last core of each socket, from the last socket down, and then goes round again.
  const std::size_t round = cores_per_socket - 1 - core % cores_per_socket;
  const std::size_t turn = round * sockets + (sockets - 1 - core / cores_per_socket);
  return turn >= system_core_count && !system_cores.contains(std::int64_t(core));
}

void NodeKindReader::set_defaults(const ConfigLine& line) {
  defaults_ = line.settings(node_keys, defaults_);
}

NodeKind NodeKindReader::read(const ConfigLine& line) const {
  return kind_of(line.settings(node_keys, defaults_), allocates_sockets_);
}

bool is_down_state(const Setting& state) {
  const std::string name = lower_case(state.value);
  if (std::ranges::count(up_states, name) > 0) return false;
  if (std::ranges::count(down_states, name) > 0 || name.starts_with("drain")) return true;
  std::vector<std::string_view> known(std::begin(up_states), std::end(up_states));
  known.insert(known.end(), std::begin(down_states), std::end(down_states));
  state.fail(unknown_name("state", state.value, known));
}

}  // namespace canopy::slurm
