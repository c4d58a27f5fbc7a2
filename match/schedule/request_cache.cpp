#include "match/schedule/request_cache.hpp"

namespace canopy {

// A full cache starts afresh, which costs each request in use one more compilation.
RequestHandle RequestCache::add(std::string_view text, RequestHandle request) {
  if (text.size() > most_bytes) return request;
  if (requests_.size() == most_entries || bytes_ + text.size() > most_bytes ||
      compiled_bytes_ > most_cached_bytes) {
    requests_.clear();
    bytes_ = compiled_bytes_ = 0;
  }
  bytes_ += text.size();
  compiled_bytes_ += compiled_bytes(*request->layouts.front().front().request);
  return requests_.emplace(text, std::move(request)).first->second;
}

}  // namespace canopy
