#include "utils/kube/api/outbox.hpp"

#include <cstdio>

#include "resource/text/quote.hpp"

namespace canopy::kube {

using namespace std::chrono_literals;

void Outbox::post(Urgency urgency, Write write, Delay delay) {
  constexpr std::size_t most_events = 10'000;
  std::deque<Write>& due = lanes_[std::size_t(urgency)].due;
  if (delay > 0ms) {
    delayed_.emplace(Clock::now() + delay, std::pair(urgency, std::move(write)));
    ++lanes_[std::size_t(urgency)].delayed;
  } else {
    due.push_back(std::move(write));
  }
  if (urgency == Urgency::event && due.size() > most_events) due.pop_front();
}

void Outbox::tick() {
  // More bindings at once gain nothing, and each takes a connection.
  constexpr std::size_t most_under_way[] = {16, 4, 2};
  const Clock::time_point now = Clock::now();
  while (!delayed_.empty() && delayed_.begin()->first <= now) {
    auto [urgency, write] = std::move(delayed_.extract(delayed_.begin()).mapped());
    --lanes_[std::size_t(urgency)].delayed;
    lanes_[std::size_t(urgency)].due.push_front(std::move(write));
  }
  if (now < paused_until_) return;
  for (const Urgency urgency : {Urgency::binding, Urgency::status, Urgency::event}) {
    const std::size_t most_at_once = most_under_way[std::size_t(urgency)];
    Lane& lane = lanes_[std::size_t(urgency)];
    while (!lane.due.empty() && lane.under_way < most_at_once) {
      Write write = std::move(lane.due.front());
      lane.due.pop_front();
      send(urgency, std::move(write));
    }
    if (!lane.due.empty()) return;
  }
}

void Outbox::send(Urgency urgency, Write write) {
  std::optional<ApiRequest> request = write.prepare();
  if (request && is_dry_run_ && !request->summary.empty()) {
    std::puts(printable("would " + request->summary).c_str());
    std::fflush(stdout);
  }
  if (!request || is_dry_run_) return write.finish({.status = request ? 200 : 0});
  ++lanes_[std::size_t(urgency)].under_way;
  client_.send(this, std::move(*request),
               [this, urgency, write = std::move(write)](const ApiResponse& response) mutable {
                 take_reply(urgency, std::move(write), response);
               });
}

// An error of the server may be about just one object, which must not hold up the others.
void Outbox::take_reply(Urgency urgency, Write write, const ApiResponse& response) {
  constexpr int most_failures = 4;
  --lanes_[std::size_t(urgency)].under_way;
  if (response.is_transient()) {
    const Delay delay = std::max<Delay>(backoff(++write.failures, 5s), response.retry_after);
    if (response.status < 500) paused_until_ = std::max(paused_until_, Clock::now() + delay);
    if (write.failures <= most_failures) return post(urgency, std::move(write), delay);
  }
  write.finish(response);
}

}  // namespace canopy::kube
