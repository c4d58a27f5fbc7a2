// The jobs in a state file. Only claims are stored: the ledger counts its totals from them again.
#include <fmt/core.h>

#include <cmath>

#include "utils/engine/state/sections.hpp"

namespace canopy::state {
namespace {

constexpr JobState stored_states[] = {JobState::allocated, JobState::reserved, JobState::canceled,
                                      JobState::completed, JobState::pending};
constexpr Hold stored_holds[] = {Hold::shared, Hold::part, Hold::held, Hold::whole};

void put_records(const JobRecords& records, Encoder& out) {
  std::unordered_map<std::string_view, std::size_t> numbers;
  std::vector<std::string_view> names;
  for (const JobRecord& record : records.all())
    if (numbers.try_emplace(records.source_name(record), names.size()).second)
      names.push_back(records.source_name(record));
  out.list(names, [&](std::string_view name) { out.text(name); });
  out.list(records.all(), [&](const JobRecord& record) {
    out.integer(number_of(record.id));
    out.number(code_in(stored_states, record.state));
    out.number(seconds_of(record.start));
    out.number(numbers.at(records.source_name(record)));
    out.real(record.match_seconds);
  });
}

void put_booking(const Tree& tree, const Booking& booking, Encoder& out) {
  out.number(seconds_of(booking.plan.window.end));
  out.number(booking.adopted);
  Series positions, holds, parts;
  for (const Claim& claim : booking.plan.claims) {
    positions.push(tree.ordinal(claim.place));
    holds.push(code_in(stored_holds, claim.hold));
    parts.push(claim.part);
  }
  out.number(booking.plan.claims.size());
  for (const Series* column : {&positions, &holds, &parts}) out.series(*column);
}

Time take_time(Decoder& in, Time latest, std::string_view what) {
  return time_at(in.number_up_to(seconds_of(latest), what));
}

JobRecords take_records(Decoder& in) {
  std::vector<std::string_view> names;
  in.list([&] { names.push_back(in.text()); });
  JobRecords records;
  in.list([&] {
    const JobId job{in.integer()};
    if (!records.all().empty() && job <= records.all().back().id)
      throw InputError("the job ids do not rise");
    const JobState state = value_in(stored_states, in.number(), "a job's state");
    const Time start = take_time(in, horizon - Duration{1}, "a job's start");
    const std::string_view name = value_in(names, in.number(), "a job's file");
    const float seconds = in.real();
    if (!std::isfinite(seconds) || seconds < 0) refuse_value("a job's match time");
    records.add(job, state, start, name, seconds);
  });
  return records;
}

bool suits(const Claim& claim, const SubtreeClass& subtree) {
  if (claim.hold == Hold::part)
    return subtree.divisible && claim.part >= 0 && claim.part < subtree.amount;
  return claim.part == 0 &&
         (claim.hold != Hold::whole || (!subtree.is_leaf() && !subtree.multi_parent));
}

std::vector<Claim> take_claims(Decoder& in, const Tree& tree) {
  const std::size_t count = in.number_up_to(tree.size(), "the count of claims");
  Series positions = in.series(count), holds = in.series(count), parts = in.series(count);
  std::vector<Claim> claims(count);
  std::vector<TreePosition> seen;
  for (Claim& claim : claims) {
    claim = {TreePosition(index_within(positions.next(), tree.size(), "the place of a claim")),
             value_in(stored_holds, holds.next(), "the kind of a claim"), parts.next()};
    if (!suits(claim, tree.class_of(claim.place)))
      throw InputError("a claim does not suit its vertex");
    seen.push_back(claim.place);
  }
  std::ranges::sort(seen);
  if (std::ranges::adjacent_find(seen) != seen.end() || arrange_claims(tree, claims) != claims)
    throw InputError("the claims do not form a tree");
  return claims;
}

Booking take_booking(Decoder& in, const Ledger& ledger, const JobRecord& record) {
  const Window window{record.start, take_time(in, horizon, "the end")};
  if (window.end <= std::max(window.start, ledger.now()) ||
      (record.state == JobState::reserved && window.start <= ledger.now()))
    throw InputError("its times do not agree with its state and the clock");
  const bool adopted = in.flag();
  return {{window, take_claims(in, ledger.tree())}, adopted};
}

}  // namespace

void put_jobs(const Ledger& ledger, const JobRecords& records, Encoder& out) {
  out.number(seconds_of(ledger.now()));
  put_records(records, out);
  for (const JobRecord& record : records.all())
    if (record.is_booked()) put_booking(ledger.tree(), *ledger.find(record.id), out);
}

JobRecords take_jobs(Decoder& in, Cluster& cluster) {
  cluster.advance(take_time(in, horizon - Duration{1}, "the clock"));
  JobRecords records = take_records(in);
  for (const JobRecord& record : records.all()) {
    if (!record.is_booked()) continue;
    try {
      Booking booking = take_booking(in, cluster.ledger(), record);
      if (booking.adopted)
        cluster.book_given(record.id, std::move(booking.plan));
      else
        cluster.book(record.id, std::move(booking.plan));
    } catch (const InputError& error) {
      throw InputError(fmt::format("job {}: {}", number_of(record.id), error.what()));
    }
  }
  return records;
}

void put_waiting_jobs(const WaitingJobs& waiting, Encoder& out) {
  out.list(waiting, [&](const auto& job) {
    out.integer(number_of(job.first));
    out.number(job.second.has_lost_vertices);
    out.text(job.second.jobspec);
  });
}

WaitingJobs take_waiting_jobs(Decoder& in, const JobRecords& records) {
  WaitingJobs waiting;
  in.list([&] {
    const JobId job{in.integer()};
    if (!records.is_live(job)) refuse_value("the id of a waiting job");
    waiting[job].has_lost_vertices = in.flag();
    waiting[job].jobspec = in.text();
  });
  return waiting;
}

void put_maintenance(const Cluster& cluster, Encoder& out) {
  out.list(cluster.maintenance(), [&](const MaintenanceWindow& window) {
    out.number(seconds_of(window.when.start));
    out.number(seconds_of(window.when.end));
    out.list(window.paths, [&](const std::string& path) { out.text(path); });
  });
}

void take_maintenance(Decoder& in, Cluster& cluster) {
  in.list([&] {
    MaintenanceWindow window{{take_time(in, horizon, "the start of a window"),
                              take_time(in, horizon, "the end of a window")}};
    in.list([&] { window.paths.emplace_back(in.text()); });
    if (!cluster.schedule_maintenance(std::move(window)).empty())
      throw InputError("a reservation reaches into a window of maintenance");
  });
}

}  // namespace canopy::state
