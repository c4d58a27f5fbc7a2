// The lease that lets one of several replicas schedule. No clocks are compared: a holder stops well
// before any other, by its own clock, takes the lease for lapsed.
#pragma once

#include "resource/text/document.hpp"
#include "utils/kube/api/client.hpp"

namespace canopy::kube {

class Lease {
 public:
  Lease(Client& client, const std::string& name_space, std::string name);
  Lease(const Lease&) = delete;
  ~Lease() { client_.cancel(this); }

  // Seeks the lease, or renews it.
  void tick();
  bool is_held() const { return Clock::now() < held_until_; }
  // Whether the server has shown it to us, whoever holds it.
  bool is_in_sight() const { return !version_.empty() && complaint_.empty(); }
  // Hands it over, so that another need not wait for it to lapse. It is not sought again.
  void release() { is_leaving_ = true; }
  bool is_released() const { return is_leaving_ && !is_busy_ && !is_held(); }

 private:
  void read();
  void consider(const Value& lease);
  void write();
  void complain(const ApiResponse& response);

  Client& client_;
  const std::string collection_, name_, identity_;
  std::string version_;  // of the lease as it was last seen; empty if there was none
  std::string acquired_;
  std::int64_t transitions_ = 0;
  bool is_busy_ = false, is_ours_ = false, is_leaving_ = false;
  Clock::time_point next_try_, held_until_, unchanged_since_;
  std::string complaint_;
};

}  // namespace canopy::kube
