// The writes that are still to be made. The server is what limits the rate of bindings, so all
// else waits for them.
#pragma once

#include <array>
#include <deque>

#include "utils/kube/api/client.hpp"

namespace canopy::kube {

enum class Urgency : std::uint8_t { binding, status, event };

class Outbox {
 public:
  struct Write {
    // Is called when its turn comes, and gives nothing if the write is not wanted any more.
    std::function<std::optional<ApiRequest>()> prepare;
    // Is called last. Failures that may pass have been tried again a few times. The status is 0
    // for a write that was not wanted, which may have been tried before.
    Client::OnReply finish = [](const ApiResponse& /*response*/) {};
    int failures = 0;
  };

  // In a dry run, each write is printed in place of being sent, and succeeds.
  Outbox(Client& client, bool is_dry_run) : client_(client), is_dry_run_(is_dry_run) {}
  Outbox(const Outbox&) = delete;
  ~Outbox() { client_.cancel(this); }

  // If events pile up, the oldest are lost.
  void post(Urgency urgency, Write write, Delay delay = {});
  void tick();

  // Those that are not finished.
  std::size_t load(Urgency urgency) const {
    const Lane& lane = lanes_[std::size_t(urgency)];
    return lane.delayed + lane.due.size() + lane.under_way;
  }

 private:
  struct Lane {
    std::deque<Write> due;
    std::size_t delayed = 0, under_way = 0;
  };

  void send(Urgency urgency, Write write);
  void take_reply(Urgency urgency, Write write, const ApiResponse& response);

  Client& client_;
  const bool is_dry_run_;
  std::array<Lane, 3> lanes_;
  std::multimap<Clock::time_point, std::pair<Urgency, Write>> delayed_;
  Clock::time_point paused_until_;
};

}  // namespace canopy::kube
