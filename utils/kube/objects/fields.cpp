#include "utils/kube/objects/fields.hpp"

#include <algorithm>
#include <ctime>

#include "resource/text/number.hpp"

namespace canopy::kube {

std::string cause_of(const InputError& error) {
  const std::string_view text = error.what();
  return std::string(text.starts_with(object_source) ? text.substr(text.find(": ") + 2) : text);
}

const Value& field(const Value& map, std::string_view key) {
  static const Value nothing;
  const Value* const member = map.is_null() ? nullptr : map.find(key);
  return member ? *member : nothing;
}

std::string_view text_of(const Value& value) { return value.is_null() ? "" : value.text(); }

std::int64_t integer_of(const Value& value, std::int64_t otherwise) {
  return value.is_null() ? otherwise : value.integer();
}

std::span<const Value> items_of(const Value& value) {
  return value.is_null() ? std::span<const Value>() : value.items();
}

std::span<const Value> members_of(const Value& value) {
  return value.is_null() ? std::span<const Value>() : value.members();
}

std::vector<std::string> texts_of(const Value& value) {
  std::vector<std::string> texts;
  for (const Value& item : items_of(value)) texts.emplace_back(text_of(item));
  return texts;
}

Labels labels_of(const Value& value) {
  Labels labels;
  labels.reserve(members_of(value).size());
  for (const Value& label : members_of(value))
    labels.emplace_hint(labels.end(), label.key(), text_of(label));
  return labels;
}

std::optional<Time> time_of(const Value& value) {
  if (value.is_null()) return std::nullopt;
  std::tm parts{};
  const std::string text(value.text());
  const char* zone = ::strptime(text.c_str(), "%Y-%m-%dT%T", &parts);
  if (zone)
    zone = std::find_if(zone, text.c_str() + text.size(),
                        [](char c) { return c != '.' && !is_digit(c); });
  if (!zone || !::strptime(zone, "%z", &parts)) value.must_be("a time");
  const long offset = parts.tm_gmtoff;
  return std::clamp(time_at(::timegm(&parts) - offset), epoch, horizon);
}

std::string timestamp(Time time) {
  const std::time_t seconds = seconds_of(time);
  std::tm parts{};
  char text[32];
  return {text, std::strftime(text, sizeof text, "%FT%TZ", ::gmtime_r(&seconds, &parts))};
}

std::string key_of(std::string_view name_space, std::string_view name) {
  return std::string(name_space).append(name_space.empty() ? "" : "/").append(name);
}

std::string key_of(const Value& object) {
  return key_of(text_at(object, "metadata", "namespace"), text_at(object, "metadata", "name"));
}

void append_signature(const Value& value, std::string& out) {
  const auto append_text = [&](std::string_view text) {
    append_integer(std::ssize(text), out);
    out.append(":").append(text);
  };
  if (value.is_scalar()) return append_text(value.text());
  if (value.is_null()) return out.push_back('-');
  out += '(';
  for (const Value& inner : value.is_map() ? value.members() : value.items()) {
    append_text(inner.key());
    append_signature(inner, out);
  }
  out += ')';
}

}  // namespace canopy::kube
