// A hostlist that is accepted holds the names that it expands to, and they fold into an equal list.
#include "resource/text/hostlist.hpp"

#include <cassert>

#include "t/fuzz/fuzz.hpp"

void canopy::fuzz::try_input(const std::string& text) {
  constexpr std::size_t most_expanded = 1000;
  const Hostlist hosts(text);
  const HostSet set(hosts);
  if (hosts.size() > most_expanded) return;

  const std::vector<std::string> names = hosts.expand();
  assert(names.size() == hosts.size());
  for (const std::string& name : names) assert(set.contains(name));

  std::string folded;
  HostlistWriter writer(folded);
  for (const std::string& name : names) writer.add(name);
  writer.finish();
  never_refused([&] { assert(Hostlist(folded).expand() == names); });
}
