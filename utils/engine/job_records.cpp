#include <algorithm>
#include <cassert>

#include "utils/engine.hpp"

namespace canopy {

std::string_view name_of(JobState state) {
  constexpr std::string_view names[] = {"ALLOCATED", "RESERVED", "CANCELED", "COMPLETED",
                                        "PENDING"};
  return names[index_of(state)];
}

const JobRecord* JobRecords::find(JobId job) const {
  const std::size_t position = position_of(job);
  return position < records_.size() && records_[position].id == job ? &records_[position] : nullptr;
}

MatchTimes JobRecords::match_times() const {
  if (records_.empty()) return {};
  const auto [least, most] = std::ranges::minmax(records_, {}, &JobRecord::match_seconds);
  double sum = 0;
  for (const JobRecord& record : records_) sum += record.match_seconds;
  return {least.match_seconds, most.match_seconds, sum / double(records_.size())};
}

void JobRecords::add(JobId job, JobState state, Time start, std::string_view source,
                     double match_seconds) {
  const JobRecord record{job, start, float(match_seconds), intern(source), state};
  const std::size_t position = position_of(job);
  if (position < records_.size() && records_[position].id == job)
    records_[position] = record;
  else
    records_.insert(records_.begin() + std::ptrdiff_t(position), record);
  index(record);
}

void JobRecords::set_state(JobId job, JobState state, std::optional<Time> start) {
  assert(find(job) != nullptr);
  JobRecord& record = records_[position_of(job)];
  if (record.state == JobState::reserved) reservations_.erase({record.start, job});
  if (record.state == JobState::pending) pending_.erase(job);
  record.state = state;
  record.start = start.value_or(record.start);
  index(record);
}

void JobRecords::index(const JobRecord& record) {
  if (record.state == JobState::reserved) reservations_.emplace(record.start, record.id);
  if (record.state == JobState::pending) pending_.insert(record.id);
}

std::optional<std::pair<Time, JobId>> JobRecords::first_reservation() const {
  return reservations_.empty() ? std::nullopt : std::optional(*reservations_.begin());
}

// Where the record is, or belongs. Ids mostly count up by one, which saves the search.
std::size_t JobRecords::position_of(JobId job) const {
  if (records_.empty() || records_.back().id < job) return records_.size();
  const std::size_t guess = index_of(job) - index_of(records_.front().id);
  if (guess < records_.size() && records_[guess].id == job) return guess;
  return std::ranges::lower_bound(records_, job, {}, &JobRecord::id) - records_.begin();
}

std::string_view JobRecords::name(std::uint32_t number) const {
  const std::size_t start = name_starts_[number];
  return std::string_view(names_).substr(start, name_starts_[number + 1] - start);
}

std::uint32_t JobRecords::intern(std::string_view text) {
  std::uint32_t& recent = recent_names_[std::hash<std::string_view>{}(text) % recent_names_.size()];
  if (name(recent) == text) return recent;
  names_ += text;
  name_starts_.push_back(names_.size());
  return recent = std::uint32_t(name_starts_.size() - 2);
}

}  // namespace canopy
