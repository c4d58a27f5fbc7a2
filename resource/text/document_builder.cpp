#include "resource/text/document_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "resource/error.hpp"
#include "resource/limits.hpp"
#include "resource/text/quote.hpp"

namespace canopy {
namespace {

void refuse_repeated_keys(std::span<const Value> members) {
  // Most maps are so small that comparing all pairs is cheaper than filling a set.
  constexpr std::size_t few = 16;
  std::unordered_set<std::string_view> seen;
  for (auto member = members.begin(); member != members.end(); ++member) {
    if (members.size() > few && seen.insert(member->key()).second) continue;
    const auto first = std::ranges::find(members.begin(), member, member->key(), &Value::key);
    if (first != member)
      member->fail(fmt::format("the key {} is given twice, first on line {}", quote(member->key()),
                               first->line()));
  }
}

}  // namespace

DocumentBuilder::DocumentBuilder(Source source) {
  // Room for a typical jobspec, so that it costs one allocation of each kind.
  constexpr std::size_t first_bytes = 4096, first_values = 12;
  document_.storage_ = std::make_unique<std::pmr::monotonic_buffer_resource>(first_bytes);
  open_.reserve(first_values);
  children_.reserve(first_values);
  file_ = {keep(source.name).data(), source.name.size()};
  begin(document_.root_);
}

std::span<char> DocumentBuilder::keep(std::string_view text) {
  auto* const copy = static_cast<char*>(document_.storage_->allocate(text.size() + 1, 1));
  copy[text.copy(copy, text.size())] = '\0';
  return {copy, text.size()};
}

void DocumentBuilder::fail(const std::string& cause) const {
  throw InputError(file_, line_, cause);
}

void DocumentBuilder::require_depth(std::size_t levels) const {
  if (depth() + levels > limits::document_depth)
    fail(fmt::format("nesting passes the limit of {} levels", limits::document_depth));
}

void DocumentBuilder::add_key(std::string_view key) {
  key_ = key;
  key_line_ = line_;
  has_key_ = true;
}

Value DocumentBuilder::scalar(std::string_view text, bool quoted) {
  Value value;
  value.kind_ = Value::Kind::scalar;
  value.text_ = text;
  value.quoted_ = quoted;
  return value;
}

void DocumentBuilder::add(Value value) {
  begin(value);
  end(value);
}

void DocumentBuilder::open(Value::Kind kind) {
  require_depth(1);
  Value value;
  value.kind_ = kind;
  begin(value);
  open_.push_back({value, children_.size()});
}

Value DocumentBuilder::close() {
  const auto children = open_children();
  Value value = open_.back().value;
  if (value.is_map()) refuse_repeated_keys(children);
  auto* const kept =
      static_cast<Value*>(document_.storage_->allocate(children.size_bytes(), alignof(Value)));
  std::uninitialized_copy(children.begin(), children.end(), kept);
  value.children_ = kept;
  value.child_count_ = children.size();
  children_.resize(open_.back().first_child);
  open_.pop_back();
  end(value);
  return value;
}

void DocumentBuilder::resolve_merge_key() {
  const auto own = open_children();
  const auto merge_key = std::ranges::find(own, "<<", &Value::key);
  if (merge_key == own.end()) return;
  refuse_repeated_keys(own);
  std::unordered_set<std::string_view> taken;
  for (const Value& member : own) taken.insert(member.key());

  const Value merged = *merge_key;
  children_.erase(children_.end() - (own.end() - merge_key));
  for (const Value& map : merged.is_list() ? merged.items() : std::span(&merged, 1))
    for (const Value& member : map.members()) {
      count_value();
      if (taken.insert(member.key()).second) children_.push_back(member);
    }
}

// Notes where in the file a value stands, and adds it to its parent.
void DocumentBuilder::begin(Value& value) {
  count_value();
  value.file_ = file_;
  value.is_item_ = !open_.empty() && open_.back().value.is_list();
  value.key_ = value.is_item_ ? open_.back().value.key() : key_;
  value.line_ = has_key_ ? key_line_ : line_;
  has_key_ = false;
}

void DocumentBuilder::end(const Value& value) {
  if (open_.empty())
    document_.root_ = value;
  else
    children_.push_back(value);
}

void DocumentBuilder::count_value() {
  if (++value_count_ > limits::document_values)
    fail(fmt::format("the document passes the limit of {} values", limits::document_values));
}

std::span<const Value> DocumentBuilder::open_children() const {
  return std::span(children_).subspan(open_.back().first_child);
}

}  // namespace canopy
