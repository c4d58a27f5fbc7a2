// How many GPUs a node is likely to waste, given what is free in it and the jobs that would take
// it.
#pragma once

#include "match/policies/job_mix.hpp"

namespace canopy {

class GpuWaste {
 public:
  GpuWaste(const JobMix& mix, JobMix::ConstraintBits passed);

  // In GPUs. Room that is precious counts as less than no waste.
  double of(const GpuRoom& room) const;
  // By how much a share adds to what is left unused for good, on a GPU with that much free.
  double rise_in_hole(Amount free, Amount share) const {
    return left_of(free - share) - left_of(free);
  }

 private:
  // How many GPUs the jobs of one shape could fill with one core, and with one unit of memory.
  struct Ratios {
    float weight, per_core, per_memory;
  };
  struct WideJobs {
    GpuShape shape;
    double pressure;
  };

  void weigh_holes(const std::map<Amount, double>& jobs_by_share);
  void weigh_ratios(const std::map<GpuShape, double>& gpus_by_shape);
  double left_of(Amount hole) const {
    return hole >= parts_per_unit ? 0 : units(hole) - fillable_[hole];
  }
  static double units(Amount thousandths) { return double(thousandths) / parts_per_unit; }
  double starved_part(const GpuRoom& room, double gpus) const;

  std::vector<float> fillable_;  // by the size of a hole: how much of it shares are likely to fill
  std::vector<Ratios> ratios_;
  std::vector<WideJobs> wide_jobs_;
  double model_pressure_ = 0;
};

}  // namespace canopy
