#include "resource/text/idset.hpp"

#include <algorithm>

#include "resource/error.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy {
namespace {

bool has_leading_zero(std::string_view digits) { return digits.size() > 1 && digits[0] == '0'; }

void append_range(IdRange range, std::string& out) {
  append_integer(range.first, out);
  if (range.last == range.first) return;
  out += '-';
  append_integer(range.last, out);
}

}  // namespace

IdRange parse_id_range(std::string_view text) {
  const auto [from, to] = cut_at(text, '-');
  const auto first = parse_digits(from);
  const auto last = to ? parse_digits(*to) : first;
  if (!first || !last) throw InputError(quote(text) + " is not an id or a range such as 0-3");
  if (*last < *first) throw InputError("the range " + quote(text) + " runs backwards");
  return {*first, *last};
}

Idset::Idset(std::string_view text) try {
  const std::string_view list = without_brackets(text);
  if (list.empty()) return;
  for_each_piece(list, ',', [&](std::string_view piece) {
    const IdRange range = parse_id_range(piece);
    if (const auto [from, to] = cut_at(piece, '-');
        has_leading_zero(from) || has_leading_zero(to.value_or("")))
      throw InputError(quote(piece) + " has a leading zero");
    if (!ranges_.empty() && range.first <= ranges_.back().last)
      throw InputError("ids must rise, and " + quote(piece) + " does not");
    push_back(range);
  });
} catch (const InputError& error) {
  throw InputError("bad idset " + quote(text) + ": " + error.what());
}

Idset::Idset(std::vector<IdRange> ranges) {
  std::ranges::sort(ranges, {}, &IdRange::first);
  for (const IdRange range : ranges) push_back(range);
}

std::uint64_t Idset::size() const {
  std::uint64_t size = 0;
  for (const IdRange range : ranges_) size += range.size();
  return size;
}

bool Idset::contains(std::int64_t id) const {
  const auto range = std::ranges::lower_bound(ranges_, id, {}, &IdRange::last);
  return range != ranges_.end() && range->first <= id;
}

void Idset::append_to(std::string& out) const {
  for (const IdRange& range : ranges_) {
    if (&range != ranges_.data()) out += ',';
    append_range(range, out);
  }
}

std::string Idset::text() const {
  std::string out;
  append_to(out);
  return out;
}

}  // namespace canopy
