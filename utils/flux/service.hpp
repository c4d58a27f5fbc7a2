// The life of resource-flux in an instance: it offers its services, takes up the resources and the
// jobs that hold some, and then serves until it is told to stop.
#pragma once

#include "utils/flux/broker.hpp"
#include "utils/flux/options.hpp"

namespace canopy::flux {

// Both throw InputError with the reason why they cannot go on. A client never stops otherwise.
void run_as_client(Broker& broker, const Invocation& invocation);
// The broker gives a module its arguments.
void run_as_module(Broker& broker);

}  // namespace canopy::flux
