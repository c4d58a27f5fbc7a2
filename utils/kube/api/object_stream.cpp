#include "utils/kube/api/object_stream.hpp"

#include <utility>

#include "resource/error.hpp"
#include "resource/limits.hpp"

namespace canopy::kube {

// Returns the place after the string's end, or the end of the piece.
std::size_t ObjectStream::skip_string(std::string_view piece, std::size_t at) {
  while (is_in_string_ && at < piece.size()) {
    const char c = piece[at++];
    if (std::exchange(is_escaped_, false)) continue;
    is_escaped_ = c == '\\';
    is_in_string_ = c != '"';
  }
  return at;
}

void ObjectStream::feed(std::string_view piece, const Take& take) {
  const std::ptrdiff_t depth_of_objects = what_ == Of::watch ? 0 : 2;
  std::size_t kept = 0;
  const auto keep_until = [&](std::size_t end) {
    const std::size_t first = std::exchange(kept, end);
    if (!is_in_object_ && what_ == Of::watch) return;
    std::string& text = is_in_object_ ? object_ : rest_;
    if (text.size() + end - first > limits::kube_object_bytes)
      throw InputError("an object passes the limit of " +
                       std::to_string(limits::kube_object_bytes) + " bytes");
    text += piece.substr(first, end - first);
  };
  for (std::size_t at = 0; (at = skip_string(piece, at)) < piece.size(); ++at) {
    const char c = piece[at];
    is_in_string_ = c == '"';
    if (c == '{' || c == '[') {
      if (c == '{' && depth_ == depth_of_objects && (is_in_array_ || what_ == Of::watch)) {
        keep_until(at);
        is_in_object_ = true;
      }
      if (++depth_ == 2 && !is_in_object_) is_in_array_ = c == '[';
    } else if ((c == '}' || c == ']') && --depth_ == depth_of_objects && is_in_object_) {
      keep_until(at + 1);
      is_in_object_ = false;
      if (what_ == Of::list) rest_ += '0';
      take(object_);
      object_.clear();
    }
  }
  keep_until(piece.size());
}

}  // namespace canopy::kube
