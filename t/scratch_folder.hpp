// A folder of its own for the files of one test.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "resource/text/file.hpp"

namespace canopy {

// It is the working directory while it lasts, so that messages show short names.
class ScratchFolder {
 public:
  ScratchFolder() { std::filesystem::current_path(::mkdtemp(path_.data())); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::filesystem::current_path(before_);
    std::filesystem::remove_all(path_);
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
  std::string path_ = testing::TempDir() + "canopy-XXXXXX";
};

// Returns the name.
inline std::string file_with(const std::string& name, std::string_view text) {
  write_file(name, text);
  return name;
}

}  // namespace canopy
