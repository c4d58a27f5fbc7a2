#include "graphs/picture/graphviz.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

#include "resource/error.hpp"
#include "resource/text/descriptor.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy::picture {
namespace {

// The host of the library may ignore SIGCHLD or reap children itself, and then waitpid() has no
// status to give. So a shell runs dot and writes its status down.
constexpr const char* script = R"(dot "$@" 3>&-; echo $? >&3)";
constexpr int not_found = 127, killed_by = 128;  // statuses that the shell gives

// Unlike a pipe, a file in memory makes neither side wait for the other.
Descriptor memory_file() { return Descriptor(::memfd_create("dot", MFD_CLOEXEC)); }

std::string text_of(const Descriptor& file) {
  std::string text(file.size(), '\0');
  file.rewind();
  text.resize(file.read(text.data(), text.size()));
  return text;
}

// `files` become the descriptors from 0 on.
void run_script(std::string_view format, const std::array<int, 4>& files) {
  const std::string type = fmt::format("-T{}", format);
  const std::array<const char*, 7> arguments{
      "sh", "-c", script, "sh", type.c_str(), format == "png" ? "-Gdpi=144" : nullptr, nullptr};
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < std::ssize(files); ++i)
    ::posix_spawn_file_actions_adddup2(&actions, files[i], i);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t child_signal;
  ::sigemptyset(&child_signal);
  ::sigaddset(&child_signal, SIGCHLD);
  ::posix_spawnattr_setsigdefault(&attributes, &child_signal);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  const int error = ::posix_spawn(&child, "/bin/sh", &actions, &attributes,
                                  const_cast<char* const*>(arguments.data()), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category());
  // Whoever reaps the child, this returns only once it has ended.
  TEMP_FAILURE_RETRY(::waitpid(child, nullptr, 0));
}

std::string failure_text(int status, std::string_view complaints) {
  if (status > killed_by) return ::strsignal(status - killed_by);
  if (complaints.empty()) return fmt::format("exit status {}", status);
  return printable(cut_at(complaints, '\n').before);
}

}  // namespace

std::string run_dot(std::string_view source, std::string_view format) try {
  const Descriptor input = memory_file(), output = memory_file(), complaints = memory_file(),
                   ending = memory_file();
  input.write(source);
  input.rewind();
  run_script(format, {input.number(), output.number(), complaints.number(), ending.number()});

  const auto status = int(parse_digits(trimmed(text_of(ending))).value_or(killed_by + SIGKILL));
  if (status == not_found)
    throw InputError(
        "pictures need Graphviz, and its program 'dot' is not on the PATH; "
        "install it, on Debian with: apt-get install graphviz");
  if (status != 0 || output.size() == 0)
    throw InputError("Graphviz's dot drew no picture: " +
                     failure_text(status, text_of(complaints)));
  return text_of(output);
} catch (const std::system_error& error) {
  throw InputError("Graphviz's dot cannot be run: " + error.code().message());
}

}  // namespace canopy::picture
