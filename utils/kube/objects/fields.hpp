// The fields of API objects. The server leaves out what is empty, so a field that is missing reads
// as empty. One of the wrong kind throws InputError.
#pragma once

#include <boost/container/flat_map.hpp>
#include <optional>
#include <vector>

#include "planner/time.hpp"
#include "resource/text/document.hpp"

namespace canopy::kube {

using Labels = boost::container::flat_map<std::string, std::string, std::less<>>;

// The name under which objects are parsed.
inline constexpr std::string_view object_source = "API object";
// Without that name and the line, which say nothing to the owner of the object.
std::string cause_of(const InputError& error);

const Value& field(const Value& map, std::string_view key);
const Value& field(const Value& map, std::string_view key, const auto&... inner) {
  return field(field(map, key), inner...);
}

std::string_view text_of(const Value& value);
std::int64_t integer_of(const Value& value, std::int64_t otherwise = 0);
std::span<const Value> items_of(const Value& value);
std::span<const Value> members_of(const Value& value);
std::vector<std::string> texts_of(const Value& value);
Labels labels_of(const Value& value);
// From RFC 3339, as the server writes it, and kept between the epoch and the horizon.
std::optional<Time> time_of(const Value& value);
std::string timestamp(Time time);

std::string_view text_at(const Value& map, const auto&... keys) {
  return text_of(field(map, keys...));
}
std::span<const Value> items_at(const Value& map, const auto&... keys) {
  return items_of(field(map, keys...));
}

// "namespace/name", or the name alone for an object that has no namespace.
std::string key_of(std::string_view name_space, std::string_view name);
std::string key_of(const Value& object);

// Appends text that is equal only for equal values.
void append_signature(const Value& value, std::string& out);

}  // namespace canopy::kube
