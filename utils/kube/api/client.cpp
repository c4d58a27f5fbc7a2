#include "utils/kube/api/client.hpp"

#include <curl/curl.h>
#include <fmt/core.h>

#include <list>
#include <utility>

#include "resource/limits.hpp"
#include "resource/text/quote.hpp"
#include "utils/kube/api/credentials.hpp"
#include "utils/kube/objects/fields.hpp"

namespace canopy::kube {
namespace {

template <auto release>
struct Releaser {
  void operator()(auto* value) const { release(value); }
};
template <class Value, auto release>
using Owned = std::unique_ptr<Value, Releaser<release>>;
using TextList = Owned<curl_slist, curl_slist_free_all>;

void append(TextList& list, const std::string& text) {
  list.reset(curl_slist_append(list.release(), text.c_str()));
}

class ServerAddress {
 public:
  // The text is never quoted, since it may hold a password.
  explicit ServerAddress(const Kubeconfig& config) {
    const bool is_url = curl_url_set(url_.get(), CURLUPART_URL, config.server.c_str(),
                                     CURLU_DEFAULT_SCHEME) == CURLUE_OK;
    is_secure = part(CURLUPART_SCHEME) == "https";
    if (!is_url || (!is_secure && part(CURLUPART_SCHEME) != "http") ||
        !part(CURLUPART_USER).empty())
      throw InputError("the server must be an http or https URL, with no user in it");
    const std::string host = part(CURLUPART_HOST);
    is_loopback = host == "localhost" || host == "[::1]" || host.starts_with("127.");
    if (!config.tls_server_name.empty()) {
      append(connect_to, "::" + host + ":");
      curl_url_set(url_.get(), CURLUPART_HOST, config.tls_server_name.c_str(), 0);
    }
    base = part(CURLUPART_URL);
    if (base.ends_with('/')) base.pop_back();
  }

  std::string base;
  TextList connect_to;
  bool is_secure, is_loopback;

 private:
  std::string part(CURLUPart which) const {
    char* text = nullptr;
    curl_url_get(url_.get(), which, &text, 0);
    const Owned<char, curl_free> owned(text);
    return text ? text : "";
  }

  Owned<CURLU, curl_url_cleanup> url_{curl_url()};
};

struct Transfer {
  // No exception may pass through libcurl.
  static std::size_t take(const char* bytes, std::size_t /*one*/, std::size_t size,
                          Transfer* self) try {
    if (self->is_streaming()) {
      self->on_piece({bytes, size});
    } else if (self->response.body.append(bytes, size).size() > limits::kube_object_bytes) {
      throw InputError("the reply is too long");
    }
    return size;
  } catch (const InputError& error) {
    self->response.error = cause_of(error);
    return 0;
  } catch (...) {
    self->failure = std::current_exception();
    return 0;
  }

  bool is_streaming() const { return on_piece && status() == 200; }
  long status() const {
    long code = 0;
    curl_easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &code);
    return code;
  }

  Owned<CURL, curl_easy_cleanup> handle{curl_easy_init()};
  const void* owner = nullptr;  // null once it has been cancelled
  std::shared_ptr<const Credentials> credentials;
  TextList headers;
  ApiRequest request;
  ApiResponse response;
  Client::OnReply on_reply;
  Client::OnPiece on_piece;
  bool has_begun = false;
  std::optional<CURLcode> result;
  std::exception_ptr failure;
};

}  // namespace

