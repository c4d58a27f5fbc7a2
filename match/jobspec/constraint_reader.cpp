// read_constraint: the JSON form of Flux RFC 31.
#include <fmt/core.h>

#include "match/jobspec.hpp"
#include "match/jobspec/reading.hpp"
#include "resource/limits.hpp"
#include "resource/text/document.hpp"
#include "resource/text/hostlist.hpp"

namespace canopy {
namespace {

Constraint read_hosts(const Value& list) {
  Hostlist hosts;
  for (const Value& item : list.items())
    item.parsed_by([&](std::string_view text) { hosts.append(text); });
  return Constraint::hosts(std::move(hosts));
}

Constraint read_ranks(const Value& list) {
  std::vector<IdRange> ranges;
  for (const Value& item : list.items()) {
    const Idset ranks = item.parsed_by([](std::string_view text) { return Idset(text); });
    ranges.insert(ranges.end(), ranks.ranges().begin(), ranks.ranges().end());
  }
  return Constraint::ranks(Idset(std::move(ranges)));
}

class ConstraintReader {
 public:
  Constraint read(const Value& value) {
    value.allow_only({"properties", "hostlist", "ranks", "and", "or", "not"});
    const auto members = value.members();
    if (members.empty()) return {};
    if (members.size() > 1)
      members[1].fail(fmt::format("a constraint has one key; put '{}' and '{}' in an 'and' list",
                                  members[0].key(), members[1].key()));

    const Value& list = members.front();
    if (list.key() == "hostlist") return read_hosts(list);
    if (list.key() == "ranks") return read_ranks(list);
    if (list.key() == "or") return Constraint::any_of(read_parts(list));
    const Constraint all = Constraint::all_of(read_parts(list));
    return list.key() == "not" ? all.negated() : all;
  }

 private:
  std::vector<Constraint> read_parts(const Value& list) {
    if ((terms_ += list.items().size()) > limits::constraint_terms)
      list.fail(
          fmt::format("the constraint passes the limit of {} terms", limits::constraint_terms));
    std::vector<Constraint> parts;
    for (const Value& item : list.items())
      parts.push_back(list.key() == "properties" ? item.parsed_by(Constraint::property)
                                                 : read(item));
    return parts;
  }

  std::size_t terms_ = 0;
};

}  // namespace

Constraint read_constraint(const Value& value) { return ConstraintReader().read(value); }

}  // namespace canopy
