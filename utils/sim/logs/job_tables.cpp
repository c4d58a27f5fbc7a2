// The jobs CSV, of which Alibaba's PAI lists are a case, and Alibaba's spot and openb lists.
#include <algorithm>
#include <limits>

#include "resource/error.hpp"
#include "resource/text/hostlist.hpp"
#include "resource/text/split.hpp"
#include "utils/sim/logs/formats.hpp"
#include "utils/sim/logs/log_builder.hpp"
#include "utils/sim/logs/table.hpp"

namespace canopy::sim {
namespace {

// pandas writes "nan" for an empty cell.
std::string gpu_type_of(std::string_view cell) { return std::string(cell == "nan" ? "" : cell); }

// The names of the columns in which Alibaba's spot list differs from the jobs CSV.
struct Dialect {
  std::span<const std::string_view> header;
  std::string_view id, instances, cpus, gpus, gpu_type;
};
constexpr Dialect plain{jobs_csv_columns, "job_id", "num_inst", "num_cpu", "num_gpu", "gpu_type"};
constexpr Dialect spot{spot_columns,  "job_name",    "worker_num",
                       "cpu_request", "gpu_request", "gpu_model"};

void note_columns(const Table& table, Column gpus, Column models, JobLog& log) {
  log.unused_columns = table.unused_columns();
  log.has_gpu_column = bool(gpus);
  log.has_model_column = bool(models);
}

class JobsCsv {
 public:
  JobsCsv(LineReader& lines, const Dialect& dialect)
      : dialect_(dialect), table_(lines, find_header(lines, dialect.header)), builder_(lines) {}

  JobLog read() {
    while (table_.next_row()) read_row();
    builder_.sort_by_id();
    link_jobs();
    note_columns(table_, gpus_, gpu_type_, builder_.log());
    builder_.log().has_submit_column = bool(submit_);
    return builder_.finish();
  }

 private:
  struct Wait {
    std::int64_t job, after;
  };
  struct SortKey {
    Column column;
    std::vector<double>& values;
  };

  void read_row() {
    const Duration duration = whole_seconds(table_.required_number(duration_, lengths));
    const auto estimate = table_.number(estimate_, times);
    const std::int64_t id = read_id();
    builder_.add({.id = id,
                  .submit = time_at(rounded(table_.number(submit_, times).value_or(0))),
                  .duration = duration,
                  .estimate = estimate ? whole_seconds(*estimate) : std::max(duration, Duration{1}),
                  .demand = builder_.share(read_demand()),
                  .line = table_.line(),
                  .owner = builder_.share_owner(table_.text(user_), table_.text(account_))});
    for (const auto& [column, values] : sort_keys_)
      if (column)
        values.push_back(
            table_.number(column, any_number).value_or(std::numeric_limits<double>::quiet_NaN()));
    if (!table_.text(after_).empty()) read_after(id);
  }

  // Ids of 64 bits, such as Flux's, would not survive as doubles.
  std::int64_t read_id() const {
    const auto digits = parse_integer(table_.required_text(id_));
    if (digits) return *digits;
    if (table_.text(id_).find_first_not_of("0123456789+-.,eE") != std::string_view::npos)
      table_.must_be(id_, "a whole number");
    return *table_.whole(id_, any_number);
  }

  Demand read_demand() const {
    Demand demand{.instances = table_.whole(instances_, positive_counts).value_or(1),
                  .cpus = hundredths(table_.number(cpus_, counts).value_or(0)),
                  .gpus = hundredths(table_.number(gpus_, counts).value_or(0)),
                  .memory = rounded_up(table_.number(memory_, mebibytes).value_or(0)),
                  .gpu_type = gpu_type_of(table_.text(gpu_type_))};
    demand.total_cpus = demand.instances * demand.cpus;
    return demand;
  }

  void read_after(std::int64_t id) {
    for_each_piece(table_.text(after_), ';', [&](std::string_view piece) {
      piece = trimmed(piece);
      if (piece.empty()) return;
      if (piece.ends_with(".0")) piece.remove_suffix(2);
      const auto after = parse_integer(piece);
      if (!after) table_.must_be(after_, "job ids parted by ';'");
      if (waits_.size() == limits::log_records)
        table_.fail(fmt::format("after passes the limit of {} ids in all", limits::log_records));
      waits_.push_back({id, *after});
    });
  }

