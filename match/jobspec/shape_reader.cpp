// read_shape, and the picture of a fault.
#include <fmt/core.h>

#include <algorithm>

#include "match/jobspec/reading.hpp"
#include "match/shape.hpp"
#include "resource/limits.hpp"
#include "resource/text/document.hpp"
#include "resource/text/names.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy {
namespace {

constexpr std::string_view blanks = " \t";
constexpr std::string_view keys[] = {"exclusive", "x", "unit", "label", "id"};
constexpr std::string_view byte_units[] = {"B", "KB", "MB", "GB", "TB", "KiB", "MiB", "GiB", "TiB"};

// Slurm's K, M, G and T are powers of 1024, in either case.
std::string spelt_out(std::string_view unit) {
  constexpr std::string_view letters = "KMGTkmgt";
  const std::size_t index = unit.size() == 1 ? letters.find(unit) : std::string_view::npos;
  return index == std::string_view::npos ? std::string(unit)
                                         : letters[index % 4] + std::string("iB");
}

class ShapeReader {
 public:
  explicit ShapeReader(std::string_view text) : text_(text) {}

  std::vector<JobspecEntry> read() {
    std::vector<JobspecEntry> resources = read_list({});
    if (peek() == ';') fail(at_, "entries side by side need brackets, as in [core=4;gpu]");
    if (at_ < text_.size()) expected("the end of the shape");
    return resources;
  }

 private:
  std::vector<JobspecEntry> read_list(Nesting nesting) {
    located(at_, [&] { nesting.check_depth(); });
    const bool has_brackets = accept('[');
    std::vector<JobspecEntry> entries;
    entries.push_back(read_entry(nesting));
    if (!has_brackets) return entries;
    while (accept(';')) entries.push_back(read_entry(nesting));
    if (!accept(']')) expected("';' or ']'");
    return entries;
  }

  JobspecEntry read_entry(Nesting nesting) {
    const std::size_t start = skip_blanks();
    if (++entries_ > limits::jobspec_entries)
      fail(start, fmt::format("the shape passes the limit of {} entries", limits::jobspec_entries));
    JobspecEntry entry{.type = read_word("a resource type"), .line = start + 1};
    located(start, [&] { nesting.check_nesting(entry); });
    if (accept('=')) read_count(entry);
    if (entry.type == "slot") entry.label = default_slot_label;
    if (accept('{')) read_keys(entry, nesting);
    const std::size_t sharing_at = sharing_at_;
    if (accept('/'))
      entry.with = read_list(nesting.inside(entry));
    else if (entry.is_slot())
      expected("'/' and what the slot holds");
    located(sharing_at, [&] { nesting.check_shared(entry); });
    return entry;
  }

  void read_count(JobspecEntry& entry) {
    const std::size_t start = skip_blanks();
    const bool has_brackets = accept('[');
    const std::string_view text = take_until("=/;[]{} \t");
    if (text.empty()) expected("a count");
    const std::size_t end = text.find_first_not_of("0123456789.,:+-*^");
    // "core=4,gpu=1" is the commonest slip.
    if (end != std::string_view::npos && end > 0 && text[end - 1] == ',')
      fail(at_ - text.size() + end - 1, "entries side by side are written as [core=4;gpu]");
    const bool has_unit = end != std::string_view::npos && end > 0;
    located(start, [&] { entry.set_count(has_unit ? text.substr(0, end) : text); });
    if (has_unit) {
      entry.unit = spelt_out(text.substr(end));
      if (std::ranges::count(byte_units, entry.unit) == 0)
        fail(at_ - entry.unit.size(), unknown_name("unit", entry.unit, byte_units));
    }
    if (has_brackets && !accept(']')) expected("']'");
  }

  void read_keys(JobspecEntry& entry, Nesting nesting) {
    if (accept('}')) return;
    std::vector<std::string> given;
    if (!entry.unit.empty()) given.emplace_back("unit");
    if (entry.type == "slot") {
      entry.label = read_word("a label");
      if (peek() == ':') fail(at_, "a slot's braces start with its label alone, as in slot{task}");
      given.emplace_back("label");
    } else {
      read_key(entry, nesting, given);
    }
    while (accept(',')) read_key(entry, nesting, given);
    if (!accept('}')) expected("',' or '}'");
  }

