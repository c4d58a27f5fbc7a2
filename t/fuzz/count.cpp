// A count that is accepted gives an allowed value for any supply that reaches its least.
#include <algorithm>
#include <cassert>

#include "match/jobspec.hpp"
#include "t/fuzz/fuzz.hpp"

void canopy::fuzz::try_input(const std::string& text) {
  const Count count = Count::parse(text);
  for (const Amount supply : {count.least() - 1, count.least(), Amount{1000}, unlimited}) {
    const std::optional<Amount> granted = count.largest_within(supply);
    assert(granted.has_value() == (supply >= count.least()));
    if (!granted) continue;
    assert(count.least() <= *granted && *granted <= std::min(supply, count.target()));
    assert(count.largest_within(*granted) == granted);
  }
}
