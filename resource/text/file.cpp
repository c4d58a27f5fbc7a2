#include "resource/text/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <random>
#include <system_error>

#include "resource/error.hpp"
#include "resource/limits.hpp"
#include "resource/text/descriptor.hpp"
#include "resource/text/quote.hpp"

namespace canopy {
namespace {

const char* c_path(const std::string& path) {
  if (path.empty()) throw InputError("the file name is empty");
  if (path.find('\0') != std::string::npos)
    throw InputError(printable(path), "a file name cannot hold a NUL");
  return path.c_str();
}

// Getting memory in small pages takes several times as long as reading a file into it. The kernel
// may turn the advice down.
void grow_in_huge_pages(std::string& text, std::size_t size) {
  constexpr std::size_t huge_page = 2 << 20;
  text.reserve(size);
  void* start = text.data();
  if (std::size_t left = size; std::align(huge_page, huge_page, start, left))
    ::madvise(start, left / huge_page * huge_page, MADV_HUGEPAGE);
  text.resize(size);
}

FileContents read_to_end(const Descriptor& file, const std::string& path, std::size_t limit) {
  const std::size_t expected = file.size();
  if (expected == 0) limit = std::min(limit, limits::stream_bytes);
  const std::size_t first_room = expected == 0 ? 4096 : expected;

  std::string text;
  for (std::size_t used = 0; std::max(used, expected) <= limit;) {
    // One spare byte shows the end of a regular file without a second read.
    if (used == text.size())
      grow_in_huge_pages(text, std::min(limit, std::max(first_room, used * 2)) + 1);
    const std::size_t got = file.read(text.data() + used, text.size() - used);
    used += got;
    if (got == 0 || used == expected) {
      text.resize(used);
      return {std::move(text), expected > 0};
    }
  }
  throw InputError(printable(path), fmt::format("is larger than the limit of {} bytes", limit));
}

using Produce = std::function<void(const WritePiece&)>;

void fill(const Descriptor& file, const Produce& produce) {
  produce([&file](std::string_view piece) { file.write(piece); });
}

void replace(const std::filesystem::path& target, const Produce& produce,
             const std::filesystem::file_status& old) {
  const bool existed = exists(old);
  // A rename would replace even a file that its owner has made read-only.
  if (existed) Descriptor(target.c_str(), O_WRONLY).close();
  const auto draft = target.parent_path() / fmt::format(".canopy-{:08x}", std::random_device()());
  Descriptor file(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL);
  try {
    if (existed) file.set_mode(static_cast<mode_t>(old.permissions()));
    fill(file, produce);
    file.sync();
    file.close();
    std::filesystem::rename(draft, target);
  } catch (...) {
    ::unlink(draft.c_str());
    throw;
  }
}

}  // namespace

std::string read_file(const std::string& path, std::size_t limit, FileUse use) {
  return read_contents(path, limit, use).text;
}

FileContents read_contents(const std::string& path, std::size_t limit, FileUse use) try {
  const Descriptor file(c_path(path), O_RDONLY);
  note_input(path, use);
  return read_to_end(file, path, limit);
} catch (const std::system_error& error) {
  throw InputError(printable(path), "cannot be read: " + error.code().message());
}

void write_file(const std::string& path, std::string_view text, FileUse use) {
  write_file_in_pieces(
      path, [text](const WritePiece& write) { write(text); }, use);
}

void write_file_in_pieces(const std::string& path, const Produce& produce, FileUse use) try {
  const auto old = std::filesystem::status(c_path(path));
  refuse_overwriting(path, use);
  if (exists(old) && !is_regular_file(old)) {
    Descriptor file(path.c_str(), O_WRONLY);
    fill(file, produce);
    file.close();
  } else {
    // Through a symbolic link, it is the file that is replaced and not the link.
    replace(std::filesystem::weakly_canonical(path), produce, old);
  }
} catch (const std::system_error& error) {
  throw InputError(printable(path), "cannot be written: " + error.code().message());
}

}  // namespace canopy
