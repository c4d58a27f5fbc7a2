// An XML file, parsed by pugixml, that can name the line of any element in a complaint.
#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "resource/error.hpp"

namespace canopy {

class XmlFile {
 public:
  // Throws InputError unless the text is XML, within the limit, whose outer element is `root_name`.
  XmlFile(Source source, std::string_view root_name);

  pugi::xml_node root() const { return document_.document_element(); }
  std::size_t line(pugi::xml_node element) const { return line_at(element.offset_debug()); }
  // Throws "file:line: cause".
  [[noreturn]] void fail(pugi::xml_node element, const std::string& cause) const;

 private:
  std::size_t line_at(std::ptrdiff_t offset) const;

  std::string_view name_;
  std::vector<std::uint32_t> line_ends_;
  pugi::xml_document document_;
};

}  // namespace canopy
