#include "utils/kube/api/lease.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

#include "resource/text/json_writer.hpp"
#include "utils/kube/api/log.hpp"

namespace canopy::kube {
namespace {

using namespace std::chrono_literals;

constexpr auto renew_every = 2s, stop_after = 10s, lapses_after = 15s, patience = 4s;

std::string new_identity() {
  char host[256] = {};
  ::gethostname(host, sizeof host - 1);
  std::random_device random;
  return fmt::format("{}_{:08x}{:08x}", host, random(), random());
}

// The server insists on microseconds here.
std::string micro_time() {
  std::string text = timestamp(time_now());
  return text.insert(text.size() - 1, ".000000");
}

}  // namespace

Lease::Lease(Client& client, const std::string& name_space, std::string name)
    : client_(client),
      collection_(fmt::format("/apis/coordination.k8s.io/v1/namespaces/{}/leases",
                              url_escaped(name_space))),
      name_(std::move(name)),
      identity_(new_identity()) {}

void Lease::tick() {
  if (is_busy_ || (is_leaving_ ? !is_held() : Clock::now() < next_try_)) return;
  next_try_ = Clock::now() + renew_every;
  is_ours_ || is_leaving_ ? write() : read();
}

void Lease::read() {
  is_busy_ = true;
  client_.send(this, {.path = collection_ + '/' + url_escaped(name_), .timeout = patience},
               [this](const ApiResponse& response) {
                 is_busy_ = false;
                 try {
                   if (response.status == 200)
                     return consider(read_json({object_source, response.body}).root());
                   if (response.status != 404) return complain(response);
                   // One that was deleted under its holder is still good for a while.
                   if (!std::exchange(version_, "").empty() && !is_held())
                     next_try_ = Clock::now() + lapses_after;
                   else
                     consider({});
                 } catch (const InputError& error) {
                   complain({.error = cause_of(error)});
                 }
               });
}

void Lease::consider(const Value& lease) {
  const Value& spec = field(lease, "spec");
  const std::string_view holder = text_at(spec, "holderIdentity");
  const std::string_view version = text_at(lease, "metadata", "resourceVersion");
  if (!version.empty()) complaint_.clear();
  if (std::exchange(version_, version) != version) unchanged_since_ = Clock::now();
  if (holder != identity_) {
    held_until_ = {};
    const Duration promised{
        std::min<std::int64_t>(integer_of(field(spec, "leaseDurationSeconds")), INT32_MAX)};
    if (!holder.empty() &&
        Clock::now() < unchanged_since_ + std::max<Duration>(promised, lapses_after))
      return;
    transitions_ = (integer_of(field(spec, "leaseTransitions"), -1) % INT32_MAX) + 1;
    acquired_ = micro_time();
  }
  if (!is_leaving_) write();
}

void Lease::write() {
  ApiRequest request{
      .method = version_.empty() ? "POST" : "PUT", .path = collection_, .timeout = patience};
  if (!version_.empty()) request.path += '/' + url_escaped(name_);
  JsonWriter json(request.body);
  json.object([&] {
    json.key("metadata").object([&] {
      json.key("name").string(name_);
      json.key("resourceVersion").string(version_);
    });
    json.key("spec").object([&] {
      json.key("holderIdentity").string(is_leaving_ ? "" : identity_);
      json.key("leaseDurationSeconds").integer(lapses_after.count());
      json.key("leaseTransitions").integer(transitions_);
      json.key("acquireTime").string(acquired_);
      json.key("renewTime").string(micro_time());
    });
  });
  if (is_leaving_) held_until_ = {};
  is_busy_ = true;
  client_.send(this, std::move(request),
               [this, sent = Clock::now(), renews = !is_leaving_](const ApiResponse& response) {
                 is_busy_ = is_ours_ = false;
                 if (!response.is_success())
                   return response.status == 409 ? void() : complain(response);
                 try {
                   version_ = text_at(read_json({object_source, response.body}).root(), "metadata",
                                      "resourceVersion");
                   is_ours_ = renews;
                   if (renews) held_until_ = sent + stop_after;
                   complaint_.clear();
                 } catch (const InputError& error) {
                   complain({.error = cause_of(error)});
                 }
               });
}

void Lease::complain(const ApiResponse& response) {
  if (std::exchange(complaint_, response.describe()) != response.describe())
    log(fmt::format("cannot get the lease {}: {}", quote(name_), complaint_));
}

}  // namespace canopy::kube
