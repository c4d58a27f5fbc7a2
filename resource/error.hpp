// Input text, and the error that a fault in it throws. Only the programs and the language bindings
// catch. A job that does not fit is an answer and is returned instead.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace canopy {

// A piece of text, with the name by which errors refer to it. It is a view: the caller keeps both
// strings alive. The text may begin with a byte order mark, and is followed in memory by a NUL, as
// that of a std::string or a C string is.
struct Source {
  std::string_view name;
  std::string_view text;
};

// what() is one line: "job.yaml:4: count must be a positive integer, got 'two'". Code that does not
// know where its input came from gives the cause alone, and its caller adds the file and line.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& cause) : runtime_error(cause) {}
  InputError(std::string_view file, const std::string& cause)
      : runtime_error(std::string(file) + ": " + cause) {}
  InputError(std::string_view file, std::size_t line, const std::string& cause)
      : runtime_error(std::string(file) + ":" + std::to_string(line) + ": " + cause) {}
};

}  // namespace canopy
