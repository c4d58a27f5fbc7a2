#include "match/jobspec/keys.hpp"

#include <fmt/format.h>

namespace canopy {
namespace {

// Each value tells its own length, so no two sequences of values give the same key.
class KeyWriter {
 public:
  std::string key() const { return fmt::to_string(bytes_); }

  template <class... Values>
  void add_all(const Values&... values) {
    (add(values), ...);
  }

 private:
  template <class Value>
    requires std::has_unique_object_representations_v<Value>
  void add(const Value& value) {
    const auto* const first = reinterpret_cast<const char*>(&value);
    bytes_.append(first, first + sizeof value);
  }
  void add(const std::string& text) {
    add(text.size());
    bytes_.append(text);
  }
  template <class Value>
  void add(const std::optional<Value>& value) {
    add(value.has_value());
    if (value) add(*value);
  }
  // With the fields bound by name, a new one does not compile until it is thought of here.
  void add(const Topology& topology) {
    const auto& [level, prefer, max] = topology;
    add_all(level, prefer, max);
  }
  void add(const std::vector<JobspecEntry>& list) {
    add(list.size());
    for (const auto& [type, count, in_thousandths, exclusive, label, unit, with, line, shared,
                      counts_are_totals] : list)
      add_all(type, count.text(), in_thousandths, exclusive, label, unit, with, shared,
              counts_are_totals);
  }

  fmt::memory_buffer bytes_;
};

}  // namespace

std::string resources_key(const Jobspec& jobspec) {
  KeyWriter writer;
  writer.add_all(jobspec.resources);
  return writer.key();
}

std::string jobspec_key(const Jobspec& jobspec) {
  const auto& [file, resources, duration, queue, constraint, begin, topology, options] = jobspec;
  const auto& [colocate, partition, exclusive_tag, mhz] = options;
  KeyWriter writer;
  writer.add_all(resources, duration, queue, constraint.admits_all() ? "" : constraint.text(),
                 begin, topology, colocate, partition, exclusive_tag, mhz);
  return writer.key();
}

}  // namespace canopy
