#include "graphs/jgf/scanner.hpp"

#include <fmt/core.h>
#include <rapidjson/error/en.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "graphs/jgf/schema.hpp"
#include "graphs/jgf/view_stream.hpp"
#include "resource/error.hpp"
#include "resource/limits.hpp"
#include "resource/text/file.hpp"
#include "resource/text/hostlist.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"

namespace canopy {
namespace {

using jgf::Field;
using jgf::Json;
using jgf::Rule;

constexpr std::size_t sample_bytes = 20;  // of the text at a syntax error

using FieldSet = std::uint64_t;
constexpr FieldSet bit(Field field) { return FieldSet{1} << index_of(field); }

constexpr std::string_view described(Json json) {
  constexpr std::array names{"an object", "a list", "a string", "an integer", "true or false"};
  return names[index_of(json)];
}

// Keys are so short that a call of memcmp, which == makes, takes longer than comparing them.
bool is_same(std::string_view one, std::string_view other) {
  return std::ranges::equal(one, other, [](char a, char b) { return a == b; });
}

// A handler for RapidJSON's event parser that follows the schema.
class Scanner : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Scanner> {
 public:
  Scanner(Source source, const JgfVisitor& visitor)
      : file_(source.name), text_(without_bom(source.text)), visitor_(visitor) {}

  JgfHeader scan(const Rule& root) && {
    parse(text_.data(), root);
    if (const auto more = rest().find_first_not_of(" \t\r\n"); more != std::string_view::npos)
      fail(&rest()[more], "there is more text after the end of the JSON document");
    if (!has(Field::graph))
      fail(text_.data(), "the key 'graph' is missing; JGF needs it, and R has the format rv1exec");
    if (early_edges_) parse(early_edges_, jgf::edges_rule);
    return std::move(header_);
  }

  bool StartObject() { return open(Json::object); }
  bool StartArray() { return open(Json::list); }
  bool EndObject(rapidjson::SizeType) { return close(); }
  bool EndArray(rapidjson::SizeType) { return close(); }

  bool Key(const char* data, rapidjson::SizeType size, bool) {
    OpenValue& level = levels_[depth_];
    key_ = unescape_({data, size});
    if (!level.rule->each) next_ = &member(level, key_);
    return true;
  }

  bool String(const char* data, rapidjson::SizeType size, bool) {
    const std::string_view text = unescape_({data, size});
    if (next_->field == Field::relation || next_->field == Field::relations)
      edge_.relation = text;
    else if (next_->json == Json::string)
      take_string(text);
    else if (is_read())
      refuse_value("the string " + quote(text));
    return true;
  }

  bool Int(int number) { return Int64(number); }
  bool Uint(unsigned number) { return Int64(number); }
  bool Int64(std::int64_t number) {
    if (next_->json == Json::integer)
      take_integer(number);
    else if (is_read())
      refuse_value(fmt::format("the number {}", number));
    return true;
  }
  bool Uint64(std::uint64_t number) {
    if (number <= INT64_MAX) return Int64(std::int64_t(number));
    if (is_read()) refuse_value(fmt::format("{}, which is past 63 bits", number));
    return true;
  }
  bool Double(double number) {
    // Some programs write every number with a point. Past 53 bits, digits may have been lost.
    if (number == std::trunc(number) && std::abs(number) < 0x1p53)
      return Int64(std::int64_t(number));
    if (is_read()) refuse_value(fmt::format("{:#}", number));
    return true;
  }

  bool Bool(bool value) {
    if (next_->json == Json::boolean)
      (mark() == Field::exclusive ? node_.exclusive : node_.divisible) = value;
    else if (is_read())
      refuse_value(value ? "true" : "false");
    return true;
  }

  // Go and Python write null for a map or a list that was never filled. For a size or a status it
  // would be a guess.
  bool Null() {
    if (levels_[depth_].rule->each || !is_container(next_->json)) refuse_value("null");
    return true;
  }

 private:
  // An object or list that is open.
  struct OpenValue {
    const Rule* rule = &jgf::ignored_rule;
    const char* start = nullptr;
    std::size_t next_member = 0;
  };

