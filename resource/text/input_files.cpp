#include "resource/text/input_files.hpp"

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "resource/error.hpp"
#include "resource/text/quote.hpp"

namespace canopy {
namespace {

namespace fs = std::filesystem;

// NotedFiles are kept by name and compared when it matters. The number of an inode would miss a
// file that an editor has saved since, and would pass to a new file once the input is deleted.
struct NotedFiles {
  InputProtection::Directory directory;
  std::map<std::string, FileUse> inputs;
  std::vector<std::string> overwritten;
};

std::mutex mutex;
std::optional<NotedFiles> files;

std::string lasting_name(const std::string& path, InputProtection::Directory directory) {
  if (directory == InputProtection::Directory::fixed || path.starts_with('/')) return path;
  std::error_code no_directory;
  return fs::current_path(no_directory) / path;
}

bool is_same_file(const std::string& one, const std::string& other) {
  std::error_code absent;
  return fs::equivalent(one, other, absent);
}

std::string refusal(const std::string& output, const std::string& input) {
  return printable(output + ": this output would overwrite the input file " + input);
}

}  // namespace

InputProtection::InputProtection(Directory directory) {
  const std::scoped_lock lock(mutex);
  files = NotedFiles{directory};
}

InputProtection::~InputProtection() {
  const std::scoped_lock lock(mutex);
  files.reset();
}

void note_input(const std::string& path, FileUse use) {
  const std::scoped_lock lock(mutex);
  if (!files) return;
  if (!files->inputs.insert_or_assign(lasting_name(path, files->directory), use).second) return;
  for (const std::string& output : files->overwritten)
    if (is_same_file(output, path)) throw InputOverwritten(refusal(output, path));
}

void refuse_overwriting(const std::string& path, FileUse use) {
  const std::scoped_lock lock(mutex);
  // A terminal or a pipe loses nothing by being both read and written.
  if (std::error_code absent; !files || !fs::is_regular_file(path, absent)) return;
  for (const auto& [input, read_as] : files->inputs)
    if ((use != FileUse::state || read_as != FileUse::state) && is_same_file(path, input))
      throw InputError(refusal(path, input));
}

void note_overwritten(const std::string& path) {
  const std::scoped_lock lock(mutex);
  if (files) files->overwritten.push_back(path);
}

}  // namespace canopy
