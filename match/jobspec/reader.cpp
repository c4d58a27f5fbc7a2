#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "match/jobspec.hpp"
#include "match/jobspec/reading.hpp"
#include "resource/limits.hpp"
#include "resource/text/document.hpp"
#include "resource/text/duration.hpp"
#include "resource/text/names.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy {
namespace {

Count read_range(const Value& map) {
  map.allow_only({"min", "max", "operator", "operand"});
  Count::Range range{.min = map.required("min").integer()};
  if (const Value* max = map.find("max")) range.max = max->integer();
  if (map.find("operator") || map.find("operand")) {
    range.op = map.required("operator").parsed_by(parse_count_operator);
    range.operand = map.required("operand").integer();
  }
  return map.locate_errors([&] { return Count(range); });
}

// The digits are read as they stand, since most decimals have no exact double.
Amount parse_thousandths(std::string_view text) {
  constexpr std::size_t places = 3;
  const auto [whole, fraction] = cut_at(text, '.');
  std::optional<Amount> parts;
  if (fraction->size() <= places)
    parts = parse_digits(fmt::format("{}{:0<{}}", whole, *fraction, places));
  if (!parts || *parts == 0)
    throw InputError("count must be a positive number with at most three decimal places, got " +
                     quote(text));
  return *parts;
}

void read_count(const Value& count, JobspecEntry& entry) {
  if (count.is_map())
    entry.count = read_range(count);
  else if (count.is_scalar())
    count.parsed_by([&](std::string_view text) { entry.set_count(text); });
  else
    count.must_be("a positive integer or a range");
}

std::string_view text_if_any(const Value& map, std::string_view key) {
  const Value* member = map.find(key);
  return member ? member->text() : std::string_view();
}

class EntryReader {
 public:
  std::vector<JobspecEntry> read_list(const Value& list, Nesting above) {
    if ((entries_ += list.items().size()) > limits::jobspec_entries)
      list.fail(fmt::format("the jobspec passes the limit of {} entries", limits::jobspec_entries));
    list.locate_errors([&] { above.check_depth(); });
    std::vector<JobspecEntry> entries;
    entries.reserve(list.items().size());
    for (const Value& item : list.items()) read_entry(item, above, entries.emplace_back());
    return entries;
  }

 private:
  void read_entry(const Value& map, Nesting above, JobspecEntry& entry) {
    map.allow_only({"type", "count", "with", "exclusive", "label", "unit", "id"});
    entry.line = map.line();
    entry.type = map.required("type").text();
    read_count(map.required("count"), entry);
    entry.label = text_if_any(map, "label");
    entry.unit = text_if_any(map, "unit");
    text_if_any(map, "id");
    if (const Value* exclusive = map.find("exclusive")) {
      entry.exclusive = exclusive->boolean();
      entry.shared = above.exclusive && !entry.exclusive;
    }

    map.locate_errors([&] { above.check_nesting(entry); });
    if (entry.type == "slot" && !map.find("label")) map.fail("a slot needs a label");
    if (const Value* with = map.find("with")) entry.with = read_list(*with, above.inside(entry));
    if (entry.is_slot() && entry.with.empty())
      map.fail("a slot needs at least one entry in 'with'");
    if (entry.shared) map.required("exclusive").locate_errors([&] { above.check_shared(entry); });
  }

