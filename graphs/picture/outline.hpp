// The folded view as a table of text, one line a box.
#pragma once

#include <string>

#include "graphs/picture/view.hpp"

namespace canopy::picture {

std::string outline(const View& view);

}  // namespace canopy::picture
