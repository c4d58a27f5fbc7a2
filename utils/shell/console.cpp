#include "utils/shell/console.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <filesystem>
#include <system_error>
#include <utility>

#include "resource/text/input_files.hpp"

namespace canopy::shell {
namespace {

constexpr std::size_t flush_size = std::size_t{64} << 10;

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor, text.data(), text.size());
    if (written >= 0)
      text.remove_prefix(written);
    else if (!can_retry(descriptor, POLLOUT))
      return false;
  }
  return true;
}

bool copy_all(int from, int to) {
  off_t offset = 0;
  ssize_t copied = 0;
  while ((copied = TEMP_FAILURE_RETRY(::sendfile(to, from, &offset, INT_MAX))) > 0) continue;
  return copied == 0;
}

// A copy that goes away with the process, or -1 if none can be made.
int nameless_copy_of(const std::string& file) {
  std::error_code absent;
  std::string name = std::filesystem::temp_directory_path(absent) / ".canopy-XXXXXX";
  int copy = ::mkostemp(name.data(), O_CLOEXEC);
  if (copy < 0) return -1;
  ::unlink(name.c_str());
  const int original = ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (!copy_all(original, copy)) ::close(std::exchange(copy, -1));
  if (original >= 0) ::close(original);
  return copy;
}

}  // namespace

StreamError::StreamError(const std::string& attempt)
    : runtime_error(attempt + ": " + std::generic_category().message(errno)) {}

bool can_retry(int descriptor, short event) {
  pollfd wanted{descriptor, event, 0};
  return (errno == EAGAIN && ::poll(&wanted, 1, -1) > 0) || errno == EINTR;
}

Console::Console(Descriptors descriptors)
    : descriptors_(descriptors),
      results_(descriptors.out),
      current_(descriptors.out),
      is_at_terminal_(::isatty(descriptors.in) != 0) {}

Console::~Console() {
  if (results_ != descriptors_.out) ::close(results_);
  if (old_results_ >= 0) ::close(old_results_);
}

// Results are written as they come, so the file is emptied before it is known which jobspecs the
// commands will read.
void Console::send_results_to(const std::string& file) {
  refuse_overwriting(file);
  std::error_code not_regular;
  if (std::filesystem::file_size(file, not_regular) > 0 && !not_regular) {
    old_results_ = nameless_copy_of(file);
    note_overwritten(file);
  }
  const int opened = ::open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (opened < 0) throw StreamError("cannot create " + file);
  results_ = opened;
  results_file_ = file;
}

bool Console::put_back_results_file() noexcept {
  if (current_ == results_) buffer_.clear();
  return ::ftruncate(results_, 0) == 0 && ::lseek(results_, 0, SEEK_SET) == 0 &&
         copy_all(old_results_, results_);
}

void Console::flush() {
  const bool written = write_all(current_, buffer_);
  buffer_.clear();
  if (!written) throw failure_of(current_);
}

void Console::finish() {
  flush();
  if (results_ == descriptors_.out) return;
  const int file = std::exchange(results_, descriptors_.out);
  if (::close(file) != 0) throw failure_of(file);
}

void Console::say_last(std::string_view message) noexcept {
  write_all(current_, buffer_);
  buffer_.clear();
  write_all(descriptors_.err, message);
}

std::string& Console::buffer_for(int descriptor) {
  if (descriptor != current_ || buffer_.size() >= flush_size) flush();
  current_ = descriptor;
  return buffer_;
}

StreamError Console::failure_of(int descriptor) const {
  if (descriptor == descriptors_.out) return StreamError("cannot write to standard output");
  if (descriptor == descriptors_.err) return StreamError("cannot write to standard error");
  return StreamError("cannot write to " + results_file_);
}

}  // namespace canopy::shell
