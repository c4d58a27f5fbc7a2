#include "utils/kube/api/informer.hpp"

#include <fmt/core.h>

#include <utility>

#include "utils/kube/api/log.hpp"

namespace canopy::kube {

using namespace std::chrono_literals;

void Informer::tick() {
  if (is_busy_ || Clock::now() < not_before_) return;
  is_busy_ = true;
  if (!version_.empty()) return watch();
  ++listing_;
  list("");
}

void Informer::list(const std::string& continuation) {
  client_.send(
      this,
      {.path = fmt::format("{}?{}limit=500&continue={}", path(), subject_.query,
                           url_escaped(continuation)),
       .timeout = 90s},
      [this](const ApiResponse& response) { finish_page(response); },
      reading_objects(ObjectStream::Of::list,
                      [this](const Value& object) { note(object, false); }));
}

void Informer::finish_page(const ApiResponse& response) try {
  if (response.status != 200) return fail(response);
  const Document page = read_json({object_source, stream_.rest()});
  const Value& metadata = page.root().required("metadata");
  if (const std::string_view next = text_at(metadata, "continue"); !next.empty())
    return list(std::string(next));
  version_ = metadata.required("resourceVersion").text();
  forget_unlisted();
  is_current_ = true;
  watch();
} catch (const InputError& error) {
  fail({.error = cause_of(error)});
}

// The client gives up a little after the server should have ended the watch.
void Informer::watch() {
  constexpr auto length = 300s;
  not_before_ = Clock::now() + 1s;
  client_.send(
      this,
      {.path =
           fmt::format("{}?{}watch=1&allowWatchBookmarks=true&timeoutSeconds={}&resourceVersion={}",
                       path(), subject_.query, length.count(), url_escaped(version_)),
       .timeout = length + 30s},
      [this](const ApiResponse& response) { finish_watch(response); },
      [this, read = reading_objects(ObjectStream::Of::watch, [this](const Value& event) {
               take_event(event);
             })](std::string_view piece) {
        read(piece);
        if (version_.empty()) throw InputError("the watch must start anew from a list");
        // What has happened during an outage comes first, and nothing says when that is over.
        if (!std::exchange(is_current_, true)) caught_up_at_ = Clock::now() + 250ms;
      });
}

// After an error, as a rule "too old", only a list can tell what has happened.
void Informer::take_event(const Value& event) {
  const std::string_view type = text_at(event, "type");
  if (type == "ERROR") version_.clear();
  if (version_.empty()) return;
  const Value& object = event.required("object");
  version_ = text_at(object, "metadata", "resourceVersion");
  failures_ = 0;
  complaint_.clear();
  if (type != "BOOKMARK") note(object, type == "DELETED");
}

void Informer::finish_watch(const ApiResponse& response) {
  if (response.status != 200) return fail(response);
  is_busy_ = false;
  is_current_ = subject_.is_optional;
  if (Clock::now() < not_before_) return;
  failures_ = 0;
  // A watch that has run its course is resumed at once, and nothing has to wait for it.
  is_current_ = true;
  tick();
}

void Informer::fail(const ApiResponse& response) {
  const bool is_absent = subject_.is_optional && (response.status == 403 || response.status == 404);
  if (!response.is_transient()) version_.clear();
  if (is_absent && response.status == 404) {
    ++listing_;
    forget_unlisted();
  }
  is_busy_ = false;
  if (is_absent && (next_path_ = (next_path_ + 1) % subject_.paths.size()) != 0) return;
  is_current_ = is_absent || (subject_.is_optional && (is_current_ || failures_ > 2));
  not_before_ = Clock::now() +
                std::max<Delay>(backoff(failures_++, is_absent ? 30s : 5s), response.retry_after);
  if (!is_absent && std::exchange(complaint_, response.describe()) != response.describe())
    log(fmt::format("cannot follow {}: {}", path(), complaint_));
}

Client::OnPiece Informer::reading_objects(ObjectStream::Of what,
                                          std::function<void(const Value&)> take) {
  stream_ = ObjectStream(what);
  return [this, take = std::move(take)](std::string_view piece) {
    stream_.feed(piece, [&](const std::string& text) {
      try {
        take(read_json({object_source, text}).root());
      } catch (const InputError& error) {
        log(fmt::format("an object of {} is left out: {}", path(), cause_of(error)));
      }
    });
  };
}

void Informer::note(const Value& object, bool is_gone) {
  const std::string key =
      subject_.is_keyed_by_uid ? std::string(text_at(object, "metadata", "uid")) : key_of(object);
  if (is_gone)
    known_.erase(key);
  else
    known_[key] = listing_;
  subject_.note(key, is_gone ? nullptr : &object);
}

void Informer::forget_unlisted() {
  std::erase_if(known_, [&](const auto& known) {
    if (known.second != listing_) subject_.note(known.first, nullptr);
    return known.second != listing_;
  });
}

}  // namespace canopy::kube
