// A frame with two axes, drawn as SVG. The page's style sheet gives the colours, by class.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace canopy::sim {

struct Tick {
  double value;
  std::string label;
};

struct PlotAxis {
  double least = 0, most = 1;
  std::vector<Tick> ticks;
};

// Seconds, with ticks at round numbers of the unit that suits them.
PlotAxis time_axis(double least, double most);
// From 0 to a round number that is at least `most`.
PlotAxis count_axis(double most);

class Plot {
 public:
  struct Frame {
    double width = 560, height = 210;
    double left = 52;  // room for the labels of the upright axis
  };

  // The description is for those who cannot see the picture.
  Plot(std::string_view description, Frame frame, PlotAxis across, PlotAxis upright);

  // From values to places in the picture.
  double x(double value) const;
  double y(double value) const;

  void add(std::string_view svg) { svg_ += svg; }
  // Corners are given as values. The tip shows under the pointer.
  void add_box(double from, double to, double low, double high, std::string_view css_class,
               std::string_view tip);
  std::string finish() const { return svg_ + "</svg>\n"; }

 private:
  Frame frame_;
  PlotAxis across_, upright_;
  std::string svg_;
};

}  // namespace canopy::sim
