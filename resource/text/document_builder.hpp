// Turns the events of the JSON and YAML parsers into a Document, and enforces its limits.
#pragma once

#include <string_view>
#include <vector>

#include "resource/text/document.hpp"

namespace canopy {

// Texts are kept as views, so they must lie in memory that keep() has returned.
class DocumentBuilder {
 public:
  explicit DocumentBuilder(Source source);

  // A copy, followed by a NUL, that lasts as long as the document.
  std::span<char> keep(std::string_view text);

  void set_line(std::size_t line) { line_ = line; }
  [[noreturn]] void fail(const std::string& cause) const;

  std::size_t depth() const { return open_.size(); }
  // Throws unless there is room for so many more levels of nesting.
  void require_depth(std::size_t levels) const;
  // Whether the innermost open value is a map whose next member has no key yet.
  bool wants_key() const { return !open_.empty() && open_.back().value.is_map() && !has_key_; }
  void add_key(std::string_view key);

  static Value scalar(std::string_view text, bool quoted);
  // Adds a null, a scalar or a value that was finished earlier.
  void add(Value value);
  void open_list() { open(Value::Kind::list); }
  void open_map() { open(Value::Kind::map); }
  // Returns the finished list or map.
  Value close();
  // Replaces the `<<` member of the open map with those members of its maps that are not set yet.
  void resolve_merge_key();

  Document finish() { return std::move(document_); }

 private:
  struct Open {
    Value value;
    std::size_t first_child;  // in children_
  };

  void open(Value::Kind kind);
  void begin(Value& value);
  void end(const Value& value);
  void count_value();
  std::span<const Value> open_children() const;

  Document document_;
  std::string_view file_;
  std::vector<Open> open_;
  std::vector<Value> children_;  // the finished children of all open values
  std::string_view key_;
  bool has_key_ = false;
  std::size_t key_line_ = 0, line_ = 1, value_count_ = 0;
};

}  // namespace canopy
