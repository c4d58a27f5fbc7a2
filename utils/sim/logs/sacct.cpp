// The output of Slurm's `sacct -P`.
#include <algorithm>
#include <functional>
#include <map>

#include "match/request/entry.hpp"
#include "match/schedule/scheduler.hpp"
#include "resource/error.hpp"
#include "resource/text/hostlist.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"
#include "utils/sim/logs/formats.hpp"
#include "utils/sim/logs/log_builder.hpp"
#include "utils/sim/logs/sacct_features.hpp"
#include "utils/sim/logs/sacct_row.hpp"
#include "utils/sim/logs/sacct_values.hpp"

namespace canopy::sim {
namespace {

using namespace sacct;

Header header_of(const LineReader& lines, std::string_view columns) {
  if (columns.empty()) {
    Header header = find_header(lines, sacct_columns);
    if (header.known < 2)
      throw InputError(lines.file(),
                       "has no header as sacct -P writes it; for output of sacct -P -n, name the "
                       "columns with --columns JobID,Submit,...");
    return header;
  }
  Header header{.separator = '|'};
  // As in sacct's --format, a name may be followed by a width: JobName%30.
  for_each_piece(columns, ',', [&](std::string_view name) {
    header.names.emplace_back(trimmed(cut_at(name, '%').before));
  });
  return header;
}

// The first line with cells in it.
std::string_view first_row(const LineReader& lines) {
  const std::string_view head = lines.head();
  const std::size_t bar = std::min(head.find('|'), head.size());
  const std::size_t first = head.rfind(lines.line_end(), bar) + 1;
  return trimmed(head.substr(first, head.find(lines.line_end(), bar) - first));
}

Demand demand_of(std::vector<SlurmComponent> components) {
  Amount nodes = 0, cpus = 0, gpus = 0, memory = 0;
  for (const SlurmComponent& component : components) {
    nodes += component.nodes;
    cpus += component.cpus;
    gpus += component.gpus;
    memory += component.memory;
  }
  const Amount instances = std::max<Amount>(nodes, 1);
  std::string models = components.front().gpu_models;
  return {.layout = nodes > 0 ? Demand::Layout::nodes : Demand::Layout::processors,
          .instances = instances,
          .cpus = divide_up(cpus, instances) * hundredths_in_one,
          .gpus = divide_up(gpus, instances) * hundredths_in_one,
          .memory = divide_up(memory, instances),
          .total_cpus = cpus * hundredths_in_one,
          .gpu_type = std::move(models),
          .components = std::move(components)};
}

class SacctReader {
 public:
  SacctReader(LineReader& lines, const JobLogOptions& options)
      : first_row_(first_row(lines)),
        table_(lines, header_of(lines, options.columns)),
        fields_(table_, first_row_.ends_with('|') && std::ranges::count(first_row_, '|') >=
                                                         std::ssize(table_.header().names)),
        builder_(lines) {
    // Only a spreadsheet would have put quotes around the first cell.
    if (table_.header().separator == '|' && !first_row_.starts_with('"')) table_.read_verbatim();
    if (!options.is_snapshot) return;
    builder_.log().snapshot.emplace();
    for (const Field field : {state, start, node_list}) require_one_of({field});
    require_one_of({limit, limit_raw});
  }

  JobLog read() {
    require_one_of({job_id, job_id_raw});
    require_one_of({submit});
    if ((!fields_[start] || !fields_[end]) && !builder_.log().snapshot)
      require_one_of({elapsed, elapsed_raw});
    require_one_of({ncpus, alloc_cpus, req_cpus, alloc_tres, req_tres});
    while (table_.next_row()) {
      if (fields_.read())
        read_row();
      else
        builder_.leave_out("for the text after a line break");
    }
    for (auto& [name, job] : heterogeneous_) close(name, job);
    builder_.log().unused_columns = table_.unused_columns();
    JobLog log = builder_.finish();
    log.has_gpu_column = log.has_model_column =
        fields_[alloc_tres] || fields_[req_tres] || fields_[alloc_gres] || fields_[req_gres];
    const Time first = std::ranges::min(log.jobs, {}, &LoggedJob::submit).submit;
    for (LoggedJob& job : log.jobs) job.submit -= first - epoch;
    log.origin = first;
    if (!log.snapshot) return log;
    log.snapshot->now -= first - epoch;
    for (Snapshot::Use& use : log.snapshot->past_use)
      use.when = {use.when.start - (first - epoch),
                  std::min(use.when.end - (first - epoch), log.snapshot->now)};
    return log;
  }

