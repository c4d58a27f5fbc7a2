#include "utils/shell/picture_commands.hpp"

#include <filesystem>

#include "resource/text/file.hpp"
#include "resource/text/quote.hpp"
#include "utils/shell/shell.hpp"

namespace canopy::shell {
namespace {

std::optional<std::string_view> path_in(Args args) {
  return args.empty() ? std::nullopt : std::optional(args[0]);
}

}  // namespace

void run_graph(Shell& shell, Args args) {
  const std::string file(args[0]);
  const std::string extension = std::filesystem::path(file).extension();
  if (extension.size() < 2)
    throw InputError(quote(file) + " needs an extension that names the format, such as .svg");
  write_file(file, shell.engine().picture(extension.substr(1), path_in(args.subspan(1))));
}

void run_tree(Shell& shell, Args args) {
  shell.console().results() += shell.engine().outline(path_in(args));
}

}  // namespace canopy::shell
