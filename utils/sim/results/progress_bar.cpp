#include "utils/sim/results/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <string>

namespace canopy::sim {

ProgressBar::ProgressBar(std::size_t total, std::FILE* stream)
    : total_(total), stream_(stream), shown_(total > 0 && ::isatty(::fileno(stream)) != 0) {}

ProgressBar::~ProgressBar() {
  if (drawn_percent_ == 0) return;
  std::fputs("\r\x1b[K", stream_);
  std::fflush(stream_);
}

void ProgressBar::count(std::size_t jobs) {
  constexpr std::size_t width = 25;
  const std::size_t before = done_.fetch_add(jobs, std::memory_order_relaxed);
  const std::size_t done = std::min(before + jobs, total_), percent = done * 100 / total_;
  if (percent == before * 100 / total_) return;

  const std::lock_guard lock(drawing_);
  if (percent <= drawn_percent_) return;
  drawn_percent_ = percent;
  const std::string bar =
      fmt::format("\r[{:<{}}] {:3}%  {} of {} jobs", std::string(percent * width / 100, '#'), width,
                  percent, done, total_);
  std::fputs(bar.c_str(), stream_);
  std::fflush(stream_);
}

}  // namespace canopy::sim
