// Messages as a Flux broker frames them on a socket. Where the broker differs from Flux RFC 3, this
// follows the broker: the magic number is in host order, the length leaves out the first 8 bytes,
// and only the payload ends in a NUL.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace canopy::flux {

struct Message {
  enum class Type : std::uint8_t { request = 1, response = 2, event = 4, control = 8 };

  Type type = Type::request;
  std::string topic{};
  std::string payload{};  // a JSON object, the text of an error, or nothing
  std::string routes{};   // as they were framed; a response takes them back
  std::uint32_t tag = 0;  // ties a response to its request
  std::uint32_t errnum = 0;
  bool wants_response = true, is_stream = false;
  bool is_from_owner = false;

  friend bool operator==(const Message&, const Message&) = default;
};

// The broker fills in who has sent it.
void append_frame(const Message& message, std::string& out);

// Takes bytes in pieces of any size.
class FrameReader {
 public:
  void add(std::string_view bytes);
  // Throws InputError for a malformed frame, and for one past the limit as soon as its length is
  // known.
  std::optional<Message> next();
  bool is_inside_frame() const { return start_ < bytes_.size(); }

 private:
  std::string bytes_;
  std::size_t start_ = 0;
};

}  // namespace canopy::flux
