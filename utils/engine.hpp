// The facade of text over a cluster, with a record of its jobs. The shell and the C interface stand
// on it. A call that throws InputError has changed nothing. Engines share no state that can change,
// so each thread may use its own, and a copy goes its own way.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "match/schedule/cluster.hpp"
#include "resource/error.hpp"

namespace canopy {

class Stopwatch;
struct WholeNodeMemo;

// The formats of sets, by the names that the shell takes. Both throw InputError for any other.
struct SetReader;
struct Writer;
const SetReader& set_reader_named(std::string_view name);  // NOLINT(*-redundant-declaration)
const Writer& writer_named(std::string_view name);         // NOLINT(*-redundant-declaration)

// The six things that can be asked about a jobspec.
enum class Operation : std::uint8_t {
  allocate,
  allocate_with_satisfiability,
  allocate_orelse_reserve,
  satisfiability,
  without_allocating,
  without_allocating_future,
};

struct OperationRules {
  Operation operation;
  std::string_view name;     // followed by a NUL
  std::optional<When> when;  // the start times to try, if it looks for a placement
  bool books;
  bool judges;  // it tells "never" from "not now"
  std::string_view summary;
};

inline constexpr std::array<OperationRules, 6> operations{{
    {Operation::allocate, "allocate", When::now, true, false, "Book resources now"},
    {Operation::allocate_with_satisfiability, "allocate_with_satisfiability", When::now, true, true,
     "Book them now, or say whether the job could ever fit"},
    {Operation::allocate_orelse_reserve, "allocate_orelse_reserve", When::now_or_later, true, true,
     "Book them now, or else at the earliest time"},
    {Operation::satisfiability, "satisfiability", std::nullopt, false, true,
     "Say whether the job fits the idle machine"},
    {Operation::without_allocating, "without_allocating", When::now, false, false,
     "Show what the job would get now"},
    {Operation::without_allocating_future, "without_allocating_future", When::now_or_later, false,
     true, "Show what it would get at the earliest time"},
}};

constexpr const OperationRules& rules_of(Operation operation) {
  return operations[index_of(operation)];
}

constexpr std::optional<Operation> find_operation(std::string_view name) {
  for (const OperationRules& rules : operations)
    if (rules.name == name) return rules.operation;
  return std::nullopt;
}

// A job is pending if its reservation could not begin, and no other time is in sight.
enum class JobState : std::uint8_t { allocated, reserved, canceled, completed, pending };

// "ALLOCATED", "RESERVED", "CANCELED", "COMPLETED" or "PENDING".
std::string_view name_of(JobState state);

struct JobRecord {
  JobId id;
  Time start;
  float match_seconds;
  std::uint32_t source;  // for JobRecords::source_name
  JobState state;

  bool is_booked() const { return state == JobState::allocated || state == JobState::reserved; }
  bool is_live() const { return is_booked() || state == JobState::pending; }
};

// What it takes to plan a matched job anew, for as long as it has not begun.
struct WaitingJob {
  std::string jobspec;  // as text
  bool has_lost_vertices = false;
};
using WaitingJobs = std::map<JobId, WaitingJob>;

struct MatchTimes {
  double least = 0, most = 0, mean = 0;
};

// The ledger forgets a job when it ends. This keeps one small record of every job ever booked.
class JobRecords {
 public:
  // By rising id.
  const std::deque<JobRecord>& all() const { return records_; }
  const JobRecord* find(JobId job) const;
  bool is_live(JobId job) const {
    const JobRecord* record = find(job);
    return record && record->is_live();
  }
  // The name of the jobspec or set that the job came from.
  std::string_view source_name(const JobRecord& record) const { return name(record.source); }
  MatchTimes match_times() const;

  // Replaces the record of a past job with the same id.
  void add(JobId job, JobState state, Time start, std::string_view source, double match_seconds);
  void set_state(JobId job, JobState state, std::optional<Time> start = std::nullopt);
  // Of the reservations, the one that starts first.
  std::optional<std::pair<Time, JobId>> first_reservation() const;
  const std::set<JobId>& pending() const { return pending_; }

 private:
  void index(const JobRecord& record);
  std::size_t position_of(JobId job) const;
  std::string_view name(std::uint32_t number) const;
  std::uint32_t intern(std::string_view text);

  std::deque<JobRecord> records_;
  std::set<std::pair<Time, JobId>> reservations_;
  std::set<JobId> pending_;
  // Every job may come from a file of its own, so a name costs little more than its letters: they
  // stand end to end, and only recent ones are found again. Number 0 is the empty name.
  std::string names_;
  std::vector<std::size_t> name_starts_{0, 0};
  std::array<std::uint32_t, 1024> recent_names_{};  // by hash
};

struct EngineOptions {
  std::string load_format;  // if empty, the extension of the machine's name decides
  std::string load_allowlist;
  std::string subsystems = "CA";
  std::string policy = "first";
  std::string traverser = "simple";
  std::string match_format = "simple";
  std::string prune_filters = "ALL:core,ALL:node";
  std::uint64_t rng = 0;  // the start value of the `random` policy
  bool verify = false;    // repeat every match by the exhaustive search
  NodeRanking ranking{};  // if set, it stands in for the policy, and the engine cannot be saved
};

enum class Verdict : std::uint8_t {
  allocated,
  reserved,
  matched,      // it fits, and the operation does not book
  satisfiable,  // all that `satisfiability` says of a request that fits
  no_match,
  unsatisfiable,  // only from an operation that judges
};

struct Answer {
  Verdict verdict = Verdict::no_match;
  JobId job{};  // the job's id, or the one that it would have had
  Time start = epoch;
  double seconds = 0;  // spent on the answer
  Effort effort;

