#include <csignal>

#include "utils/shell/program.hpp"

int main(int argc, char** argv) {
  // A closed pipe or a file size limit is then a failed write, which is reported like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return canopy::shell::run_program({argv + 1, argv + argc});
}
