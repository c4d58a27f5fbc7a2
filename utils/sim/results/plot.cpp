#include "utils/sim/results/plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "graphs/xml_text.hpp"
#include "utils/sim/results/figures.hpp"

namespace canopy::sim {
namespace {

constexpr double top_margin = 8, right_margin = 20, bottom_margin = 24;

// The smallest of 1, 2, 5, 10, 20... that is at least `step`.
double round_step(double step) {
  const double power = std::pow(10, std::floor(std::log10(std::max(step, 1.0))));
  for (const double factor : {1, 2, 5})
    if (factor * power >= step) return factor * power;
  return 10 * power;
}

}  // namespace

PlotAxis time_axis(double least, double most) {
  struct Unit {
    double seconds;
    std::string_view name;
  };
  constexpr Unit units[] = {{86400, "d"}, {3600, "h"}, {60, "min"}, {1, "s"}};
  PlotAxis axis{least, std::max(most, least + 1)};
  const double length = axis.most - least;
  const Unit unit = *std::ranges::find_if(
      units, [&](Unit one) { return length >= 3 * one.seconds || one.seconds == 1; });
  const double step = round_step(length / unit.seconds / 8);
  for (double i = std::ceil(least / unit.seconds / step); i * step * unit.seconds <= axis.most; ++i)
    axis.ticks.push_back(
        {i * step * unit.seconds, fmt::format("{} {}", count_text(i * step), unit.name)});
  return axis;
}

PlotAxis count_axis(double most) {
  const double step = round_step(most / 5);
  const int steps = std::max(1, static_cast<int>(std::ceil(most / step)));
  PlotAxis axis{0, steps * step};
  for (int i = 0; i <= steps; ++i) axis.ticks.push_back({i * step, count_text(i * step)});
  return axis;
}

Plot::Plot(std::string_view description, Frame frame, PlotAxis across, PlotAxis upright)
    : frame_(frame), across_(std::move(across)), upright_(std::move(upright)) {
  svg_ = fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">)", frame.width,
                     frame.height, xml_text(description));
  for (const auto& [value, label] : upright_.ticks)
    svg_ += fmt::format(
        R"(<path class="rule" d="M{0} {1:.1f}H{2}"/><text class="up" x="{3}" y="{1:.1f}">{4}</text>)",
        frame.left, y(value), frame.width - right_margin, frame.left - 8, xml_text(label));
  for (const auto& [value, label] : across_.ticks)
    svg_ += fmt::format(R"(<text x="{:.1f}" y="{}">{}</text>)", x(value), frame.height - 6,
                        xml_text(label));
}

double Plot::x(double value) const {
  const double share = std::clamp((value - across_.least) / (across_.most - across_.least), 0., 1.);
  return std::lerp(frame_.left, frame_.width - right_margin, share);
}

double Plot::y(double value) const {
  const double share = (value - upright_.least) / (upright_.most - upright_.least);
  return std::lerp(frame_.height - bottom_margin, top_margin, std::clamp(share, 0., 1.));
}

void Plot::add_box(double from, double to, double low, double high, std::string_view css_class,
                   std::string_view tip) {
  constexpr double thinnest = 0.6;
  svg_ += fmt::format(
      R"(<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"><title>{}</title></rect>)",
      css_class, x(from), std::min(y(low), y(high)), std::max(x(to) - x(from), thinnest),
      std::max(std::abs(y(low) - y(high)), thinnest), xml_text(tip));
}

}  // namespace canopy::sim
