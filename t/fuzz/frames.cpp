// Bytes from a Flux broker give the same messages however they are cut, and each message reads back
// from its own frame.
#include <cassert>
#include <vector>

#include "t/fuzz/fuzz.hpp"
#include "utils/flux/frame.hpp"

namespace {

using canopy::flux::Message;

std::vector<Message> messages_in(std::string_view bytes, std::size_t piece) {
  canopy::flux::FrameReader reader;
  std::vector<Message> messages;
  for (std::size_t at = 0; at < bytes.size(); at += piece) {
    reader.add(bytes.substr(at, piece));
    while (const auto message = reader.next()) messages.push_back(*message);
  }
  return messages;
}

}  // namespace

void canopy::fuzz::try_input(const std::string& text) {
  std::vector<Message> messages = messages_in(text, text.size());
  never_refused([&] {
    assert(messages_in(text, 3) == messages);
    std::string framed;
    for (Message& message : messages) {
      message.is_from_owner = false;
      flux::append_frame(message, framed);
    }
    assert(messages_in(framed, framed.size()) == messages);
  });
}
