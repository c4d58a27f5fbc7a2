// What a job gets, as a value: the matcher makes it, the ledger books it and a writer prints it.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "resource/tree.hpp"

namespace canopy {

enum class JobId : std::int64_t {};
constexpr std::int64_t number_of(JobId job) { return static_cast<std::int64_t>(job); }

// A window of maintenance is booked as jobs are, under ids that no job may have.
inline constexpr JobId first_maintenance_id{-(std::int64_t{1} << 62)};
constexpr bool is_maintenance(JobId job) {
  return job >= first_maintenance_id && number_of(job) < number_of(first_maintenance_id) / 2;
}

// In rising order of strength.
enum class Hold : std::uint8_t {
  shared,  // listed, and open to other jobs
  part,    // some of a divisible pool
  held,    // closed to other jobs, with all that lies beneath it
  whole,   // held, and so is everything beneath it, which has no claims of its own
};

struct Claim {
  TreePosition place;
  Hold hold;
  Amount part = 0;  // in thousandths; only for Hold::part

  friend bool operator==(const Claim&, const Claim&) = default;
};

struct Plan {
  Window window;
  // One claim a position, ancestors included, in print order: children before their parent, and
  // siblings in tree order. A leaf or a multi-parent subtree is never claimed as whole.
  std::vector<Claim> claims;

  friend bool operator==(const Plan&, const Plan&) = default;
};

// One slot of a job: what a group of ranks that run together has got.
struct SlotContents {
  Amount ranks = 1;
  std::vector<Claim> claims;  // in tree order, without ancestors

  friend bool operator==(const SlotContents&, const SlotContents&) = default;
};

// The answer to a request that fits.
struct Placement {
  Plan plan;
  // Of the chosen vertices, by rising position.
  std::vector<std::pair<TreePosition, std::string>> labels;
  Amount root_amount = 1;           // what the request asks of the root
  std::vector<SlotContents> slots;  // in the order placed; only if MatchOptions asks

  friend bool operator==(const Placement&, const Placement&) = default;
};

struct Effort {
  std::size_t entered = 0;  // vertices that the last search looked at
  std::size_t fitted = 0;   // those that passed
  std::size_t weighed = 0;  // siblings that it compared by their keys, or by bounds on them
};

// Makes the claims of a plan from claims in any order: adds the ancestors as shared, merges the
// claims on one position, and drops those that a whole claim implies.
std::vector<Claim> arrange_claims(const Tree& tree, std::vector<Claim> claims);

// The same claims, with each whole one for which `splits` holds replaced by a held one and whole
// claims on its children, and so on downwards. Leaves and multi-parent subtrees always split.
std::vector<Claim> split_wholes(const Tree& tree, std::span<const Claim> claims,
                                const std::function<bool(TreePosition)>& splits = {});

// Drops the shared claims that have nothing held beneath them. If the claims are only some of
// a plan's, `holds_more` says whether the others hold something beneath a position.
void drop_idle_sharing(const Tree& tree, std::vector<Claim>& claims,
                       const std::function<bool(TreePosition)>& holds_more = {});

// Where the claims hold one vertex by several routes, keeps the first.
void drop_later_aliases(const Tree& tree, std::vector<Claim>& claims);

// Claims that differ only in which leaf of one run they hold, as in Tree::run_length. Most claims
// of most jobs are such cores, and cost little more together than one does.
struct ClaimRun {
  std::span<const Claim> claims;
  Mask members;
};

// Calls visit(run) for all the claims, in their order. Any other claim is a run by itself.
template <class Visit>
void for_each_run(const Tree& tree, std::span<const Claim> claims, Visit&& visit) {
  for (auto first = claims.begin(), end = first; first != claims.end(); first = end) {
    const std::size_t length = first->hold == Hold::held ? tree.run_length(first->place) : 1;
    Mask offsets = 0;
    for (std::size_t offset = 0; offset < length && end->hold == first->hold;) {
      offsets |= Mask{1} << offset;
      if (++end == claims.end()) break;
      offset = index_of(end->place) - index_of(first->place);
    }
    const Mask members = offsets << tree.block_bit(first->place).bit;
    visit(ClaimRun{{first, end}, members});
  }
}

// Calls visit(claim) for the subtree in print order, with every position held.
template <class Visit>
void for_each_in_whole(const Tree& tree, TreePosition top, Visit&& visit) {
  tree.for_each_child(top, [&](TreePosition child) { for_each_in_whole(tree, child, visit); });
  visit(Claim{top, Hold::held});
}

// Calls visit(claim) for every vertex that the claims list, in print order, with whole subtrees
// spelled out as held positions.
template <class Visit>
void for_each_listed(const Tree& tree, std::span<const Claim> claims, Visit&& visit) {
  for (const Claim& claim : claims) {
    if (claim.hold == Hold::whole)
      for_each_in_whole(tree, claim.place, visit);
    else
      visit(claim);
  }
}

}  // namespace canopy
