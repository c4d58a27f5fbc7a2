// The connection to a Flux broker. Messages go out in the order given, and only exchange() and
// flush() wait. They throw InputError if the broker is lost, stalls or breaks the protocol.
#pragma once

#include <chrono>
#include <functional>
#include <unordered_map>
#include <vector>

#include "resource/text/descriptor.hpp"
#include "utils/flux/frame.hpp"

namespace canopy::flux {

using Delay = std::chrono::milliseconds;

class Broker {
 public:
  using Handler = std::function<void(const Message& response)>;

  // The URI is local://PATH for a client, or fd://N for a module. The broker may be silent for as
  // long as it likes, but for no more than `patience` before its first byte or inside a frame.
  explicit Broker(const std::string& uri, Delay patience = std::chrono::seconds{30});

  void tell(std::string topic, std::string payload);
  void ask(std::string topic, std::string payload, Handler handler);
  // The handler gets each response up to the first that has an errnum.
  void subscribe(std::string topic, std::string payload, Handler handler);
  // The responses that are still to come will be passed over.
  void drop_handlers() { awaited_.clear(); }

  // Both do nothing for a request that wants no response.
  void respond(const Message& request, std::string payload = {});
  void refuse(const Message& request, int errnum, std::string text);

  // Sends what it can, and waits up to `delay` for messages. Responses go to their handlers, and
  // requests are returned.
  std::vector<Message> exchange(Delay delay);
  // Returns once all has been sent.
  void flush();

 private:
  using Clock = std::chrono::steady_clock;
  struct Awaited {
    Handler handler;
    bool is_stream;
  };

  void request(Message message, Handler handler);
  void send_response(const Message& request, int errnum, std::string payload);
  bool poll_socket(int events, Delay delay) const;
  void send_some();
  void receive_some();
  void hand_over(const Message& response);

  Descriptor socket_;
  Delay patience_;
  Clock::time_point last_heard_ = Clock::now();
  bool is_admitted_ = false;
  FrameReader reader_;
  std::string outbox_;
  std::size_t sent_ = 0;
  std::uint32_t last_tag_ = 0;
  std::unordered_map<std::uint32_t, Awaited> awaited_;
};

// The text of a response that has an errnum, for a message.
std::string error_text(const Message& response);
// Throws InputError, with the topic, if it has one.
void require_success(const Message& response);

}  // namespace canopy::flux
