#include "graphs/rv1/outline.hpp"

#include <rapidjson/reader.h>

#include <algorithm>

#include "resource/limits.hpp"
#include "resource/text/file.hpp"

namespace canopy {
namespace {

class GraphFinder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, GraphFinder> {
 public:
  explicit GraphFinder(std::string_view text) : stream_(text.data()) {}

  // The text between the braces of the graph. It is empty if there is none or if a fault comes
  // first, which read_json then reports.
  std::string_view find() && {
    rapidjson::Reader().Parse(stream_, *this);
    return inside_;
  }

  bool Key(const char* data, rapidjson::SizeType size, bool) {
    const std::string_view key(data, size);
    if (depth_ == 1) in_scheduling_ = key == "scheduling";
    graph_is_next_ = !start_ && depth_ == (in_scheduling_ ? 2 : 1) && key == "graph";
    return true;
  }
  bool StartObject() {
    if (graph_is_next_) {
      start_ = stream_.src_;
      graph_depth_ = depth_;
    }
    return StartArray();
  }
  bool EndObject(rapidjson::SizeType) {
    if (--depth_ == graph_depth_ && start_) inside_ = {start_, stream_.src_ - 1};
    return !inside_.data();
  }
  bool StartArray() { return Default() && ++depth_ <= limits::document_depth; }
  bool EndArray(rapidjson::SizeType) {
    --depth_;
    return true;
  }
  bool Default() {
    graph_is_next_ = false;
    return true;
  }

 private:
  rapidjson::StringStream stream_;
  std::size_t depth_ = 0, graph_depth_ = 0;
  bool in_scheduling_ = false, graph_is_next_ = false;
  const char* start_ = nullptr;
  std::string_view inside_;
};

}  // namespace

Document read_outline(Source source) {
  const std::string_view text = without_bom(source.text);
  const std::string_view graph = GraphFinder(text).find();
  if (graph.empty()) return read_json(source);

  // The line ends stay, so that what follows keeps its line numbers.
  std::string outline(text.begin(), graph.begin());
  outline.append(std::ranges::count(graph, '\n'), '\n').append(graph.end(), text.end());
  return read_json({source.name, outline});
}

}  // namespace canopy