  void read_key(JobspecEntry& entry, Nesting nesting, std::vector<std::string>& given) {
    const std::size_t start = skip_blanks();
    const bool is_denied = accept('-');
    const bool has_sign = is_denied || accept('+');
    std::string key = read_word("a key");
    if (std::ranges::count(keys, key) == 0) fail(start, unknown_name("key", key, keys));
    if (key == "x") key = "exclusive";
    if (std::ranges::count(given, key) > 0) fail(start, key + " is given twice");
    given.push_back(key);

    const bool has_value = !has_sign && accept(':');
    if (key == "exclusive") {
      entry.exclusive = has_value ? read_boolean() : !is_denied;
      entry.shared = nesting.exclusive && !entry.exclusive;
      sharing_at_ = start;
      return;
    }
    if (!has_value) fail(start, fmt::format("{0} needs a value, as in {0}:VALUE", key));
    std::string value = read_word("a value");
    if (key != "id") (key == "unit" ? entry.unit : entry.label) = std::move(value);
  }

  bool read_boolean() {
    const std::size_t start = skip_blanks();
    const std::string word = read_word("true or false");
    if (word != "true" && word != "false")
      fail(start, "exclusive must be true or false, got " + quote(word));
    return word == "true";
  }

  std::string read_word(std::string_view what) {
    if (peek() == '"') return read_string();
    const std::string_view word = take_until("=/;[]{},:\" \t");
    if (word.empty()) expected(what);
    return std::string(word);
  }

  std::string read_string() {
    const std::size_t start = at_++;
    while (at_ < text_.size() && text_[at_] != '"') at_ += text_[at_] == '\\' ? 2 : 1;
    if (at_++ >= text_.size()) fail(start, "this quote is not closed");
    const std::string json(text_.substr(start, at_ - start));
    try {
      return std::string(read_json({"", json}).root().text());
    } catch (const InputError&) {
      fail(start, "this is not a valid JSON string");
    }
  }

  std::string_view take_until(std::string_view stops) {
    const std::size_t start = at_;
    at_ = std::min(text_.find_first_of(stops, start), text_.size());
    return text_.substr(start, at_ - start);
  }

  std::size_t skip_blanks() {
    return at_ = std::min(text_.find_first_not_of(blanks, at_), text_.size());
  }
  char peek() { return skip_blanks() < text_.size() ? text_[at_] : '\0'; }
  bool accept(char wanted) {
    const bool is_there = peek() == wanted;
    at_ += is_there ? 1 : 0;
    return is_there;
  }

  template <class Work>
  void located(std::size_t offset, Work work) const {
    try {
      work();
    } catch (const InputError& error) {
      fail(offset, error.what());
    }
  }
  [[noreturn]] void expected(std::string_view what) const {
    fail(at_, fmt::format("expected {}, got {}", what,
                          at_ < text_.size() ? quote(text_.substr(at_)) : "the end"));
  }
  [[noreturn]] void fail(std::size_t offset, const std::string& cause) const {
    throw InputError(printable(text_), offset + 1, cause);
  }

  std::string_view text_;
  std::size_t at_ = 0, entries_ = 0;
  std::size_t sharing_at_ = 0;  // the latest `exclusive` key
};

// The later bytes of a UTF-8 character take no room of their own.
std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(printable(text), [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::string picture_of(std::string_view shape, std::size_t offset) {
  constexpr std::size_t reach = 60;
  const std::size_t first = offset - std::min(offset, reach);
  const std::string before =
      (first > 0 ? "..." : "") + std::string(shape.substr(first, offset - first));
  return fmt::format(
      "    {}{}{}\n    {}^\n", printable(before), printable(shape.substr(offset, reach)),
      shape.size() - offset > reach ? "..." : "", std::string(width_of(before), ' '));
}

}  // namespace

Jobspec read_shape(std::string_view text) {
  if (text.size() > limits::shape_bytes)
    throw InputError(fmt::format("the shape passes the limit of {} bytes", limits::shape_bytes));
  return {.file = printable(text), .resources = ShapeReader(text).read()};
}

std::optional<ShapeFault> fault_in(std::string_view shape, const InputError& error) {
  const std::string name = printable(shape) + ":";
  const std::string_view message = error.what();
  if (!message.starts_with(name)) return std::nullopt;
  const auto [digits, cause] = cut_at(message.substr(name.size()), ':');
  const auto column = parse_digits(digits);
  if (!column || !cause) return std::nullopt;
  return ShapeFault{std::string(cause->substr(1)),
                    picture_of(shape, std::min<std::size_t>(*column - 1, shape.size()))};
}

}  // namespace canopy
