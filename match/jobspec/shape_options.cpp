#include "match/jobspec/shape_options.hpp"

#include <algorithm>

#include "resource/limits.hpp"
#include "resource/text/duration.hpp"
#include "resource/text/hostlist.hpp"
#include "resource/text/names.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy {
namespace {

void set_duration(std::string_view text, Jobspec& jobspec) {
  const Duration duration = parse_duration(text);
  jobspec.duration = duration == Duration{0} ? horizon - epoch : duration;
}

void set_begin(std::string_view text, Jobspec& jobspec) { jobspec.begin = parse_begin_time(text); }

void require_properties(std::string_view list, Jobspec& jobspec) {
  std::vector<Constraint> parts{jobspec.constraint};
  for_each_piece(list, ',', [&](std::string_view property) {
    if (property.empty() || property == "^")
      throw InputError("a property is missing in " + quote(list));
    parts.push_back(Constraint::property(property));
  });
  jobspec.constraint = Constraint::all_of(std::move(parts));
}

void require_hosts(std::string_view list, Jobspec& jobspec) {
  jobspec.constraint = Constraint::all_of({jobspec.constraint, Constraint::hosts(Hostlist(list))});
}

Topology& topology_of(Jobspec& jobspec) {
  return jobspec.topology ? *jobspec.topology : jobspec.topology.emplace();
}

template <Topology::Preference preference>
void prefer(std::string_view level, Jobspec& jobspec) {
  topology_of(jobspec).level = level;
  topology_of(jobspec).prefer = preference;
}

void limit_span(std::string_view text, Jobspec& jobspec) {
  const auto [first, second] = cut_at(text, '=');
  const auto most = parse_digits(second.value_or(first));
  if (!most || *most == 0)
    throw InputError("the span must be a positive integer, as in 2 or rack=2; got " + quote(text));
  Topology& topology = topology_of(jobspec);
  topology.max = *most;
  if (!second && topology.level.empty())
    throw InputError("the span needs a level: add --pack or --spread, or write it as rack=2");
  if (second && topology.prefer != Topology::Preference::none && topology.level != first)
    throw InputError("a job has one topology level, and this one has " + quote(topology.level));
  if (second) topology.level = first;
}

// They are applied in this order.
constexpr RequestOption table[] = {
    {"--duration", "TIME", "How long it runs, such as 90, 30m, 2h or 01:30:00", set_duration},
    {"--at", "TIME", "The earliest start, counted from time 0", set_begin},
    {"--require", "KEY[=VALUE],...", "Properties that its nodes have, or lack (^KEY)",
     require_properties},
    {"--hosts", "HOSTLIST", "The nodes that it may use", require_hosts},
    {"--pack", "LEVEL", "Use the fewest racks, switches...", prefer<Topology::Preference::pack>},
    {"--spread", "LEVEL", "Use the most of them", prefer<Topology::Preference::spread>},
    {"--max-span", "[LEVEL=]N", "Use at most N of them", limit_span},
};

void check_together(std::span<const GivenOption> options) {
  std::size_t terms = options.size();
  for (const auto& [name, value] : options)
    if (name == "--require") terms += std::ranges::count(value, ',');
  if (terms > limits::constraint_terms)
    throw InputError("the request passes the limit of " + std::to_string(limits::constraint_terms) +
                     " options and properties");
  const auto times = [options](std::string_view name) {
    return std::ranges::count(options, name, &GivenOption::name);
  };
  for (const auto& [name, value] : options) {
    row_named(table, name, "option");
    if (value.empty()) throw InputError(std::string(name) + " needs a value");
    if (name != "--require" && times(name) > 1)
      throw InputError(std::string(name) + " is given twice");
  }
  if (times("--pack") > 0 && times("--spread") > 0)
    throw InputError("--pack and --spread cannot be given together");
}

}  // namespace

std::span<const RequestOption> request_options() { return table; }

Jobspec with_options(Jobspec jobspec, std::span<const GivenOption> options) {
  check_together(options);
  for (const RequestOption& option : table) {
    try {
      for (const auto& [name, value] : options)
        if (name == option.name) option.apply(value, jobspec);
    } catch (const InputError& error) {
      throw InputError(option.name, error.what());
    }
  }
  return jobspec;
}

}  // namespace canopy
