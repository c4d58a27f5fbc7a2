#include "utils/shell/input.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "resource/limits.hpp"

namespace canopy::shell {

std::optional<std::string_view> StreamInput::next_line() {
  was_waiting_ = true;
  if (line_was_cut_) drop_rest_of_line();
  std::size_t searched = 0;
  do {
    if (const std::size_t end = unread().find('\n', searched); end != std::string_view::npos)
      return take_line(end);
    searched = unread().size();
    line_was_cut_ = searched > limits::command_bytes;
  } while (!line_was_cut_ && read_more());
  if (searched == 0) return std::nullopt;
  return take_line(searched);
}

std::string StreamInput::position() const { return "line " + std::to_string(line_number_) + ": "; }

bool StreamInput::read_more() {
  was_waiting_ = false;
  if (ended_) return false;
  console_.flush();
  std::array<char, std::size_t{64} << 10> chunk;
  ssize_t count = 0;
  while ((count = ::read(descriptor_, chunk.data(), chunk.size())) < 0)
    if (!can_retry(descriptor_, POLLIN)) throw StreamError("cannot read commands");
  buffer_.erase(0, taken_).append(chunk.data(), count);
  taken_ = 0;
  ended_ = count == 0;
  return !ended_;
}

void StreamInput::drop_rest_of_line() {
  line_was_cut_ = false;
  while (read_more()) {
    const std::size_t end = buffer_.find('\n');
    taken_ = end == std::string::npos ? buffer_.size() : end + 1;
    if (end != std::string::npos) return;
  }
}

std::string_view StreamInput::take_line(std::size_t length) {
  const std::string_view line = unread().substr(0, length);
  taken_ = std::min(taken_ + length + 1, buffer_.size());
  ++line_number_;
  return line;
}

std::optional<std::string_view> ListInput::next_line() {
  if (taken_ == commands_.size()) return std::nullopt;
  return commands_[taken_++];
}

std::string ListInput::position() const { return "command " + std::to_string(taken_) + ": "; }

}  // namespace canopy::shell
