// Health and Prometheus metrics over HTTP.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

namespace canopy::kube {

struct Tallies {
  std::uint64_t bindings = 0, failed_bindings = 0, evictions = 0;
  std::uint64_t nodes = 0, waiting_pods = 0;
  bool leads = false, is_ready = false;
  std::map<long, std::uint64_t> replies;  // of the API server, by status
};

// It answers in threads of its own, from the figures that it was last given.
class MetricsServer {
 public:
  // Listens on HOST:PORT. Throws InputError if it cannot.
  explicit MetricsServer(const std::string& address);
  ~MetricsServer();

  void publish(const Tallies& tallies);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace canopy::kube
