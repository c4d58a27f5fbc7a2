// resource-flux: the scheduler of a live Flux instance, as a client or as a module.
#include <csignal>
#include <cstdlib>

#include "utils/flux/service.hpp"
#include "utils/program/report.hpp"

namespace canopy::flux {
namespace {

std::string run_program(const std::vector<std::string>& arguments) {
  if (const char* uri = std::getenv("FLUX_MODULE_URI")) {
    Broker broker(uri);
    run_as_module(broker);
    return {};
  }
  const Invocation invocation = parse_arguments(arguments);
  if (invocation.wants_help) return help();
  if (invocation.wants_version) return "resource-flux (Canopy) " CANOPY_VERSION "\n";
  const char* uri = std::getenv("FLUX_URI");
  if (!uri) throw InputError("FLUX_URI is not set; run this inside a Flux instance");
  Broker broker(uri);
  run_as_client(broker, invocation);
  return {};
}

}  // namespace
}  // namespace canopy::flux

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  return canopy::run_and_report([&] { return canopy::flux::run_program({argv + 1, argv + argc}); });
}