  void link_jobs() {
    JobLog& log = builder_.log();
    const auto position_of = [&](std::int64_t id) -> std::uint32_t {
      return std::ranges::lower_bound(log.jobs, id, {}, &LoggedJob::id) - log.jobs.begin();
    };
    for (const Wait wait : waits_) {
      const Dependency link{position_of(wait.job), position_of(wait.after)};
      if (link.after == log.jobs.size() || log.jobs[link.after].id != wait.after)
        throw InputError(log.file, log.jobs[link.job].line,
                         fmt::format("after names job {}, which is not in the file", wait.after));
      log.dependencies.push_back(link);
    }
    std::ranges::sort(log.dependencies);
    log.dependencies.erase(std::ranges::unique(log.dependencies).begin(), log.dependencies.end());
  }

  const Dialect& dialect_;
  Table table_;
  LogBuilder builder_;
  const Column id_ = table_.require(dialect_.id), duration_ = table_.require("duration"),
               submit_ = table_.find("submit_time"), estimate_ = table_.find("estimate"),
               instances_ = table_.find(dialect_.instances), cpus_ = table_.find(dialect_.cpus),
               gpus_ = table_.find(dialect_.gpus), memory_ = table_.find("memory"),
               gpu_type_ = table_.find(dialect_.gpu_type), after_ = table_.find("after"),
               user_ = table_.find("user"), account_ = table_.find("account");
  const SortKey sort_keys_[4] = {{table_.find("user_dur"), builder_.log().user_dur},
                                 {table_.find("group_dur"), builder_.log().group_dur},
                                 {table_.find("group_gpu_dur"), builder_.log().group_gpu_dur},
                                 {table_.find("priority"), builder_.log().priority}};
  std::vector<Wait> waits_;
};

class OpenbList {
 public:
  explicit OpenbList(LineReader& lines)
      : table_(lines, find_header(lines, openb_columns)), builder_(lines) {}

  JobLog read() {
    if (!created_ || !deleted_)
      table_.fail("a list without creation_time and deletion_time has no times to replay");
    while (table_.next_row()) read_row();
    builder_.sort_by_id();
    note_columns(table_, gpus_, models_, builder_.log());
    return builder_.finish();
  }

 private:
  void read_row() {
    const auto id = split_host_name(table_.required_text(name_)).number;
    if (!id) table_.must_be(name_, "a name that ends in the job's number");
    const Demand demand = read_demand();
    const double created = table_.required_number(created_, times);
    const auto start = scheduled_ ? table_.number(scheduled_, times) : created;
    if (!start) return builder_.leave_out("never started");
    const auto end = table_.number(deleted_, {*start, longest});
    if (!end) return builder_.leave_out("with no end");
    builder_.add_within_estimate({.id = *id,
                                  .submit = time_at(rounded(created)),
                                  .duration = whole_seconds(*end - *start),
                                  .demand = builder_.share(demand),
                                  .line = table_.line()});
  }

  Demand read_demand() const {
    const Amount cpus = rounded(table_.required_number(cpus_, {0, counts.most * 1000}) / 10);
    const double share = table_.number(share_, {0, 1000}).value_or(1000);
    return {.cpus = cpus,
            .gpus = rounded(table_.number(gpus_, counts).value_or(0) * share / 10),
            .memory = rounded_up(table_.number(memory_, mebibytes).value_or(0)),
            .total_cpus = cpus,
            .gpu_type = gpu_type_of(table_.text(models_))};
  }

  Table table_;
  LogBuilder builder_;
  const Column name_ = table_.require("name"), cpus_ = table_.require("cpu_milli"),
               memory_ = table_.find("memory_mib"), gpus_ = table_.find("num_gpu"),
               share_ = table_.find("gpu_milli"), models_ = table_.find("gpu_spec"),
               created_ = table_.find("creation_time"), deleted_ = table_.find("deletion_time"),
               scheduled_ = table_.find("scheduled_time");
};

}  // namespace

JobLog read_jobs_csv(LineReader& lines, const JobLogOptions&) {
  return JobsCsv(lines, plain).read();
}
JobLog read_spot(LineReader& lines, const JobLogOptions&) { return JobsCsv(lines, spot).read(); }
JobLog read_openb(LineReader& lines, const JobLogOptions&) { return OpenbList(lines).read(); }

}  // namespace canopy::sim
