// resource-flux: the scheduler of a live Flux instance, as a client or as a module.
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "match/schedule/verification.hpp"
#include "resource/text/quote.hpp"
#include "utils/flux/service.hpp"

namespace canopy::flux {
namespace {

int give_up(std::string_view cause, int status) {
  std::fputs(("ERROR: " + printable(cause) + '\n').c_str(), stderr);
  return status;
}

int print(const std::string& text) {
  const bool has_failed = std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0;
  return has_failed ? give_up("cannot write to standard output", 1) : 0;
}

int run_program(const std::vector<std::string>& arguments) try {
  if (const char* uri = std::getenv("FLUX_MODULE_URI")) {
    Broker broker(uri);
    run_as_module(broker);
    return 0;
  }
  const Invocation invocation = parse_arguments(arguments);
  if (invocation.wants_help) return print(help());
  if (invocation.wants_version) return print("resource-flux (Canopy) " CANOPY_VERSION "\n");
  const char* uri = std::getenv("FLUX_URI");
  if (!uri) return give_up("FLUX_URI is not set; run this inside a Flux instance", 1);
  Broker broker(uri);
  run_as_client(broker, invocation);
  return 0;
} catch (const VerificationError& error) {
  return give_up(error.what(), 3);
} catch (const std::exception& error) {
  return give_up(error.what(), 1);
}

}  // namespace
}  // namespace canopy::flux

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  return canopy::flux::run_program({argv + 1, argv + argc});
}
