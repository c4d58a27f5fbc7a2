#include "match/request/totals.hpp"

namespace canopy {

SplitTotals split_totals(const Tree& tree, EntryCompiler& compiler, const JobspecEntry& written) {
  // In the inner entry's own unit.
  const auto most_in_one_vertex = [&](const JobspecEntry& inner) {
    const Entry entry = compiler.start_entry(inner, true);
    const TypeId outer = compiler.type_named(written.type);
    Amount most = 0;
    for (const SubtreeClass& subtree : tree.families())
      if (subtree.type == outer) most = std::max(most, subtree.total(entry.type));
    return capped_product(most, entry.largest_factor()) / entry.per_count;
  };
  const Amount vertices = written.count.least();
  SplitTotals split{written, written, written.with};
  split.uneven->with.clear();
  bool differ = false;
  for (std::size_t i = 0; i < written.with.size(); ++i) {
    const JobspecEntry& inner = written.with[i];
    const Amount total = inner.count.least(), share = divide_up(total, vertices);
    const Amount others = capped_product(vertices - 1, most_in_one_vertex(inner));
    const Amount least = std::min(share, std::max<Amount>(total - others, total >= vertices));
    split.even.with[i].count = Count(share);
    if (least > 0) split.uneven->with.emplace_back(inner).count = Count(least);
    split.totals[i].count = Count(Count::Range{1, total});
    differ |= least < share;
  }
  if (!differ) split.uneven.reset();
  return split;
}

}  // namespace canopy
