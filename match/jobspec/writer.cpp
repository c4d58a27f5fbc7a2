// A jobspec as text: in full as YAML, and its resources as a shape.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "match/jobspec/reading.hpp"
#include "match/shape.hpp"
#include "resource/text/json_writer.hpp"
#include "resource/text/number.hpp"

namespace canopy {
namespace {

using Entries = std::vector<JobspecEntry>;

std::string count_text(const JobspecEntry& entry) {
  if (!entry.in_thousandths) return entry.count.text();
  std::string text;
  append_thousandths(entry.count.least(), text);
  return text;
}

std::string word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-';
  };
  return !text.empty() && std::ranges::all_of(text, is_plain) ? std::string(text)
                                                              : json_string(text);
}

std::size_t count_slots(const Entries& list) {
  std::size_t slots = 0;
  for (const JobspecEntry& entry : list)
    slots += (entry.type == "slot" ? 1 : 0) + count_slots(entry.with);
  return slots;
}

std::string braces(const JobspecEntry& entry, bool slots_need_labels) {
  std::string keys;
  if (entry.exclusive) keys += ",x";
  if (entry.shared) keys += ",-x";
  if (!entry.unit.empty()) keys += ",unit:" + word(entry.unit);
  if (entry.type == "slot") {
    const std::string_view label = entry.label.empty() ? default_slot_label : entry.label;
    if (slots_need_labels || !keys.empty() || label != default_slot_label)
      keys.insert(0, "," + word(label));
  } else if (!entry.label.empty()) {
    keys += ",label:" + word(entry.label);
  }
  return keys.empty() ? keys : "{" + keys.substr(1) + "}";
}

void append_shape(const Entries& list, bool slots_need_labels, std::string& out) {
  for (const JobspecEntry& entry : list) {
    if (list.size() > 1) out += &entry == &list.front() ? '[' : ';';
    out += count_text(entry) == "1" ? word(entry.type) : type_and_count(entry);
    out += braces(entry, slots_need_labels);
    if (!entry.with.empty()) append_shape(entry.with, slots_need_labels, out += '/');
  }
  if (list.size() > 1) out += ']';
}

bool holds_something(const Entries& list) {
  return std::ranges::any_of(list, [](const JobspecEntry& entry) {
    return entry.exclusive || entry.is_slot() || holds_something(entry.with);
  });
}

void hold_innermost(Entries& list) {
  const auto is_innermost = [](const JobspecEntry& entry) { return entry.with.empty(); };
  for (JobspecEntry& entry : list) {
    if (is_innermost(entry))
      entry.exclusive = true;
    else if (std::ranges::all_of(entry.with, is_innermost))
      entry.with = {JobspecEntry{.type = "slot", .with = entry.with}};
    else
      hold_innermost(entry.with);
  }
}

void append_member(std::string_view indent, std::string_view key, std::string_view value,
                   std::string& out) {
  out.append(indent).append(key).append(": ").append(value) += '\n';
}

void append_yaml(const Entries& list, const std::string& outer, std::string& out) {
  const std::string indent = outer + "    ";
  for (const JobspecEntry& entry : list) {
    append_member(outer, "  - type", json_string(entry.type), out);
    append_member(indent, "count", count_text(entry), out);
    if (!entry.unit.empty()) append_member(indent, "unit", json_string(entry.unit), out);
    if (entry.exclusive || entry.shared)
      append_member(indent, "exclusive", entry.exclusive ? "true" : "false", out);
    if (entry.counts_are_totals) append_member(indent, "totals", "true", out);
    if (!entry.label.empty() || entry.type == "slot")
      append_member(indent, "label", json_string(entry.label), out);
    if (!entry.with.empty()) append_yaml(entry.with, indent, out.append(indent).append("with:\n"));
  }
}

std::string topology_text(const Topology& topology) {
  const auto& [level, prefer, max] = topology;
  std::string text = "{level: " + json_string(level);
  if (prefer != Topology::Preference::none)
    text += prefer == Topology::Preference::pack ? ", prefer: pack" : ", prefer: spread";
  if (max != unlimited) text += fmt::format(", max: {}", max);
  return text + "}";
}

}  // namespace

std::string type_and_count(const JobspecEntry& entry) {
  return word(entry.type) + "=" + count_text(entry);
}

std::string shape_text(const Entries& resources) {
  std::string text;
  append_shape(resources, count_slots(resources) > 1, text);
  return text;
}

bool holds_anything(const Jobspec& jobspec) { return holds_something(jobspec.resources); }

std::optional<Entries> made_to_hold(const Entries& resources) {
  if (holds_something(resources)) return std::nullopt;
  Entries holding = resources;
  hold_innermost(holding);
  return holding;
}

std::string jobspec_text(const Jobspec& jobspec) {
  // A waiting job is saved as this text, so a new field must not compile until it is written here.
  const auto& [file, resources, duration, queue, constraint, begin, topology, options] = jobspec;
  const auto& [colocate, partition, exclusive_tag, mhz] = options;

  std::string text = "version: 1\nresources:\n";
  append_yaml(resources, "", text);
  text += "tasks: []\nattributes:\n  system:\n";
  const auto add = [&text](std::string_view key, std::string_view value) {
    append_member("    ", key, value, text);
  };
  add("duration", std::to_string(duration == horizon - epoch ? 0 : duration.count()));
  if (begin != epoch) add("begin_time", std::to_string(seconds_of(begin)));
  if (queue) add("queue", json_string(*queue));
  if (!constraint.admits_all()) add("constraints", constraint.text());
  if (topology) add("topology", topology_text(*topology));
  if (colocate) add("colocate", json_string(*colocate));
  if (partition) add("partition", json_string(*partition));
  if (exclusive_tag) add("exclusive_tag", "true");
  if (mhz) add("mhz", std::to_string(*mhz));
  return text;
}

}  // namespace canopy
