#include "utils/shell/history.hpp"

#include <cstdlib>

namespace canopy::shell {
namespace {

// By the XDG Base Directory Specification, which has a relative path ignored.
std::filesystem::path history_file() {
  const auto folder_in = [](const char* variable) {
    const char* const value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
    return std::filesystem::path(value && *value == '/' ? value : "");
  };
  if (const auto state = folder_in("XDG_STATE_HOME"); !state.empty())
    return state / "canopy/history";
  const auto home = folder_in("HOME");
  return home.empty() ? home : home / ".local/state/canopy/history";
}

}  // namespace

LineHistory::LineHistory() : file_(history_file()), lines_(read_file()) {}

LineHistory::Lines LineHistory::read_file() const {
  constexpr int remembered_lines = 1000;
  Lines lines(history_init(), history_end);
  if (!lines) throw std::bad_alloc();
  HistEvent event;
  history(lines.get(), &event, H_SETSIZE, remembered_lines);
  history(lines.get(), &event, H_SETUNIQUE, 1);
  history(lines.get(), &event, H_LOAD, file_.c_str());
  return lines;
}

// The file is read anew for each line, so that shells side by side keep each other's.
void LineHistory::add(const char* line) {
  const Lines stored = read_file();
  HistEvent event;
  for (History* each : {lines_.get(), stored.get()}) history(each, &event, H_ENTER, line);
  std::error_code ignored;
  std::filesystem::create_directories(file_.parent_path(), ignored);
  history(stored.get(), &event, H_SAVE, file_.c_str());
}

}  // namespace canopy::shell
