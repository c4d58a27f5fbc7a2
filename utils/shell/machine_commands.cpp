#include "utils/shell/machine_commands.hpp"

#include <fmt/core.h>

#include "resource/limits.hpp"
#include "resource/text/duration.hpp"
#include "resource/text/file.hpp"
#include "resource/text/split.hpp"
#include "utils/lookup.hpp"
#include "utils/shell/arguments.hpp"
#include "utils/shell/blocks.hpp"

namespace canopy::shell {
namespace {

// Scripts know the reply to an unknown path in two spellings.
std::vector<VertexId> find_or_refuse(Shell& shell, std::string_view path,
                                     std::string_view could_not = "Could not") try {
  return vertices_named(shell.engine().ledger(), path);
} catch (const NoSuchVertex& unknown) {
  shell.refuse(fmt::format("{} find path {} in resource graph.", could_not, unknown.word));
  return {};
}

// A reply calls a vertex by the path that was given, or else by its own name.
std::string called(const Graph& graph, VertexId vertex, std::string_view given) {
  return given.find('/') == std::string_view::npos ? graph.name(vertex) : std::string(given);
}

}  // namespace

void run_attach(Shell& shell, Args args) {
  shell.engine().attach(NamedFile(args[0], limits::machine_bytes).source());
}

void run_remove(Shell& shell, Args args) {
  if (one_of(args[1], "word", {"true", "false"}) == "true")
    shell.engine().remove_path(args[0]);
  else
    shell.engine().remove_ranks(args[0]);
}

void run_find(Shell& shell, Args args) {
  std::string expression(args[0]);
  for (const std::string_view word : args.subspan(1)) (expression += ' ') += word;
  shell.engine().find(expression, shell.console().results());
  print_expression(shell, expression);
}

void run_set_status(Shell& shell, Args args) {
  const bool up = one_of(args[1], "status", {"up", "down"}) == "up";
  shell.engine().set_status(find_or_refuse(shell, args[0]), up ? Status::up : Status::down);
}

void run_get_status(Shell& shell, Args args) {
  const Graph& graph = shell.engine().graph();
  for (const VertexId vertex : find_or_refuse(shell, args[0]))
    shell.console().results() += fmt::format("{} is {}\n", called(graph, vertex, args[0]),
                                             graph.status(vertex) == Status::up ? "up" : "down");
}

void run_maintenance(Shell& shell, Args args) {
  shell.engine().schedule_maintenance(args[0], epoch + parse_duration(args[1]),
                                      parse_duration(args[2]));
}

void run_set_property(Shell& shell, Args args) {
  const auto [key, value] = cut_at(args[1], '=');
  if (key.empty() || !value || value->empty())
    return shell.refuse(
        "Incorrect input format. \nPlease use `set-property <resource> PROPERTY=VALUE`.");
  shell.engine().set_property(find_or_refuse(shell, args[0], "Couldn't"), std::string(key),
                              std::string(*value));
}

void run_get_property(Shell& shell, Args args) {
  const Graph& graph = shell.engine().graph();
  const std::vector<VertexId> vertices = find_or_refuse(shell, args[0]);
  for (const VertexId vertex : vertices) {
    std::string& results = shell.console().results();
    const std::string name = called(graph, vertex, args[0]);
    if (graph.properties(vertex).empty())
      results += fmt::format("No properties were found for {} (vtx's uniq_id={}).\n", name,
                             graph.uniq_id(vertex));
    const std::string whose = vertices.size() > 1 && name != args[0] ? name + ": " : "";
    for (const auto& [key, value] : graph.properties(vertex))
      results += fmt::format("{}{}={}\n", whose, key, value);
  }
}

void run_advance(Shell& shell, Args args) { shell.engine().advance(parse_duration(args[0])); }

void run_save(Shell& shell, Args args) {
  write_file(std::string(args[0]), shell.engine().saved_state(), FileUse::state);
}

}  // namespace canopy::shell