  bool fits() const { return verdict != Verdict::no_match && verdict != Verdict::unsatisfiable; }
  bool booked() const { return verdict == Verdict::allocated || verdict == Verdict::reserved; }
};

// There is no job of that id, or none in the state that the call needs.
struct NoSuchJob : InputError {
  using InputError::InputError;
};

struct JobIdInUse : InputError {
  using InputError::InputError;
};

class Engine {
 public:
  static Engine from_file(const std::string& path, EngineOptions options = {});
  static Engine from_text(Source machine, EngineOptions options = {});
  // `name` stands for the machine in messages.
  static Engine from_graph(std::string_view name, Graph machine, EngineOptions options = {});
  // Goes on where the engine whose saved_state() this is left off, with its options. No answer
  // depends on the match format, so that may be another.
  static Engine from_saved_state(Source file, bool verify = false,
                                 std::optional<std::string> match_format = std::nullopt);
  // The bytes of a state file.
  std::string saved_state() const;

  // Their load_format is the one that was used.
  const EngineOptions& options() const { return options_; }
  const Ledger& ledger() const { return cluster_.ledger(); }
  const Graph& graph() const { return cluster_.graph(); }
  const JobRecords& jobs() const { return jobs_; }
  const JobRecord& job(JobId job) const;
  double load_seconds() const { return load_seconds_; }

  // The id that the next job gets: the counter, or the first id after it that is not live.
  JobId next_job() const;
  void count_on_from(JobId job);

  // If the job gets resources and `set` is not null, they are appended to it in the match format.
  // The job takes the next id unless it brings its own.
  Answer match(Operation operation, Source jobspec, std::string* set = nullptr,
               std::optional<JobId> own_id = std::nullopt);
  // The same for a value, such as read_shape() gives. One that holds nothing is an error here.
  Answer match(Operation operation, const Jobspec& jobspec, std::string* set = nullptr,
               std::optional<JobId> own_id = std::nullopt);
  // Why the job would wait, and just the counts behind that. Neither changes a later answer.
  Explanation explain(const Jobspec& jobspec);
  // The same for a job that is reserved or pending, whose own reservation is not in its way.
  Explanation explain_job(JobId job);
  Census census(const Jobspec& jobspec);
  // Books a given set. Without a window it has the times that the set states, and is an allocation
  // whenever it starts. It may have begun, but not ended. The counter does not move.
  Answer update(JobId job, const SetReader& reader, Source given, std::optional<Window> window,
                std::string* set = nullptr);
  void cancel(JobId job);
  // Frees part of an allocation. Returns whether that was all of it.
  bool cancel_part(JobId job, const SetReader& reader, Source given);
  // The same for all that it has at and beneath a path, or the names of a hostlist.
  bool cancel_nodes(JobId job, std::string_view names);
  // Moves now forward. Jobs that end by then are completed, and reservations that begin by then
  // are allocated. One that has lost a vertex, or has one that is down, is planned anew.
  void advance(Duration duration);

  // Appends the vertices that a `find` expression selects, in the match format.
  void find(std::string_view expression, std::string& set) const;
  // The same as one JSON value without blanks, or an empty text if there is nothing to show.
  std::string find_as_json(std::string_view expression, const Writer& writer) const;

  // The contents of a file that shows the machine, or the subtree at a path. `format` is the file's
  // extension: svg, png or pdf, which Graphviz draws; gv, their source; or dot or graphml.
  std::string picture(std::string_view format, std::optional<std::string_view> path = {}) const;
  // The folded view of the pictures, as text.
  std::string outline(std::optional<std::string_view> path = {}) const;

  void set_status(std::span<const VertexId> vertices, Status status);
  void set_property(std::span<const VertexId> vertices, const std::string& key,
                    const std::string& value);
  // From `start` on, the nodes, racks or switches of a hostlist take no job for so long. Jobs that
  // run go on, and reservations in the way are planned anew.
  void schedule_maintenance(std::string_view names, Time start, Duration duration);
  // Grows the machine by the vertices of a JGF text.
  void attach(Source jgf);
  // Here and in the pictures, a name or a hostlist will do for a path.
  void remove_path(std::string_view path);
  void remove_ranks(std::string_view idset);

 private:
  struct Settings;

  Engine(Graph graph, const Settings& settings, const Stopwatch& loading);

  Answer decide(Operation operation, const RequestHandle& request, std::string_view name,
                std::string* set, std::optional<JobId> own_id, const Stopwatch& stopwatch);
  void print(const Placement& placement, const Jobspec& jobspec, std::string& set);
  void book(JobId job, const RequestHandle& request, Plan plan);
  bool free_part(JobId job, std::span<const TreePosition> positions, bool with_subtrees);
  void require_allocation(JobId job) const;
  void note_ended(JobId job, JobState state);
  void require_free_id(JobId job) const;
  void require_live(JobId job) const;
  void record(const Answer& answer, std::string_view source);
  void apply(const TopologyChange& change);

  void move_clock(Time now);
  void begin_reservation(JobId job);
  void plan_anew(JobId job);
  void plan_pending_jobs();

  EngineOptions options_;
  const Writer* writer_;
  Cluster cluster_;
  WaitingJobs waiting_;
  Indirect<WholeNodeMemo> whole_nodes_;
  JobRecords jobs_;
  JobId counter_{1};
  bool is_planning_ = false;  // the pending jobs; between calls, it says that the policy has thrown
  double load_seconds_;
};

}  // namespace canopy
