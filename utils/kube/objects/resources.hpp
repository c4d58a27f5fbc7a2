// Amounts of resources, as whole numbers: bytes of memory and storage, and thousandths of all else.
// Either is a thousandth of the unit of its pool in the graph.
#pragma once

#include "utils/kube/objects/fields.hpp"

namespace canopy::kube {

// None of the amounts is 0.
using Resources = boost::container::flat_map<std::string, Amount, std::less<>>;

// A node is taken to have no more of a resource, so that all nodes together have less than 2^62.
inline constexpr Amount most_on_a_node = Amount{1} << 46;
// What all larger requests come to.
inline constexpr Amount more_than_any_node = 2 * most_on_a_node;

bool is_counted_in_bytes(std::string_view resource);

enum class Round : std::uint8_t { down, up };
// Reads a quantity such as "500m", "3Gi" or "1e9", times 10^shift. Throws InputError, with the
// cause alone.
Amount parse_quantity(std::string_view text, int shift, Round round);
// To millicores, and to whole units of all else.
Resources read_resources(const Value& map, Round round);

// Of a pod: what it takes of a node, while it starts and while it runs.
Resources read_requests(const Value& pod);

}  // namespace canopy::kube
