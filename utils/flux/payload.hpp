// The JSON objects that Flux's messages carry.
#pragma once

#include "match/schedule/priority/site_rules.hpp"
#include "resource/placement.hpp"
#include "resource/text/document.hpp"
#include "resource/text/json_writer.hpp"
#include "utils/flux/frame.hpp"

namespace canopy::flux {

// Errors in it are reported under the topic.
inline Source source_of(const Message& message) { return {message.topic, message.payload}; }

inline JobId job_in(const Value& payload) { return JobId{payload.required("id").integer(0)}; }

inline Owner owner_in(const Value& payload) {
  const Value* const user = payload.find("userid");
  return {std::string(user ? user->text() : "")};
}

std::string payload_with(std::invocable<JsonWriter&> auto write_members) {
  std::string text;
  JsonWriter json(text, /*is_compact=*/true);
  json.object([&] { write_members(json); });
  return text;
}

// The responses to `sched.alloc`, by their numbers in Flux RFC 27.
enum class Answer : std::uint8_t { grant, annotate, deny, cancelled };

std::string alloc_response(JobId job, Answer answer, std::invocable<JsonWriter&> auto write_more) {
  return payload_with([&](JsonWriter& json) {
    json.key("id").integer(number_of(job));
    json.key("type").integer(std::int64_t(answer));
    write_more(json);
  });
}

}  // namespace canopy::flux
