#include "utils/kube/reasons.hpp"

#include "utils/kube/diagnosis.hpp"

namespace canopy::kube {
namespace {

using namespace std::chrono_literals;

std::string without_figures(std::string text) {
  std::erase_if(text, [](char c) { return (c >= '0' && c <= '9') || c == '.'; });
  return text;
}

}  // namespace

// A pod that starts sooner than this is never told anything.
void Reasons::note_changed() { plan_round(300ms); }

void Reasons::plan_round(Delay delay) {
  next_round_ = std::min(next_round_.value_or(Clock::time_point::max()), Clock::now() + delay);
}

void Reasons::tick() {
  const Clock::time_point began = Clock::now();
  if (!cursor_ && next_round_ && began >= *next_round_) {
    cursor_ = {INT64_MIN, JobId{}};
    next_round_.reset();
    known_.clear();
  }
  if (!cursor_ || !throttle_.is_open()) return;
  constexpr std::size_t most_unsent = 128;
  const Backlog::Line& line = host_.backlog.line();
  auto next = line.lower_bound(*cursor_);
  for (; next != line.end() && host_.outbox.load(Urgency::status) < most_unsent &&
         Clock::now() < began + 5ms;
       ++next) {
    TrackedPod& pod = *next->second;
    const Duration rest = pod.not_before - host_.scheduler.cluster().now();
    const bool stays_away = rest > Duration{};
    if (stays_away) plan_round(rest);  // then it may wait for another reason
    tell(pod, !pod.queued_as ? pod.obstacle
              : stays_away   ? pod.setback
                             : reason_for_job(*pod.queued_as));
  }
  cursor_ = next == line.end() ? std::nullopt : std::optional(next->first);
  throttle_.note_work_since(began);
}

const std::string& Reasons::reason_for_job(JobId job) {
  const auto& [gang, reserved] = host_.backlog.entry(job);
  std::string& reason = known_[{gang->kind(), gang->estimate(), reserved}];
  if (reason.empty()) reason = diagnose(host_, job, *gang, reserved);
  return reason;
}

void Reasons::tell(TrackedPod& pod, const std::string& reason) {
  constexpr std::size_t longest = 1000;
  const std::string text = reason.size() > longest ? reason.substr(0, longest) + "..." : reason;
  const std::string node = pod.place == no_node ? "" : host_.world.nodes.name(pod.place);
  const bool is_news = without_figures(text) != without_figures(pod.reason);
  if (text == pod.reason && node == pod.nominated_node) return;
  if (Clock::now() < pod.told_at + (is_news || node != pod.nominated_node ? 1s : 60s)) {
    return plan_round(is_news ? 1s : 10s);
  }
  pod.told_at = Clock::now();
  const PodTicket ticket(pod);
  const auto prepare = [=, this] {
    const TrackedPod* const still = ticket.in(host_.pods);
    return still ? std::optional(reason_for(*still, text, node)) : std::nullopt;
  };
  const auto finish = [=, this](const ApiResponse& response) {
    TrackedPod* const told = ticket.in(host_.pods);
    if (told && response.is_success()) {
      told->reason = text;
      told->nominated_node = node;
      if (is_news)
        host_.events.record(*told, EventRecorder::Type::warning, "FailedScheduling", text);
    } else if (told && (response.is_transient() || response.status == 409)) {
      note_changed();
    }
  };
  host_.outbox.post(Urgency::status, {prepare, finish});
}

}  // namespace canopy::kube
