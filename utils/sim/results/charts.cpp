#include "utils/sim/results/charts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "graphs/xml_text.hpp"
#include "utils/sim/results/figures.hpp"
#include "utils/sim/results/plot.hpp"

namespace canopy::sim {
namespace {

using Values = std::span<const double>;

struct Point {
  double time, value;
};
using Line = std::vector<Point>;

// Means over a few steps each: more points than these would only thicken the line.
Line smoothed(Values values, Duration step) {
  constexpr std::size_t most_points = 125;
  const std::size_t group = (values.size() + most_points - 1) / most_points;
  Line line;
  for (std::size_t first = 0; first < values.size(); first += group) {
    const Values some = values.subspan(first, std::min(group, values.size() - first));
    const double mean = std::reduce(some.begin(), some.end()) / some.size();
    if (first == 0) line.push_back({0, mean});
    line.push_back({(first + some.size() / 2.0) * step.count(), mean});
    if (first + group >= values.size()) line.push_back({1.0 * values.size() * step.count(), mean});
  }
  return line;
}

double greatest(const std::vector<Line>& lines, double Point::*coordinate) {
  double most = 0;
  for (const Line& line : lines)
    for (const Point& point : line) most = std::max(most, point.*coordinate);
  return most;
}

std::string line_chart(std::string_view description, const std::vector<Line>& lines,
                       PlotAxis upright) {
  Plot plot(description, {}, time_axis(0, greatest(lines, &Point::time)), std::move(upright));
  for (std::size_t run = 0; run < lines.size(); ++run) {
    if (lines[run].empty()) continue;
    std::string path;
    for (const auto& [time, value] : lines[run])
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', plot.x(time), plot.y(value));
    if (lines.size() == 1)
      plot.add(fmt::format(R"(<path class="area run0" d="{}V{:.1f}H{:.1f}Z"/>)", path, plot.y(0),
                           plot.x(0)));
    plot.add(fmt::format(R"(<path class="line run{}" d="{}"/>)", run, path));
  }
  return plot.finish();
}

// Sizes in classes that each reach 2, 4, 8... times as far as the last, so that there are few.
class SizeClasses {
 public:
  explicit SizeClasses(Amount largest) {
    while (of(largest) >= most) ++bits_;
  }

  static constexpr std::size_t most = 9;

  // Class 0 is no size at all, class 1 a fraction, and class 2 exactly one.
  std::size_t of(Amount size) const {
    if (size < hundredths_in_one) return size > 0 ? 1 : 0;
    const auto above_one = static_cast<std::uint64_t>((size - 1) / hundredths_in_one);
    return 2 + (std::bit_width(above_one) + bits_ - 1) / bits_;
  }

