// What the simulator reads: jobs, nodes and changes of capacity, as plain records. Every reader
// takes a plain or a gzip file, and throws InputError with the file, the line and the column.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "match/schedule/priority/site_rules.hpp"

namespace canopy {
struct Jobspec;
}

namespace canopy::sim {

// A file, or a text in memory that goes by the name of one.
struct Input {
  Input(std::string path, std::shared_ptr<const std::string> text = {})
      : path(std::move(path)), text(std::move(text)) {}
  Input(const char* path) : path(path) {}

  std::string path;
  std::shared_ptr<const std::string> text;
};

// CPUs and GPUs are counted in hundredths.
inline constexpr Amount hundredths_in_one = 100;

// What one row of sacct asks for, in Slurm's terms. Amounts are whole ones, and totals over its
// nodes.
struct SlurmComponent {
  Amount nodes = 0;  // 0 if the log does not say
  Amount cpus = 0, gpus = 0;
  Amount memory = 0;                     // in MiB
  bool takes_all_memory = false;         // of each of its nodes
  std::string gpu_models;                // joined by '|'
  bool asked_for_models = true;          // else the log only says that it got them
  std::string partitions;                // joined by ','
  std::string features;                  // as for sbatch --constraint, and well formed
  std::map<std::string, Amount> others;  // "shard", "fpga" or "license/ansys"

  friend bool operator==(const SlurmComponent&, const SlurmComponent&) = default;
};

// What a job asks for. Jobs that ask for the same share one Demand.
struct Demand {
  enum class Layout : std::uint8_t {
    instances,   // each lies on one node, which it may share with others of the job (CSV, Alibaba)
    nodes,       // each instance has a node to itself within the job (sacct)
    processors,  // one instance, whose CPUs may come from any nodes (SWF, sacct without NNodes)
    jobspec,     // only `jobspec` says what is asked for
  };

  Layout layout = Layout::instances;
  Amount instances = 1;
  Amount cpus = 0, gpus = 0;  // for each instance, in hundredths
  Amount memory = 0;          // for each instance, in MiB
  // For the whole job, in hundredths. It is less than instances * cpus where sacct's NCPUS does
  // not divide by NNodes.
  Amount total_cpus = 0;
  std::string gpu_type;  // as written: empty, "CPU", a model, or models joined by '|'
  // Its `file` names the log and the first line that holds it. Its duration is not to be used:
  // that is in the estimate of each job.
  std::shared_ptr<const Jobspec> jobspec;
  // Only from sacct: one, or those of a heterogeneous job. They decide the placement, and the
  // amounts above only sum them up.
  std::vector<SlurmComponent> components;

  bool asks_for_memory() const {
    return memory > 0 || std::ranges::any_of(components, &SlurmComponent::takes_all_memory);
  }
  // For the whole job, in hundredths.
  Amount total_gpus() const {
    Amount total = components.empty() ? gpus * instances : 0;
    for (const SlurmComponent& component : components) total += component.gpus * hundredths_in_one;
    return total;
  }

  friend bool operator==(const Demand&, const Demand&) = default;
};

struct LoggedJob {
  std::int64_t id = 0;  // see JobLog::names
  Time submit;
  Duration duration{};  // at least a second
  // The duration if the log has no estimate. Only in a jobs CSV can it be below the duration.
  Duration estimate{};
  std::uint32_t demand = 0;  // in JobLog::demands
  std::uint32_t line = 0;
  std::uint32_t owner = 0;  // in JobLog::owners
  std::int32_t recorded_wait =
      -1;  // in seconds from submission to its real start, if that is known
};

// A log that starts this late counts seconds since 1970.
constexpr bool is_on_the_calendar(Time first) { return first >= epoch + std::chrono::years{10}; }

// A log as the state of a site at one moment. Its jobs are those that run, which have a recorded
// wait, and those that wait. Each is taken to run until its time limit.
struct Snapshot {
  // In JobLog::holds, for a job that is held or follows another. The log does not say for how long.
  static constexpr Duration held = horizon - epoch;

  struct Use {
    std::uint32_t owner;
    Amount cpus;
    Window when;
  };

  Time now = epoch;
  std::map<std::uint32_t, std::string> node_lists;  // of the jobs that run
  std::vector<Use> past_use;
};

// "355 with no run time": the reason follows the number.
struct Tally {
  std::string reason;
  std::size_t count = 0;
};

struct Dependency {
  std::uint32_t job, after;  // in JobLog::jobs

  friend auto operator<=>(Dependency, Dependency) = default;
};

struct JobLog {
  std::string file;
  std::string_view format;  // a name of job_formats()
  // In the order that breaks ties: by id, but in file order for SWF, for sacct and for ids that are
  // text. This need not be the order of arrival. There is at least one.
  std::vector<LoggedJob> jobs;
  std::vector<Demand> demands;
  std::vector<Owner> owners{1};  // the first has no names
  std::optional<Time> origin;    // the date of time 0, if the log says
  std::optional<Snapshot> snapshot;

  // Each of these has one entry for each job, or none if the log lacks the column.
  std::vector<std::string> names;  // ids that are text; `id` is then the job's position
  // An empty cell is NaN. The lowest priority goes first, so those of sacct are negated.
  std::vector<double> user_dur, group_dur, group_gpu_dur, priority;
  std::vector<Duration> holds;  // from its submission until it may start

  std::vector<Dependency> dependencies;     // by rising `job`, without repeats; cycles are possible
  std::optional<Amount> processors;         // whole ones, from the header of an SWF log
  std::vector<Tally> left_out;              // records that are not among the jobs
  std::vector<Tally> adjusted;              // jobs that differ from their record, as by a cut-off
  std::vector<std::string> unused_columns;  // shown, because one may be a misspelt name
  // Whether the file has these columns, even if they are empty.
  bool has_submit_column = true, has_gpu_column = false, has_model_column = false;
};

struct JobLogOptions {
  std::string format;        // empty: chosen by the file's name and its first lines
  std::string columns;       // "JobID,Submit,...", for sacct output without a header
  bool is_snapshot = false;  // only for sacct
};

JobLog read_jobs(const Input& input, const JobLogOptions& options = {});
std::vector<std::string_view> job_formats();

struct NodeRecord {
  std::string name;
  Amount cpus = 0, gpus = 0;     // in hundredths
  std::optional<Amount> memory;  // in MiB
  std::string gpu_type;
  std::optional<std::int64_t> min_mhz, max_mhz, start_mhz;  // start_mhz is max_mhz unless given
  std::optional<double> idle_watts, max_watts;
  std::uint32_t line = 0;
};

// What was read from a table, and the names of the columns that were not.
template <class Row>
struct Rows {
  std::vector<Row> rows;
  std::vector<std::string> unused_columns;
};

// Whether the name of a machine file ends as that of a table does: .csv or .tsv, also with .gz.
bool is_node_list(std::string_view path);
// A nodes CSV or one of Alibaba's node lists, in file order. There is at least one node, and no two
// have the same name.
Rows<NodeRecord> read_nodes(const Input& input);

struct CapacityChange {
  Time time;
  std::uint32_t node = 0;     // in `nodes`
  Amount cpus = 0, gpus = 0;  // in hundredths, and no more than the node has
};

// By rising time, and in file order within one. Only the name, cpus and gpus of a node are used.
Rows<CapacityChange> read_capacity(const Input& input, std::span<const NodeRecord> nodes);

}  // namespace canopy::sim
