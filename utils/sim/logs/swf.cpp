// The Standard Workload Format of the Parallel Workloads Archive, version 2.2.
#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

#include "resource/text/names.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"
#include "utils/sim/logs/formats.hpp"
#include "utils/sim/logs/log_builder.hpp"
#include "utils/sim/logs/numbers.hpp"

namespace canopy::sim {
namespace {

constexpr std::string_view field_names[] = {"job number",
                                            "submit time",
                                            "wait time",
                                            "run time",
                                            "processors allocated",
                                            "mean CPU time",
                                            "memory used",
                                            "processors requested",
                                            "time requested",
                                            "memory requested",
                                            "status",
                                            "user",
                                            "group",
                                            "executable",
                                            "queue",
                                            "partition",
                                            "preceding job",
                                            "think time"};

enum Field : std::size_t {
  job_number = 0,
  submit_time = 1,
  wait_time = 2,
  run_time = 3,
  processors = 4,
  processors_requested = 7,
  time_requested = 8,
  memory_requested = 9,
  status = 10,
  // From here on, logs that are not anonymous have names where the standard has numbers.
  user = 11,
  group = 12,
  partition = 15,
  preceding_job = 16,
  think_time = 17,
};

class Record {
 public:
  // The NUL at the end of the line stops every loop, as the line has no other.
  Record(const LineReader& lines, const std::string& line) : lines_(lines) {
    const char* at = line.c_str();
    for (std::size_t field = 0; field < fields_.size(); ++field) {
      while (*at == ' ') ++at;
      while (is_blank(*at)) ++at;
      // Nearly all fields are short whole numbers, which are read on the way.
      const char* const start = at;
      const char* const digits = at += *at == '-' ? 1 : 0;
      std::uint64_t whole = 0;
      for (; is_digit(*at); ++at) whole = whole * 10 + (*at - '0');
      const char* const digits_end = at;
      while (*at != ' ' && *at != '\0' && !is_blank(*at)) ++at;
      if (at == start) lines.fail(label(field) + " is missing: a record has 18 fields");
      fields_[field] = {start, at};
      if (field >= user) continue;
      if (at == digits_end && at > digits && at - digits < 16)
        numbers_[field] = double(digits == start ? std::int64_t(whole) : -std::int64_t(whole));
      else
        numbers_[field] = read_number(field);
    }
    has_added_fields_ = *at != '\0';
  }

  // A fraction is dropped, and -1 is unknown.
  std::int64_t whole(Field field, double most) const {
    if (const Range range{-most, most}; !range.holds(numbers_[field]))
      must_be(field, "a number " + range.text());
    return static_cast<std::int64_t>(numbers_[field]);
  }

  bool is_positive(Field field) const { return numbers_[field] > 0; }
  double number(Field field) const { return numbers_[field]; }
  std::string_view text(Field field) const { return fields_[field]; }
  std::string_view name(Field field) const { return fields_[field] == "-1" ? "" : fields_[field]; }

  // One of the last two fields, or -1. Dialects that add fields put a filler of 1 in these.
  std::int64_t feedback(Field field) const {
    return has_added_fields_ || fields_[field] == "-1"
               ? -1
               : parse_digits(cut_at(fields_[field], '.').before).value_or(-1);
  }

 private:
  static std::string label(std::size_t field) {
    return fmt::format("field {} ({})", field + 1, field_names[field]);
  }
  [[noreturn]] void must_be(std::size_t field, std::string_view wanted) const {
    lines_.fail(fmt::format("{} must be {}, got {}", label(field), wanted, quote(fields_[field])));
  }
  double read_number(std::size_t field) const {
    const auto number = parse_number(fields_[field]);
    if (!number) must_be(field, "a number");
    return *number;
  }

  const LineReader& lines_;
  std::array<std::string_view, std::size(field_names)> fields_;
  std::array<double, user> numbers_;
  bool has_added_fields_ = false;
};

class SwfReader {
 public:
  explicit SwfReader(LineReader& lines) : lines_(lines), builder_(lines) {}

  JobLog read() {
    while (const auto line = lines_.next()) {
      const std::string_view text = trimmed(*line);
      if (text.starts_with(';'))
        read_comment(text.substr(1));
      else if (!text.empty())
        read_record(Record(lines_, record_ = text));
    }
    add_jobs_in_parts();
    link_jobs();
    builder_.log().processors = max_procs_ ? max_procs_ : max_nodes_;
    JobLog log = builder_.finish();
    if (is_on_the_calendar(log.jobs.front().submit)) log.origin.reset();
    return log;
  }

 private:
  // The runs of a job that was swapped out in between.
  struct Parts {
    LoggedJob job;  // the first, with the run time of all
    Amount cpus;
    std::size_t count = 0;
  };

