#include "utils/shell/words.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "resource/error.hpp"
#include "resource/limits.hpp"
#include "resource/text/file.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy::shell {
namespace {

void require_plain(std::string_view line) {
  if (line.find('\0') != std::string_view::npos)
    throw InputError("the line holds a NUL byte; commands must be UTF-8 text, not UTF-16");
  // Were it a blank, a comment would swallow a whole script whose lines end in CR alone.
  if (line.find('\r') != std::string_view::npos)
    throw InputError("the line holds a carriage return; lines must end in LF or CRLF");
}

std::string_view take_word(std::string_view& rest) {
  const bool quoted = rest.front() == '"';
  const std::size_t end =
      quoted ? rest.find('"', 1) : std::ranges::find_if(rest, is_blank) - rest.begin();
  if (end == std::string_view::npos) throw InputError("no closing quote in " + quote(rest));
  const std::string_view word = quoted ? rest.substr(1, end - 1) : rest.substr(0, end);
  rest = trimmed(rest.substr(quoted ? end + 1 : end));
  return word;
}

}  // namespace

void split_words(std::string_view line, std::vector<std::string_view>& words) {
  words.clear();
  if (line.size() > limits::command_bytes)
    throw InputError(fmt::format("the line passes the limit of {} bytes", limits::command_bytes));
  line = trimmed(without_bom(line));
  require_plain(line);
  if (line.starts_with('#')) return;
  while (!line.empty()) words.push_back(take_word(line));
}

}  // namespace canopy::shell