 private:
  // The rows 12+0, 12+1 and so on are one job, whose demand is known only after the last.
  struct Heterogeneous {
    std::size_t job = 0;                          // in JobLog::jobs
    std::map<Amount, SlurmComponent> components;  // by the number after the '+'
    bool ends_together = true;
  };

  void require_one_of(std::initializer_list<Field> choices) {
    if (std::ranges::none_of(choices, [&](Field field) { return bool(fields_[field]); }))
      table_.require(fields_[*choices.begin()].name);
  }

  std::string_view text(Field field) const { return fields_.text(field); }

  template <class Parse>
  auto value(Field field, Parse parse, std::string_view wanted) const {
    const auto parsed = parse(text(field));
    if (!parsed) table_.must_be(fields_[field], wanted);
    return *parsed;
  }
  Time date(Field field) const {
    return value(field, parse_date, "a date such as 2024-03-01T08:00:00");
  }
  Tres tres(Field field) const { return value(field, parse_tres, "a list such as cpu=4,mem=8G"); }
  Tres gres(Field field) const { return value(field, parse_gres, "a list such as gpu:2"); }
  // The first that the row gives, or 0.
  Amount count(std::initializer_list<Field> choices) const {
    for (const Field field : choices)
      if (!text(field).empty()) return value(field, parse_count, "a count such as 64 or 2K");
    return 0;
  }
  bool is_unknown(Field field) const { return text(field) == "Unknown" || text(field) == "None"; }

  void read_row() {
    const std::string_view id =
        table_.required_text(fields_[fields_[job_id] ? job_id : job_id_raw]);
    if (id.find('.') != std::string_view::npos) return builder_.leave_out("for a step of a job");
    if (builder_.log().snapshot) return read_row_of_snapshot(id);
    if (text(node_list) == "None assigned" || is_unknown(start))
      return builder_.leave_out("never started");
    if (!fields_[elapsed] && !fields_[elapsed_raw] && is_unknown(end))
      return builder_.leave_out("with no end");

    LoggedJob job = job_in_row();
    job.duration = run_time();
    SlurmComponent component = read_component();
    if (job.duration == Duration{0} && !shows_a_run()) return builder_.leave_out("never started");
    add_row(id, job, std::move(component));
  }

  // A replay can do without the start, so one in a form that is not known is no error.
  LoggedJob job_in_row() {
    LoggedJob job{.submit = date(submit),
                  .estimate = time_limit(),
                  .line = table_.line(),
                  .owner = builder_.share_owner(text(user_name), text(account_name),
                                                text(partition), text(qos_name))};
    if (const auto began = parse_date(text(start)))
      job.recorded_wait =
          wait_or_unknown(double(std::max(*began - job.submit, Duration{0}).count()));
    return job;
  }

  void read_row_of_snapshot(std::string_view id) {
    Snapshot& snapshot = *builder_.log().snapshot;
    const bool waits = text(state) == "PENDING" || text(state) == "PD";
    const bool runs =
        std::set<std::string_view>{"RUNNING", "R", "SUSPENDED", "S"}.contains(text(state));
    LoggedJob job = job_in_row();
    SlurmComponent component = read_component();
    snapshot.now = std::max(snapshot.now, job.submit);
    // The start of a job that waits is Slurm's own guess.
    if (waits) job.recorded_wait = -1;
    if (runs || job.recorded_wait >= 0) {
      const Time began = date(start);
      const auto ended = runs ? std::nullopt : parse_date(text(end));
      const Time seen = ended.value_or(
          began + (fields_[elapsed] || fields_[elapsed_raw] ? run_time() : Duration{0}));
      snapshot.now = std::max(snapshot.now, seen);
      snapshot.past_use.push_back(
          {job.owner, component.cpus, {began, runs ? horizon : std::max(seen, began)}});
    }
    if (!waits && !runs) return builder_.leave_out("that ended");
    job.duration = job.estimate = job.estimate > Duration{0} ? job.estimate : planned_without_limit;
    if (waits)
      return for_each_task(id, [&](std::string_view task) { add_row(task, job, component); });
    // Where they lie is known, so the components of a job need not be placed together.
    snapshot.node_lists[builder_.log().jobs.size()] = checked_node_list();
    job.demand = builder_.share(demand_of({std::move(component)}));
    add(id, job);
  }

