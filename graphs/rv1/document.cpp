#include "graphs/rv1/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "resource/error.hpp"
#include "resource/text/hostlist.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy {
namespace {

Hostlist hosts_in(const Value& nodelist) {
  Hostlist hosts;
  for (const Value& item : nodelist.items()) {
    const std::string_view text = item.text();
    try {
      hosts.append(text);
    } catch (const InputError& error) {
      item.fail(fmt::format("nodelist: {}", error.what()));
    }
  }
  return hosts;
}

// The k-th host belongs to the k-th smallest rank.
void name_hosts(std::vector<RankGroup>& groups, std::vector<std::string> names) {
  struct RankInGroup {
    RankGroup::Host* host;
    const Value* element;
  };
  std::vector<RankInGroup> entries;
  for (RankGroup& group : groups)
    for (RankGroup::Host& host : group.hosts) entries.push_back({&host, group.element});
  std::ranges::stable_sort(entries, {}, [](const RankInGroup& entry) { return entry.host->rank; });

  for (std::size_t k = 0; k < entries.size(); ++k) {
    RankGroup::Host& host = *entries[k].host;
    if (k > 0 && entries[k - 1].host->rank == host.rank)
      entries[k].element->fail(fmt::format("rank {} is in two elements of R_lite", host.rank));
    host.name = std::move(names[k]);
  }
}

Time time_in(const Value& execution, std::string_view key) {
  const Value* value = execution.find(key);
  return value ? time_at(std::int64_t(seconds_in(*value))) : epoch;
}

}  // namespace

const Value& execution_in(const Document& document) {
  const Value& version = document.root().required("version");
  if (version.integer() != 1) version.must_be("1");
  return document.root().required("execution");
}

Idset idset_in(const Value& value) {
  if (!value.is_scalar() || !value.is_quoted()) value.must_be(R"(an idset in quotes, like "0-3")");
  try {
    return Idset(value.text());
  } catch (const InputError& error) {
    value.fail(fmt::format("{}: {}", printable(value.key()), error.what()));
  }
}

Idset ranks_in(const Value& execution) {
  std::vector<IdRange> ranges;
  for (const Value& element : execution.required("R_lite").items()) {
    const Idset ranks = idset_in(element.required("rank"));
    ranges.insert(ranges.end(), ranks.ranges().begin(), ranks.ranges().end());
  }
  return Idset(std::move(ranges));
}

std::vector<RankGroup> rank_groups_in(const Value& execution) {
  const Value& nodelist = execution.required("nodelist");
  const Hostlist hosts = hosts_in(nodelist);
  std::size_t hosts_left = hosts.size();

  std::vector<RankGroup> groups;
  for (const Value& element : execution.required("R_lite").items()) {
    const Idset ranks = idset_in(element.required("rank"));
    if (ranks.size() > hosts_left)
      nodelist.fail(
          fmt::format("R_lite has more ranks than the {} hosts of nodelist", hosts.size()));
    hosts_left -= ranks.size();

    RankGroup& group = groups.emplace_back(RankGroup{&element});
    ranks.for_each([&](std::int64_t rank) { group.hosts.push_back({rank}); });
    for (const Value& ids : element.required("children").members())
      group.children.push_back({ids.key(), idset_in(ids)});
  }
  name_hosts(groups, hosts.expand());
  return groups;
}

double seconds_in(const Value& value) {
  const std::string_view text = value.text();
  double seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  if (error != std::errc{} || end != text.end() || !(seconds >= 0))
    value.must_be("a number of seconds that is not negative");
  return std::min(seconds, double(seconds_of(horizon)));
}

Window window_in(const Value& execution) {
  const Time start = time_in(execution, "starttime"), end = time_in(execution, "expiration");
  if (start == horizon)
    execution.required("starttime").must_be(fmt::format("below {}", seconds_of(horizon)));
  return {start, end > start ? end : horizon};
}

void add_property(std::string_view text, Properties& properties) {
  const auto [key, value] = cut_at(text, '=');
  if (!key.empty() && value && !value->empty() && !properties.contains(text) &&
      properties.emplace(key, *value).first->second == *value)
    return;
  properties.emplace(text, "");
}

void remove_property(std::string_view text, Properties& properties) {
  std::erase_if(properties, [&](const auto& property) {
    const auto& [key, value] = property;
    return (value.empty() ? key : key + '=' + value) == text;
  });
}

}  // namespace canopy
