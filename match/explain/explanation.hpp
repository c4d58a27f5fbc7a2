// Whether a job fits now, later or never; what stops it; who is in the way; and what would fit.
#pragma once

#include "match/explain/census.hpp"
#include "resource/placement.hpp"

namespace canopy {

enum class Outlook : std::uint8_t {
  now,
  later,
  down,  // it fits only once something is set up again
  never,
};
std::string_view name_of(Outlook outlook);

// A smaller request that fits now. It keeps the constraint, the topology and the placement options,
// and has no begin time.
struct Suggestion {
  std::string change;  // "node=2", or "gpu=2 and --duration 600"
  std::string shape;
  Duration duration;
};

struct Explanation {
  Outlook verdict = Outlook::never;
  // The earliest start. A job that fits later has none if it waits for jobs that have no end.
  std::optional<Time> at;
  bool waits_only_to_begin = false;  // it fits at its begin time, which is still to come
  bool holds_nothing = false;
  Census census;
  // Those that hold or share, until then, what the job would get. By rising id.
  std::vector<JobId> blocking_jobs;
  std::vector<Window> blocking_windows;  // of maintenance, likewise
  std::vector<Suggestion> suggestions;
};

// Changes no later answer of the matcher. Throws InputError as a match does. Suggestions take
// several matches more.
Explanation explain(const Ledger& ledger, Matcher& matcher, const Request& request,
                    bool suggests = true);

// The verdict in one line, with its newline.
std::string headline(const Explanation& explanation);
// What is short and why, on one line with no newline, and with no time or job id in it.
std::string reasons_in_brief(Explanation explanation);
// The headline and a few more lines.
std::string as_text(const Explanation& explanation);
// One line, with its newline.
std::string as_json(const Explanation& explanation);

}  // namespace canopy