  std::string checked_node_list() const try {
    std::ignore = Hostlist(text(node_list));
    return std::string(text(node_list));
  } catch (const InputError& error) {
    table_.fail(fmt::format("NodeList: {}", error.what()));
  }

  // The tasks of an array that wait share one row, as in 12_[4-10,20-40:5%2].
  void for_each_task(std::string_view id, const std::function<void(std::string_view)>& visit) {
    const auto [array, rest] = cut_at(id, '[');
    if (!rest) return visit(id);
    const auto refuse = [&] {
      table_.must_be(fields_[job_id],
                     "an array such as 12_[4-10]; SLURM_BITSTR_LEN=0 makes sacct print all of it");
    };
    if (!rest->ends_with(']')) refuse();
    const auto [ranges, throttle] = cut_at(rest->substr(0, rest->size() - 1), '%');
    for_each_piece(
        ranges, ',',
        [&, prefix = array, is_throttled = throttle.has_value()](std::string_view piece) {
          const auto [range, stride] = cut_at(piece, ':');
          const auto [from, to] = cut_at(range, '-');
          const auto first = parse_digits(from), last = parse_digits(to.value_or(from)),
                     step = parse_digits(stride.value_or("1"));
          constexpr Amount largest_array = 4'000'001;
          if (!first || !last || !step || *step == 0 || std::max(*last, *step) > largest_array)
            return refuse();
          for (Amount task = *first; task <= *last; task += *step) {
            visit(fmt::format("{}{}", prefix, task));
            if (is_throttled)
              builder_.note_changed("of an array whose limit on running tasks is not kept");
          }
        });
  }

  void add_row(std::string_view id, LoggedJob job, SlurmComponent component) {
    if (component.cpus == 0) return builder_.leave_out("with no processors");
    const auto [name, after_plus] = cut_at(id, '+');
    const auto offset = parse_digits(after_plus.value_or(""));
    if (!offset) {
      job.demand = builder_.share(demand_of({std::move(component)}));
      return add(id, job);
    }
    Heterogeneous& whole = heterogeneous_[std::string(name)];
    // A job that was requeued has all its rows again.
    if (whole.components.contains(*offset)) close(name, whole);
    if (whole.components.empty()) {
      whole.job = builder_.log().jobs.size();
      add(id, job);
    } else {
      join(whole, job);
    }
    whole.components.emplace(*offset, std::move(component));
  }

  void add(std::string_view id, LoggedJob job) {
    job.id = std::ssize(builder_.log().jobs);
    builder_.add_within_estimate(job);
    if (fields_[job_priority])
      builder_.log().priority.push_back(
          -table_.number(fields_[job_priority], any_number).value_or(std::nan("")));
    builder_.log().names.emplace_back(id);
    if (fields_[eligible]) builder_.log().holds.push_back(hold_after(job.submit));
  }

  // The job is ready when its last component is, and keeps all until the last one ends.
  void join(Heterogeneous& whole, LoggedJob row) {
    if (whole.components.size() == limits::job_components)
      table_.fail(
          fmt::format("a heterogeneous job has at most {} components", limits::job_components));
    JobLog& log = builder_.log();
    LoggedJob& job = log.jobs[whole.job];
    if (row.estimate > Duration{0}) row.duration = std::min(row.duration, row.estimate);
    if (std::max(row.duration, Duration{1}) != job.duration) whole.ends_together = false;
    job.duration = std::max(job.duration, row.duration);
    job.estimate = std::max({job.estimate, row.estimate, row.duration});
    if (fields_[eligible])
      log.holds[whole.job] = std::max(log.holds[whole.job], hold_after(job.submit));
  }

  void close(std::string_view name, Heterogeneous& whole) {
    std::vector<SlurmComponent> components;
    components.reserve(whole.components.size());
    for (auto& [offset, component] : whole.components) components.push_back(std::move(component));
    if (components.size() > 1) builder_.log().names[whole.job] = name;
    builder_.log().jobs[whole.job].demand = builder_.share(demand_of(std::move(components)));
    if (!whole.ends_together)
      builder_.note_changed("whose components all run as long as the longest");
    whole = {};
  }

  Duration hold_after(Time submitted) {
    if (builder_.log().snapshot && is_unknown(eligible)) return Snapshot::held;
    if (text(eligible).empty() || is_unknown(eligible)) return {};
    return std::max(date(eligible) - submitted, Duration{0});
  }

