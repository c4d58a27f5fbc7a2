#include "graphs/xml.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "resource/error.hpp"
#include "resource/limits.hpp"
#include "resource/text/quote.hpp"

namespace canopy {

XmlFile::XmlFile(Source source, std::string_view root_name) : name_(source.name) {
  const std::string_view text = source.text;
  if (text.empty()) throw InputError(name_, "the file is empty");
  if (text.size() > limits::machine_xml_bytes)
    throw InputError(name_, fmt::format("the file is too large: the limit is {} MiB",
                                        limits::machine_xml_bytes >> 20));
  for (auto end = text.find('\n'); end != text.npos; end = text.find('\n', end + 1))
    line_ends_.push_back(end);

  const pugi::xml_parse_result parsed = document_.load_buffer(text.data(), text.size());
  if (parsed.status == pugi::status_no_document_element)
    throw InputError(name_, fmt::format("not XML: it has no <{}> element", root_name));
  if (!parsed)
    throw InputError(name_, line_at(parsed.offset),
                     fmt::format("broken XML: {}", parsed.description()));
  if (root().name() != root_name)
    fail(root(), fmt::format("the outer element must be <{}>, got {}; is this another format?",
                             root_name, quote(root().name())));
}

void XmlFile::fail(pugi::xml_node element, const std::string& cause) const {
  throw InputError(name_, line(element), cause);
}

std::size_t XmlFile::line_at(std::ptrdiff_t offset) const {
  return std::ranges::lower_bound(line_ends_, offset) - line_ends_.begin() + 1;
}

}  // namespace canopy
