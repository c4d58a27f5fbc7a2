#include "utils/shell/blocks.hpp"

#include <fmt/core.h>

#include "resource/text/number.hpp"

namespace canopy::shell {
namespace {

constexpr std::string_view rule = "INFO: =============================\n";

void append_number_line(std::string_view start, std::int64_t number, std::string& out) {
  out += start;
  append_integer(number, out);
  out += '\n';
}

void append_success(const Answer& answer, Time now, std::string& out) {
  append_number_line("INFO: JOBID=", number_of(answer.job), out);
  switch (answer.verdict) {
    case Verdict::allocated: out += "INFO: RESOURCES=ALLOCATED\n"; break;
    case Verdict::reserved: out += "INFO: RESOURCES=RESERVED\n"; break;
    default: out += "INFO: RESOURCES=MATCHED\n";
  }
  if (answer.start == now)
    out += "INFO: SCHEDULED AT=Now\n";
  else
    append_number_line("INFO: SCHEDULED AT=", seconds_of(answer.start), out);
}

void append_failure(const Answer& answer, std::string& out) {
  out += "INFO: No matching resources found\n";
  if (answer.verdict == Verdict::unsatisfiable) out += "INFO: Unsatisfiable request\n";
  append_number_line("INFO: JOBID=", number_of(answer.job), out);
}

void print_timings(Shell& shell, const Answer& answer, bool elapsed_is_a_result) {
  if (!shell.shows_timings()) return;
  Console& console = shell.console();
  (elapsed_is_a_result ? console.results() : console.out()) +=
      fmt::format("INFO: ELAPSE={:.6f}\n", answer.seconds);
  console.out() += fmt::format("INFO: PREORDER VISIT COUNT={}\nINFO: POSTORDER VISIT COUNT={}\n",
                               answer.effort.entered, answer.effort.fitted);
}

void print_block(Shell& shell, std::string_view lines) {
  shell.console().results().append(rule).append(lines).append(rule);
}

}  // namespace

void print_answer(Shell& shell, const Answer& answer) {
  std::string& results = shell.console().results().append(rule);
  if (answer.fits())
    append_success(answer, shell.engine().ledger().now(), results);
  else
    append_failure(answer, results);
  print_timings(shell, answer, !answer.fits());
  shell.console().results() += rule;
}

void print_satisfiability(Shell& shell, const Answer& answer) {
  print_block(shell,
              answer.fits() ? "INFO: Satisfiable request\n" : "INFO: Unsatisfiable request\n");
  print_timings(shell, answer, false);
}

void print_expression(Shell& shell, std::string_view expression) {
  print_block(shell, fmt::format("INFO: EXPRESSION=\"{}\"\n", expression));
}

void print_cancel_stats(Shell& shell, std::string_view kind, std::size_t claims_before,
                        std::size_t claims_after) {
  print_block(shell, fmt::format("INFO: {0} PREORDER COUNT=\"{1}\"\n"
                                 "INFO: {0} POSTORDER COUNT=\"{2}\"\n",
                                 kind, claims_before, claims_after));
}

}  // namespace canopy::shell
