// An explanation as text and as JSON.
#include "resource/text/wording.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "match/explain/explanation.hpp"
#include "resource/text/json_writer.hpp"
#include "resource/text/split.hpp"

namespace canopy {
namespace {

using Where = Reason::Where;

constexpr std::size_t most_jobs_named = 20;

std::string job_number(JobId job) { return std::to_string(number_of(job)); }

std::string noun(const std::string& type, Amount count) {
  if (type == "memory") return count == 1 ? "memory pool" : "memory pools";
  return count == 1 ? type : plural_of(type);
}

// Predicates are written for several, and start with their verb.
std::string agreeing(const std::string& predicate, Amount count) {
  if (count != 1) return predicate;
  const auto [verb, rest] = cut_at(predicate, ' ');
  const std::string singular = verb == "are"    ? "is"
                               : verb == "have" ? "has"
                                                : std::string(verb) + "s";
  return singular + predicate.substr(verb.size());
}

std::string shortage_of(const Reason& reason) {
  const std::string_view free = reason.cause == Cause::busy ? " free" : "";
  if (!reason.figures)
    return fmt::format("have too few{} {} where the request needs them", free, reason.resource);
  const auto& [needed, most, unit] = *reason.figures;
  if (reason.cause == Cause::too_small && most == 0) return "have no " + reason.resource;
  return fmt::format("have too {0}{1} {2} (needs {3:.12g}{5}; the most{1} is {4:.12g}{5})",
                     unit.empty() ? "few" : "little", free, reason.resource, needed, most,
                     unit.empty() ? "" : " " + unit);
}

// What is wrong with the vertex at fault.
std::string state_of(const Reason& reason) {
  switch (reason.cause) {
    case Cause::down: return "are down";
    case Cause::constraint: return reason.objection;
    case Cause::too_small: return "are too small";
    case Cause::busy: break;
  }
  return "are in use";
}

std::string predicate_of(const Reason& reason) {
  if (reason.where == Where::itself) return state_of(reason);
  if (reason.where == Where::above)
    return fmt::format("lie in a {} that {}", reason.resource, agreeing(state_of(reason), 1));
  if (reason.cause == Cause::down) return "have too much inside that is down";
  if (reason.cause == Cause::constraint)
    return fmt::format("have too few {} that meet the constraint", plural_of(reason.resource));
  return shortage_of(reason);
}

std::string verdict_of(const Explanation& explanation) {
  switch (explanation.verdict) {
    case Outlook::now: return "Fits now.";
    case Outlook::down: return "Not until something that is down is set up again.";
    case Outlook::never: return "Never fits.";
    case Outlook::later: break;
  }
  if (!explanation.at) return "Not now; it waits for jobs that have no end.";
  return fmt::format("Not now; fits at {}{}.", seconds_of(*explanation.at),
                     explanation.waits_only_to_begin ? ", its begin time" : "");
}

std::string supply_of(const Explanation& explanation) {
  const Census& census = explanation.census;
  if (explanation.holds_nothing)
    return "It holds nothing: only what lies in a slot or is exclusive is booked.";
  if (explanation.verdict == Outlook::never && !census.missing_type.empty())
    return census.missing_type == "xor_slot" ? "An xor_slot needs the flexible traverser."
                                             : "The machine has no " + census.missing_type + ".";
  if (census.candidates == 0) return "No part of the machine is laid out as the top entry asks.";

  const std::string share = fmt::format("{} of {}", census.fitting, census.candidates);
  const std::string all = noun(census.type, census.candidates);
  if (census.counts_hosts)
    return fmt::format("Needs {} {}, and {} {} {}.", census.needed, noun("slot", census.needed),
                       share, all, agreeing("have room for one", census.fitting));
  if (census.needed == 0)
    return fmt::format("{} {} {}.", share, all, agreeing("have some to give", census.fitting));
  return fmt::format("Needs {} {}, and {} {}.", census.needed, noun(census.type, census.needed),
                     share, agreeing("fit", census.fitting));
}

bool fit_only_one_by_one(const Explanation& explanation) {
  const Census& census = explanation.census;
  return explanation.verdict != Outlook::now && !explanation.waits_only_to_begin &&
         !explanation.holds_nothing && census.needed > 0 && census.fitting >= census.needed;
}

constexpr std::string_view not_together =
    "Enough fit one by one, but not together as the request and the policy ask.";

// What follows the count of a reason: "nodes are in use".
std::string words_for(const Reason& reason, const Census& census) {
  return noun(census.type, reason.count) + " " + agreeing(predicate_of(reason), reason.count);
}

std::string jobs_in_the_way(const Explanation& explanation) {
  const std::span all(explanation.blocking_jobs);
  const auto named = all.first(std::min(all.size(), most_jobs_named));
  return fmt::format(
      "In the way until {}: {} {}{}",
      explanation.at ? std::to_string(seconds_of(*explanation.at)) : "cancelled",
      noun("job", std::ssize(all)), joined(named, ", ", job_number),
      all.size() > named.size() ? fmt::format(" and {} more", all.size() - named.size()) : "");
}

std::string line(std::string_view text) { return printable(text) + '\n'; }

// JSON tells apart less than the text does.
std::vector<Reason> by_cause_and_resource(const std::vector<Reason>& reasons) {
  std::vector<Reason> merged;
  for (const Reason& reason : reasons) {
    const auto same = std::ranges::find_if(merged, [&](const Reason& each) {
      return each.cause == reason.cause &&
             (each.cause < Cause::too_small || each.resource == reason.resource);
    });
    if (same == merged.end())
      merged.push_back(reason);
    else
      same->count += reason.count;
  }
  return merged;
}

}  // namespace

std::string headline(const Explanation& explanation) {
  return line(verdict_of(explanation) + " " + supply_of(explanation));
}

std::string reasons_in_brief(Explanation explanation) {
  // It is no matter what is in use if the job would not fit the idle machine.
  if (explanation.verdict == Outlook::never)
    std::erase_if(explanation.census.reasons, [&](const Reason& reason) {
      if (reason.cause == Cause::busy) explanation.census.fitting += reason.count;
      return reason.cause == Cause::busy;
    });
  std::string text = supply_of(explanation);
  for (const Reason& reason : explanation.census.reasons) {
    const bool is_taken = reason.cause == Cause::busy && reason.where != Where::inside;
    text += fmt::format(" {} {}{}.", reason.count, words_for(reason, explanation.census),
                        is_taken ? " or reserved" : "");
  }
  if (fit_only_one_by_one(explanation)) text.append(" ").append(not_together);
  return printable(explanation.at ? text : verdict_of(explanation) + " " + text);
}

std::string as_text(const Explanation& explanation) {
  const Census& census = explanation.census;
  std::string text = headline(explanation);
  for (const Reason& reason : census.reasons)
    text += line(fmt::format("{:7} {}", reason.count, words_for(reason, census)));
  if (fit_only_one_by_one(explanation)) text += line(not_together);
  if (!explanation.blocking_jobs.empty()) text += line(jobs_in_the_way(explanation));
  for (const Window window : explanation.blocking_windows)
    text += line(fmt::format("In the way: maintenance from {} to {}", seconds_of(window.start),
                             seconds_of(window.end)));
  if (!explanation.suggestions.empty())
    text +=
        line("Fits now with " +
             joined(explanation.suggestions, ", or with ", std::mem_fn(&Suggestion::change)) + ".");
  return text;
}

std::string as_json(const Explanation& explanation) {
  std::string text;
  JsonWriter json(text);
  const auto write_reason = [&](const Reason& reason) {
    json.object([&] {
      json.key("cause").string(name_of(reason.cause));
      json.key("type").string(explanation.census.type);
      json.key("count").integer(reason.count);
      if (reason.cause >= Cause::too_small) json.key("resource").string(reason.resource);
    });
  };
  const auto write_suggestion = [&](const Suggestion& suggestion) {
    json.object([&] {
      json.key("change").string(suggestion.change);
      json.key("shape").string(suggestion.shape);
      json.key("duration").integer(suggestion.duration.count());
    });
  };
  json.object([&] {
    json.key("verdict").string(name_of(explanation.verdict));
    json.key("at").raw() += explanation.at ? std::to_string(seconds_of(*explanation.at)) : "null";
    json.key("reasons").list(by_cause_and_resource(explanation.census.reasons), write_reason);
    json.key("blocking_jobs").list(explanation.blocking_jobs, [&](JobId job) {
      json.integer(number_of(job));
    });
    if (!explanation.blocking_windows.empty())
      json.key("maintenance").list(explanation.blocking_windows, [&](Window window) {
        json.object([&] {
          json.key("start").integer(seconds_of(window.start));
          json.key("end").integer(seconds_of(window.end));
        });
      });
    json.key("suggestions").list(explanation.suggestions, write_suggestion);
  });
  return text + '\n';
}

}  // namespace canopy
