// Requests to the API server, any number at once and all in one thread.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "utils/kube/api/kubeconfig.hpp"
#include "utils/kube/api/pace.hpp"

namespace canopy::kube {

struct ApiRequest {
  const char* method = "GET";
  std::string path, body;
  const char* content_type = "application/json";
  std::chrono::seconds timeout{30};
  std::string summary{};  // of a write that a dry run shows: "bind default/a to node0"
};

struct ApiResponse {
  long status = 0;  // 0 if there was no whole reply
  std::string body, error;
  std::chrono::seconds retry_after{};

  bool is_success() const { return status >= 200 && status < 300; }
  // Whether the same request may well succeed later.
  bool is_transient() const {
    return status == 0 || status == 401 || status == 429 || status >= 500;
  }
  // For a person: the server's own message, or what went wrong on the way.
  std::string describe() const;
};

// For one piece of a path, or one value of a query.
std::string url_escaped(std::string_view text);

class Client {
 public:
  using OnReply = std::function<void(const ApiResponse&)>;
  // Takes the body of a successful reply as it comes, and an empty piece once that has begun. It
  // must not call the client. To end the request as failed, it throws InputError.
  using OnPiece = std::function<void(std::string_view)>;

  // Throws InputError for a bad address, or if there are no credentials.
  explicit Client(const Kubeconfig& config);
  ~Client();

  // Nothing is sent, and nobody is called, before perform().
  void send(const void* owner, ApiRequest request, OnReply on_reply, OnPiece on_piece = {});
  // Drops that owner's requests, whether they have reached the server or not.
  void cancel(const void* owner);

  // Until there is something to read or write, or a signal comes.
  void wait(Delay longest);
  void perform();

  const std::map<long, std::uint64_t>& replies_by_status() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace canopy::kube
