// After any script, the ledger's totals equal a recount. Files are named relative to the working
// folder, which t/fuzz/run fills with samples.
#include <fcntl.h>

#include <cassert>
#include <cctype>

#include "resource/text/split.hpp"
#include "t/fuzz/fuzz.hpp"
#include "t/fuzz/sample_machine.hpp"
#include "utils/shell/shell.hpp"

namespace canopy::fuzz {
namespace {

// A slash may follow a name or begin a vertex's path. Any other could lead a command to a device or
// a file outside the working folder.
bool stays_in_folder(std::string_view script) {
  for (std::size_t at = 0; at < script.size(); ++at) {
    if (script[at] != '/' || script.substr(at).starts_with("/cluster0/")) continue;
    if (at == 0 || std::isalnum(static_cast<unsigned char>(script[at - 1])) == 0) return false;
  }
  return script.find("..") == std::string_view::npos;
}

}  // namespace

void try_input(const std::string& text) {
  if (!stays_in_folder(text)) return;
  std::vector<std::string> lines;
  for_each_piece(text, '\n', [&](std::string_view line) { lines.emplace_back(line); });

  static const int discard = ::open("/dev/null", O_WRONLY);
  Engine engine = sample_machine();
  shell::Console console({.out = discard, .err = discard});
  shell::ListInput input(std::move(lines));
  never_refused([&] { shell::Shell(engine, console, input, true).run(); });
  assert(!engine.ledger().audit());
}

}  // namespace canopy::fuzz
