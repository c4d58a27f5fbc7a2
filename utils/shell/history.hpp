// The lines that were typed, which last from one run to the next.
#pragma once

#include <histedit.h>

#include <filesystem>
#include <memory>

namespace canopy::shell {

// A file that cannot be read or written is no error: the history then lasts for one run.
class LineHistory {
 public:
  LineHistory();

  History* get() const { return lines_.get(); }
  void add(const char* line);

 private:
  using Lines = std::unique_ptr<History, void (*)(History*)>;
  Lines read_file() const;

  std::filesystem::path file_;
  Lines lines_;
};

}  // namespace canopy::shell
