#include "resource/text/json_cut.hpp"

#include <rapidjson/reader.h>

#include <algorithm>

#include "resource/text/file.hpp"

namespace canopy {
namespace {

class ObjectFinder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, ObjectFinder> {
 public:
  ObjectFinder(std::string_view text, std::span<const JsonPath> paths)
      : stream_(text.data()), paths_(paths) {}

  // Empty if there is none or if a fault comes first, which read_json then reports. The iterative
  // parser needs no stack, and reports a brace before it steps over it.
  std::string_view find() && {
    rapidjson::Reader().Parse<rapidjson::kParseIterativeFlag>(stream_, *this);
    return object_;
  }

  bool Key(const char* data, rapidjson::SizeType size, bool) {
    if (start_ || depth_ > 2) return true;
    const std::string_view key(data, size);
    if (depth_ == 1) outer_key_ = key;
    is_next_ = std::ranges::any_of(paths_, [&](const JsonPath& path) {
      return path.key == outer_key_ &&
             (path.inner_key.empty() ? depth_ == 1 : depth_ == 2 && path.inner_key == key);
    });
    return true;
  }
  bool StartObject() {
    if (is_next_) {
      start_ = stream_.src_;
      object_depth_ = depth_;
    }
    return StartArray();
  }
  bool EndObject(rapidjson::SizeType) {
    if (--depth_ == object_depth_ && start_) object_ = {start_, stream_.src_ + 1};
    return object_.empty();
  }
  bool StartArray() {
    ++depth_;
    return Default();
  }
  bool EndArray(rapidjson::SizeType) {
    --depth_;
    return true;
  }
  bool Default() {
    is_next_ = false;
    return true;
  }

 private:
  rapidjson::StringStream stream_;
  std::span<const JsonPath> paths_;
  std::string outer_key_;
  std::size_t depth_ = 0, object_depth_ = 0;
  bool is_next_ = false;
  const char* start_ = nullptr;
  std::string_view object_;
};

}  // namespace

CutJson read_json_around(Source source, std::initializer_list<JsonPath> paths) {
  const std::string_view text = without_bom(source.text);
  const std::string_view object = ObjectFinder(text, paths).find();
  if (object.empty()) return {read_json(source)};

  // The line ends stay, so that what follows keeps its line numbers.
  std::string around(text.begin(), object.begin() + 1);
  around.append(std::ranges::count(object, '\n'), '\n').append(object.end() - 1, text.end());
  return {read_json({source.name, around}), object};
}

}  // namespace canopy
