// A YAML or JSON text as a tree of values that know their file and line, so that a reader can take
// what it needs and every complaint says where.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>

#include "resource/error.hpp"

namespace canopy {

// It lives as long as its Document. A call that needs another kind of value than this one throws
// InputError: "job.yaml:4: count must be an integer, got 'two'".
class Value {
 public:
  bool is_null() const { return kind_ == Kind::null; }
  bool is_scalar() const { return kind_ == Kind::scalar; }
  bool is_list() const { return kind_ == Kind::list; }
  bool is_map() const { return kind_ == Kind::map; }
  // Whether a scalar was written as a string, as every JSON string is.
  bool is_quoted() const { return quoted_; }

  // For a member of a map, its key and the line of that key. Otherwise the key is empty.
  std::string_view key() const { return is_item_ ? std::string_view() : key_; }
  std::size_t line() const { return line_; }

  // Scalars, quoted or not.
  std::string_view text() const;
  std::int64_t integer() const;
  std::int64_t integer(std::int64_t least, std::int64_t most = INT64_MAX) const;
  bool boolean() const;

  // The items of a list and the members of a map, in file order.
  std::span<const Value> items() const;
  std::span<const Value> members() const;
  // The member of a map, or nullptr.
  const Value* find(std::string_view key) const;
  const Value& required(std::string_view key) const;
  // Refuses any other key, and suggests the nearest of these.
  void allow_only(std::initializer_list<std::string_view> keys) const;

  // Throws "file:line: cause".
  [[noreturn]] void fail(const std::string& cause) const;
  // Throws "file:line: KEY must be WANTED, got WHAT IT IS".
  [[noreturn]] void must_be(std::string_view wanted) const;
  // Returns work(), and adds the file and line to an InputError that gives the cause alone.
  template <class Work>
  auto locate_errors(Work work) const {
    try {
      return work();
    } catch (const InputError& error) {
      fail(error.what());
    }
  }
  // Returns parse(text()) in the same way.
  template <class Parse>
  auto parsed_by(Parse parse) const {
    return locate_errors([&parse, scalar = text()] { return parse(scalar); });
  }

 private:
  friend class DocumentBuilder;
  enum class Kind : std::uint8_t { null, scalar, list, map };

  std::string subject() const;
  std::string description() const;

  std::string_view file_, key_, text_;
  const Value* children_ = nullptr;
  std::uint32_t child_count_ = 0;
  std::uint32_t line_ = 0;
  Kind kind_ = Kind::null;
  bool quoted_ = false;
  bool is_item_ = false;  // of a list, whose key it bears for messages
};

// It keeps its own copy of all that it needs from the source.
class Document {
 public:
  // Null for a text with nothing in it.
  const Value& root() const { return root_; }

 private:
  friend class DocumentBuilder;

  std::unique_ptr<std::pmr::monotonic_buffer_resource> storage_;
  Value root_;
};

// Both throw InputError for bad syntax, a repeated key, or a document past its limits.
Document read_json(Source source);
// One YAML document, with its aliases and merge keys resolved. JSON is YAML, and is read as quickly
// as by read_json.
Document read_yaml(Source source);

}  // namespace canopy
