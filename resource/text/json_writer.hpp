// JSON that is appended straight to a string. RapidJSON's writers cannot give the spacing that
// scripts know from Flux: one line, with a blank after each comma and colon.
#pragma once

#include <algorithm>
#include <concepts>
#include <string>
#include <string_view>
#include <utility>

#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"

namespace canopy {

// json.object([&] { json.key("id").integer(7); }) appends {"id": 7}.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out, bool is_compact = false)
      : out_(out), is_compact_(is_compact) {}

  // A literal needs no escapes. Inlined, it and what surrounds it become one constant.
  template <std::size_t size>
  [[gnu::always_inline]] JsonWriter& key(const char (&name)[size]) {
    if (is_compact_) return key(std::string_view(name));
    char text[size + 5];
    std::copy_n("\": ", 3, std::copy_n(name, size - 1, std::copy_n(", \"", 3, text)));
    const std::size_t skipped = std::exchange(follows_value_, false) ? 0 : 2;
    out_.append(text + skipped, sizeof text - skipped);
    return *this;
  }
  JsonWriter& key(std::string_view name) {
    string(name);
    separate(':');
    follows_value_ = false;
    return *this;
  }

  void string(std::string_view text) { append_json_string(text, raw()); }
  void integer(std::int64_t number) { append_integer(number, raw()); }
  void boolean(bool value) { raw() += value ? "true" : "false"; }
  void object(std::invocable auto write_members) { enclose('{', write_members, '}'); }
  void list(std::invocable auto write_items) { enclose('[', write_items, ']'); }
  void list(const auto& items, auto write_item) {
    list([&] { std::ranges::for_each(items, write_item); });
  }

  // A string whose text, such as an idset, needs no escapes and is appended by the caller.
  void plain_string(std::invocable<std::string&> auto append) {
    append(raw() += '"');
    out_ += '"';
  }

  // Begins a value that the caller appends as JSON.
  std::string& raw() {
    if (std::exchange(follows_value_, true)) separate(',');
    return out_;
  }

 private:
  void separate(char mark) {
    out_ += mark;
    if (!is_compact_) out_ += ' ';
  }

  void enclose(char open, auto& write_inside, char close) {
    raw() += open;
    follows_value_ = false;
    write_inside();
    out_ += close;
    follows_value_ = true;
  }

  std::string& out_;
  bool is_compact_;
  bool follows_value_ = false;
};

// A lone string, with its quotes. YAML reads it too.
inline std::string json_string(std::string_view text) {
  std::string quoted;
  append_json_string(text, quoted);
  return quoted;
}

}  // namespace canopy
