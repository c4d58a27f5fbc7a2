// Text in XML, in HTML and in the HTML-like labels of Graphviz, also as the value of an attribute.
#pragma once

#include <boost/algorithm/string/replace.hpp>
#include <string>
#include <string_view>

#include "resource/text/quote.hpp"

namespace canopy {

// XML cannot hold most control characters, nor U+FFFE and U+FFFF, even as references.
inline std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char character : printable(text)) {
    switch (character) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&#39;"; break;
      default: escaped += character;
    }
  }
  boost::replace_all(escaped, "\uFFFE", "\\ufffe");
  boost::replace_all(escaped, "\uFFFF", "\\uffff");
  return escaped;
}

}  // namespace canopy
