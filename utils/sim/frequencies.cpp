#include "utils/sim/frequencies.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "match/policies/dvfs.hpp"
#include "match/policies/nodes.hpp"
#include "match/request/entry.hpp"
#include "resource/error.hpp"
#include "resource/text/quote.hpp"
#include "utils/sim/logs/numbers.hpp"

namespace canopy::sim {
namespace {

constexpr double most_mhz = 1e6, most_watts = 1e9;

}  // namespace

Frequencies::Frequencies(const Machine& machine, const Cluster& cluster, const NodeNumbers& numbers,
                         Time origin, EndsAt ends_at)
    : cluster_(cluster),
      numbers_(numbers),
      ends_at_(std::move(ends_at)),
      core_(machine.graph.core_type()) {
  const Ledger& ledger = cluster.ledger();
  for (const TreePosition position : numbers.nodes()) {
    const auto figure = [&](std::string_view key, double least, double most) {
      const std::string* text = property_of(ledger, position, key);
      const auto number = text ? parse_number(*text) : std::nullopt;
      const bool is_whole = text && parse_integer(*text);
      if (number && least <= *number && *number <= most && (is_whole || !key.ends_with("mhz")))
        return *number;
      const std::string cause =
          fmt::format("frequency scaling needs {} for node {}, from {} to {}", key,
                      quote(ledger.graph().name(ledger.tree().vertex(position))), least, most);
      if (machine.records.empty() || machine.is_pool) throw InputError(machine.file, cause);
      throw InputError(machine.file, machine.records[nodes_.size()].line, cause);
    };
    const double lowest = figure("min_mhz", 1, most_mhz);
    const double highest = figure("max_mhz", lowest, most_mhz);
    const double idle_watts = figure("idle_watts", 0, most_watts);
    const Amount cores = ledger.tree().class_of(position).total(core_);
    nodes_.push_back({number_property(ledger, position, "start_mhz").value_or(Amount(highest)),
                      Amount(highest),
                      cores == 0 ? 1 : double(cores) / double(ledger.tree().scale(core_)),
                      idle_watts, figure("max_watts", idle_watts, most_watts), origin});
    full_speed_ = std::max(full_speed_, Amount(highest));
  }
}

Amount Frequencies::start(Time now, JobId job, std::uint32_t node, Duration duration,
                          Amount target) {
  const Amount request = Dvfs::request(cluster_.ledger(), numbers_.nodes()[node], target);
  catch_up(nodes_[node], now);
  nodes_[node].runs.push_back(
      {job, duration.count() * full_speed_, request, holding(cluster_, job, core_)});
  retune(nodes_[node]);
  return request;
}

void Frequencies::stop(Time now, JobId job, std::uint32_t node) {
  catch_up(nodes_[node], now);
  std::erase_if(nodes_[node].runs, [&](const Run& run) { return run.job == job; });
  retune(nodes_[node]);
}

double Frequencies::joules_until(Time end) {
  for (Node& node : nodes_) catch_up(node, std::max(end, node.since));
  return joules_;
}

void Frequencies::catch_up(Node& node, Time now) {
  const Amount seconds = (now - std::exchange(node.since, now)).count();
  double cores = 0;
  for (Run& run : node.runs) {
    run.cycles_left = std::max<Amount>(run.cycles_left - seconds * node.mhz, 0);
    cores += run.cores;
  }
  const double speed = double(node.mhz) / double(node.max_mhz);
  const double dynamic = cores / node.cores * std::pow(speed, 3);
  joules_ += double(seconds) * std::lerp(node.idle_watts, node.max_watts, dynamic);
}

void Frequencies::retune(Node& node) {
  if (node.runs.empty()) return;
  node.mhz = std::ranges::max(node.runs, {}, &Run::request).request;
  for (const Run& run : node.runs)
    ends_at_(run.job, node.since + Duration{divide_up(run.cycles_left, node.mhz)});
}

}  // namespace canopy::sim
