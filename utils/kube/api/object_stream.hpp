// Cuts JSON that comes in pieces into the objects in it, so that memory follows the largest object
// and not a whole list, and one that cannot be parsed does not take the others with it.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace canopy::kube {

class ObjectStream {
 public:
  enum class Of : std::uint8_t {
    watch,  // one object follows another
    list,   // the objects in the arrays of one outer object
  };
  using Take = std::function<void(const std::string& object)>;

  explicit ObjectStream(Of what) : what_(what) {}

  // Throws InputError for an object, or a rest, that passes limits::kube_object_bytes.
  void feed(std::string_view piece, const Take& take);
  // What is left of a list, with 0 in place of each object.
  const std::string& rest() const { return rest_; }

 private:
  std::size_t skip_string(std::string_view piece, std::size_t at);

  Of what_;
  std::string object_, rest_;
  std::ptrdiff_t depth_ = 0;
  bool is_in_object_ = false, is_in_array_ = false, is_in_string_ = false, is_escaped_ = false;
};

}  // namespace canopy::kube
