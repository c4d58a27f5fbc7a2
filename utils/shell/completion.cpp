#include "utils/shell/completion.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "resource/text/split.hpp"
#include "utils/shell/commands.hpp"
#include "utils/shell/job_words.hpp"
#include "utils/shell/words.hpp"

namespace canopy::shell {
namespace {

using Choices = std::vector<std::string>;

// Up to and including the last slash.
std::string folder_of(std::string_view word) {
  return std::string(word.substr(0, word.rfind('/') + 1));
}

void add_files(std::string_view word, Choices& choices) {
  const std::string folder = folder_of(word);
  std::error_code ignored;
  for (const auto& entry :
       std::filesystem::directory_iterator(folder.empty() ? "." : folder, ignored))
    choices.push_back(folder + entry.path().filename().string() +
                      (entry.is_directory(ignored) ? "/" : ""));
}

void add_paths(const Graph& graph, std::string_view word, Choices& choices) {
  const std::string folder = folder_of(word);
  const bool at_top = folder.size() <= 1;
  const std::vector<VertexId> parents =
      at_top ? std::vector<VertexId>() : graph.find_path(folder.substr(0, folder.size() - 1));
  for (std::uint32_t i = 0; i < graph.subsystem_count(); ++i) {
    const SubsystemId subsystem{i};
    const auto add = [&](VertexId vertex) {
      if (const auto path = graph.path(subsystem, vertex))
        choices.push_back(*path +
                          (std::ranges::empty(graph.children(subsystem, vertex)) ? "" : "/"));
    };
    if (at_top && graph.root(subsystem) != no_vertex) add(graph.root(subsystem));
    for (const VertexId parent : parents)
      std::ranges::for_each(graph.children(subsystem, parent), add);
  }
}

// Of the nodes, and of the racks and switches above them.
void add_names(const Ledger& ledger, Choices& choices) {
  const Tree& tree = ledger.tree();
  for (TreePosition position = root_position; position < tree.end(root_position);) {
    const SubtreeClass& subtree = tree.class_of(position);
    if (subtree.is_node || subtree.has_nodes)
      choices.push_back(ledger.graph().name(tree.vertex(position)));
    position = subtree.has_nodes ? tree.next(position) : tree.after(position);
  }
}

void add_choices(const Engine& engine, std::string_view parameter, std::string_view word,
                 Choices& choices) {
  if (parameter == "COMMAND") {
    for (const Command& command : commands()) choices.emplace_back(command.name);
  } else if (parameter == "OP") {
    for (const OperationRules& rules : operations) choices.emplace_back(rules.name);
  } else if (parameter == "ID") {
    for (const auto& [job, booking] : engine.ledger().bookings())
      if (!is_maintenance(job)) choices.push_back(std::to_string(number_of(job)));
  } else if (parameter == "JOBSPEC" && word.starts_with('-')) {
    choices.emplace_back(shape_option.name);
    for (const RequestOption& option : request_options()) choices.emplace_back(option.name);
  } else if (parameter == "--json") {
    if (word.starts_with('-')) choices.emplace_back(parameter);
    add_choices(engine, "JOBSPEC", word, choices);
    if (!word.empty()) add_choices(engine, "ID", word, choices);
  } else if (parameter == "FILE" || parameter == "JOBSPEC") {
    add_files(word, choices);
  } else if (parameter == "PATH" || parameter == "NODES") {
    if (word.empty() || word.starts_with('/'))
      add_paths(engine.graph(), word, choices);
    else
      add_names(engine.ledger(), choices);
  } else if (!parameter.empty() && std::islower(parameter.front())) {
    choices.emplace_back(parameter);
  }
}

}  // namespace

Completion complete(const Engine& engine, std::string_view line) {
  std::vector<std::string_view> words;
  split_words(line, words);
  if (words.empty() || line.ends_with(' ')) words.emplace_back();
  const std::string_view word = words.back();
  const std::string_view parameters =
      words.size() == 1 ? "COMMAND" : command_named(words[0]).usage.parameter(words.size() - 2);

  Choices choices;
  for_each_piece(parameters, '|', [&](std::string_view parameter) {
    add_choices(engine, parameter, word, choices);
  });
  std::erase_if(choices, [&](const std::string& choice) { return !choice.starts_with(word); });
  if (choices.empty()) return {};
  std::ranges::sort(choices);
  choices.erase(std::ranges::unique(choices).begin(), choices.end());

  const std::string& first = choices.front();
  std::string insertion(first.begin() + std::ssize(word),
                        std::ranges::mismatch(first, choices.back()).in1);
  // A folder or a vertex may have more beneath it.
  if (choices.size() == 1 && !first.ends_with('/')) insertion += ' ';
  return {std::move(insertion), std::move(choices)};
}

}  // namespace canopy::shell
