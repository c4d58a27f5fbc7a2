#include "utils/shell/program.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "graphs/dump.hpp"
#include "match/schedule/verification.hpp"
#include "resource/limits.hpp"
#include "resource/text/file.hpp"
#include "utils/shell/options.hpp"
#include "utils/shell/shell.hpp"
#include "utils/shell/terminal.hpp"

namespace canopy::shell {
namespace {

constexpr std::int64_t largest_size_hint = 2'000'000;

Engine start_engine(const Options& options) {
  if (!options.state_file) return Engine::from_file(options.machine_file, options.engine);
  const std::string state = read_file(*options.state_file, limits::machine_bytes, FileUse::state);
  writer_named(options.engine.match_format);  // a slip in it is no fault of the file's
  std::optional<std::string> format;
  if (options.given.contains("match-format")) format = options.engine.match_format;
  Engine engine =
      Engine::from_saved_state({*options.state_file, state}, options.engine.verify, format);
  require_agreement(options, engine.options());
  return engine;
}

std::unique_ptr<Input> open_input(const Options& options, Descriptors descriptors,
                                  const Engine& engine, Console& console) {
  if (!options.commands.empty()) return std::make_unique<ListInput>(options.commands);
  if (!options.hides_prompt && ::isatty(descriptors.in) && ::isatty(descriptors.out))
    return open_terminal(engine, console);
  return std::make_unique<StreamInput>(descriptors.in, console);
}

void print_load_figures(const Engine& engine, Console& console) {
  console.out() += fmt::format(
      "INFO: Graph Load Time: {:g}\nINFO: Vertex Count: {}\nINFO: Edge Count: {}\n",
      engine.load_seconds(), engine.graph().vertex_count(), engine.graph().edge_count());
}

ExitStatus run_session(const Options& options, Descriptors descriptors, Console& console) {
  if (!options.state_file && options.machine_file == default_machine_file &&
      !std::filesystem::exists(default_machine_file))
    throw InputError(fmt::format("name a machine with -L; there is no {}", default_machine_file));
  const Dumper& dumper = dumper_named(options.dump_format);
  if (options.size_hint < 0 || options.size_hint > largest_size_hint)
    console.err() += fmt::format("WARNING: -r is outside 0..{}\n", largest_size_hint);

  const InputProtection protection;
  if (options.commands.empty()) note_input(fmt::format("/dev/fd/{}", descriptors.in));
  Engine engine = start_engine(options);
  std::optional<std::string> dump_file;
  if (!options.dump_base.empty()) {
    dump_file = fmt::format("{}.{}", options.dump_base, dumper.name);
    refuse_overwriting(*dump_file);  // before the session, which can be long
  }
  if (!options.results_file.empty()) console.send_results_to(options.results_file);
  if (options.shows_timings) print_load_figures(engine, console);
  const std::unique_ptr<Input> input = open_input(options, descriptors, engine, console);
  Shell shell(engine, console, *input, options.shows_timings);
  const bool all_ran = shell.run();

  if (dump_file) {
    std::string text;
    dumper.dump(engine.ledger(), text);
    write_file(*dump_file, text);
  }
  // Scripts on standard input rely on status 0 after a failed command.
  return all_ran || options.commands.empty() ? success : failure;
}

ExitStatus give_up(Console& console, std::string_view cause, ExitStatus status) {
  console.say_last(error_line(cause));
  return status;
}

}  // namespace

ExitStatus run_program(const std::vector<std::string>& arguments, Descriptors descriptors) {
  Console console(descriptors);
  try {
    const Options options = parse_options(arguments);
    ExitStatus status = success;
    if (options.wants_help)
      console.err() += options_help();
    else if (options.wants_version)
      console.out() += "resource-query (Canopy) " CANOPY_VERSION "\n";
    else
      status = run_session(options, descriptors, console);
    console.finish();
    return status;
  } catch (const VerificationError& error) {
    return give_up(console, error.what(), verification_failure);
  } catch (const InputOverwritten& error) {
    const char* const loss = console.put_back_results_file() ? "" : ", whose text is lost";
    return give_up(console, error.what() + std::string(loss), failure);
  } catch (const std::bad_alloc&) {
    return give_up(console, "out of memory", failure);
  } catch (const std::exception& error) {
    return give_up(console, error.what(), failure);
  }
}

}  // namespace canopy::shell
