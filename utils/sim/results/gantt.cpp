// Which job ran where and when, with no more boxes than a page can show.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "utils/sim/results/charts.hpp"
#include "utils/sim/results/figures.hpp"
#include "utils/sim/results/plot.hpp"

namespace canopy::sim {
namespace {

constexpr std::size_t jobs_in_a_stretch = 400, most_boxes = 1500;
// More rows would be too thin to divide among the jobs that share them.
constexpr std::size_t most_rows = 32;
constexpr Plot::Frame frame{.width = 1160, .height = 290, .left = 104};

struct WaitClass {
  double below;
  std::string_view label;
};
constexpr WaitClass wait_classes[] = {{1, "no wait"},
                                      {600, "under 10 min"},
                                      {3600, "under 1 h"},
                                      {43200, "under 12 h"},
                                      {INFINITY, "12 h or more"}};

// Heights are counted in rows: row 3 reaches from 3 to 4.
struct Box {
  std::uint32_t job;
  double low, high;
};

// Keeps the end, where the names of nodes and of jobs differ.
std::string shortened(std::string_view name, std::size_t most_bytes) {
  if (name.size() <= most_bytes) return std::string(name);
  const auto continues_a_letter = [](char byte) { return (byte & 0xC0) == 0x80; };
  const auto start = std::find_if_not(name.end() - most_bytes + 1, name.end(), continues_a_letter);
  return "…" + std::string(start, name.end());
}

Window whole_of(const Outcome& run) {
  const Time first = std::ranges::min(run.arrivals);
  return {first,
          std::max(std::ranges::max(run.jobs, {}, &JobResult::end).end, first + Duration{1})};
}

// Nothing if the whole run can be shown.
std::optional<Window> busiest_stretch(const Outcome& run) {
  std::vector<Time> starts;
  std::vector<Duration> lengths;
  for (const JobResult& job : run.jobs) {
    if (!job.ran()) continue;
    starts.push_back(job.start);
    lengths.push_back(job.end - job.start);
  }
  if (starts.size() <= 2 * jobs_in_a_stretch) return std::nullopt;
  std::ranges::sort(starts);
  const auto median = lengths.begin() + lengths.size() / 2;
  std::ranges::nth_element(lengths, median);

  const auto& queue = run.series.queue_length;
  const Time peak =
      run.series.start + (std::ranges::max_element(queue) - queue.begin()) * run.series.step;
  const std::size_t middle = std::ranges::lower_bound(starts, peak) - starts.begin();
  const std::size_t first = std::min(middle - std::min(middle, jobs_in_a_stretch / 2),
                                     starts.size() - 1 - jobs_in_a_stretch);
  // On a large machine, so many jobs start in less time than most of them run.
  return Window{starts[first],
                std::max(starts[first + jobs_in_a_stretch], starts[first] + 4 * *median)};
}

// The part of one node that one job holds.
struct Tenant {
  std::uint32_t job;
  Amount size;
};

// Stacks the jobs of one node. A result does not say which cores a job had, so each takes the
// lowest gap that holds it, or else as many gaps as it needs.
class Stack {
 public:
  Stack(const Outcome& run, std::vector<Tenant> tenants) : run_(run), tenants_(std::move(tenants)) {
    std::ranges::stable_sort(tenants_, {}, [&](Tenant one) { return run.jobs[one.job].start; });
    std::map<Time, Amount> changes;
    for (const auto [job, size] : tenants_) {
      changes[run.jobs[job].start] += size;
      changes[run.jobs[job].end] -= size;
    }
    Amount used = 0;
    for (const auto& [time, change] : changes) peak_ = std::max(peak_, used += change);
  }

  Amount peak() const { return peak_; }

  // The row stands for `height`, which is at least the peak.
  void add_boxes(double row, Amount height, std::vector<Box>& boxes) {
    gaps_ = {{0, height}};
    for (auto [job, size] : tenants_) {
      release_until(run_.jobs[job].start);
      auto gap = std::ranges::find_if(
          gaps_, [wanted = size](const auto& one) { return one.second - one.first >= wanted; });
      if (gap == gaps_.end()) gap = gaps_.begin();
      while (size > 0) {
        const auto [low, top] = *gap;
        const Amount high = std::min(top, low + size);
        gap = gaps_.erase(gap);
        if (high < top) gaps_.emplace(high, top);
        size -= high - low;
        held_.emplace(run_.jobs[job].end, std::pair(low, high));
        boxes.push_back({job, row + 1.0 * low / height, row + 1.0 * high / height});
      }
    }
  }

