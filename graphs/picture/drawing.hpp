// The folded view in Graphviz's language.
#pragma once

#include <string>

#include "graphs/picture/view.hpp"

namespace canopy::picture {

std::string drawing(const View& view);

}  // namespace canopy::picture
