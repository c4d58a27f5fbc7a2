// The formats in which a set of resources is printed (-F), in one table.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "resource/placement.hpp"
#include "resource/usage.hpp"

namespace canopy {

// Spares the R formats a walk through a whole node each time it is printed. It describes one Tree,
// and must be replaced with an empty one when the machine grows or shrinks.
struct WholeNodeMemo {
  static constexpr std::uint32_t unknown = ~0U;

  std::vector<std::uint32_t> by_branch;  // an index into `children`
  std::vector<std::string> children;     // as R_lite has them
};

// What R has only when a live Flux instance is to run a job on it.
struct Grant {
  double starttime, expiration;  // Unix times; an expiration of 0 is none
  std::size_t nslots;            // 0 if the job has no slot
};

// A set of resources with all that any format prints about it.
struct Listing {
  const Graph& graph;
  const Tree& tree;
  std::span<const Claim> claims;
  Window window{};
  std::span<const std::pair<TreePosition, std::string>> labels{};  // by rising position
  Amount root_amount = 1;
  std::optional<std::string_view> queue{};
  // Whether a node passes the job's constraint; empty if all do. In R, a vertex that is held
  // without its cores stands for those beneath it that are up and on such nodes.
  std::function<bool(VertexId)> admits{};
  // The result of `find`: nothing stands for anything else, and shorthand leaves nothing out.
  bool is_find_result = false;
  const UsageByPosition* usage = nullptr;
  WholeNodeMemo* memo = nullptr;          // optional; it changes only the speed
  std::span<const SlotContents> slots{};  // for a Writer that needs_slots
  bool is_compact = false;                // JSON without blanks, for which there is no memo
  std::optional<Grant> grant{};

  // A property that starts with + has a meaning only inside the instance (Flux RFC 20).
  bool shows_property(std::string_view key) const { return !grant || !key.starts_with('+'); }
};

struct Writer {
  std::string_view name, summary;
  bool is_json;
  // Appends the set, with its newline. Throws InputError if the format cannot express it.
  void (*write)(const Listing& listing, std::string& out);
  bool needs_slots = false;
};

std::span<const Writer> writers();
// Throws InputError, with the known names, if there is none.
const Writer& writer_named(std::string_view name);  // NOLINT(*-redundant-declaration)

// The set as one JSON value with no blanks and no newline: a string for a text format. It is empty
// if the format prints nothing.
std::string write_compact_json(const Writer& writer, Listing listing);

}  // namespace canopy
