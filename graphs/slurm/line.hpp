// One line of a Slurm configuration file: Key=Value pairs, of which the first says what it defines.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graphs/slurm/site.hpp"

namespace canopy::slurm {

// It knows its own file and line, since a DEFAULT line lends its settings to later lines.
struct Setting {
  std::string_view key, value;  // as written, without quotes
  std::string_view file;
  std::size_t line;

  // Keys are compared in any case.
  bool is(std::string_view name) const;
  // Throws unless the value is a whole number of at least `least`.
  std::int64_t number(std::int64_t least) const;
  // Throws if the value is empty.
  void require_name() const;
  // Throws "file:line: Key: cause".
  [[noreturn]] void fail(const std::string& cause) const;
};

using Settings = std::vector<std::optional<Setting>>;

// A key that matters, and its other spelling if it has one.
struct Key {
  std::string_view name, alias;
  bool overrides_alias = false;  // otherwise a line cannot give the two different values
};

class ConfigLine {
 public:
  // The text is not blank and has no comment. Throws InputError unless it begins with Key=.
  ConfigLine(std::string_view text, std::string_view file, std::size_t number);

  const Setting& head() const { return head_; }
  // As "NodeName=DEFAULT" does.
  bool sets_defaults() const;
  // Whether the text holds the word anywhere, in any case.
  bool mentions(std::string_view word) const;
  // What follows the head is parsed only here, so a line that is passed over can hold anything.
  // Gives the line's settings of these keys in their order, or else those of `defaults`. Throws
  // InputError for a key that is given twice, or is a slip for one of them.
  Settings settings(std::span<const Key> keys, const Settings& defaults = {}) const;
  std::optional<Setting> setting(Key key) const { return settings({&key, 1}).front(); }
  // Appends those of the line's settings whose keys begin as those of priorities and limits do.
  void append_policies(std::vector<SlurmPolicy>& policies) const;

 private:
  std::string_view text_;
  Setting head_;
};

using ConfigLines = std::vector<ConfigLine>;

// Throws InputError if the setting's key is none of the names, but close to one.
void refuse_slip(const Setting& setting, std::span<const std::string_view> names);

}  // namespace canopy::slurm