  std::size_t entries_ = 0;
};

// Tasks have no part in matching, so only their form is checked.
void check_task(const Value& task) {
  for (const Value& word : task.required("command").items()) word.text();
  task.required("slot").text();
  if (task.members().size() < 3) task.required("count");
  if (task.members().size() > 5)
    task.allow_only({"command", "slot", "count", "distribution", "attributes"});
  if (const Value* count = task.find("count"); count && count->members().size() != 1)
    count->fail("the count of a task must have exactly one key, such as per_slot or total");
  text_if_any(task, "distribution");
  // RFC 14 leaves the values free: `environment` is a map.
  if (const Value* attributes = task.find("attributes")) attributes->members();
}

Duration read_duration(const Value& value) {
  constexpr Duration longest = horizon - epoch;
  const std::string_view text = value.text();
  double seconds = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  const bool is_number = error == std::errc{} && stop == text.data() + text.size();
  if (!is_number || !(seconds >= 0 && seconds <= longest.count()))
    value.must_be(fmt::format("a number of seconds from 0 to {}", longest.count()));
  return seconds == 0 ? longest : Duration(static_cast<Duration::rep>(std::ceil(seconds)));
}

// Other parts of Flux have keys of their own here, so only the likely slips can be refused.
void refuse_slips(const Value& system) {
  constexpr std::string_view decisive[] = {"duration", "begin_time", "constraints",   "topology",
                                           "colocate", "partition",  "exclusive_tag", "mhz"};
  for (const Value& member : system.members()) {
    // YAML reads `{duration:60}` as one key.
    if (member.is_null() && cut_at(member.key(), ':').after)
      member.fail("a blank must follow the colon in " + quote(member.key()));
    if (std::ranges::count(decisive, member.key()) > 0) continue;
    if (const auto meant = nearest_name(member.key(), decisive))
      member.fail(fmt::format("unknown system attribute {}; did you mean {}?", quote(member.key()),
                              quote(*meant)));
  }
}

void read_attributes(const Value& attributes, Jobspec& jobspec) {
  if (attributes.is_null()) return;
  attributes.allow_only({"system", "user"});
  const Value* system = attributes.find("system");
  if (!system || system->is_null()) return;
  refuse_slips(*system);
  if (const Value* duration = system->find("duration")) jobspec.duration = read_duration(*duration);
  if (const Value* begin = system->find("begin_time"))
    jobspec.begin = begin->parsed_by(parse_begin_time);
  if (const Value* queue = system->find("queue")) jobspec.queue = queue->text();
  if (const Value* constraints = system->find("constraints"))
    jobspec.constraint = read_constraint(*constraints);
  jobspec.topology = read_topology(*system);
  jobspec.options = read_placement_options(*system);
}

}  // namespace

void JobspecEntry::set_count(std::string_view text) {
  if (text.find('.') != std::string_view::npos) return set_thousandths(parse_thousandths(text));
  count = Count::parse(text);
  in_thousandths = false;
}

void JobspecEntry::set_thousandths(Amount parts) {
  in_thousandths = parts % parts_per_unit != 0;
  count = Count(in_thousandths ? parts : parts / parts_per_unit);
}

void Nesting::check_depth() const {
  if (depth == limits::jobspec_depth)
    throw InputError(fmt::format("entries nest past the limit of {} levels", depth));
}

void Nesting::check_nesting(const JobspecEntry& entry) const {
  if (parent_is_slot && entry.is_slot()) throw InputError("a slot cannot lie directly in a slot");
}

void Nesting::check_shared(const JobspecEntry& entry) const {
  if (exclusive && entry.shared && (entry.is_slot() || entry.with.empty()))
    throw InputError(
        "exclusive cannot be false under a slot or an exclusive entry, except on a vertex with "
        "entries inside it");
}

Time parse_begin_time(std::string_view text) {
  const Time begin = epoch + parse_duration(text);
  if (begin >= horizon) throw InputError("a job must begin within 100 years, got " + quote(text));
  return begin;
}

Jobspec read_jobspec(Source source) {
  const Document document = read_yaml(source);
  const Value& root = document.root();
  root.allow_only({"version", "resources", "tasks", "attributes"});
  root.required("version").integer(1, 9999);

  Jobspec jobspec{.file = std::string(source.name)};
  const Value& resources = root.required("resources");
  jobspec.resources = EntryReader().read_list(resources, {});
  if (jobspec.resources.empty()) resources.must_be("a list of at least one entry");
  for (const Value& task : root.required("tasks").items()) check_task(task);
  read_attributes(root.required("attributes"), jobspec);
  return jobspec;
}

}  // namespace canopy
