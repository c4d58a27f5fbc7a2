// resource-kube: a scheduler of pods and gangs for Kubernetes.
#include <csignal>

#include "utils/kube/service.hpp"
#include "utils/program/report.hpp"

namespace canopy::kube {
namespace {

std::string run_program(const std::vector<std::string>& arguments) {
  const CommandLine::Arguments given = command_line().parse(arguments);
  if (given.wants_help) return help();
  if (given.wants_version) return "resource-kube (Canopy) " CANOPY_VERSION "\n";
  serve(options_from(given));
  return {};
}

}  // namespace
}  // namespace canopy::kube

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  return canopy::run_and_report([&] { return canopy::kube::run_program({argv + 1, argv + argc}); });
}
