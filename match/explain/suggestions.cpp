#include "match/explain/suggestions.hpp"

#include <ranges>

#include "match/matcher.hpp"
#include "match/request/request.hpp"
#include "match/shape.hpp"

namespace canopy {
namespace {

// Each costs a bisection of matches, and a person reads no more than a few.
constexpr std::size_t most_counts_cut = 8;

void list_entries(std::vector<JobspecEntry>& list, std::vector<JobspecEntry*>& all) {
  for (JobspecEntry& entry : list) {
    all.push_back(&entry);
    list_entries(entry.with, all);
  }
}

// One count of the trial request, which can be turned down and back.
class Dial {
 public:
  explicit Dial(JobspecEntry& entry)
      : entry_(&entry), asked_(entry.count), in_thousandths_(entry.in_thousandths) {}

  const JobspecEntry& entry() const { return *entry_; }
  Amount asked() const { return asked_.least(); }
  bool is_turned() const { return is_turned_; }

  void turn_to(Amount amount) {
    is_turned_ = true;
    if (in_thousandths_)
      entry_->set_thousandths(amount);
    else
      entry_->count = Count(amount);
  }
  void turn_back() {
    is_turned_ = false;
    entry_->count = asked_;
    entry_->in_thousandths = in_thousandths_;
  }

 private:
  JobspecEntry* entry_;
  Count asked_;
  bool in_thousandths_, is_turned_ = false;
};

class Adviser {
 public:
  Adviser(const Ledger& ledger, Matcher& matcher, const Request& request, const Census& census)
      : ledger_(ledger), matcher_(matcher), request_(request), census_(census) {
    trial_.begin = epoch;
    trial_.constraint = {};
    if (auto holding = made_to_hold(trial_.resources); holding && !matcher.makes_nodes_whole()) {
      trial_.resources = std::move(*holding);
      is_reshaped_ = true;
    }
    list_entries(trial_.resources, entries_);
    for (JobspecEntry* entry : entries_)
      if (entry->count.least() > 1 && dials_.size() < most_counts_cut) dials_.emplace_back(*entry);
  }

  std::vector<Suggestion> advise() {
    if ((is_reshaped_ || has_begin()) && fits()) return {suggestion()};
    std::vector<Suggestion> found;
    for (Dial& dial : dials_) {
      if (turn_down(dial)) found.push_back(suggestion());
      dial.turn_back();
    }
    if (shorten()) found.push_back(suggestion());
    if (found.empty() && cut_several()) found.push_back(suggestion());
    return found;
  }

 private:
  bool has_begin() const { return request_.jobspec.begin > ledger_.now(); }

  // The constraint is the same each time, so the nodes that it admits are not sought again.
  bool fits() try {
    Request request = *matcher_.compile(ledger_, trial_);
    request.node_mask = request_.node_mask;
    return matcher_.match(ledger_, request, When::now).has_value();
  } catch (const InputError&) {
    // A smaller slot can have other hosts, which the topology does not allow.
    return false;
  }

  // To the largest count that fits, if any does.
  bool turn_down(Dial& dial) {
    const auto fits_with = [&](Amount amount) {
      dial.turn_to(amount);
      return fits();
    };
    // A match costs as much as it takes, so the census spares the bisection of a wide job.
    const bool is_counted = dial.entry().type == census_.type || &dial.entry() == entries_.front();
    const Amount guess = census_.fitting;
    Amount works = 1, ceiling = dial.asked() - 1;
    if (is_counted && guess > 1 && guess <= ceiling && fits_with(guess)) {
      works = guess;
      if (guess < ceiling && !fits_with(guess + 1)) ceiling = guess;
    } else if (!fits_with(1)) {
      return false;
    }
    dial.turn_to(largest_that(works, ceiling, fits_with));
    return true;
  }

  // A shorter job fits only if it ends before a reservation starts.
  bool shorten() {
    const Duration asked = request_.jobspec.duration;
    std::vector<Duration> gaps;
    for (const auto& [job, booking] : ledger_.bookings())
      if (const Duration gap = booking.plan.window.start - ledger_.now();
          gap > Duration{0} && gap < asked)
        gaps.push_back(gap);
    std::ranges::sort(gaps);
    gaps.erase(std::unique(gaps.begin(), gaps.end()), gaps.end());
    const auto fits_in = [&](Amount nth) {
      trial_.duration = gaps[nth - 1];
      return fits();
    };
    const bool works = !gaps.empty() && fits_in(1);
    trial_.duration = works ? gaps[largest_that(1, std::ssize(gaps), fits_in) - 1] : asked;
    return works;
  }

  // From the smallest request, counts go back up from the inside out, which keeps a task whole
  // for as long as it can be.
  bool cut_several() {
    for (Dial& dial : dials_) dial.turn_to(1);
    if (dials_.empty() || (!fits() && !shorten())) return false;
    for (Dial& dial : dials_ | std::views::reverse) {
      dial.turn_back();
      if (!fits()) turn_down(dial);
    }
    return true;
  }

  Suggestion suggestion() const {
    Suggestion result{.shape = shape_text(trial_.resources), .duration = trial_.duration};
    const auto add = [&](const std::string& change) {
      result.change += (result.change.empty() ? "" : " and ") + change;
    };
    const auto is_ambiguous = [&](const Dial& dial) {
      return dial.is_turned() &&
             std::ranges::count(entries_, dial.entry().type, &JobspecEntry::type) > 1;
    };
    if (is_reshaped_ || std::ranges::any_of(dials_, is_ambiguous)) {
      add(result.shape);
    } else {
      for (const Dial& dial : dials_)
        if (dial.is_turned()) add(type_and_count(dial.entry()));
    }
    if (trial_.duration != request_.jobspec.duration)
      add("--duration " + std::to_string(trial_.duration.count()));
    if (has_begin()) add("no begin time");
    return result;
  }

  const Ledger& ledger_;
  Matcher& matcher_;
  const Request& request_;
  const Census& census_;
  Jobspec trial_ = request_.jobspec;
  bool is_reshaped_ = false;
  std::vector<JobspecEntry*> entries_;  // of the trial
  std::vector<Dial> dials_;
};

}  // namespace

std::vector<Suggestion> suggest(const Ledger& ledger, Matcher& matcher, const Request& request,
                                const Census& census) {
  return Adviser(ledger, matcher, request, census).advise();
}

}  // namespace canopy
