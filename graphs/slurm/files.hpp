// The configuration files of one site, as lines, with what they include put in its place.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "graphs/slurm/line.hpp"
#include "resource/error.hpp"

namespace canopy::slurm {

// Owns the text that the lines refer to. Everything here throws InputError.
class Files {
 public:
  explicit Files(Source main);
  Files(const Files&) = delete;
  Files& operator=(const Files&) = delete;

  const ConfigLines& main() const { return main_; }
  // No lines if there is no such file beside the main one.
  ConfigLines beside(std::string_view name);
  // The same for a file in another syntax.
  std::optional<Source> open_beside(std::string_view name);

 private:
  Source open(const std::filesystem::path& path);
  void read(Source source, ConfigLines& lines);
  void read_line(std::string_view text, std::string_view file, std::size_t number,
                 ConfigLines& lines);
  void include(const Setting& request, ConfigLines& lines);
  std::vector<std::filesystem::path> included_paths(const Setting& request);
  std::vector<std::filesystem::path> copies_of(const std::filesystem::path& original,
                                               const Setting& request);

  std::filesystem::path folder_;
  std::deque<std::string> texts_;
  std::vector<std::filesystem::path> open_includes_;
  std::map<std::filesystem::path, std::filesystem::path>
      originals_;  // of the copies that were read
  std::size_t file_count_ = 0, bytes_ = 0;
  std::string_view cluster_name_;  // what %c stands for
  ConfigLines main_;
};

}  // namespace canopy::slurm
