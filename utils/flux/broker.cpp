#include "utils/flux/broker.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <array>

#include "resource/error.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"

namespace canopy::flux {
namespace {

std::string errno_text(int errnum) { return std::generic_category().message(errnum); }

[[noreturn]] void lost(std::string_view cause) {
  throw InputError(fmt::format("the connection to the broker is lost: {}", cause));
}

int connect_to(const std::string& uri) try {
  constexpr std::string_view local = "local://", inherited = "fd://";
  if (uri.starts_with(inherited))
    if (const auto number = parse_digits(uri.substr(inherited.size())))
      return checked(::fcntl(int(*number), F_DUPFD_CLOEXEC, 0));
  if (!uri.starts_with(local))
    throw InputError(quote(uri) + " is no local:// URI; run this on the broker's own node");

  sockaddr_un address{.sun_family = AF_UNIX};
  if (uri.size() - local.size() >= sizeof address.sun_path)
    throw std::system_error(ENAMETOOLONG, std::generic_category());
  uri.copy(address.sun_path, sizeof address.sun_path, local.size());
  const Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  checked(::connect(socket.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address));
  return checked(::fcntl(socket.number(), F_DUPFD_CLOEXEC, 0));
} catch (const std::system_error& error) {
  throw InputError(fmt::format("cannot reach the broker at {}: {}", uri, error.what()));
}

}  // namespace

Broker::Broker(const std::string& uri, Delay patience)
    : socket_(connect_to(uri)), patience_(patience) {}

void Broker::tell(std::string topic, std::string payload) {
  append_frame({.topic = std::move(topic), .payload = std::move(payload), .wants_response = false},
               outbox_);
}

void Broker::ask(std::string topic, std::string payload, Handler handler) {
  request({.topic = std::move(topic), .payload = std::move(payload)}, std::move(handler));
}

void Broker::subscribe(std::string topic, std::string payload, Handler handler) {
  request({.topic = std::move(topic), .payload = std::move(payload), .is_stream = true},
          std::move(handler));
}

// Tags wrap around, past 0, which means none, and past those of the streams.
void Broker::request(Message message, Handler handler) {
  do message.tag = ++last_tag_;
  while (message.tag == 0 || awaited_.contains(message.tag));
  awaited_[message.tag] = {std::move(handler), message.is_stream};
  append_frame(message, outbox_);
}

void Broker::respond(const Message& request, std::string payload) {
  send_response(request, 0, std::move(payload));
}

void Broker::refuse(const Message& request, int errnum, std::string text) {
  send_response(request, errnum, std::move(text));
}

void Broker::send_response(const Message& request, int errnum, std::string payload) {
  if (!request.wants_response) return;
  append_frame({.type = Message::Type::response,
                .topic = request.topic,
                .payload = std::move(payload),
                .routes = request.routes,
                .tag = request.tag,
                .errnum = std::uint32_t(errnum),
                .is_stream = request.is_stream},
               outbox_);
}

std::vector<Message> Broker::exchange(Delay delay) {
  if (is_admitted_) send_some();
  const bool is_owed_bytes = !is_admitted_ || reader_.is_inside_frame();
  const auto left = std::chrono::ceil<Delay>(last_heard_ + patience_ - Clock::now());
  if (poll_socket(POLLIN | (is_admitted_ && !outbox_.empty() ? POLLOUT : 0),
                  is_owed_bytes ? std::min(delay, left) : delay))
    receive_some();
  if (is_owed_bytes && Clock::now() >= last_heard_ + patience_)
    lost(is_admitted_ ? "it has stalled inside a frame" : "it does not answer");

  std::vector<Message> requests;
  while (std::optional<Message> message = reader_.next()) {
    if (message->type == Message::Type::response) hand_over(*message);
    if (message->type == Message::Type::request) requests.push_back(std::move(*message));
  }
  return requests;
}

void Broker::flush() {
  for (send_some(); !outbox_.empty(); send_some())
    if (!poll_socket(POLLOUT, patience_)) lost("it takes no more messages");
}

bool Broker::poll_socket(int events, Delay delay) const {
  pollfd wanted{.fd = socket_.number(), .events = short(events)};
  const Delay bounded = std::clamp<Delay>(delay, Delay{0}, std::chrono::hours{1});
  return checked(TEMP_FAILURE_RETRY(::poll(&wanted, 1, int(bounded.count())))) > 0;
}

void Broker::send_some() {
  if (outbox_.empty()) return;
  const ssize_t count = ::send(socket_.number(), outbox_.data() + sent_, outbox_.size() - sent_,
                               MSG_DONTWAIT | MSG_NOSIGNAL);
  if (count < 0 && errno != EAGAIN) lost(errno_text(errno));
  sent_ += std::max<ssize_t>(count, 0);
  if (2 * sent_ >= outbox_.size()) outbox_.erase(0, std::exchange(sent_, 0));
}

void Broker::receive_some() {
  std::array<char, 256 << 10> buffer;
  const ssize_t count = ::recv(socket_.number(), buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (count < 0 && errno == EAGAIN) return;
  if (count <= 0) lost(count == 0 ? "it has hung up" : errno_text(errno));
  last_heard_ = Clock::now();
  std::string_view bytes(buffer.data(), count);
  // The first byte is an errno.
  if (!std::exchange(is_admitted_, true)) {
    if (bytes.front() != 0)
      throw InputError("the broker does not admit this user: " +
                       errno_text(std::uint8_t(bytes.front())));
    bytes.remove_prefix(1);
  }
  reader_.add(bytes);
}

void Broker::hand_over(const Message& response) {
  const auto found = awaited_.find(response.tag);
  if (found == awaited_.end()) return;
  if (found->second.is_stream && response.errnum == 0)
    found->second.handler(response);
  else
    awaited_.extract(found).mapped().handler(response);
}

std::string error_text(const Message& response) {
  return response.payload.empty() ? errno_text(int(response.errnum)) : printable(response.payload);
}

void require_success(const Message& response) {
  if (response.errnum != 0) throw InputError(printable(response.topic), error_text(response));
}

}  // namespace canopy::flux
