#include "match/request/weights.hpp"

#include <fmt/core.h>

#include <numeric>

#include "resource/error.hpp"

namespace canopy {
namespace {

std::optional<Amount> bytes_in(std::string_view unit) {
  constexpr std::pair<std::string_view, Amount> units[] = {{"B", 1},
                                                           {"KB", 1'000},
                                                           {"MB", 1'000'000},
                                                           {"GB", 1'000'000'000},
                                                           {"TB", 1'000'000'000'000},
                                                           {"KiB", 1L << 10},
                                                           {"MiB", 1L << 20},
                                                           {"GiB", 1L << 30},
                                                           {"TiB", 1L << 40}};
  for (const auto& [name, bytes] : units)
    if (name == unit) return bytes;
  return std::nullopt;
}

// One of the pool's units, where one of the entry's is bytes_in(its unit), or else 1.
Amount pool_unit(const JobspecEntry& written, const SubtreeClass& pool) {
  if (written.unit.empty()) return 1;
  const auto asked = bytes_in(written.unit);
  if (pool.unit.empty() || written.unit == pool.unit) return asked.value_or(1);
  const auto given = bytes_in(pool.unit);
  if (!asked || !given)
    throw InputError(fmt::format("the unit '{}' cannot be converted to '{}', the unit of {}",
                                 written.unit, pool.unit, written.type));
  return *given;
}

// Weights stop at `unlimited`, so a count and a supply that both get there cannot be compared.
void require_comparable(const Entry& entry, const JobspecEntry& written, const Tree& tree) {
  if (entry.count.least() <= unlimited / entry.per_count) return;
  const Amount total = tree.class_of(root_position).total(entry.type);
  const auto reaches_the_end = [&](const SubtreeClass& family) {
    if (family.type != entry.type) return false;
    return entry.weight(family) == unlimited ||
           capped_product(total, entry.fit(family).factor) == unlimited;
  };
  if (std::ranges::any_of(tree.families(), reaches_the_end))
    throw InputError(
        fmt::format("the count of {} passes 63 bits once its unit is converted", written.type));
}

}  // namespace

void weigh(Entry& entry, const JobspecEntry& written, const Tree& tree) {
  const auto families = tree.families();
  entry.count = written.count;
  entry.fits.resize(families.size());
  const Amount scale = entry.type == no_type ? 1 : tree.scale(entry.type);
  entry.draws_parts = scale > 1;
  if (written.in_thousandths && !entry.draws_parts && (entry.is_slot || entry.type != no_type))
    throw InputError(fmt::format(
        "the count of {} must be a whole number, since it is not divisible", written.type));

  entry.per_count = bytes_in(written.unit).value_or(1) * (written.in_thousandths ? 1 : scale);
  Amount common = entry.per_count;
  for (std::size_t i = 0; i < families.size(); ++i)
    if (families[i].type == entry.type)
      common = std::gcd(common, entry.fits[i].factor = pool_unit(written, families[i]));
  entry.per_count /= common;
  entry.least = capped_product(entry.count.least(), entry.per_count);
  entry.target = capped_product(entry.count.target(), entry.per_count);

  bool is_first = true;
  for (std::size_t i = 0; i < families.size(); ++i) {
    if (families[i].type != entry.type) continue;
    const Amount lightest =
        capped_product(families[i].least_amount, entry.fits[i].factor /= common);
    const Amount heaviest = entry.weight(families[i]);
    entry.lightest = is_first ? lightest : std::min(entry.lightest, lightest);
    entry.heaviest = is_first ? heaviest : std::max(entry.heaviest, heaviest);
    is_first = false;
  }
  require_comparable(entry, written, tree);
}

}  // namespace canopy
