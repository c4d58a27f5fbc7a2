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

// Writes the lines of a run of claims, which differ only in their names.
class LineWriter {
 public:
  LineWriter(const Listing& listing, Modes modes, std::string& out)
      : listing_(listing), modes_(modes), out_(out) {}

  void write(std::span<const Claim> run) {
    const TreePosition first = run.front().place;
    const std::size_t to_vertex = index_of(listing_.tree.vertex(first)) - index_of(first);
    const std::string_view indent(deepest_indent.data(),
                                  margin + dashes_per_level * (listing_.tree.depth(first) + 1));
    const std::string_view ending = ending_of(run.front());
    for (const Claim& claim : run) {
      const auto [stem, number] =
          listing_.graph.vertices().name_parts(VertexId(index_of(claim.place) + to_vertex));
      char* next = room_for(indent.size() + stem.size() + most_digits + ending.size());
      next += indent.copy(next, indent.size());
      next += stem.copy(next, stem.size());
      if (number >= 0) next = std::to_chars(next, next + most_digits, number).ptr;
      used_ = next + ending.copy(next, ending.size()) - out_.data();
    }
  }
  void finish() { out_.resize(used_); }

 private:
  static constexpr std::size_t most_digits = 20;

  // One check for room serves all the pieces of a line.
  char* room_for(std::size_t size) {
    if (used_ + size > out_.size()) out_.resize(used_ + size + 512);
    return out_.data() + used_;
  }

  std::string_view ending_of(const Claim& claim) {
    const std::string_view of_one = claim.hold == Hold::shared ? modes_.shared : modes_.held;
    const Amount amount = whole_amount(listing_, claim.place);
    if (claim.hold != Hold::part && amount == 1) return of_one;
    ending_ = "[";
    if (claim.hold == Hold::part)
      append_thousandths(claim.part, ending_);
    else
      append_integer(amount, ending_);
    return ending_ += of_one.substr(of_one.find(':'));
  }

  const Listing& listing_;
  const Modes modes_;
  std::string& out_;
  std::size_t used_ = out_.size();
  std::string ending_;
};

}  // namespace

void write_simple(const Listing& listing, std::string& out) {
  LineWriter lines(listing, {"[1:s]\n", "[1:x]\n"}, out);
  for_each_run(listing.tree, listing.claims, [&](const ClaimRun& run) {
    if (run.claims.front().hold != Hold::whole) return lines.write(run.claims);
    for_each_listed(listing.tree, run.claims, [&](const Claim& claim) {
      lines.write({&claim, 1});
    });
  });
  lines.finish();
}

void write_pretty_simple(const Listing& listing, std::string& out) {
  std::vector<Claim> listed;
  for_each_listed(listing.tree, listing.claims,
                  [&](const Claim& claim) { listed.push_back(claim); });
  LineWriter lines(listing, {"[1:shared]\n", "[1:exclusive]\n"}, out);
  for (const Claim& claim : std::views::reverse(listed)) lines.write({&claim, 1});
  lines.finish();
}

}  // namespace canopy
