// What the machine and the queue did over time.
#pragma once

#include "utils/sim/simulate.hpp"

namespace canopy::sim {

class History {
 public:
  struct Use {
    double held = 0, available = 0;
  };

  History(std::vector<std::string> types, Time start, bool keeps_series);

  // The state from the end of the last stretch until `end`, with one Use for each type.
  void record(Time end, std::size_t waiting, std::span<const Use> uses, double stranded);
  // What is recorded after the last such call does not count.
  void note_job_ended() {
    counted_ = sums_.uses;
    counted_stranded_ = stranded_;
    last_end_ = now_;
  }

  // Seconds that jobs have waited so far.
  double waited() const { return sums_.waiting; }
  void append_utilisation(std::vector<Figure>& totals) const;
  double mean_stranded() const {
    return last_end_ > start_ ? counted_stranded_ / double((last_end_ - start_).count()) : 0;
  }
  Series series() const;

 private:
  // Integrals over time.
  struct Sums {
    void add(double length, std::size_t queued, std::span<const Use> state);

    std::vector<Use> uses;
    double seconds = 0, waiting = 0;
  };

  void double_the_step();

  std::vector<std::string> types_;
  Time start_, now_, last_end_;
  bool keeps_series_;
  Sums sums_;
  std::vector<Use> counted_;
  double stranded_ = 0, counted_stranded_ = 0;  // in GPU-seconds
  Duration step_{1};
  std::vector<Sums> steps_;
};

}  // namespace canopy::sim