  void parse(const char* start, const Rule& rule) {
    stream_ = {start};
    unescape_.start(rest());
    next_ = &rule;
    constexpr unsigned flags = rapidjson::kParseInsituFlag | rapidjson::kParseStopWhenDoneFlag;
    const auto result = rapidjson::Reader().Parse<flags>(stream_, *this);
    if (result) return;
    if (rest().empty())
      fail_here(depth_ > 0 ? "the JSON ends early; the file may have been cut short"
                           : "there is no JSON document");
    const std::string_view sample = rest().substr(0, std::min(rest().find('\n'), sample_bytes));
    fail_here(fmt::format("not valid JSON at {}: {}", quote(sample),
                          rapidjson::GetParseError_En(result.Code())));
  }

  // Keys mostly come in the schema's order, so the search goes on from the last one found.
  static const Rule& member(OpenValue& level, std::string_view key) {
    const auto members = level.rule->members;
    for (std::size_t tried = 0; tried < members.size(); ++tried) {
      if (level.next_member == members.size()) level.next_member = 0;
      if (const Rule& rule = members[level.next_member++]; is_same(rule.key, key)) return rule;
    }
    return jgf::ignored_rule;
  }

  std::string_view rest() const { return {stream_.next, text_.end()}; }
  bool is_read() const { return next_->field != Field::ignored; }
  bool has(Field field) const { return seen_ & bit(field); }

  // Notes that the next value has been given, and returns its field.
  Field mark() {
    if (has(next_->field) && !levels_[depth_].rule->each && depth_ > 0) refuse_repeat(next_->key);
    seen_ |= bit(next_->field);
    return next_->field;
  }

  bool open(Json json) {
    const char* const start = stream_.next - 1;
    if (is_read()) {
      if (next_->json != json) refuse_value(described(json));
      if (!enter(mark(), start)) next_ = &jgf::ignored_rule;
    }
    if (++depth_ == levels_.size())
      fail(start, fmt::format("the JSON nests deeper than the limit of {} levels", depth_ - 1));
    levels_[depth_] = {next_, start};
    next_ = next_->each ? next_->each : &jgf::ignored_rule;
    return true;
  }

  // Returns whether the inside is wanted.
  bool enter(Field field, const char* start) {
    if (field == Field::nodes) return bool(visitor_.node);
    if (field == Field::edges && visitor_.edge && !has(Field::nodes)) early_edges_ = start;
    if (field == Field::edges) return visitor_.edge && has(Field::nodes);
    if (field == Field::node) begin_node();
    if (field == Field::node || field == Field::edge) {
      seen_outside_ = seen_;
      unescape_.forget();
    }
    return true;
  }

  bool close() {
    const OpenValue& level = levels_[depth_--];
    const Rule* each = levels_[depth_].rule->each;
    next_ = each ? each : &jgf::ignored_rule;
    try {
      leave(level.rule->field);
    } catch (const InputError& error) {
      fail(level.start, error.what());
    }
    return true;
  }

  void leave(Field field) {
    if (field == Field::graph) require(Field::nodes, "the graph has no 'nodes'");
    if (field == Field::node) visitor_.node(finished_node());
    if (field == Field::edge) finish_edge();
    if (field == Field::node || field == Field::edge) seen_ = seen_outside_;
  }

  void take_string(std::string_view text) {
    switch (mark()) {
      case Field::reference: node_.reference = text; break;
      case Field::type: node_.type = text; break;
      case Field::basename: node_.basename = text; break;
      case Field::name: node_.name = text; break;
      case Field::unit: node_.unit = text; break;
      case Field::path: take_path(text); break;
      case Field::property: take_property(text); break;
      case Field::source: edge_.source = text; break;
      case Field::target: edge_.target = text; break;
      case Field::subsystem: edge_.subsystem = text; break;
      case Field::relation_in_subsystem: relations_.emplace_back(key_, text); break;
      case Field::free_ranks: take_free_ranks(text); break;
      default: break;
    }
  }

  void take_integer(std::int64_t number) {
    switch (mark()) {
      case Field::id: node_.id = number; break;
      case Field::uniq_id: node_.uniq_id = number; break;
      case Field::rank: node_.rank = number; break;
      case Field::size: node_.size = number; break;
      case Field::thousandths:
        if (number < 1) fail_here(fmt::format("thousandths must be at least 1, got {}", number));
        node_.thousandths = number;
        break;
      case Field::status:
        if (number != 0 && number != 1)
          fail_here(fmt::format("status must be 0 for up or 1 for down, got {}", number));
        node_.status = number == 0 ? Status::up : Status::down;
        break;
      default: break;
    }
  }

