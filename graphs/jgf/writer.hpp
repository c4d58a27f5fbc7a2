// Prints a set in the JSON Graph Format (Flux RFC 40).
#pragma once

#include <string>
#include <string_view>

#include "graphs/writers.hpp"
#include "resource/text/json_writer.hpp"

namespace canopy {

// The `writer` of a graph that leaves out what lies beneath its held vertices.
inline constexpr std::string_view shorthand_writer = "fluxion:jgf_shorthand";

void write_jgf(const Listing& listing, std::string& out);
void write_jgf_shorthand(const Listing& listing, std::string& out);

// The same objects as values within other JSON, as R has them.
void embed_jgf(const Listing& listing, JsonWriter& json);
void embed_jgf_shorthand(const Listing& listing, JsonWriter& json);

}  // namespace canopy
