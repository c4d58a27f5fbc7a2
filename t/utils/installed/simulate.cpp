// Replays a log with the widest job first, and prints when each job starts, and the mean wait.
#include <canopy/utils/sim/simulate.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  using namespace canopy;
  if (argc != 2) return 2;
  sim::Options options = sim::options_from({{"jobs", argv[1]}, {"processors", "4"}});
  options.queue_key = [](const JobFacts& job) { return -job.cpus; };

  const sim::Outcome outcome = sim::simulate(options);
  for (std::size_t i = 0; i < outcome.jobs.size(); ++i)
    std::cout << "job " << outcome.log->jobs[i].id << " at " << seconds_of(outcome.jobs[i].start)
              << '\n';
  for (const sim::Figure& total : outcome.totals)
    if (total.key == "avg_wait") std::cout << "mean wait " << total.value << '\n';
} catch (const canopy::InputError& error) {
  std::cout << error.what() << '\n';
}
