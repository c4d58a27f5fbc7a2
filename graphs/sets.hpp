// Sets of resources that come from outside: those that `update` books and `partial-cancel` frees.
// Every call throws InputError if the text is malformed or does not agree with the machine.
#pragma once

#include <string_view>
#include <vector>

#include "resource/error.hpp"
#include "resource/placement.hpp"

namespace canopy {

// A set to book.
struct GivenSet {
  std::vector<Claim> claims;  // as a Plan has them; at least one holds something
  // What the answer prints. It differs from `claims` only for rv1exec, which shows a node as
  // exclusive even where the job has just a part of it.
  std::vector<Claim> printed;
  // Only an R document has times; any other set starts at 0. An expiration that is not later than
  // the start stands for the horizon.
  Window window{epoch, horizon};
};

// What a job gives up.
struct Release {
  std::vector<TreePosition> positions;
  bool with_subtrees = false;  // for Ledger::release_subtrees, and otherwise release_positions
};

struct SetReader {
  std::string_view name;
  GivenSet (*read_set)(const Graph& graph, const Tree& tree, Source source);
  Release (*read_release)(const Graph& graph, const Tree& tree, Source source);
};

// `jgf`, `jgf_shorthand` or `rv1exec`. Throws InputError, with the known names, for any other.
const SetReader& set_reader_named(std::string_view name);  // NOLINT(*-redundant-declaration)

// The reader for a text that comes without a format, as in the C interface. For an R document of
// version 1 it reads `scheduling` in the format that its `writer` names, or else `execution`, and
// the set has the document's times. Any other text is in the machine's own format.
const SetReader& set_reader_for(Source source, std::string_view load_format);

// The vertices of a JGF file that the machine lacks, and the edges that touch them.
Graft read_jgf_graft(const Graph& graph, Source source);

}  // namespace canopy
