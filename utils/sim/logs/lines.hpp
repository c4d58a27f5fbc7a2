// A plain or gzip file, line by line, so that a log of any length takes little memory.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "resource/text/split.hpp"
#include "utils/sim/logs/records.hpp"

struct gzFile_s;

namespace canopy::sim {

// ".csv" for both "jobs.csv" and "JOBS.CSV.gz".
std::string extension_of(std::string_view path);

// Throws InputError for a file that cannot be read, is damaged, is not text or passes a limit.
class LineReader {
 public:
  explicit LineReader(const Input& input);

  // The file's name as messages show it.
  const std::string& file() const { return file_; }
  // Before the first call of next(): the start of the text, from which a format can be told.
  std::string_view head() const { return unread_.substr(0, block_bytes); }
  char line_end() const { return line_end_; }

  // Without its line end, and valid until the next call.
  std::optional<std::string_view> next();
  // Of the line that next() last returned, from 1.
  std::size_t number() const { return number_; }
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  static constexpr std::size_t block_bytes = 128 << 10;

  bool read_more();

  std::string file_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> stream_;
  std::shared_ptr<const std::string> text_;  // in place of the stream
  std::string buffer_;
  std::string_view unread_;
  std::size_t number_ = 0;
  char line_end_ = '\n';
};

}  // namespace canopy::sim
