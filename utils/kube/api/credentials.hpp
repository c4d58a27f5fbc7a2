// Keeps the credentials of a kubeconfig fresh.
#pragma once

#include <future>
#include <memory>

#include "utils/kube/api/kubeconfig.hpp"
#include "utils/kube/api/pace.hpp"

namespace canopy::kube {

struct Credentials {
  std::string token, certificate, key;
  Clock::time_point renew_at;
};

class CredentialSource {
 public:
  // Throws InputError if there are none to begin with.
  explicit CredentialSource(Kubeconfig config);

  // A plugin may take seconds, so the old ones serve until it has answered.
  const std::shared_ptr<const Credentials>& current();
  void note_refused() { is_refused_ = true; }

 private:
  Credentials obtain() const;

  const Kubeconfig config_;
  std::shared_ptr<const Credentials> current_;
  std::future<Credentials> coming_;
  Clock::time_point not_before_;
  bool is_refused_ = false;
};

}  // namespace canopy::kube