 private:
  void release_until(Time now) {
    for (; !held_.empty() && held_.begin()->first <= now; held_.erase(held_.begin())) {
      auto [low, high] = held_.begin()->second;
      if (const auto above = gaps_.extract(high)) high = above.mapped();
      auto below = gaps_.lower_bound(low);
      if (below != gaps_.begin() && (--below)->second == low) low = below->first;
      gaps_[low] = high;
    }
  }

  const Outcome& run_;
  std::vector<Tenant> tenants_;
  Amount peak_ = 0;
  std::map<Amount, Amount> gaps_;  // from where to where
  std::multimap<Time, std::pair<Amount, Amount>> held_;
};

class Gantt {
 public:
  Gantt(const Outcome& run, std::optional<Window> stretch, const JobSizes& sizes)
      : run_(run),
        sizes_(sizes),
        whole_(whole_of(run)),
        window_(stretch.value_or(whole_)),
        is_stretch_(stretch.has_value()) {}

  std::string html() {
    std::vector<std::uint32_t> jobs;
    for (std::uint32_t job = 0; job < run_.jobs.size(); ++job)
      if (const JobResult& result = run_.jobs[job];
          result.ran() && window_.overlaps({result.start, result.end}))
        jobs.push_back(job);
    const std::size_t present = jobs.size();
    choose_rows(jobs);
    std::erase_if(jobs, [&](std::uint32_t job) {
      return std::ranges::all_of(run_.shares_of(run_.jobs[job]),
                                 [&](NodeRun share) { return rows_of(share).empty(); });
    });
    keep_largest(jobs,
                 [&](std::uint32_t job) { return seconds_shown(job) * sizes_.of(run_, job); });
    stack(jobs);
    join_boxes();
    keep_largest(boxes_, [&](Box box) { return seconds_shown(box.job) * (box.high - box.low); });
    return picture() + caption(present);
  }

 private:
  double since_start(Time time) const { return static_cast<double>((time - whole_.start).count()); }
  double seconds_shown(std::uint32_t job) const {
    return since_start(std::min(run_.jobs[job].end, window_.end)) -
           since_start(std::max(run_.jobs[job].start, window_.start));
  }

  template <class Item, class Area>
  void keep_largest(std::vector<Item>& items, Area area) {
    if (items.size() <= most_boxes) return;
    std::ranges::nth_element(items, items.begin() + most_boxes, std::greater(), area);
    items.resize(most_boxes);
    is_thinned_ = true;
  }

  // Of a large machine, an even sample of the nodes that these jobs use.
  void choose_rows(const std::vector<std::uint32_t>& jobs) {
    const std::size_t nodes = run_.node_names.size();
    std::vector<bool> wanted(nodes, nodes <= most_rows);
    for (const std::uint32_t job : jobs)
      for (const NodeRun& share : run_.shares_of(run_.jobs[job]))
        std::fill_n(wanted.begin() + share.first_node, share.nodes, true);
    std::vector<std::uint32_t> candidates;
    for (std::uint32_t node = 0; node < nodes; ++node)
      if (wanted[node]) candidates.push_back(node);
    nodes_in_use_ = candidates.size();
    const std::size_t rows = std::min(nodes_in_use_, most_rows);
    for (std::size_t row = 0; row < rows; ++row)
      rows_.push_back(candidates[row * nodes_in_use_ / rows]);
  }

  std::span<const std::uint32_t> rows_of(NodeRun share) const {
    return {std::ranges::lower_bound(rows_, share.first_node),
            std::ranges::lower_bound(rows_, share.first_node + share.nodes)};
  }

  void stack(const std::vector<std::uint32_t>& jobs) {
    std::vector<std::vector<Tenant>> tenants(rows_.size());
    for (const std::uint32_t job : jobs) {
      const auto shares = run_.shares_of(run_.jobs[job]);
      Amount instances = 0;
      for (const NodeRun& share : shares) instances += Amount{share.nodes} * share.instances;
      for (const NodeRun& share : shares)
        for (const std::uint32_t& node : rows_of(share))
          tenants[&node - rows_.data()].push_back(
              {job, sizes_.of(run_, job) / instances * share.instances});
    }
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      Stack stack(run_, std::move(tenants[row]));
      peak_ = std::max<Amount>(stack.peak(), 1);
      stack.add_boxes(row, peak_, boxes_);
    }
  }

