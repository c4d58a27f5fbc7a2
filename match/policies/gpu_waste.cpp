#include "match/policies/gpu_waste.hpp"

#include <cmath>
#include <numeric>

namespace canopy {
namespace {

// These were tuned on Alibaba's pod lists.
constexpr double chances = 25;  // of a hole to be filled
constexpr double hole_weight = 1.5, starving_weight = 2.5, model_weight = 0.5;
// A hole takes a whole job's cores and memory for a part of a GPU.
constexpr double hole_appetite = 2;
constexpr std::size_t most_ratios = 24;

}  // namespace

GpuWaste::GpuWaste(const JobMix& mix, JobMix::ConstraintBits passed) {
  std::map<Amount, double> jobs_by_share;
  std::map<GpuShape, double> gpus_by_shape, wide_pressures;
  mix.for_each_of(passed, [&](const GpuShape& shape, const JobMix::Finding& finding) {
    if (shape.share() > 0) jobs_by_share[shape.share()] += double(finding.jobs);
    gpus_by_shape[shape] += double(finding.jobs) * units(shape.gpus);
    model_pressure_ += double(finding.model_pressure) / JobMix::full_pressure;
    if (finding.wide_pressure > 0)
      wide_pressures[shape] += double(finding.wide_pressure) / JobMix::full_pressure;
  });
  model_pressure_ = std::min(model_pressure_, 1.0);
  // Squared, a pressure costs little until few nodes are left that can serve those jobs.
  for (const auto& [shape, pressure] : wide_pressures)
    wide_jobs_.push_back({shape, pressure * pressure});
  weigh_holes(jobs_by_share);
  weigh_ratios(gpus_by_shape);
}

// A hole gets so many chances, each a share drawn from the mix, and takes the one that leaves
// least. What that leaves is a smaller hole, whose outlook is known by then.
void GpuWaste::weigh_holes(const std::map<Amount, double>& jobs_by_share) {
  double jobs = 0;
  Amount step = parts_per_unit;
  for (const auto& [share, count] : jobs_by_share) {
    jobs += count;
    step = std::gcd(step, share);
  }
  fillable_.assign(parts_per_unit, 0);
  std::vector<std::pair<float, double>> outcomes;  // how much is filled, and how likely that is
  for (Amount hole = step; hole < parts_per_unit; hole += step) {
    outcomes.clear();
    for (const auto& [share, count] : jobs_by_share)
      if (share <= hole)
        outcomes.emplace_back(units(share) + fillable_[hole - share], count / jobs);
    std::ranges::sort(outcomes, std::greater{});
    double expected = 0, worse = 1, all_worse = 1;
    for (const auto& [filled, chance] : outcomes) {
      worse = std::max(worse - chance, 0.0);
      const double before = std::exchange(all_worse, std::pow(worse, chances));
      expected += filled * (before - all_worse);
    }
    std::fill_n(fillable_.begin() + hole, step, expected);
  }
}

void GpuWaste::weigh_ratios(const std::map<GpuShape, double>& gpus_by_shape) {
  const auto per = [](Amount gpus, Amount of_other) {
    return of_other == 0 ? INFINITY : float(gpus) / float(of_other);
  };
  for (const auto& [shape, gpus] : gpus_by_shape)
    ratios_.push_back({float(gpus), per(shape.gpus, shape.cores), per(shape.gpus, shape.memory)});
  std::ranges::stable_sort(ratios_, std::greater{}, &Ratios::weight);
  if (ratios_.size() > most_ratios) ratios_.resize(most_ratios);
  float all = 0;
  for (const Ratios& each : ratios_) all += each.weight;
  for (Ratios& each : ratios_) each.weight /= all;
}

// The part of so many GPUs that jobs could not fill for lack of cores or memory, over the mix.
double GpuWaste::starved_part(const GpuRoom& room, double gpus) const {
  // The thousandth that is added keeps nothing from being multiplied by infinity.
  const auto cores = float((double(room.cores) + 1) / parts_per_unit / gpus);
  const auto memory = float((double(room.memory) + 1) / parts_per_unit / gpus);
  float starved = 0;
  for (const Ratios& each : ratios_)
    starved += each.weight * (1 - std::min({cores * each.per_core, memory * each.per_memory, 1.F}));
  return starved;
}

double GpuWaste::of(const GpuRoom& room) const {
  double in_holes = 0, fillable = 0;
  for (const Amount hole : room.holes) {
    in_holes += units(hole);
    fillable += fillable_[hole];
  }
  const auto unused = double(room.unused_gpus);
  const double usable = unused + fillable;
  if (usable == 0) return hole_weight * in_holes;
  const double starved = starved_part(room, unused + hole_appetite * fillable);
  double wide_pressure = 0;
  if (room.unused_gpus > 1)
    for (const auto& [shape, pressure] : wide_jobs_)
      if (room.fits_but_for_share(shape)) wide_pressure += pressure;
  const double left_in_holes = hole_weight * (in_holes - fillable);
  const double left_starving = starving_weight * usable * starved * starved * starved;
  const double kept_for_wide_jobs = unused * wide_pressure;
  const double kept_for_their_model = model_weight * usable * (1 - starved) * model_pressure_;
  return left_in_holes + left_starving - kept_for_wide_jobs - kept_for_their_model;
}

}  // namespace canopy
