// Replays a job log. These calls share no state, so any number of threads may make them at once.
// They throw InputError for bad input, and pass on what a caller's function throws.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "match/schedule/cluster.hpp"
#include "match/schedule/priority/orders.hpp"
#include "resource/error.hpp"
#include "utils/sim/logs/records.hpp"

namespace canopy::sim {

struct Machine;

struct BlockOptions {
  Amount workers_per_block = 1, init_blocks = 0, min_blocks = 0, max_blocks = 1;
  double parallelism = 1;
  Amount launch_delay = 1, strategy_period = 1, max_idletime = 0;  // in seconds
  Amount first_block_id = 0;
};

// The choices of one run.
struct Options {
  std::string jobs, machine, capacity;  // paths
  // Texts in memory, by the names that stand for them in place of paths.
  std::map<std::string, std::shared_ptr<const std::string>> texts;
  JobLogOptions log;
  std::optional<Amount> processors;
  double load = 1;

  std::string queue_order = "fifo";
  QueueKey queue_key;  // if set, it stands in for queue_order; a sweep calls it from its threads
  std::string backfill = "easy";
  std::string match_policy = "lonode";
  NodeRanking ranking;  // likewise for match_policy
  std::uint64_t rng = 0;
  std::string gpu_type_match = "exact", gpu_shares = "device", victim_order = "none";
  std::optional<BlockOptions> blocks;
  std::optional<bool> scale;  // either value turns on the model of frequency and energy

  // These win over slurm.conf.
  std::optional<double> weight_age, weight_fairshare, weight_job_size, weight_partition, weight_qos;
  std::optional<Duration> half_life, max_time;
  std::string associations, qos, maintenance;  // paths
  Duration pass_interval{0};
  std::optional<std::size_t> backfill_depth;
  std::string by;  // the groups for Outcome::groups

  bool verify = false;
  bool keeps_history = false;  // fill Outcome::series and Outcome::waits

  std::set<std::string, std::less<>> given;  // the keys that no default or preset has set
  Input input(const std::string& path) const {
    return {path, texts.contains(path) ? texts.at(path) : nullptr};
  }
  bool insists_on_gpu_models() const {
    return given.contains("gpu_type_match") && gpu_type_match != "any";
  }
};

// Flags, option files, sweeps and other languages all give their options as text.
// These are keys, such as queue_order, with their values. Of two with one key, the later wins.
using Settings = std::vector<std::pair<std::string, std::string>>;

// Applies the preset that `policy` names, then the other settings. Throws InputError for an unknown
// key, a bad value, or choices that do not combine.
Options options_from(const Settings& settings);

// Reads JSON or YAML. Paths in it are relative to the file. Throws InputError.
Settings read_settings(const std::string& path);

// The choices in force, as settings.
Settings describe(const Options& options);

struct OptionRow {
  std::string_view name, value_name, summary;  // the value of a FILE is a path
  // Throws InputError, with the cause alone.
  void (*apply)(Options& options, std::string_view key, const std::string& value);
};
std::span<const OptionRow> option_table();

// The last, complete run of a job.
struct JobResult {
  Time start, end;                                 // on the log's clock; equal if the job never ran
  std::uint32_t first_share = 0, share_count = 0;  // in Outcome::shares
  std::int32_t mhz = 0;                            // only with Outcome::has_mhz

  bool ran() const { return start < end; }
};

// A job has this many instances on each of `nodes` consecutive nodes of Outcome::node_names.
struct NodeRun {
  std::uint32_t first_node = 0, nodes = 1, instances = 1;
};

struct Figure {
  std::string key;    // in JSON: "avg_wait"
  std::string label;  // in a table: "mean wait"
  enum class Unit : std::uint8_t { count, seconds, ratio, fraction, joules } unit = Unit::count;
  double value = 0;  // a fraction lies between 0 and 1; joules are a model's, and are labelled so
};

// Equal steps of time from the first arrival to the last end. Each value is the mean over its step.
struct Series {
  struct Use {
    std::string type;              // "core", "gpu", "memory"
    std::vector<double> fraction;  // of what the machine had during the step
  };

  Time start;
  Duration step{1};
  std::vector<double> queue_length;  // at most a thousand values
  std::vector<Use> use;
};

// "too few free gpus", and the waiting that was put down to it, in job-seconds. It is an estimate
// from samples of the queue.
struct WaitCause {
  std::string cause;
  double seconds = 0;
};

// A tally of jobs that names the first few.
struct JobTally : Tally {
  static constexpr std::size_t most_ids = 5;

