#include "resource/text/quote.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <optional>

namespace canopy {
namespace {

struct Character {
  std::string_view bytes;
  std::optional<char32_t> code;  // none for a byte that is not UTF-8
};

Character take_character(std::string_view& text) {
  namespace utf = boost::locale::utf;
  auto end = text.begin();
  const utf::code_point code = utf::utf_traits<char>::decode(end, text.end());
  const Character character = code == utf::illegal || code == utf::incomplete
                                  ? Character{text.substr(0, 1), std::nullopt}
                                  : Character{{text.begin(), end}, code};
  text.remove_prefix(character.bytes.size());
  return character;
}

void append_escape(char32_t code, std::string& out) {
  constexpr std::u32string_view codes = U"\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";
  if (const std::size_t index = codes.find(code); index != codes.npos)
    out += {'\\', letters[index]};
  else
    out += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(code));
}

constexpr bool needs_json_escape(char32_t code) {
  return code < ' ' || code == '"' || code == '\\';
}

// Controls, and the blanks and marks that come along unseen when text is pasted from a web page.
constexpr bool is_invisible(char32_t code) {
  return code < ' ' || (code >= 0x7F && code <= 0xA0) || (code >= 0x2000 && code <= 0x200F) ||
         (code >= 0x2028 && code <= 0x202F) || (code >= 0x2060 && code <= 0x2069) || code == 0xFEFF;
}

void append_printable(const Character& character, std::string& out) {
  if (!character.code)
    out += fmt::format("\\x{:02x}", static_cast<unsigned char>(character.bytes.front()));
  else if (is_invisible(*character.code))
    append_escape(*character.code, out);
  else
    out += character.bytes;
}

}  // namespace

void append_json_string(std::string_view text, std::string& out) {
  const auto is_plain = [](unsigned char byte) { return byte < 0x80 && !needs_json_escape(byte); };
  const std::size_t plain = std::ranges::find_if_not(text, is_plain) - text.begin();
  out += '"';
  out.append(text.data(), plain);
  for (text.remove_prefix(plain); !text.empty();) {
    const Character character = take_character(text);
    if (!character.code)
      out += "\xEF\xBF\xBD";
    else if (needs_json_escape(*character.code))
      append_escape(*character.code, out);
    else
      out += character.bytes;
  }
  out += '"';
}

std::string printable(std::string_view text) {
  const auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~'; };
  std::string out(text.begin(), std::ranges::find_if_not(text, is_plain));
  for (text.remove_prefix(out.size()); !text.empty();) append_printable(take_character(text), out);
  return out;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 100;
  std::string out = "'";
  while (!text.empty() && out.size() <= longest) append_printable(take_character(text), out);
  return out + (text.empty() ? "'" : "...'");
}

}  // namespace canopy
