#include "graphs/picture/wording.hpp"

#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/wording.hpp"

namespace canopy::picture {
namespace {

// The ids, or their number if they would not fit.
std::string ids_text(const Idset& jobs) {
  constexpr std::size_t width = 20;
  const std::string ids = jobs.text();
  if (ids.size() > width) return amount_text(Amount(jobs.size())) + " jobs";
  return (jobs.size() == 1 ? "job " : "jobs ") + ids;
}

}  // namespace

std::string_view state_name(State state) {
  constexpr std::string_view names[] = {"free", "reserved", "shared", "held", "down"};
  return names[index_of(state)];
}

std::string shortened(std::string_view list, std::size_t width) {
  std::string text = printable(list);
  if (text.size() <= width) return text;
  std::size_t cut = text.rfind(',', width - 5) + 1;
  if (cut == 0) {
    // Without a comma, the end is what tells one name from the next.
    const auto start_of_character = [&](std::size_t at) {
      while ((text[at] & 0xC0) == 0x80) --at;
      return at;
    };
    cut = start_of_character(width / 2 - 2);
    return text.replace(cut, start_of_character(text.size() - width / 2 + 1) - cut, "...");
  }
  text.resize(cut);
  const std::size_t bracket = text.find_last_of("[]");
  return text + (bracket != std::string::npos && text[bracket] == '[' ? "...]" : "...");
}

std::string amount_text(Amount amount, Amount scale) {
  std::string text;
  (scale == parts_per_unit ? append_thousandths : append_integer)(amount, text);
  return with_thousands_marked(std::move(text));
}

std::string measure_text(const Measure& measure) {
  return shortened(measure.unit.empty() ? measure.name : measure.name + ' ' + measure.unit);
}

std::string jobs_text(const Jobs& jobs) {
  std::string text = jobs.running.empty() ? "" : ids_text(jobs.running);
  if (jobs.waiting.empty()) return text;
  return text + (text.empty() ? "later " : "; later ") + ids_text(jobs.waiting);
}

std::string properties_text(const Properties& properties) {
  std::string text;
  for (const auto& [key, value] : properties) {
    text += text.empty() ? key : ", " + key;
    if (!value.empty()) text += '=' + value;
  }
  return shortened(text, 48);
}

}  // namespace canopy::picture
