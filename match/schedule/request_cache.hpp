// Compiled requests by the whole text of their jobspec, or by its key. So a file that has changed
// is never served stale.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "match/matcher.hpp"
#include "match/schedule/cluster.hpp"
#include "planner/timeline.hpp"

namespace canopy {

struct CompiledPart {
  std::shared_ptr<const Request> request;
  std::uint32_t component;
};
using CompiledLayout = std::vector<CompiledPart>;

struct PreparedRequest {
  std::vector<CompiledLayout> layouts;
  // The most that the root's timeline may hold if the request is to fit, unless it fits nowhere.
  std::optional<std::vector<Timeline::Limit>> root_limits;
  std::uint64_t machine_version = 0;  // for which all this holds
  std::optional<bool> is_satisfiable;
};

class RequestCache {
 public:
  static constexpr std::size_t most_entries = 1024;
  static constexpr std::size_t most_bytes = std::size_t{4} << 20;  // of text

  RequestCache() = default;
  // A request belongs to the cluster that compiled it, so a copy starts empty.
  RequestCache(const RequestCache& /*other*/) {}

  template <class Prepare>
  RequestHandle find_or_add(std::string_view text, Prepare prepare) {
    const auto found = requests_.find(text);
    return found == requests_.end() ? add(text, prepare()) : found->second;
  }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  RequestHandle add(std::string_view text, RequestHandle request);

  std::unordered_map<std::string, RequestHandle, Hash, std::equal_to<>> requests_;
  std::size_t bytes_ = 0, compiled_bytes_ = 0;
};

}  // namespace canopy
