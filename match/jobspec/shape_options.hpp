// What a request on one line says besides its shape: --duration 2h, --require a100 and the like.
#pragma once

#include <span>
#include <string_view>

#include "match/jobspec.hpp"

namespace canopy {

struct RequestOption {
  std::string_view name, value, summary;
  void (*apply)(std::string_view value, Jobspec& jobspec);
};
std::span<const RequestOption> request_options();

struct GivenOption {
  std::string_view name;  // with its dashes
  std::string_view value;
};

// Constraints are added to those of the jobspec, and other options replace what it says. Throws
// InputError, naming the option.
Jobspec with_options(Jobspec jobspec, std::span<const GivenOption> options);

}  // namespace canopy
