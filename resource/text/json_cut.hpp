// Reads JSON around one object, which is too large for a tree of values or is for another reader to
// judge. No limit of a Document applies to that object.
#pragma once

#include <initializer_list>

#include "resource/text/document.hpp"

namespace canopy {

// A member of the root, or a member of that.
struct JsonPath {
  std::string_view key, inner_key{};
};

struct CutJson {
  Document around;          // in which the object is empty
  std::string_view object;  // with its braces; empty if there is none
};

// Cuts out the first object that has one of the paths. Throws as read_json does.
CutJson read_json_around(Source source, std::initializer_list<JsonPath> paths);

}  // namespace canopy
