#include "resource/text/names.hpp"

#include <algorithm>
#include <numeric>

#include "resource/text/quote.hpp"

namespace canopy {
namespace {

// The fewest insertions, deletions, replacements and swaps of neighbours from one to the other.
std::size_t slips_between(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower)
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  return lower;
}

std::optional<std::string_view> nearest_name(std::string_view name,
                                             std::span<const std::string_view> known) {
  // The comparison is quadratic, and nobody types a longer name by hand.
  constexpr std::size_t longest = 64;
  if (name.size() > longest) return std::nullopt;

  const std::string typed = lower_case(name);
  std::optional<std::string_view> nearest;
  std::size_t too_many = std::max<std::size_t>(1, name.size() / 3) + 1;
  for (const std::string_view candidate : known) {
    if (candidate.size() >= name.size() + too_many) continue;
    if (const std::size_t slips = slips_between(typed, lower_case(candidate)); slips < too_many) {
      nearest = candidate;
      too_many = slips;
    }
  }
  return nearest;
}

std::string unknown_name(std::string_view what, std::string_view name,
                         std::span<const std::string_view> known) {
  constexpr std::size_t most_listed = 32;
  std::string message = "unknown " + std::string(what) + " " + quote(name);
  if (const auto nearest = nearest_name(name, known))
    message += "; did you mean " + quote(*nearest) + "?";
  if (known.empty()) return message;
  for (std::size_t i = 0; i < std::min(known.size(), most_listed); ++i)
    message += (i == 0 ? " (known: " : ", ") + printable(known[i]);
  return message + (known.size() > most_listed ? ", ...)" : ")");
}

}  // namespace canopy