  std::vector<std::string> ids;
};

struct Group {
  std::string name;
  std::vector<Figure> totals;  // those of Outcome that come from the jobs alone
};

// Why a job of a snapshot waits, or why it has no start.
struct Expectation {
  std::uint32_t job;
  std::string reason;
};

// What one run gives: the value that the tables, files and reports are made from.
struct Outcome {
  // The options that a sweep has set, as key and value, in the order given. Empty for a lone run.
  std::vector<std::pair<std::string, std::string>> swept;
  // The choices in force, the swept ones included: {"backfill", "easy"}.
  std::vector<std::pair<std::string, std::string>> options;

  std::vector<std::string> unused_node_columns, unused_capacity_columns;
  bool lacks_gpu_models = false;  // jobs name some, which do not count as the machine has none

  std::shared_ptr<const JobLog> log;
  // Each has one entry for each job of the log. Arrivals differ from the log's under --load.
  std::vector<Time> arrivals;
  std::vector<JobResult> jobs;
  std::vector<NodeRun> shares;          // those of one job are in node order
  std::vector<std::string> node_names;  // in node order; elastic blocks in the order requested
  bool has_mhz = false;

  // In order: jobs, finished, avg_jct, avg_wait, p95_wait, avg_bounded_slowdown, makespan, then
  // utilisation_TYPE for each type, stranded_gpus if jobs take GPUs, then those of the choices in
  // force, such as evictions. Last come recorded_avg_wait and wait_rank_correlation, if the log
  // records starts.
  std::vector<Figure> totals;
  // The log has its own tallies, of what does not depend on the machine.
  std::vector<JobTally> never_ran;     // "3 that follow a job that never ran"
  std::vector<JobTally> approximated;  // "9 of which only the CPUs count on a pool"
  std::vector<Tally> unlisted;         // "4 of the QOS 'long'", which the site's files lack
  std::vector<std::string> not_modelled;

  std::string by;
  std::vector<Group> groups;
  std::vector<Expectation> forecast;  // the first to start first

  // Only if a report is asked for.
  Series series;
  std::vector<WaitCause> waits;  // the largest first

  std::span<const NodeRun> shares_of(const JobResult& job) const {
    return std::span(shares).subspan(job.first_share, job.share_count);
  }
};

// Each is optional. `job` is a position in the log.
struct Observer {
  std::function<void()> job_done;  // it has finished, or is known never to run
  std::function<void(std::uint32_t job, Time start)> job_reserved;
};

// Reads the files that the options name.
Outcome simulate(const Options& options, const Observer& observer = {});
// For a log and a machine that are at hand.
Outcome simulate(const Options& options, std::shared_ptr<const JobLog> log, const Machine& machine,
                 const Observer& observer = {});

// What has happened in one second. Jobs are positions in the log.
struct Instant {
  Time time = epoch;
  std::vector<std::uint32_t> ended, queued, started, evicted;
};

class Simulation;

// A run that goes from one instant to the next, and can be looked at in between. Once a step has
// thrown, it can only be looked at.
class Replay {
 public:
  // Reads the files that the options name.
  explicit Replay(const Options& options, Observer observer = {});
  ~Replay();

  // Nothing once the run is over.
  std::optional<Time> next_time();
  // Goes to that time. The result lasts until the next step.
  const Instant& step();
  // Takes the steps that are left.
  std::shared_ptr<const Outcome> finish();

  Time now() const;
  const Cluster& cluster() const;
  // It has the log, and the times of the jobs that have started, but as yet no totals.
  const Outcome& outcome() const;
  // Both by rising position. The ledger has a job under its position.
  std::vector<std::uint32_t> waiting() const;
  std::vector<std::uint32_t> running() const;
  // "too few free gpus". Throws InputError for a job that does not wait.
  std::string why_waits(std::uint32_t job);

 private:
  void begin_step();

  std::unique_ptr<const Machine> machine_;
  std::unique_ptr<Simulation> simulation_;
  bool is_in_a_step_ = false, is_summed_up_ = false;
};

// One option, and the values that a sweep gives it.
struct Axis {
  std::string key;
  std::vector<std::string> values;
};
// Reads "backfill=none,easy".
Axis parse_axis(std::string_view text);

// Every combination of the axes, with the last varying fastest. With no axes it is one run.
class Sweep {
 public:
  // Checks the options of all runs, and reads each log once. `adjust` is called on each run's
  // options, for what has no setting.
  Sweep(const Settings& settings, std::span<const Axis> axes,
        const std::function<void(Options&)>& adjust = {});

  // Over all runs.
  std::size_t job_count() const;
  // The outcomes, and the error if there is one, do not depend on the number of threads. The
  // observer is called from all of them.
  std::vector<Outcome> run(unsigned threads, const Observer& observer = {}) const;

 private:
  struct Run {
    Settings swept;
    Options options;
    std::shared_ptr<const JobLog> log;
    std::shared_ptr<const Machine> machine;
  };

  void load_inputs(Run& run) const;

  std::vector<Run> runs_;
};

}  // namespace canopy::sim
