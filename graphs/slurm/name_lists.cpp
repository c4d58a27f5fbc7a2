#include "graphs/slurm/name_lists.hpp"

#include <fmt/core.h>

#include "graphs/vertex_product.hpp"
#include "resource/error.hpp"
#include "resource/text/hostlist.hpp"

namespace canopy::slurm {
namespace {

// One element of a list, cut after each range. Its names are all the ways to join the pieces.
using Pattern = std::vector<Hostlist>;

std::vector<Pattern> patterns_of(std::string_view text) {
  std::vector<Pattern> patterns(1);
  std::size_t name_bytes = 0;
  while (!text.empty()) {
    const std::size_t stop = std::min(text.find_first_of(",["), text.size());
    if (text.front() == ',') {
      patterns.emplace_back();
      name_bytes = 0;
      text.remove_prefix(1);
      continue;
    }
    const bool has_range = text.substr(stop).starts_with('[');
    const std::size_t end = has_range ? std::min(text.find(']', stop), text.size() - 1) + 1 : stop;
    name_bytes += stop + (has_range ? 1 : 0);
    if (name_bytes > limits::host_name_bytes)
      throw InputError(fmt::format("a name passes the limit of {} bytes", limits::host_name_bytes));
    patterns.back().emplace_back(text.substr(0, end));
    text.remove_prefix(end);
  }
  return patterns;
}

std::size_t count_of(const Pattern& pattern) {
  std::size_t count = 1;
  for (const Hostlist& piece : pattern) count = vertex_product(count, piece.size());
  return count;
}

void join(std::span<const Hostlist> pieces, const std::string& start,
          const std::function<void(std::string_view)>& visit) {
  if (pieces.empty()) return visit(start);
  pieces.front().for_each(
      [&](std::string_view piece) { join(pieces.subspan(1), start + std::string(piece), visit); });
}

}  // namespace

void NameLists::for_each(const Setting& list, const std::function<void(std::string_view)>& visit) {
  std::vector<Pattern> patterns;
  try {
    patterns = patterns_of(list.value);
  } catch (const InputError& error) {
    list.fail(error.what());
  }
  for (const Pattern& pattern : patterns) spend(count_of(pattern), list);
  for (const Pattern& pattern : patterns)
    if (!pattern.empty()) join(pattern, "", visit);
}

void NameLists::spend(std::size_t mentions, const Setting& cause) {
  if ((spent_ += mentions) > limits::slurm_mentions)
    cause.fail(fmt::format("the configuration names nodes too often: the limit is {} times in all",
                           limits::slurm_mentions));
}

}  // namespace canopy::slurm
