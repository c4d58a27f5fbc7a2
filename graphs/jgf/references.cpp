#include "graphs/jgf/references.hpp"

#include "resource/error.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"

namespace canopy {
namespace {

// The array takes numbers up to this far past twice the count of ids, which bounds its gaps.
constexpr std::size_t spare_numbers = 1 << 16;

// "7" and "07" are two ids, so only one of them may have the number. An id without one gets a
// number that no array reaches.
std::size_t number_of(std::string_view id) {
  if (id.starts_with('-') || (id.starts_with('0') && id.size() > 1)) return INT64_MAX;
  return parse_integer(id).value_or(INT64_MAX);
}

}  // namespace

void References::add(std::string_view id, VertexId vertex) {
  if (find(id) != no_vertex) throw InputError("two nodes have the id " + quote(id));
  const std::size_t number = number_of(id);
  if (number >= 2 * ++count_ + spare_numbers) {
    others_.emplace(id, vertex);
    return;
  }
  if (number >= by_number_.size()) by_number_.resize(2 * number + 1, no_vertex);
  by_number_[number] = vertex;
}

VertexId References::find(std::string_view id) const {
  const std::size_t number = number_of(id);
  if (number < by_number_.size() && by_number_[number] != no_vertex) return by_number_[number];
  const auto other = others_.find(std::string(id));
  return other == others_.end() ? no_vertex : other->second;
}

}  // namespace canopy
