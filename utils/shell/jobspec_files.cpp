#include "utils/shell/jobspec_files.hpp"

#include "resource/limits.hpp"
#include "resource/text/file.hpp"

namespace canopy::shell {

std::shared_ptr<const std::string> JobspecFiles::text_of(std::string_view name) {
  if (const auto known = texts_.find(name); known != texts_.end()) return known->second;
  FileContents contents = read_contents(std::string(name), limits::jobspec_bytes);
  auto text = std::make_shared<const std::string>(std::move(contents.text));
  // The writer of a pipe may have changed other files while the shell waited for it.
  constexpr std::size_t most_bytes = 256 << 10;
  if (!contents.is_stored || (bytes_ += text->size()) > most_bytes)
    forget();
  else
    texts_.emplace(name, text);
  return text;
}

void JobspecFiles::forget() {
  texts_.clear();
  bytes_ = 0;
}

}  // namespace canopy::shell
