// The JSON parser behind read_json, for a caller that has another use for a text that is not JSON.
#pragma once

#include <variant>

#include "resource/error.hpp"
#include "resource/text/document.hpp"

namespace canopy {

// Bad syntax is returned. A repeated key or a passed limit is still thrown.
std::variant<Document, InputError> parse_json(Source source);

}  // namespace canopy