  // A job that fills neighbouring rows becomes one box.
  void join_boxes() {
    std::ranges::sort(boxes_, {}, [](Box box) { return std::pair(box.job, box.low); });
    std::vector<Box> joined;
    for (const Box box : boxes_) {
      if (!joined.empty() && joined.back().job == box.job && joined.back().high == box.low)
        joined.back().high = box.high;
      else
        joined.push_back(box);
    }
    boxes_ = std::move(joined);
  }

  // The nodes from the top down, or for a single one how much of it is in use.
  PlotAxis upright() const {
    const std::size_t rows = rows_.size();
    if (run_.node_names.size() == 1) {
      const double peak = 1.0 * peak_ / hundredths_in_one;
      PlotAxis axis{0, 1, count_axis(peak).ticks};
      std::erase_if(axis.ticks, [&](const Tick& tick) { return tick.value > peak; });
      for (Tick& tick : axis.ticks) tick.value /= peak;
      if (sizes_.unit() != "nodes") axis.ticks.back().label += fmt::format(" {}", sizes_.unit());
      return axis;
    }
    constexpr std::size_t most_labels = 16;
    PlotAxis axis{std::max(1.0, 1.0 * rows), 0};
    for (std::size_t row = 0; row < rows; row += (rows + most_labels - 1) / most_labels)
      axis.ticks.push_back({row + 0.5, shortened(run_.node_names[rows_[row]], 15)});
    return axis;
  }

  std::string tip(std::uint32_t job) const {
    const JobLog& log = *run_.log;
    return fmt::format(
        "job {}: {} {}, waited {}, ran {}",
        log.names.empty() ? std::to_string(log.jobs[job].id) : shortened(log.names[job], 60),
        1.0 * sizes_.of(run_, job) / hundredths_in_one, sizes_.unit(),
        seconds_text(wait_of(run_, job)),
        seconds_text(since_start(run_.jobs[job].end) - since_start(run_.jobs[job].start)));
  }

  std::string picture() const {
    Plot plot("Gantt chart", frame, time_axis(since_start(window_.start), since_start(window_.end)),
              upright());
    for (const auto [job, low, high] : boxes_) {
      const auto* const wait_class =
          std::ranges::upper_bound(wait_classes, wait_of(run_, job), {}, &WaitClass::below);
      plot.add_box(since_start(run_.jobs[job].start), since_start(run_.jobs[job].end), low, high,
                   fmt::format("wait{}", wait_class - wait_classes), tip(job));
    }
    return plot.finish();
  }

  std::string caption(std::size_t present) const {
    std::string html = R"(<p class="key">)";
    for (std::size_t i = 0; i < std::size(wait_classes); ++i)
      html += fmt::format(R"(<span><i class="wait{}"></i>{}</span>)", i, wait_classes[i].label);
    html += fmt::format("<span>{} jobs {}.", count_text(present),
                        is_stretch_ ? "in a busy stretch of the log" : "in the whole run");
    if (is_thinned_)
      html += fmt::format(" Only the {} largest boxes are drawn.", count_text(boxes_.size()));
    if (rows_.size() < nodes_in_use_)
      html += fmt::format(" The rows are {} of the {} nodes in use.", rows_.size(),
                          count_text(nodes_in_use_));
    if (sizes_.unit() == "GPUs") html += " Jobs without a GPU are not drawn.";
    return html + "</span></p>\n";
  }

  const Outcome& run_;
  const JobSizes& sizes_;
  const Window whole_, window_;
  const bool is_stretch_;
  bool is_thinned_ = false;
  std::size_t nodes_in_use_ = 0;
  std::vector<std::uint32_t> rows_;  // their nodes, rising
  Amount peak_ = 1;                  // of the last row stacked
  std::vector<Box> boxes_;
};

}  // namespace

std::string gantt_chart(const Outcome& run, const Outcome& reference, const JobSizes& sizes) {
  return Gantt(run, busiest_stretch(reference), sizes).html();
}

}  // namespace canopy::sim