  // "MaxProcs: 128", which the sizes of partitions may follow in parentheses.
  void read_comment(std::string_view comment) {
    const auto [key, value] = cut_at(comment, ':');
    if (!value) return;
    const std::string_view words = trimmed(*value);
    const auto size = parse_digits(words.substr(0, words.find_first_of(" \t(")));
    const std::string name = lower_case(trimmed(key));
    if (name == "unixstarttime" && size && times.holds(*size) && is_on_the_calendar(time_at(*size)))
      builder_.log().origin = time_at(*size);
    if (!size || !positive_counts.holds(*size)) return;
    if (name == "maxprocs") max_procs_ = size;
    if (name == "maxnodes") max_nodes_ = size;
  }

  void read_record(const Record& record) {
    LoggedJob job{.id = record.whole(job_number, any_number.most),
                  .submit = time_at(record.whole(submit_time, longest)),
                  .duration = Duration(record.whole(run_time, longest)),
                  .estimate = Duration(record.whole(time_requested, longest)),
                  .line = static_cast<std::uint32_t>(lines_.number()),
                  .owner = builder_.share_owner(record.name(user), record.name(group),
                                                record.name(partition)),
                  .recorded_wait = wait_or_unknown(record.number(wait_time))};
    if (record.is_positive(time_requested)) job.estimate = std::max(job.estimate, Duration{1});
    Amount cpus = record.whole(processors, counts.most);
    if (cpus < 0) cpus = record.whole(processors_requested, counts.most);
    const bool is_part = Range{2, 4}.holds(record.whole(status, counts.most));
    note_unused_fields(record);

    if (!record.is_positive(run_time)) return builder_.leave_out("with no run time");
    if (const std::int64_t after = record.feedback(preceding_job); after > 0)
      preceding_.emplace(job.line, after);
    if (!is_part) return add(job, cpus);
    if (parts_.size() == limits::log_records)
      lines_.fail(fmt::format("the log passes the limit of {} jobs", limits::log_records));
    Parts& parts = parts_.try_emplace(job.id, job, cpus).first->second;
    if (parts.count++ > 0)
      parts.job.duration = std::min(parts.job.duration + job.duration, horizon - epoch);
  }

  void add(LoggedJob job, Amount processors) {
    if (processors <= 0) return builder_.leave_out("with no processors");
    if (job.submit < epoch) return builder_.leave_out("with no submit time");
    const Amount cpus = processors * hundredths_in_one;
    job.demand =
        builder_.share({.layout = Demand::Layout::processors, .cpus = cpus, .total_cpus = cpus});
    builder_.add_within_estimate(job);
  }

  // Every log has the other unused fields, but these would have changed where or when a job runs.
  void note_unused_fields(const Record& record) {
    const auto note = [&](Field field) {
      std::vector<std::string>& unused = builder_.log().unused_columns;
      if (std::ranges::count(unused, field_names[field]) == 0)
        unused.emplace_back(field_names[field]);
    };
    if (record.is_positive(memory_requested)) note(memory_requested);
    if (record.feedback(think_time) > 0) note(think_time);
    if (const std::string_view name = record.text(partition); name != "-1") {
      if (partition_.empty()) partition_ = name;
      if (partition_ != name) note(partition);
    }
  }

  // A log has a record for each part, and may have one for the whole job as well.
  void add_jobs_in_parts() {
    if (parts_.empty()) return;
    std::vector<LoggedJob>& jobs = builder_.log().jobs;
    for (const LoggedJob& job : jobs)
      if (const auto parts = parts_.extract(job.id))
        for (std::size_t each = 0; each < parts.mapped().count; ++each)
          builder_.leave_out("for part of a job that has its own record");
    for (const auto& [id, parts] : parts_) add(parts.job, parts.cpus);
    std::ranges::sort(jobs, {}, &LoggedJob::line);
  }

  // An excerpt of a log may lack the preceding job, which has then ended.
  void link_jobs() {
    if (preceding_.empty()) return;
    JobLog& log = builder_.log();
    std::unordered_map<std::int64_t, std::uint32_t> earlier;
    for (std::uint32_t job = 0; job < log.jobs.size(); ++job) {
      if (const auto id = preceding_.find(log.jobs[job].line); id != preceding_.end())
        if (const auto after = earlier.find(id->second); after != earlier.end())
          log.dependencies.push_back({job, after->second});
      earlier[log.jobs[job].id] = job;
    }
  }

  LineReader& lines_;
  LogBuilder builder_;
  std::string record_;
  std::optional<Amount> max_procs_, max_nodes_;
  std::map<std::int64_t, Parts> parts_;  // by job number
  std::unordered_map<std::uint32_t, std::int64_t>
      preceding_;          // by the line of the job that follows
  std::string partition_;  // the first that a record names
};

}  // namespace

JobLog read_swf(LineReader& lines, const JobLogOptions&) { return SwfReader(lines).read(); }

}  // namespace canopy::sim
