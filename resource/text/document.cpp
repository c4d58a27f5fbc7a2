#include "resource/text/document.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "resource/error.hpp"
#include "resource/text/names.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"

namespace canopy {

std::string_view Value::text() const {
  if (!is_scalar()) must_be("a single value");
  return text_;
}

std::int64_t Value::integer() const { return integer(INT64_MIN); }

std::int64_t Value::integer(std::int64_t least, std::int64_t most) const {
  const auto number = parse_integer(text_);
  if (number && *number >= least && *number <= most) return *number;
  const bool overflows = !number && !text_.empty() && std::ranges::all_of(text_, is_digit);
  if (most != INT64_MAX || overflows) must_be(fmt::format("an integer from {} to {}", least, most));
  if (least == INT64_MIN) must_be("an integer");
  must_be(least == 1 ? "a positive integer" : fmt::format("an integer of at least {}", least));
}

bool Value::boolean() const {
  if (text_ == "true" || text_ == "True" || text_ == "TRUE") return true;
  if (text_ == "false" || text_ == "False" || text_ == "FALSE") return false;
  must_be("true or false");
}

std::span<const Value> Value::items() const {
  if (!is_list()) must_be("a list");
  return {children_, child_count_};
}

std::span<const Value> Value::members() const {
  if (!is_map()) must_be("a map");
  return {children_, child_count_};
}

const Value* Value::find(std::string_view key) const {
  for (const Value& member : members())
    if (member.key_ == key) return &member;
  return nullptr;
}

const Value& Value::required(std::string_view key) const {
  const Value* member = find(key);
  if (!member) fail(subject() + " lacks the key " + quote(key));
  return *member;
}

void Value::allow_only(std::initializer_list<std::string_view> keys) const {
  for (const Value& member : members())
    if (std::ranges::find(keys, member.key_) == keys.end())
      member.fail(unknown_name("key", member.key_, keys));
}

void Value::fail(const std::string& cause) const { throw InputError(file_, line_, cause); }

void Value::must_be(std::string_view wanted) const {
  fail(fmt::format("{} must be {}, got {}", subject(), wanted, description()));
}

std::string Value::subject() const {
  if (key_.empty()) return is_item_ ? "an item" : "the document";
  return (is_item_ ? "an item of " : "") + printable(key_);
}

std::string Value::description() const {
  if (is_list()) return child_count_ == 0 ? "an empty list" : "a list";
  if (is_map()) return child_count_ == 0 ? "an empty map" : "a map";
  return is_null() ? "nothing" : quote(text_);
}

}  // namespace canopy
