#include "utils/flux/frame.hpp"

#include <fmt/core.h>

#include <boost/endian/arithmetic.hpp>
#include <cstring>
#include <utility>
#include <vector>

#include "resource/error.hpp"
#include "resource/limits.hpp"

namespace canopy::flux {
namespace {

using boost::endian::big_uint32_t;

constexpr std::uint32_t frame_magic = 0xFFEE0012;
constexpr std::uint8_t header_magic = 0x8E, protocol_version = 1;
constexpr std::uint8_t size_follows = 255;
constexpr std::uint32_t anyone = ~0U, owner_role = 1;

// A message has one for each broker on its route, and up to four others.
constexpr std::size_t most_routes = 1000, most_parts = most_routes + 4;

enum Flag : std::uint8_t {
  has_topic = 1,
  has_payload = 2,
  no_response = 4,
  routed = 8,
  stream = 64,
};

struct Prefix {
  std::uint32_t magic;
  big_uint32_t length;
};

// The last part of each message.
struct Header {
  std::uint8_t magic, version, type, flags;
  big_uint32_t user, roles;
  big_uint32_t node_or_errnum, tag;
};

template <class Plain>
std::string_view bytes_of(const Plain& plain) {
  return {reinterpret_cast<const char*>(&plain), sizeof plain};
}

[[noreturn]] void malformed(std::string_view cause) {
  throw InputError(fmt::format("the broker has sent a malformed frame: {}", cause));
}

std::string_view take(std::string_view& bytes, std::size_t count) {
  if (count > bytes.size()) malformed("a part reaches past its end");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

template <class Plain>
Plain take(std::string_view& bytes) {
  Plain plain;
  std::memcpy(&plain, take(bytes, sizeof plain).data(), sizeof plain);
  return plain;
}

void append_part(std::string_view part, std::string& out) {
  out += char(std::min<std::size_t>(part.size(), size_follows));
  if (part.size() >= size_follows) out += bytes_of(big_uint32_t(part.size()));
  out += part;
}

// The header says what the parts before it are, so they are taken from the back.
class Parts {
 public:
  explicit Parts(std::string_view frame) {
    while (!frame.empty()) {
      if (parts_.size() == most_parts) malformed("it has too many parts");
      const auto size = take<std::uint8_t>(frame);
      parts_.push_back(
          take(frame, size == size_follows ? take<big_uint32_t>(frame).value() : size));
    }
  }

  std::string_view take_last(std::string_view name) {
    if (parts_.empty()) malformed(fmt::format("it has no {}", name));
    const std::string_view last = parts_.back();
    parts_.pop_back();
    return last;
  }
  const std::vector<std::string_view>& rest() const { return parts_; }

 private:
  std::vector<std::string_view> parts_;
};

Message decode(std::string_view frame) {
  Parts parts(frame);
  std::string_view last = parts.take_last("header");
  if (last.size() != sizeof(Header)) malformed("its header has the wrong size");
  const auto header = take<Header>(last);
  if (header.magic != header_magic || header.version != protocol_version)
    malformed("its header is not of version 1 of Flux's protocol");

  Message message{.type = Message::Type{header.type},
                  .tag = header.tag,
                  .wants_response = (header.flags & no_response) == 0,
                  .is_stream = (header.flags & stream) != 0,
                  .is_from_owner = (header.roles & owner_role) != 0};
  if (message.type == Message::Type::response) message.errnum = header.node_or_errnum;
  if ((header.flags & has_payload) != 0) message.payload = parts.take_last("payload");
  if (message.payload.ends_with('\0')) message.payload.pop_back();
  if ((header.flags & has_topic) != 0) message.topic = parts.take_last("topic");
  if ((header.flags & routed) != 0 && !parts.take_last("end of routes").empty())
    malformed("its routes have no end");
  if (parts.rest().size() > most_routes) malformed("it has too many routes");
  for (const std::string_view route : parts.rest()) append_part(route, message.routes);
  return message;
}

}  // namespace

void append_frame(const Message& message, std::string& out) {
  const std::size_t start = out.size();
  out.append(sizeof(Prefix), '\0') += message.routes;
  append_part({}, out);
  append_part(message.topic, out);
  if (!message.payload.empty())
    append_part({message.payload.c_str(), message.payload.size() + 1}, out);

  const int flags = routed | has_topic | (message.payload.empty() ? 0 : has_payload) |
                    (message.wants_response ? 0 : no_response) | (message.is_stream ? stream : 0);
  const Header header{
      .magic = header_magic,
      .version = protocol_version,
      .type = std::uint8_t(message.type),
      .flags = std::uint8_t(flags),
      .user = anyone,
      .roles = 0,
      .node_or_errnum = message.type == Message::Type::response ? message.errnum : anyone,
      .tag = message.tag};
  append_part(bytes_of(header), out);
  const Prefix prefix{frame_magic, std::uint32_t(out.size() - start - sizeof(Prefix))};
  out.replace(start, sizeof prefix, bytes_of(prefix));
}

void FrameReader::add(std::string_view bytes) {
  // A copy of the rest gives back the memory of a large frame.
  if (start_ > 0) std::string(bytes_, std::exchange(start_, 0)).swap(bytes_);
  bytes_ += bytes;
}

std::optional<Message> FrameReader::next() {
  std::string_view rest = std::string_view(bytes_).substr(start_);
  if (rest.size() < sizeof(Prefix)) return std::nullopt;
  const auto prefix = take<Prefix>(rest);
  if (prefix.magic != frame_magic) malformed("it does not begin with Flux's magic number");
  if (prefix.length > limits::flux_frame_bytes)
    throw InputError(fmt::format("the broker has sent a frame of {} bytes, past the limit of {}",
                                 prefix.length.value(), limits::flux_frame_bytes));
  if (rest.size() < prefix.length) return std::nullopt;
  start_ += sizeof(Prefix) + prefix.length;
  return decode(rest.substr(0, prefix.length));
}

}  // namespace canopy::flux
