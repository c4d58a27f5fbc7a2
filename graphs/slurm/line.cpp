#include "graphs/slurm/line.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "resource/limits.hpp"
#include "resource/text/names.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"

namespace canopy::slurm {
namespace {

constexpr std::string_view blanks = " \t";

// Keys of Slurm's own that are spelt much like one that describes the machine.
constexpr std::string_view lookalikes[] = {"SwitchType", "CpuBind", "Flags", "ExclusiveUser"};

// Removes the text up to `end` and returns it.
std::string_view take(std::string_view& text, std::size_t end) {
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(taken.size());
  return taken;
}

bool skip_blanks(std::string_view& text) {
  return !take(text, text.find_first_not_of(blanks)).empty();
}

std::string_view take_value(std::string_view& text, const Setting& setting) {
  const bool stands_apart = skip_blanks(text);
  if (text.starts_with('"')) {
    const std::size_t close = text.find('"', 1);
    if (close == text.npos) setting.fail("the closing quote is missing");
    return take(text, close + 1).substr(1, close - 1);
  }
  const std::string_view word = text.substr(0, text.find_first_of(blanks));
  // In "Nodes= Default=YES" the list is empty.
  if (stands_apart && word.find('=') != word.npos) return {};
  return take(text, word.size());
}

Setting take_setting(std::string_view& text, std::string_view file, std::size_t line) {
  skip_blanks(text);
  const std::string_view whole = text;
  Setting setting{take(text, text.find_first_of(" \t=")), {}, file, line};
  skip_blanks(text);
  if (setting.key.empty() || !text.starts_with('='))
    throw InputError(file, line, fmt::format("expected Key=Value, got {}", quote(whole)));
  text.remove_prefix(1);
  setting.value = take_value(text, setting);
  skip_blanks(text);
  return setting;
}

// A value is read again for each line that inherits it, and copied to each node that it names.
void check_length(const Setting& setting) {
  constexpr std::string_view list_keys[] = {"NodeName", "DownNodes", "Nodes", "Switches"};
  const bool is_list = std::ranges::any_of(list_keys, [&](auto key) { return setting.is(key); });
  const std::size_t limit = is_list ? limits::slurm_list_bytes : limits::slurm_value_bytes;
  if (setting.value.size() > limit)
    setting.fail(fmt::format("the value is too long: the limit is {} bytes", limit));
}

}  // namespace

bool Setting::is(std::string_view name) const {
  return key.size() == name.size() && lower_case(key) == lower_case(name);
}

std::int64_t Setting::number(std::int64_t least) const {
  const auto parsed = parse_digits(value);
  if (!parsed || *parsed < least)
    fail(fmt::format("must be a whole number of at least {}, got {}", least, quote(value)));
  return *parsed;
}

void Setting::require_name() const {
  if (value.empty()) fail("the name is missing");
}

void Setting::fail(const std::string& cause) const {
  constexpr std::size_t longest_key = 64;
  throw InputError(file, line, fmt::format("{}: {}", printable(key.substr(0, longest_key)), cause));
}

ConfigLine::ConfigLine(std::string_view text, std::string_view file, std::size_t number)
    : text_(text), head_(take_setting(text, file, number)) {
  // Text pasted from a web page has these, and one would join two settings into one value.
  if (text_.find("\u00a0") != text_.npos)
    head_.fail("the line holds a no-break space (U+00A0): type a blank instead");
}

bool ConfigLine::sets_defaults() const { return lower_case(head_.value) == "default"; }

bool ConfigLine::mentions(std::string_view word) const {
  return lower_case(text_).find(lower_case(word)) != std::string::npos;
}

Settings ConfigLine::settings(std::span<const Key> keys, const Settings& defaults) const {
  check_length(head_);
  std::vector<std::string_view> names;
  names.reserve(keys.size());
  for (const Key& key : keys) names.push_back(key.name);

  Settings found(keys.size());
  for (std::string_view text = text_; !text.empty();) {
    const Setting setting = take_setting(text, head_.file, head_.line);
    const bool is_head = setting.key.data() == head_.key.data();
    if (!is_head && setting.is(head_.key)) setting.fail("each definition needs a line of its own");
    const auto key = std::ranges::find_if(
        keys, [&](const Key& each) { return setting.is(each.name) || setting.is(each.alias); });
    if (key == keys.end()) {
      if (!is_head) refuse_slip(setting, names);
      continue;
    }
    std::optional<Setting>& slot = found[key - keys.begin()];
    const bool overrides = slot && key->overrides_alias && !slot->is(setting.key);
    if (overrides && setting.is(key->alias)) continue;
    if (slot && !overrides && slot->value != setting.value)
      setting.fail(fmt::format("the line already has {}={}", slot->key, quote(slot->value)));
    check_length(setting);
    slot = setting;
  }
  for (std::size_t field = 0; field < defaults.size(); ++field)
    if (!found[field]) found[field] = defaults[field];
  return found;
}

void ConfigLine::append_policies(std::vector<SlurmPolicy>& policies) const {
  constexpr std::string_view starts[] = {"priority",     "preempt", "schedulerparameters",
                                         "max",          "qos",     "tresbillingweights",
                                         "overtimelimit"};
  constexpr std::size_t most_keys = 100;
  const auto is_policy = [&](const Setting& setting) {
    return std::ranges::any_of(
        starts, [key = lower_case(setting.key)](auto start) { return key.starts_with(start); });
  };
  if (!head_.is("PartitionName") && !is_policy(head_)) return;
  for (std::string_view text = text_; text.find('=') != text.npos;)
    if (const Setting setting = take_setting(text, head_.file, head_.line); is_policy(setting)) {
      check_length(setting);
      std::erase_if(policies, [&](const SlurmPolicy& each) { return setting.is(each.key); });
      if (policies.size() == most_keys) setting.fail("there are too many keys like this one");
      policies.push_back({std::string(setting.key), std::string(setting.value),
                          std::string(setting.file), setting.line});
    }
}

void refuse_slip(const Setting& setting, std::span<const std::string_view> names) {
  const auto is_key = [&](std::string_view name) { return setting.is(name); };
  if (std::ranges::any_of(names, is_key) || std::ranges::any_of(lookalikes, is_key)) return;
  if (const auto nearest = nearest_name(setting.key, names))
    setting.fail(fmt::format("unknown key; did you mean {}?", quote(*nearest)));
}

}  // namespace canopy::slurm
