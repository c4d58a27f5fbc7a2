// Why a gang waits and when it should start, in the words of `explain`.
#pragma once

#include "utils/kube/gang.hpp"

namespace canopy::kube {

// `reserved` is the horizon if the gang has no reservation. Changes nothing.
std::string diagnose(const Site& site, JobId job, Gang& gang, Time reserved);

}  // namespace canopy::kube
