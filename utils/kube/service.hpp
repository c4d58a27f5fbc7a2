// The program's loop: it holds the lease, follows the cluster, and lets the host schedule.
#pragma once

#include "utils/kube/options.hpp"

namespace canopy::kube {

// Returns after SIGTERM or SIGINT. Throws InputError if it cannot start.
void serve(const Options& options);

}  // namespace canopy::kube