  // A job that is cancelled in the queue has a Start and no time elapsed, as has a very short one.
  bool shows_a_run() const {
    return !text(node_list).empty() || text(state) == "COMPLETED" || text(state) == "FAILED";
  }

  Duration run_time() const {
    if (fields_[elapsed]) return value(elapsed, parse_elapsed, "a time such as 1-02:30:00");
    if (fields_[elapsed_raw])
      return whole_seconds(table_.required_number(fields_[elapsed_raw], times));
    // Across the end of summer time, a short job can end before it starts.
    return std::max(date(end) - date(start), Duration{0});
  }

  Duration time_limit() const {
    if (fields_[limit]) return value(limit, parse_limit, "a time such as 1-02:30:00, or UNLIMITED");
    if (parse_limit(text(limit_raw)) == Duration{0}) return Duration{0};
    return whole_seconds(60 * table_.required_number(fields_[limit_raw], {0, longest / 60}));
  }

  SlurmComponent read_component() const {
    const Tres got = tres(alloc_tres), asked = tres(req_tres);
    const Tres got_gres = gres(alloc_gres), asked_gres = gres(req_gres);
    const auto first_of = [](std::initializer_list<Amount> amounts) {
      const auto* const given = std::ranges::find_if(amounts, [](Amount each) { return each > 0; });
      return given == amounts.end() ? 0 : *given;
    };
    SlurmComponent row{
        .nodes = first_of({count({nnodes, alloc_nodes}), got.nodes, asked.nodes}),
        .cpus = first_of({count({ncpus, alloc_cpus, req_cpus}), got.cpus, asked.cpus}),
        .memory = first_of({got.mebibytes, asked.mebibytes}),
        .partitions = std::string(text(partition)),
        .features = std::string(text(constraints))};
    if (row.nodes == 0) row.nodes = listed_nodes();
    // Of these four columns, only ReqGRES counts for each node.
    row.gpus = first_of({got.gpus, got_gres.gpus, asked.gpus,
                         times_within(asked_gres.gpus, row.nodes, counts, req_gres)});
    for (const Tres* list : {&got, &got_gres, &asked})
      row.others.insert(list->others.begin(), list->others.end());
    for (const auto& [name, each] : asked_gres.others)
      row.others.emplace(name, times_within(each, row.nodes, any_number, req_gres));
    // Where the log shows the request, a model that the job happened to get is no wish of its own.
    row.asked_for_models = fields_[req_tres] || fields_[req_gres];
    for (const Tres* list :
         row.asked_for_models ? std::array{&asked, &asked_gres} : std::array{&got, &got_gres})
      if (row.gpu_models.empty()) row.gpu_models = list->gpu_models;
    if (row.memory == 0) read_req_mem(row);
    if (row.features == "(null)") row.features.clear();
    if (!parse_features(row.features))
      table_.fail("Constraints must be features as for sbatch, such as amd&ib, got " +
                  quote(row.features));
    return row;
  }

  void read_req_mem(SlurmComponent& row) const {
    using Per = ReqMem::Per;
    const auto [per, amount] = value(req_mem, parse_req_mem, "a size such as 8G, 4000Mn or 2Gc");
    row.takes_all_memory = per != Per::unknown && amount == 0;
    const Amount times = per == Per::cpu ? row.cpus : per == Per::node ? row.nodes : 1;
    row.memory = times_within(amount, times, mebibytes, req_mem);
  }

  // A number of nodes that is not known counts as 1.
  Amount times_within(Amount each, Amount times, Range range, Field field) const {
    const Amount total = capped_product(each, std::max<Amount>(times, 1));
    if (!range.holds(total)) table_.must_be(fields_[field], range.text() + " for the whole job");
    return total;
  }

  Amount listed_nodes() const try {
    return Amount(Hostlist(text(node_list)).size());
  } catch (const InputError&) {
    return 0;  // Slurm has forms of its own, and the job can do without the count
  }

  const std::string first_row_;
  Table table_;
  Row fields_;
  LogBuilder builder_;
  std::map<std::string, Heterogeneous> heterogeneous_;
};

}  // namespace

JobLog read_sacct(LineReader& lines, const JobLogOptions& options) {
  return SacctReader(lines, options).read();
}

}  // namespace canopy::sim
