// The shell's three output streams. They share one buffer, which is written out whenever the stream
// changes, so their text stays in order wherever they lead.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace canopy::shell {

// The file descriptors that stand for the standard streams.
struct Descriptors {
  int in = 0, out = 1, err = 2;
};

// The shell cannot go on: its commands cannot be read, or its answers cannot be written.
class StreamError : public std::runtime_error {
 public:
  // The cause is errno.
  explicit StreamError(const std::string& attempt);
};

class Console {
 public:
  explicit Console(Descriptors descriptors);
  Console(const Console&) = delete;
  ~Console();

  // Sends the results to a file, which is emptied first, in place of standard output. Throws
  // InputError if that is an input.
  void send_results_to(const std::string& file);
  // Gives that file its old text again, for when a command names it as input. Returns whether it
  // could.
  bool put_back_results_file() noexcept;

  // Each gives the buffer to append to, until another stream is asked for.
  std::string& results() { return buffer_for(results_); }
  std::string& out() { return buffer_for(descriptors_.out); }
  std::string& err() { return buffer_for(descriptors_.err); }

  bool is_at_terminal() const { return is_at_terminal_; }

  void flush();
  // Flushes and closes the result file, which is when some file systems report a failed write.
  void finish();
  // Writes what is pending and then a message on standard error, as far as either can be written.
  void say_last(std::string_view message) noexcept;

 private:
  std::string& buffer_for(int descriptor);
  StreamError failure_of(int descriptor) const;

  Descriptors descriptors_;
  int results_;
  std::string results_file_;
  int old_results_ = -1;  // a nameless copy of what that file held
  int current_;
  bool is_at_terminal_;  // standard input is one, so a person is there
  std::string buffer_;
};

// Whether a failed read or write is worth repeating. If the descriptor is non-blocking and was not
// ready, this waits for the poll() event.
bool can_retry(int descriptor, short event);

}  // namespace canopy::shell