  std::string label(std::size_t index) const {
    if (index < 3) return std::array{"0", "<1", "1"}[index];
    const double last = std::ldexp(1, bits_ * static_cast<int>(index - 2));
    const double first = std::ldexp(last, -bits_) + 1;
    if (last >= 10'000) return "≤" + count_text(last);
    return first == last ? count_text(last) : count_text(first) + "–" + count_text(last);
  }

 private:
  int bits_ = 1;
};

struct Spread {
  std::size_t jobs = 0;
  std::array<double, 5> percentiles{};  // the 5th, 25th, 50th, 75th and 95th
};
using Spreads = std::array<Spread, SizeClasses::most>;

Spread spread_of(std::vector<double>& waits) {
  constexpr std::size_t percents[] = {5, 25, 50, 75, 95};
  Spread spread{waits.size()};
  auto from = waits.begin();
  for (std::size_t i = 0; i < std::size(percents) && !waits.empty(); ++i) {
    const auto rank = waits.begin() + ((waits.size() * percents[i] + 99) / 100 - 1);
    std::nth_element(from, rank, waits.end());
    spread.percentiles[i] = *(from = rank);
  }
  return spread;
}

Spreads spreads_of(const Outcome& run, const JobSizes& sizes, const SizeClasses& classes) {
  std::array<std::vector<double>, SizeClasses::most> waits;
  for (std::size_t job = 0; job < run.jobs.size(); ++job)
    if (run.jobs[job].ran()) waits[classes.of(sizes.of(run, job))].push_back(wait_of(run, job));
  Spreads spreads;
  std::ranges::transform(waits, spreads.begin(), spread_of);
  return spreads;
}

// Waits run from nothing to months, so the scale is logarithmic above ten seconds or so.
double wait_height(double seconds) { return std::log1p(seconds / 10); }

PlotAxis wait_axis(double longest) {
  const Tick marks[] = {{0, "0"},        {60, "1 min"},     {600, "10 min"},
                        {3600, "1 h"},   {21600, "6 h"},    {86400, "1 d"},
                        {604800, "7 d"}, {2592000, "30 d"}, {31536000, "365 d"}};
  PlotAxis axis{0, wait_height(std::max(longest, 60.0)) * 1.03};
  for (const auto& [seconds, label] : marks)
    if (wait_height(seconds) <= axis.most) axis.ticks.push_back({wait_height(seconds), label});
  return axis;
}

void add_spread(Plot& plot, const Spread& spread, std::size_t run, double middle, double width) {
  const auto [lowest, low, median, high, highest] = spread.percentiles;
  const double left = middle - width / 2, right = middle + width / 2;
  plot.add(fmt::format(R"(<path class="line run{}" d="M{:.1f} {:.1f}V{:.1f}"/>)", run,
                       plot.x(middle), plot.y(wait_height(lowest)), plot.y(wait_height(highest))));
  plot.add_box(left, right, wait_height(low), wait_height(high), fmt::format("run{}", run),
               fmt::format("{} jobs; median {}, 95th percentile {}", count_text(spread.jobs),
                           seconds_text(median), seconds_text(highest)));
  plot.add(fmt::format(R"(<path class="median" d="M{:.1f} {:.1f}H{:.1f}"/>)", plot.x(left),
                       plot.y(wait_height(median)), plot.x(right)));
}

double total_wait(const Outcome& run) {
  double seconds = 0;
  for (const WaitCause& cause : run.waits) seconds += cause.seconds;
  return seconds;
}

// The causes that cost a job most in any run, each with that cost.
std::vector<WaitCause> main_causes(DrawnRuns runs) {
  constexpr std::size_t most = 6;
  std::vector<WaitCause> causes;
  for (const Outcome* run : runs) {
    for (const auto& [cause, seconds] : run->waits) {
      if (seconds <= 0) continue;
      auto found = std::ranges::find(causes, cause, &WaitCause::cause);
      if (found == causes.end()) found = causes.insert(found, {cause});
      found->seconds = std::max(found->seconds, seconds / run->jobs.size());
    }
  }
  std::ranges::stable_sort(causes, std::greater(), &WaitCause::seconds);
  causes.resize(std::min(causes.size(), most));
  return causes;
}

}  // namespace

JobSizes::JobSizes(const JobLog& log) {
  const std::size_t with_gpus = std::ranges::count_if(
      log.jobs, [&](const LoggedJob& job) { return log.demands[job.demand].gpus > 0; });
  const bool has_cpus = std::ranges::any_of(log.demands, &Demand::total_cpus);
  unit_ = with_gpus > log.jobs.size() / 2 ? "GPUs" : has_cpus ? "CPUs" : "nodes";
}

Amount JobSizes::of(const Outcome& run, std::size_t job) const {
  const Demand& demand = run.log->demands[run.log->jobs[job].demand];
  if (unit_ == "GPUs") return demand.total_gpus();
  if (unit_ == "CPUs") return demand.total_cpus;
  Amount nodes = 0;
  for (const NodeRun& share : run.shares_of(run.jobs[job])) nodes += share.nodes;
  return nodes * hundredths_in_one;
}

std::string utilisation_chart(DrawnRuns runs, std::string_view type) {
  std::vector<Line> lines;
  for (const Outcome* run : runs) {
    const auto use = std::ranges::find(run->series.use, type, &Series::Use::type);
    lines.push_back(use == run->series.use.end() ? Line()
                                                 : smoothed(use->fraction, run->series.step));
  }
  return line_chart(fmt::format("Utilisation of {} over time", type), lines,
                    {0, 1, {{0, "0%"}, {0.25, "25%"}, {0.5, "50%"}, {0.75, "75%"}, {1, "100%"}}});
}

std::string queue_chart(DrawnRuns runs) {
  std::vector<Line> lines;
  for (const Outcome* run : runs)
    lines.push_back(smoothed(run->series.queue_length, run->series.step));
  return line_chart("Queue length over time", lines, count_axis(greatest(lines, &Point::value)));
}

std::string waits_chart(DrawnRuns runs, const JobSizes& sizes) {
  Amount largest = 0;
  for (const Outcome* run : runs)
    for (std::size_t job = 0; job < run->jobs.size(); ++job)
      if (run->jobs[job].ran()) largest = std::max(largest, sizes.of(*run, job));
  const SizeClasses classes(largest);
  std::vector<Spreads> spreads;
  for (const Outcome* run : runs) spreads.push_back(spreads_of(*run, sizes, classes));

  std::vector<std::size_t> shown;
  PlotAxis across;
  double longest = 0;
  for (std::size_t size = 0; size < SizeClasses::most; ++size) {
    if (std::ranges::none_of(spreads, [&](const Spreads& run) { return run[size].jobs; })) continue;
    for (const Spreads& run : spreads) longest = std::max(longest, run[size].percentiles.back());
    across.ticks.push_back({shown.size() + 0.5, classes.label(size)});
    shown.push_back(size);
    across.most = shown.size();
  }

  Plot plot("Waits by job size", {}, across, wait_axis(longest));
  const double pitch = std::min(0.72 / runs.size(), 0.06 * shown.size());
  for (std::size_t place = 0; place < shown.size(); ++place)
    for (std::size_t run = 0; run < runs.size(); ++run)
      if (const Spread& spread = spreads[run][shown[place]]; spread.jobs > 0)
        add_spread(plot, spread, run, place + 0.5 + (run - (runs.size() - 1) / 2.0) * pitch,
                   pitch * 0.8);
  return plot.finish();
}

std::string causes_chart(DrawnRuns runs) {
  const std::vector<WaitCause> causes = main_causes(runs);
  if (causes.empty()) return "<p>The samples of the queue found no job waiting.</p>";
  std::string html = R"(<table class="causes">)";
  for (const WaitCause& cause : causes) {
    html += fmt::format("<tr><th>{}<td>", xml_text(cause.cause));
    for (std::size_t run = 0; run < runs.size(); ++run) {
      const auto own = std::ranges::find(runs[run]->waits, cause.cause, &WaitCause::cause);
      if (own == runs[run]->waits.end() || own->seconds <= 0) continue;
      const double each = own->seconds / runs[run]->jobs.size();
      html += fmt::format(R"(<div><i class="run{}" style="width:{:.1f}%"></i>{} ({:.0f}%)</div>)",
                          run, 68 * each / causes.front().seconds, seconds_text(each),
                          100 * own->seconds / total_wait(*runs[run]));
    }
  }
  return html + "</table>\n";
}

}  // namespace canopy::sim