class Client::State {
 public:
  explicit State(const Kubeconfig& config)
      : config_(config),
        address_(config),
        authority_(config.authority.read()),
        credentials_(config) {
    // By default, idle connections are closed whenever few requests are under way.
    curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, 64L);
  }
  State(const State&) = delete;
  ~State() {
    for (const Transfer& transfer : active_)
      curl_multi_remove_handle(multi_.get(), transfer.handle.get());
  }

  void send(const void* owner, ApiRequest request, OnReply on_reply, OnPiece on_piece) {
    if (spare_.empty()) prepare(spare_.emplace_back());
    active_.splice(active_.end(), spare_, spare_.begin());
    Transfer& transfer = active_.back();
    transfer.owner = owner;
    transfer.request = std::move(request);
    transfer.on_reply = std::move(on_reply);
    transfer.on_piece = std::move(on_piece);
    sign(transfer);
    const ApiRequest& kept = transfer.request;
    CURL* const handle = transfer.handle.get();
    curl_easy_setopt(handle, CURLOPT_URL, (address_.base + kept.path).c_str());
    curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, transfer.on_piece ? 16384L : 2048L);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT, long(kept.timeout.count()));
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, kept.body.c_str());
    if (kept.body.empty()) curl_easy_setopt(handle, CURLOPT_HTTPGET, 1L);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, kept.method);
    curl_multi_add_handle(multi_.get(), handle);
  }

  void cancel(const void* owner) {
    for (Transfer& transfer : active_) {
      if (transfer.owner != owner) continue;
      curl_multi_remove_handle(multi_.get(), transfer.handle.get());
      transfer.owner = nullptr;
    }
  }

  void wait(Delay longest) {
    curl_multi_poll(multi_.get(), nullptr, 0, int(longest.count()), nullptr);
  }

  // Replies are handed over outside libcurl, so their owners may throw, send and cancel.
  void perform() {
    int count = 0;
    curl_multi_perform(multi_.get(), &count);
    while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count)) {
      Transfer* transfer = nullptr;
      curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
      transfer->result = message->data.result;
    }
    for (auto next = active_.begin(); next != active_.end();) {
      Transfer& transfer = *next;
      if (transfer.failure) std::rethrow_exception(transfer.failure);
      if (transfer.owner && !transfer.has_begun && (transfer.has_begun = transfer.is_streaming()))
        Transfer::take("", 1, 0, &transfer);
      if (transfer.owner && transfer.result) finish(transfer);
      if (transfer.owner) {
        ++next;
        continue;
      }
      transfer.response = {};
      transfer.result.reset();
      transfer.has_begun = false;
      spare_.splice(spare_.begin(), active_, next++);
    }
  }

  std::map<long, std::uint64_t> replies_by_status;

 private:
  static void set_blob(CURL* handle, CURLoption option, const std::string& bytes) {
    curl_blob blob{const_cast<char*>(bytes.data()), bytes.size(), CURL_BLOB_NOCOPY};
    curl_easy_setopt(handle, option, bytes.empty() ? nullptr : &blob);
  }

  void prepare(Transfer& transfer) {
    CURL* const handle = transfer.handle.get();
    curl_easy_setopt(handle, CURLOPT_PRIVATE, &transfer);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, &transfer);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, Transfer::take);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "resource-kube/" CANOPY_VERSION);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    // Over HTTP/2, libcurl 7.88 stalls on replies that it has read while it served other requests.
    curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, long(CURL_HTTP_VERSION_1_1));
    curl_easy_setopt(handle, CURLOPT_UPLOAD_BUFFERSIZE, 16384L);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, 10L);
    // A watch is silent most of the time, so only probes tell that its server is gone.
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPIDLE, 15L);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPINTVL, 5L);
    curl_easy_setopt(handle, CURLOPT_CONNECT_TO, address_.connect_to.get());
    if (!config_.proxy.empty() || address_.is_loopback)
      curl_easy_setopt(handle, CURLOPT_PROXY, config_.proxy.c_str());
    if (!authority_.empty()) {
      curl_easy_setopt(handle, CURLOPT_CAINFO, nullptr);
      curl_easy_setopt(handle, CURLOPT_CAPATH, nullptr);
      set_blob(handle, CURLOPT_CAINFO_BLOB, authority_);
    }
    if (config_.skips_verification) {
      curl_easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, 0L);
      curl_easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, 0L);
    }
  }

  // A token never goes out in the clear.
  void sign(Transfer& transfer) {
    const Credentials& credentials = *(transfer.credentials = credentials_.current());
    transfer.headers.reset();
    append(transfer.headers, "Accept: application/json");
    if (!transfer.request.body.empty())
      append(transfer.headers, std::string("Content-Type: ") + transfer.request.content_type);
    if (address_.is_secure && !credentials.token.empty())
      append(transfer.headers, "Authorization: Bearer " + credentials.token);
    curl_easy_setopt(transfer.handle.get(), CURLOPT_HTTPHEADER, transfer.headers.get());
    set_blob(transfer.handle.get(), CURLOPT_SSLCERT_BLOB, credentials.certificate);
    set_blob(transfer.handle.get(), CURLOPT_SSLKEY_BLOB, credentials.key);
  }

  void finish(Transfer& transfer) {
    ApiResponse& response = transfer.response;
    if (transfer.result == CURLE_OK)
      response.status = transfer.status();
    else if (response.error.empty())
      response.error = curl_easy_strerror(*transfer.result);
    curl_off_t retry_after = 0;
    curl_easy_getinfo(transfer.handle.get(), CURLINFO_RETRY_AFTER, &retry_after);
    response.retry_after = std::chrono::seconds(std::clamp<curl_off_t>(retry_after, 0, 60));
    if (response.status == 401 && transfer.credentials == credentials_.current())
      credentials_.note_refused();
    ++replies_by_status[response.status];
    curl_multi_remove_handle(multi_.get(), transfer.handle.get());
    transfer.owner = nullptr;
    transfer.on_reply(response);
  }

  const Kubeconfig config_;
  const ServerAddress address_;
  const std::string authority_;
  CredentialSource credentials_;
  Owned<CURLM, curl_multi_cleanup> multi_{curl_multi_init()};
  std::list<Transfer> active_, spare_;
};

std::string ApiResponse::describe() const {
  if (status == 0) return error;
  try {
    const Document reply = read_json({object_source, body});
    return fmt::format("{} (HTTP {})", text_at(reply.root(), "message"), status);
  } catch (const InputError&) {
    return fmt::format("HTTP {}", status);
  }
}

std::string url_escaped(std::string_view text) {
  if (text.empty()) return {};
  return Owned<char, curl_free>(curl_easy_escape(nullptr, text.data(), int(text.size()))).get();
}

Client::Client(const Kubeconfig& config) : state_(std::make_unique<State>(config)) {}
Client::~Client() = default;

void Client::send(const void* owner, ApiRequest request, OnReply on_reply, OnPiece on_piece) {
  state_->send(owner, std::move(request), std::move(on_reply), std::move(on_piece));
}
void Client::cancel(const void* owner) { state_->cancel(owner); }
void Client::wait(Delay longest) { state_->wait(longest); }
void Client::perform() { state_->perform(); }
const std::map<long, std::uint64_t>& Client::replies_by_status() const {
  return state_->replies_by_status;
}

}  // namespace canopy::kube
