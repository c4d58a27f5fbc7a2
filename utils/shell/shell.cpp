#include "utils/shell/shell.hpp"

#include "match/schedule/verification.hpp"
#include "resource/text/quote.hpp"
#include "utils/shell/commands.hpp"
#include "utils/shell/words.hpp"

namespace canopy::shell {

bool Shell::run() try {
  while (!has_quit_) {
    const auto line = input_.next_line();
    if (!line) break;
    if (!input_.was_waiting()) jobspec_files_.forget();
    execute(*line);
    if (engine_.options().verify && !words_.empty()) verify_totals(engine_.ledger());
  }
  return !has_failed_;
} catch (const VerificationError& error) {
  throw VerificationError(input_.position() + "verification failed: " + error.what());
}

void Shell::execute(std::string_view line) try {
  split_words(line, words_);
  if (words_.empty()) return;
  const Command& command = command_named(words_.front());
  const Args args = Args(words_).subspan(1);
  if (!command.usage.accepts(args.size())) throw InputError("usage: " + synopsis(command));
  if (command.usage.takes_file()) jobspec_files_.forget();
  command.run(*this, args);
} catch (const InputError& error) {
  report(error.what());
}

void Shell::report(std::string_view cause) {
  has_failed_ = true;
  console_.err() += error_line(input_.position().append(cause));
}

void Shell::refuse(std::string_view reply) {
  has_failed_ = true;
  console_.results().append(reply) += '\n';
}

std::string error_line(std::string_view text) { return "ERROR: " + printable(text) + '\n'; }

}  // namespace canopy::shell