  void take_path(std::string_view text) {
    if (!text.starts_with('/')) fail_here("a path must begin with '/', got " + quote(text));
    if (node_.paths.size() == limits::subsystems)
      fail_here(fmt::format("too many subsystems: the limit is {}", limits::subsystems));
    for (const JgfNode::Path& path : node_.paths)
      if (path.subsystem == key_) refuse_repeat(key_);
    node_.paths.push_back({key_, text});
  }

  void take_property(std::string_view text) {
    if (!node_.properties.emplace(key_, text).second) refuse_repeat(key_);
  }

  void take_free_ranks(std::string_view text) {
    try {
      header_.free_ranks = Idset(text);
    } catch (const InputError& error) {
      fail_here(fmt::format("free_ranks: {}", error.what()));
    }
  }

  void begin_node() {
    node_.unit = {};
    node_.rank = -1;
    node_.size = 1;
    node_.thousandths = 0;
    node_.exclusive = node_.divisible = false;
    node_.status = Status::up;
    node_.properties.clear();
    node_.paths.clear();
  }

  const JgfNode& finished_node() {
    require(Field::reference, "a node has no 'id'");
    require_of_node(has(Field::metadata), "has no 'metadata'");
    require_of_node(has(Field::type), "has no 'type' in its metadata");
    require_of_node(!node_.paths.empty(), "has no 'paths' in its metadata");
    if (!has(Field::uniq_id)) {
      const auto number = parse_integer(node_.reference);
      require_of_node(number.has_value(), "needs a 'uniq_id', since its id is not a number");
      node_.uniq_id = *number;
    }
    if (!has(Field::id)) node_.id = number_in_host_name().value_or(node_.uniq_id);
    if (!has(Field::basename)) node_.basename = node_.type;
    if (!has(Field::name)) {
      append_integer(node_.id, default_name_ = node_.basename);
      node_.name = default_name_;
    }
    return node_;
  }

  std::optional<std::int64_t> number_in_host_name() const {
    if (node_.type != "node" || !has(Field::name)) return std::nullopt;
    return split_host_name(node_.name).number;
  }

  void finish_edge() {
    require(Field::source, "an edge has no 'source'");
    require(Field::target, "an edge has no 'target'");
    if (!has(Field::subsystem)) edge_.subsystem = containment;
    if (relations_.empty()) visit_edge(edge_);
    for (const auto& [subsystem, relation] : relations_)
      visit_edge({edge_.source, edge_.target, subsystem, relation});
    relations_.clear();
    edge_.relation = {};
  }

  void visit_edge(const JgfEdge& edge) const {
    if (edge.relation != "in" && edge.relation != "draws_from") visitor_.edge(edge);
  }

  void require(Field field, const char* cause) const {
    if (!has(field)) throw InputError(cause);
  }
  void require_of_node(bool holds, std::string_view fault) const {
    if (!holds) throw InputError(fmt::format("node {} {}", quote(node_.reference), fault));
  }

  [[noreturn]] void refuse_value(std::string_view got) const {
    fail_here(fmt::format("{} must be {}, got {}", next_->key, described(next_->json), got));
  }
  [[noreturn]] void refuse_repeat(std::string_view key) const {
    fail_here(fmt::format("the key {} is given twice", quote(key)));
  }
  [[noreturn]] void fail_here(const std::string& cause) const { fail(stream_.next, cause); }
  [[noreturn]] void fail(const char* where, const std::string& cause) const {
    throw InputError(file_, 1 + std::count(text_.data(), where, '\n'), cause);
  }

  std::string_view file_, text_;
  const JgfVisitor& visitor_;
  ViewStream stream_;
  Unescaper unescape_;

  std::array<OpenValue, limits::document_depth + 1> levels_;  // the first stands for no container
  std::size_t depth_ = 0;
  const Rule* next_ = nullptr;  // for the value that comes next
  std::string_view key_;        // of that value
  FieldSet seen_ = 0;
  FieldSet seen_outside_ = 0;          // before the open node or edge
  const char* early_edges_ = nullptr;  // the list, if it stands before the nodes

  JgfHeader header_;
  JgfNode node_{};
  std::string default_name_;
  JgfEdge edge_;
  std::vector<std::pair<std::string_view, std::string_view>> relations_;  // by subsystem
};

}  // namespace

JgfHeader scan_jgf(Source source, JgfRoot root, const JgfVisitor& visitor) {
  return Scanner(source, visitor)
      .scan(root == JgfRoot::document ? jgf::document_rule : jgf::r_rule);
}

}  // namespace canopy
