// Where the shell's commands come from: a script or a pipe, the -c options, or a terminal.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "utils/shell/console.hpp"

namespace canopy::shell {

class Input {
 public:
  virtual ~Input() = default;

  // The next line, valid until the next call; none at the end.
  virtual std::optional<std::string_view> next_line() = 0;
  // How a message about the last line begins, such as "line 7: ".
  virtual std::string position() const = 0;
  // Whether that line had arrived, whole, before the one before it was given.
  virtual bool was_waiting() const { return false; }
};

// Reads a file descriptor. The console is flushed before each read, so a program that waits for an
// answer before it sends the next command gets that answer.
class StreamInput final : public Input {
 public:
  StreamInput(int descriptor, Console& console) : descriptor_(descriptor), console_(console) {}

  // A line past limits::command_bytes is cut somewhere beyond that limit, and the rest is dropped.
  std::optional<std::string_view> next_line() override;
  std::string position() const override;
  bool was_waiting() const override { return was_waiting_; }

 private:
  bool read_more();
  void drop_rest_of_line();
  std::string_view take_line(std::size_t length);
  std::string_view unread() const { return std::string_view(buffer_).substr(taken_); }

  int descriptor_;
  Console& console_;
  std::string buffer_;
  std::size_t taken_ = 0;
  std::size_t line_number_ = 0;
  bool line_was_cut_ = false;
  bool was_waiting_ = false;
  bool ended_ = false;
};

class ListInput final : public Input {
 public:
  explicit ListInput(std::vector<std::string> commands) : commands_(std::move(commands)) {}

  std::optional<std::string_view> next_line() override;
  std::string position() const override;

 private:
  std::vector<std::string> commands_;
  std::size_t taken_ = 0;
};

}  // namespace canopy::shell
