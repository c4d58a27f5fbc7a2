// JSON Lines: {"job_id": 1, "submit_time": 0, "duration": 60, "jobspec": {...}} on each line.
#include <algorithm>
#include <unordered_map>

#include "match/jobspec.hpp"
#include "resource/text/document.hpp"
#include "resource/text/json_writer.hpp"
#include "resource/text/quote.hpp"
#include "utils/sim/logs/formats.hpp"
#include "utils/sim/logs/log_builder.hpp"
#include "utils/sim/logs/numbers.hpp"

namespace canopy::sim {
namespace {

void write(const Value& value, JsonWriter& json) {
  if (value.is_null()) {
    json.raw() += "null";
  } else if (value.is_scalar() && value.is_quoted()) {
    json.string(value.text());
  } else if (value.is_scalar()) {
    json.raw() += value.text();
  } else if (value.is_map()) {
    json.object([&] {
      for (const Value& member : value.members()) write(member, json.key(member.key()));
    });
  } else {
    json.list(value.items(), [&](const Value& item) { write(item, json); });
  }
}

const Value* map_in(const Value* parent, std::string_view key) {
  const Value* const child = parent ? parent->find(key) : nullptr;
  return child && child->is_map() ? child : nullptr;
}

// All of a jobspec that bears on where it is placed. Jobs that differ only in their command, their
// environment or their time limit have the same.
std::string placement_key(const Value& jobspec) {
  constexpr std::string_view no_bearing[] = {"duration", "environment", "cwd", "job", "shell"};
  std::string key;
  JsonWriter json(key, /*is_compact=*/true);
  write(jobspec.required("resources"), json);
  if (const Value* const system = map_in(map_in(&jobspec, "attributes"), "system")) {
    for (const Value& member : system->members()) {
      if (std::ranges::count(no_bearing, member.key()) == 0) write(member, json.key(member.key()));
    }
  }
  return key;
}

double number_in(const Value& value, Range range) {
  const auto number = value.is_scalar() ? parse_number(value.text()) : std::nullopt;
  if (!number || !range.holds(*number)) value.must_be("a number " + range.text());
  return *number;
}

class JobspecLines {
 public:
  explicit JobspecLines(LineReader& lines) : lines_(lines), builder_(lines) {}

  JobLog read() {
    while (const auto line = lines_.next())
      if (!trimmed(*line).empty()) read_line(std::string(*line));
    JobLog& log = builder_.log();
    if (log.names.empty())
      builder_.sort_by_id();
    else
      number_by_position();
    if (!has_priorities_) log.priority = {};
    return builder_.finish();
  }

 private:
  struct Shared {
    std::uint32_t demand = 0;
    // The last jobspec that asked for it, which need not be checked again, and its time limit.
    std::string text;
    Duration limit{};
  };

  // Each line is a document of its own, whose complaints all speak of line 1.
  void read_line(const std::string& line) try {
    place_ = fmt::format("{}:{}", lines_.file(), lines_.number());
    read_record(read_json({place_, line}).root());
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    const std::string prefix = place_ + ":1: ";
    if (message.starts_with(prefix)) lines_.fail(std::string(message.substr(prefix.size())));
    throw;
  }

  void read_record(const Value& record) {
    const Value* const submit = record.find("submit_time");
    const Value* const priority = record.find("priority");
    const Shared& shared = share(record.required("jobspec"));
    builder_.add_within_estimate(
        {.id = read_id(record.required("job_id")),
         .submit = time_at(submit ? rounded(number_in(*submit, times)) : 0),
         .duration = whole_seconds(number_in(record.required("duration"), lengths)),
         .estimate = shared.limit,
         .demand = shared.demand,
         .line = static_cast<std::uint32_t>(lines_.number())});
    builder_.log().priority.push_back(priority ? number_in(*priority, any_number) : NAN);
    has_priorities_ = has_priorities_ || priority;
    note_unused_keys(record);
  }

  // From the first id that is not a number, all ids are names.
  std::int64_t read_id(const Value& id) {
    JobLog& log = builder_.log();
    if (const auto number = parse_integer(id.text()); number && log.names.empty()) return *number;
    if (id.text().empty()) id.must_be("a number or a name");
    while (log.names.size() < log.jobs.size())
      log.names.push_back(std::to_string(log.jobs[log.names.size()].id));
    log.names.emplace_back(id.text());
    return 0;
  }

  void number_by_position() {
    JobLog& log = builder_.log();
    std::unordered_map<std::string_view, std::uint32_t> line_of;
    for (std::size_t i = 0; i < log.jobs.size(); ++i) {
      LoggedJob& job = log.jobs[i];
      job.id = i;
      if (const auto [first, is_new] = line_of.try_emplace(log.names[i], job.line); !is_new)
        throw InputError(log.file, job.line,
                         fmt::format("job_id {} is already used on line {}", quote(log.names[i]),
                                     first->second));
    }
  }

  const Shared& share(const Value& jobspec) {
    if (!jobspec.is_map()) jobspec.must_be("a jobspec, written as a JSON object");
    std::string text;
    JsonWriter json(text, /*is_compact=*/true);
    write(jobspec, json);
    const auto [place, is_new] = shared_.try_emplace(placement_key(jobspec));
    Shared& shared = place->second;
    if (shared.text == text) return shared;

    const auto read = std::make_shared<const Jobspec>(read_jobspec({place_, text}));
    if (is_new)
      shared.demand = builder_.share({.layout = Demand::Layout::jobspec, .jobspec = read});
    shared.text = std::move(text);
    shared.limit = read->duration < horizon - epoch ? read->duration : Duration{0};
    return shared;
  }

  void note_unused_keys(const Value& record) {
    constexpr std::string_view used[] = {"job_id", "submit_time", "duration", "jobspec",
                                         "priority"};
    constexpr std::size_t enough_to_show = 20;
    auto& unused = builder_.log().unused_columns;
    for (const Value& member : record.members())
      if (std::ranges::count(used, member.key()) == 0 && unused.size() < enough_to_show &&
          std::ranges::count(unused, member.key()) == 0)
        unused.emplace_back(member.key());
  }

  LineReader& lines_;
  LogBuilder builder_;
  std::string place_;  // "FILE:LINE"
  std::unordered_map<std::string, Shared> shared_;
  bool has_priorities_ = false;
};

}  // namespace

JobLog read_jobspec_lines(LineReader& lines, const JobLogOptions&) {
  return JobspecLines(lines).read();
}

}  // namespace canopy::sim
