#include "utils/flux/waiting_jobs.hpp"

#include <fmt/core.h>

#include "match/explain/explanation.hpp"
#include "resource/text/quote.hpp"
#include "utils/flux/payload.hpp"

namespace canopy::flux {
namespace {

// So many jobs of each queue are explained.
constexpr std::size_t front_length = 50;
// A job that starts sooner than this is never annotated.
constexpr Delay delay_of_a_round{200};
// A pause is this many times as long as the work before it.
constexpr int pause_per_work = 20;

}  // namespace

void Annotation::write(JsonWriter& json) const {
  json.key("annotations").object([&] {
    json.key("sched").object([&] {
      json.key("reason_pending").raw() += reason.empty() ? "null" : json_string(reason);
      json.key("t_estimate").raw() +=
          start == horizon ? "null" : fmt::format("{}.0", seconds_of(start));
    });
  });
}

const WaitingJob* WaitingJobs::find(JobId id) const {
  const auto found = jobs_.find(id);
  return found == jobs_.end() ? nullptr : &found->second;
}

std::set<WaitingJobs::Place>& WaitingJobs::line_of(const WaitingJob& job) {
  return lines_[jobspec_of(job.request).queue.value_or("")];
}

void WaitingJobs::add(JobId id, WaitingJob job) {
  line_of(job).emplace(job.key, id);
  jobs_.emplace(id, std::move(job));
  outdated_.insert(id);
}

WaitingJob WaitingJobs::take(JobId id) {
  WaitingJob job = std::move(jobs_.extract(id).mapped());
  line_of(job).erase({job.key, id});
  round_.erase({job.key, id});
  outdated_.erase(id);
  front_.erase(id);
  return job;
}

void WaitingJobs::set_key(JobId id, double key) {
  WaitingJob job = take(id);
  job.key = key;
  add(id, std::move(job));
}

void WaitingJobs::set_reserved(JobId id, Time start) {
  // The scheduler also reports that a job which has been cancelled has lost its reservation.
  if (!jobs_.contains(id)) return;
  jobs_.at(id).reserved = start;
  outdated_.insert(id);
  note_changed();
}

void WaitingJobs::note_changed() {
  if (!next_round_) next_round_ = Clock::now() + delay_of_a_round;
}

Delay WaitingJobs::annotate() {
  const Clock::time_point began = Clock::now();
  if (began >= pause_until_) {
    if (round_.empty() && next_round_ && began >= *next_round_) begin_round();
    while (!round_.empty() && Clock::now() < began + Delay{1}) {
      const JobId id = round_.extract(round_.begin()).value().second;
      WaitingJob& job = jobs_.at(id);
      if (const Annotation annotation = annotation_of(id, job); annotation != job.shown) {
        job.shown = annotation;
        broker_.respond(job.alloc, alloc_response(id, Answer::annotate, [&](JsonWriter& json) {
                          annotation.write(json);
                        }));
      }
    }
    pause_until_ = began + pause_per_work * (Clock::now() - began);
  }
  if (round_.empty() && !next_round_) return Delay::max();
  const auto next = round_.empty() ? std::max(*next_round_, pause_until_) : pause_until_;
  return std::chrono::ceil<Delay>(next - Clock::now());
}

void WaitingJobs::begin_round() {
  next_round_.reset();
  outdated_.merge(std::exchange(front_, {}));
  std::erase_if(lines_, [](const auto& line) { return line.second.empty(); });
  for (const auto& [queue, line] : lines_)
    for (const auto& [key, id] : line | std::views::take(front_length)) front_.insert(id);
  outdated_.insert(front_.begin(), front_.end());
  for (const JobId id : std::exchange(outdated_, {})) round_.emplace(jobs_.at(id).key, id);
}

// A start that lies so far ahead comes of a job that has no limit.
bool WaitingJobs::is_in_sight(Time start) const {
  return start < scheduler_.cluster().now() + planned_without_limit / 2;
}

Annotation WaitingJobs::annotation_of(JobId id, const WaitingJob& job) {
  Annotation annotation{.start = job.reserved};
  if (front_.contains(id))
    explain(id, job, annotation);
  else
    annotation.reason = fmt::format("At least {} jobs of its queue come first.", front_length);
  if (!is_in_sight(annotation.start)) annotation.start = horizon;
  return annotation;
}

void WaitingJobs::explain(JobId id, const WaitingJob& job, Annotation& annotation) try {
  Explanation explanation = scheduler_.explain(id);
  if (explanation.verdict == Outlook::now) {
    annotation.reason = "Fits now, but other jobs come first.";
    return;
  }
  if (explanation.at && !is_in_sight(*explanation.at)) explanation.at.reset();
  // Only for a head is the earliest start likely: the jobs before any other will take their share.
  if (line_of(job).begin()->second == id && job.reserved == horizon)
    annotation.start = explanation.at.value_or(horizon);
  annotation.reason = reasons_in_brief(std::move(explanation));
} catch (const InputError& error) {
  annotation.reason = printable(error.what());
}

}  // namespace canopy::flux
