// The values that the words of a command stand for. Each call throws InputError for a bad word.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>

#include "resource/error.hpp"

namespace canopy::shell {

// `what` names the word in the message.
std::int64_t integer_in(std::string_view word, std::string_view what, std::int64_t least,
                        std::int64_t most = std::numeric_limits<std::int64_t>::max());

// Returns the word, which is one of the choices.
std::string_view one_of(std::string_view word, std::string_view what,
                        std::initializer_list<std::string_view> choices);

// The whole text of the file that a word names.
class NamedFile {
 public:
  NamedFile(std::string_view name, std::size_t limit);

  Source source() const { return {name_, text_}; }

 private:
  std::string name_, text_;
};

}  // namespace canopy::shell
