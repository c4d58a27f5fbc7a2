// read_yaml. It takes yaml-cpp's events and not its nodes, which accept a repeated key, know
// nothing of merge keys and let an alias contain itself.
#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <sstream>
#include <unordered_map>

#include "resource/limits.hpp"
#include "resource/text/document_builder.hpp"
#include "resource/text/json.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy {
namespace {

// What a value would come to if its aliases were written out.
struct Extent {
  std::size_t bytes = 0, depth = 0;
};

class YamlParser : private YAML::EventHandler {
 public:
  explicit YamlParser(Source source) : builder_(source) {}

  // Throws YAML::Exception for bad syntax.
  Document parse(const std::string& text) {
    std::istringstream stream(text);
    for (YAML::Parser parser(stream); parser.HandleNextDocument(*this);) continue;
    return builder_.finish();
  }

 private:
  struct Anchored {
    Value value;
    Extent extent;
  };
  struct Open {
    YAML::anchor_t anchor;
    Extent extent;
  };

  void OnDocumentStart(const YAML::Mark& mark) override {
    move_to(mark);
    // At a stray comma, yaml-cpp reports empty documents for ever.
    if (mark.pos == document_start_) builder_.fail("not valid YAML: stray punctuation");
    document_start_ = mark.pos;
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (builder_.depth() == 0) return;  // an empty document, such as that after a closing `---`
    move_to(mark);
    if (builder_.wants_key())
      add_key("null", anchor);
    else
      add(Value(), {1, 0}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    start_value(mark);
    const std::string_view kept(builder_.keep(text).data(), text.size());
    if (builder_.wants_key()) return add_key(kept, anchor);
    const bool quoted = tag == "!" || tag == "tag:yaml.org,2002:str";
    add(DocumentBuilder::scalar(kept, quoted), {text.size() + 1, 0}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    start_value(mark);
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) builder_.fail("an alias lies inside the value that it names");
    const auto [value, extent] = found->second;
    if ((alias_bytes_ += extent.bytes) > limits::alias_bytes)
      builder_.fail(fmt::format("aliases expand past the limit of {} bytes", limits::alias_bytes));
    builder_.require_depth(extent.depth);
    if (builder_.wants_key() && value.is_scalar()) return add_key(value.text(), YAML::NullAnchor);
    refuse_as_key();
    add(value, extent, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(mark, anchor);
    builder_.open_list();
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(mark, anchor);
    builder_.open_map();
  }
  void OnMapEnd() override {
    builder_.resolve_merge_key();
    close();
  }

  void move_to(const YAML::Mark& mark) {
    if (!mark.is_null()) builder_.set_line(mark.line + 1);
  }
  void start_value(const YAML::Mark& mark) {
    move_to(mark);
    if (has_root_) builder_.fail("more text follows the end of the YAML document");
  }
  void refuse_as_key() const {
    if (builder_.wants_key()) builder_.fail("a key must be text, not a list or a map");
  }

  void add_key(std::string_view key, YAML::anchor_t anchor) {
    builder_.add_key(key);
    const Extent extent{key.size() + 1, 0};
    open_.back().extent.bytes += extent.bytes;
    if (anchor != YAML::NullAnchor)
      anchors_[anchor] = {DocumentBuilder::scalar(key, false), extent};
  }

  void add(const Value& value, Extent extent, YAML::anchor_t anchor) {
    builder_.add(value);
    note(value, extent, anchor);
  }
  void open(const YAML::Mark& mark, YAML::anchor_t anchor) {
    start_value(mark);
    refuse_as_key();
    open_.push_back({anchor, {1, 1}});
  }
  void close() {
    const Open closed = open_.back();
    open_.pop_back();
    note(builder_.close(), closed.extent, closed.anchor);
  }

  // Records a finished value under its anchor and in its parent's extent.
  void note(const Value& value, Extent extent, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = {value, extent};
    has_root_ = open_.empty();
    if (has_root_) return;
    Extent& parent = open_.back().extent;
    parent = {parent.bytes + extent.bytes, std::max(parent.depth, extent.depth + 1)};
  }

  DocumentBuilder builder_;
  std::unordered_map<YAML::anchor_t, Anchored> anchors_;
  std::vector<Open> open_;
  std::size_t alias_bytes_ = 0;
  int document_start_ = -1;
  bool has_root_ = false;
};

// yaml-cpp notices a tab or a no-break space only by its effect, often some lines further on.
InputError syntax_error(Source source, const YAML::Exception& error) {
  const std::size_t error_line = std::max(error.mark.line, 0) + 1;
  std::string_view rest = source.text, line;
  for (std::size_t number = 1; number <= error_line; ++number) {
    const Halves halves = cut_at(rest, '\n');
    line = halves.before;
    rest = halves.after.value_or("");
    const std::size_t indent = std::min(line.find_first_not_of(" \t\r"), line.size());
    if (indent == line.size() || line[indent] == '#') continue;
    if (line.find('\t') < indent)
      return {source.name, number, "not valid YAML: indent with spaces, not tabs"};
    if (line.find("\u00A0") != std::string_view::npos)
      return {source.name, number, "not valid YAML: a no-break space in " + quote(line)};
  }
  return {source.name, error_line,
          "not valid YAML: " + printable(error.msg) + (line.empty() ? "" : " in " + quote(line))};
}

Document parse_yaml(Source source) {
  if (source.text.size() > limits::yaml_bytes)
    throw InputError(source.name, fmt::format("is larger than the limit of {} bytes for YAML",
                                              limits::yaml_bytes));
  std::string text(source.text);
  // YAML lets lines end in CR alone, but yaml-cpp does not.
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  try {
    return YamlParser(source).parse(text);
  } catch (const YAML::Exception& error) {
    throw syntax_error({source.name, text}, error);
  }
}

}  // namespace

Document read_yaml(Source source) {
  // Programs write JSON, and RapidJSON reads it twenty times as fast as yaml-cpp does.
  auto json = parse_json(source);
  if (std::holds_alternative<Document>(json)) return std::get<Document>(std::move(json));
  try {
    return parse_yaml(source);
  } catch (const InputError&) {
    // A text that is neither gets the complaint of the format that its name promises.
    if (source.name.ends_with(".json")) throw InputError(std::get<InputError>(json));
    throw;
  }
}

}  // namespace canopy
