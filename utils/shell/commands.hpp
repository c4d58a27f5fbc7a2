// The shell's commands in one table, which serves dispatch, help and completion.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

namespace canopy::shell {

class Shell;

// The words after the command's name.
using Args = std::span<const std::string_view>;

// A command's parameters as `help` shows them. A word in capitals stands for a value and any other
// for itself; `a|b` is a choice, `[a]` may be left out, and `A...` may be repeated. A JOBSPEC
// comes last, and may take many words.
class Synopsis {
 public:
  consteval Synopsis(const char* text)
      : text_(text),
        most_(text_.empty() ? 0 : std::ranges::count(text_, ' ') + 1),
        least_(most_ - std::ranges::count(text_, '[')),
        takes_file_(text_.find("FILE") != std::string_view::npos) {}

  std::string_view text() const { return text_; }
  bool accepts(std::size_t count) const { return count >= least_ && (count <= most_ || repeats()); }
  // What may stand at this position, without its marks; empty past the end.
  std::string_view parameter(std::size_t position) const;
  // Other than a jobspec: one that the command may write, or a pipe that it may wait for.
  bool takes_file() const { return takes_file_; }
  bool takes_jobspec() const { return text_.find("JOBSPEC") != std::string_view::npos; }

 private:
  bool repeats() const { return text_.ends_with("...") || takes_jobspec(); }

  std::string_view text_;
  std::size_t most_, least_;
  bool takes_file_;
};

struct Command {
  std::string_view name, alias;
  Synopsis usage;
  std::string_view summary;
  void (*run)(Shell& shell, Args args);  // throws InputError
};

std::span<const Command> commands();
// By name or alias. Throws InputError, with the known names, if there is none.
const Command& command_named(std::string_view name);
// The name and the usage.
std::string synopsis(const Command& command);

}  // namespace canopy::shell
