// Most pods have the same rules as many others, and keep one copy between them.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>

namespace canopy::kube {

template <class Shared>
class SharedValues {
 public:
  // The value that is in use under this signature, or else what make() returns.
  template <class Make>
  std::shared_ptr<const Shared> get(std::string signature, Make make) {
    if (known_.size() >= next_sweep_) {
      constexpr std::size_t few = 64;
      std::erase_if(known_, [](const auto& each) { return each.second.expired(); });
      next_sweep_ = few + 2 * known_.size();
    }
    std::weak_ptr<const Shared>& known = known_[std::move(signature)];
    std::shared_ptr<const Shared> value = known.lock();
    if (!value) known = value = std::make_shared<const Shared>(make());
    return value;
  }

 private:
  std::unordered_map<std::string, std::weak_ptr<const Shared>> known_;
  std::size_t next_sweep_ = 0;
};

}  // namespace canopy::kube
