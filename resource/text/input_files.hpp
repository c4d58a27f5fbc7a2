// The files that a program has read, which none of its outputs may replace.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace canopy {

// A saved state may replace the one that was restored. No other output replaces any input.
enum class FileUse : std::uint8_t { other, state };

// While one lasts, the functions below keep a list for all threads of the process. Without one they
// do nothing. A program makes it first of all, and has no second one.
class InputProtection {
 public:
  // A program whose working directory can change pays for a look at it with each file.
  enum class Directory : std::uint8_t { fixed, may_change };

  explicit InputProtection(Directory directory = Directory::fixed);
  InputProtection(const InputProtection&) = delete;
  InputProtection& operator=(const InputProtection&) = delete;
  ~InputProtection();
};

// read_file() calls this, and so must any code that opens an input by itself.
void note_input(const std::string& path, FileUse use = FileUse::other);

// Throws InputError if the path leads to an input, by whatever name or link. write_file() calls it.
void refuse_overwriting(const std::string& path, FileUse use = FileUse::other);

// For an output that is begun before all inputs are known. If the file turns out to be one of them,
// note_input() throws InputOverwritten, and the writer must put the old text back.
void note_overwritten(const std::string& path);

struct InputOverwritten : std::runtime_error {
  using runtime_error::runtime_error;
};

}  // namespace canopy
