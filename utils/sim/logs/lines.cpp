#include "utils/sim/logs/lines.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "resource/error.hpp"
#include "resource/limits.hpp"
#include "resource/text/file.hpp"
#include "resource/text/names.hpp"
#include "resource/text/quote.hpp"

namespace canopy::sim {
namespace {

std::string failure(int zlib_status) {
  if (zlib_status == Z_BUF_ERROR) return "the gzip data ends too early";
  if (zlib_status == Z_DATA_ERROR) return "the gzip data is damaged";
  return "cannot be read: " + std::generic_category().message(errno);
}

}  // namespace

std::string extension_of(std::string_view path) {
  std::string name = lower_case(path);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  const std::size_t dot = name.find_last_of("./");
  return dot == std::string::npos || name[dot] == '/' ? "" : name.substr(dot);
}

LineReader::LineReader(const Input& input)
    : file_(printable(input.path)), stream_(nullptr, gzclose), text_(input.text) {
  if (text_) {
    unread_ = *text_;
  } else {
    stream_.reset(gzopen(input.path.c_str(), "rbe"));
    if (!stream_) throw InputError(file_, failure(Z_ERRNO));
    note_input(input.path);
    gzbuffer(stream_.get(), block_bytes / 4);
    read_more();
  }
  unread_ = without_bom(unread_);
  // Spreadsheets still offer "CSV (Macintosh)", whose lines end in a carriage return alone.
  if (std::ranges::count(unread_, '\r') > 0 && unread_.find('\n') == std::string_view::npos)
    line_end_ = '\r';
}

bool LineReader::read_more() {
  if (!stream_) return false;
  const std::size_t kept = unread_.size();
  if (kept > 0) std::memmove(buffer_.data(), unread_.data(), kept);
  buffer_.resize(std::max(buffer_.size(), kept + block_bytes));
  const int got = gzread(stream_.get(), buffer_.data() + kept, block_bytes);
  int status = Z_OK;
  gzerror(stream_.get(), &status);
  if (status != Z_OK) throw InputError(file_, failure(status));

  unread_ = {buffer_.data(), kept + got};
  if (const std::size_t nul = unread_.find('\0', kept); nul != std::string_view::npos)
    throw InputError(file_, number_ + 1 + std::ranges::count(unread_.substr(0, nul), line_end_),
                     "a NUL byte: the file must be UTF-8 text, plain or gzip, and not UTF-16 or a "
                     "workbook");
  return got > 0;
}

std::optional<std::string_view> LineReader::next() {
  std::size_t end = unread_.find(line_end_);
  while (end == std::string_view::npos && unread_.size() <= limits::log_line_bytes) {
    const std::size_t searched = unread_.size();
    if (!read_more()) break;
    end = unread_.find(line_end_, searched);
  }
  if (unread_.empty()) return std::nullopt;

  std::string_view line = unread_.substr(0, end);
  unread_.remove_prefix(std::min(line.size() + 1, unread_.size()));
  if (++number_ > limits::log_lines)
    fail(fmt::format("the file passes the limit of {} lines", limits::log_lines));
  if (line.size() > limits::log_line_bytes)
    fail(fmt::format("the line passes the limit of {} bytes", limits::log_line_bytes));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

void LineReader::fail(const std::string& cause) const { throw InputError(file_, number_, cause); }

}  // namespace canopy::sim
