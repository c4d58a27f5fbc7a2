// Text in Graphviz's dot language.
#pragma once

#include <string>
#include <string_view>

#include "resource/text/quote.hpp"

namespace canopy {

// What must stand between a label's quotes for Graphviz to draw just this text, on one line.
inline std::string dot_text(std::string_view text) {
  std::string escaped;
  for (const char character : printable(text)) {
    if (character == '"' || character == '\\') escaped += '\\';
    escaped += character;
    if (character == '&') escaped += "amp;";
  }
  return escaped;
}

}  // namespace canopy
