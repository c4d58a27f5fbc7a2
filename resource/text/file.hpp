// Whole files, read and written.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "resource/text/input_files.hpp"

namespace canopy {

// Reads a file, a pipe or a device to its end. Throws InputError, naming the path, if it cannot be
// read or holds more than `limit` bytes. A pipe or a device is also held to limits::stream_bytes.
std::string read_file(const std::string& path, std::size_t limit, FileUse use = FileUse::other);
// The same for a caller that would keep the text.
struct FileContents {
  std::string text;
  bool is_stored;  // it is no pipe or device, which can give another text each time
};
FileContents read_contents(const std::string& path, std::size_t limit,
                           FileUse use = FileUse::other);

// Replaces a file so that a kill at any moment leaves the old text or the new. A device or a pipe
// is written in place. Throws InputError, naming the path, if any of the text is not written, or
// if the file is a protected input.
void write_file(const std::string& path, std::string_view text, FileUse use = FileUse::other);
// The same for a text that is too long to keep: `produce` hands it over piece by piece.
using WritePiece = std::function<void(std::string_view)>;
void write_file_in_pieces(const std::string& path,
                          const std::function<void(const WritePiece&)>& produce,
                          FileUse use = FileUse::other);

constexpr std::string_view without_bom(std::string_view text) {
  constexpr std::string_view bom = "\xEF\xBB\xBF";
  return text.starts_with(bom) ? text.substr(bom.size()) : text;
}

}  // namespace canopy
