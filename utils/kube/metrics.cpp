#include "utils/kube/metrics.hpp"

#include <fmt/core.h>
#include <httplib.h>

#include "resource/error.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"
#include "utils/kube/api/pace.hpp"

namespace canopy::kube {
namespace {

std::string exposition_of(const Tallies& tallies) {
  std::string text;
  const auto declare = [&](std::string_view name, std::string_view help) {
    text += fmt::format("# HELP canopy_{0} {1}\n# TYPE canopy_{0} {2}\n", name, help,
                        name.ends_with("_total") ? "counter" : "gauge");
  };
  const auto add = [&](std::string_view name, std::string_view help, std::uint64_t value) {
    declare(name, help);
    text += fmt::format("canopy_{} {}\n", name, value);
  };
  add("leader", "1 if this replica schedules.", tallies.leads ? 1 : 0);
  add("nodes", "Nodes in the graph.", tallies.nodes);
  add("waiting_pods", "Pods of this scheduler that have no node yet.", tallies.waiting_pods);
  add("bindings_total", "Pods that were bound.", tallies.bindings);
  add("failed_bindings_total", "Bindings that were refused or given up.", tallies.failed_bindings);
  add("evictions_total", "Pods that were preempted.", tallies.evictions);
  declare("api_replies_total", "Replies of the API server by status, or 0 for none.");
  for (const auto& [status, count] : tallies.replies)
    text += fmt::format("canopy_api_replies_total{{code=\"{}\"}} {}\n", status, count);
  return text;
}

}  // namespace

struct MetricsServer::State {
  template <class Answer>
  void serve(const char* path, Answer answer) {
    server.Get(path,
               [this, answer](const httplib::Request& /*request*/, httplib::Response& response) {
                 const std::lock_guard lock(mutex);
                 const auto [is_well, text] = answer();
                 response.status = is_well ? 200 : 503;
                 response.set_content(text, "text/plain; version=0.0.4");
               });
  }

  std::mutex mutex;
  Tallies tallies;
  Clock::time_point published = Clock::now();
  httplib::Server server;
  std::thread thread;
};

MetricsServer::MetricsServer(const std::string& address) : state_(std::make_unique<State>()) {
  const std::size_t colon = address.rfind(':');
  const auto port = colon == address.npos
                        ? std::nullopt
                        : parse_digits(std::string_view(address).substr(colon + 1));
  if (colon == 0 || !port || *port == 0 || *port > UINT16_MAX)
    throw InputError("the metrics address must be HOST:PORT, got " + quote(address));

  State& state = *state_;
  const auto verdict = [](bool is_well) {
    return std::pair<bool, std::string>(is_well, is_well ? "ok\n" : "not ok\n");
  };
  state.serve("/healthz", [&state, verdict] {
    return verdict(Clock::now() < state.published + std::chrono::minutes{1});
  });
  state.serve("/readyz", [&state, verdict] { return verdict(state.tallies.is_ready); });
  state.serve("/metrics", [&state] { return std::pair(true, exposition_of(state.tallies)); });
  state.server.new_task_queue = [] { return new httplib::ThreadPool(2); };
  state.server.set_keep_alive_max_count(1)
      .set_keep_alive_timeout(2)
      .set_read_timeout(2)
      .set_payload_max_length(0);
  // The default would let a second program share the port unnoticed.
  state.server.set_socket_options([](int socket) {
    const int yes = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  if (!state.server.bind_to_port(
          std::string(without_brackets(std::string_view(address).substr(0, colon))), int(*port)))
    throw InputError("cannot listen on " + quote(address));
  state.thread = std::thread([&state] { state.server.listen_after_bind(); });
  // A stop that came before this would be lost.
  while (!state.server.is_running()) std::this_thread::yield();
}

MetricsServer::~MetricsServer() {
  state_->server.stop();
  state_->thread.join();
}

void MetricsServer::publish(const Tallies& tallies) {
  const std::lock_guard lock(state_->mutex);
  state_->tallies = tallies;
  state_->published = Clock::now();
}

}  // namespace canopy::kube
