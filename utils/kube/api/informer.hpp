// Follows one kind of object: lists them, watches for changes, and lists again when the server has
// forgotten too much.
#pragma once

#include <unordered_map>

#include "resource/text/document.hpp"
#include "utils/kube/api/client.hpp"
#include "utils/kube/api/object_stream.hpp"

namespace canopy::kube {

class Informer {
 public:
  struct Subject {
    std::vector<std::string> paths;  // the first that the server has is used
    // The object is null if it is gone. A call that throws InputError is logged.
    std::function<void(const std::string& key, const Value* object)> note;
    std::string query{};  // that ends in &
    bool is_keyed_by_uid = false;
    bool is_optional = false;  // the server may not have it, or may not let us read it
  };

  Informer(Client& client, Subject subject) : client_(client), subject_(std::move(subject)) {}
  Informer(const Informer&) = delete;
  ~Informer() { client_.cancel(this); }

  // Sends the next request if it is due.
  void tick();
  // Whether all that there is has been noted, and changes will be as they come.
  bool is_current() const { return is_current_ && Clock::now() >= caught_up_at_; }

 private:
  void list(const std::string& continuation);
  void finish_page(const ApiResponse& response);
  void watch();
  void take_event(const Value& event);
  void finish_watch(const ApiResponse& response);
  void fail(const ApiResponse& response);

  Client::OnPiece reading_objects(ObjectStream::Of what, std::function<void(const Value&)> take);
  void note(const Value& object, bool is_gone);
  void forget_unlisted();
  const std::string& path() const { return subject_.paths[next_path_]; }

  Client& client_;
  const Subject subject_;
  std::size_t next_path_ = 0;
  ObjectStream stream_{ObjectStream::Of::list};
  std::unordered_map<std::string, std::uint32_t> known_;  // with the last listing that had each
  std::uint32_t listing_ = 0;
  std::string version_;  // from which to watch; empty if a list is due
  bool is_busy_ = false, is_current_ = false;
  int failures_ = 0;
  std::string complaint_;  // that was logged last
  Clock::time_point not_before_, caught_up_at_;
};

}  // namespace canopy::kube
