#include "graphs/simple.hpp"

#include <ranges>
#include <vector>

#include "resource/limits.hpp"
#include "resource/text/number.hpp"
#include "resource/vertex_table.hpp"

namespace canopy {
namespace {

// How the line of a vertex of size 1 ends, as nearly all do.
struct Modes {
  std::string_view shared, held;
};

constexpr std::size_t margin = 6;
constexpr std::size_t dashes_per_level = 3;
const std::string deepest_indent =
    std::string(margin, ' ') + std::string(dashes_per_level * (limits::machine_depth + 1), '-');

Amount whole_amount(const Listing& listing, TreePosition position) {
  return position == root_position && !listing.is_find_result
             ? listing.root_amount
             : listing.tree.class_of(position).size;
}

void append_line(const Listing& listing, const Claim& claim, const Modes& modes, std::string& out) {
  const std::size_t levels = listing.tree.depth(claim.place) + 1;
  out.append(deepest_indent.data(), margin + dashes_per_level * levels);
  listing.graph.vertices().append_name(listing.tree.vertex(claim.place), out);
  const std::string_view of_one = claim.hold == Hold::shared ? modes.shared : modes.held;
  const Amount amount = whole_amount(listing, claim.place);
  if (claim.hold != Hold::part && amount == 1) {
    out += of_one;
    return;
  }
  out += '[';
  if (claim.hold == Hold::part)
    append_thousandths(claim.part, out);
  else
    append_integer(amount, out);
  out += of_one.substr(of_one.find(':'));
}

}  // namespace

void write_simple(const Listing& listing, std::string& out) {
  for_each_listed(listing.tree, listing.claims, [&](const Claim& claim) {
    append_line(listing, claim, {"[1:s]\n", "[1:x]\n"}, out);
  });
}

void write_pretty_simple(const Listing& listing, std::string& out) {
  std::vector<Claim> listed;
  for_each_listed(listing.tree, listing.claims,
                  [&](const Claim& claim) { listed.push_back(claim); });
  for (const Claim& claim : std::views::reverse(listed))
    append_line(listing, claim, {"[1:shared]\n", "[1:exclusive]\n"}, out);
}

}  // namespace canopy
