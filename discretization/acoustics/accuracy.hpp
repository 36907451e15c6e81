// Predicts the error of a trace, as a share of its peak, before the run. Each Fourier component of a pulse
// gathers an error of phase in proportion to its travel time, and one of amplitude where it is emitted and
// recorded. The prediction is the sum of those errors over the sum of the amplitudes, for the worst of a few
// paths: the longest direct rays, and echoes that last as long as the run.
#pragma once

#include <vector>

#include "discretization/acoustics/spectrum.hpp"
#include "discretization/acoustics/statistics.hpp"

namespace heptad::acoustics {

// The numerical over the true phase speed, at a phase change of `angle` per cell or per step. The first is
// along an axis, and 0 beyond pi.
double speed_in_space(int order, double angle);
double speed_in_time(Scheme scheme, double angle);

// The spectrum of the initial field or steady source of the highest frequency. Refuses those, and any other
// volume source at t = 0, if they are not finite.
Spectrum initial_spectrum(Context& context, const Medium& medium, const MediumStatistics& statistics);

struct ErrorEstimate {
  double of_grid = 0;
  double of_steps = 0;
  double of_layers = 0;
  double of_attenuation = 0;

  double total() const { return of_grid + of_steps + of_layers + of_attenuation; }
};

struct Path {
  double time;
  Point direction;  // the magnitudes of a unit vector
  Point crossings;  // the time to cross a cell along each axis
  double loss;      // the mean of 1 / Q
  double weight;    // the pulse's peak over that of the trace
  bool is_ghosted;  // whether a free surface differentiates the pulse, by an echo that almost cancels it
  double echo_of_layers;
  int ends_at_free_walls = 0;  // those within a cell of a free obstacle, where the pressure is of first order
};

class ErrorModel {
 public:
  // All ranks must call this.
  ErrorModel(Context& context, const Medium& medium, const MediumStatistics& statistics);

  // The highest dominant frequency of the sources and the initial fields; 0 if nothing oscillates.
  double frequency() const { return spectrum_.frequency; }

  // The share of the steps' error of phase that is left. At order 4, adi cancels that of the slowest wave,
  // but for its dependence on the direction, unless the step is too long.
  double uncancelled(double step) const;

  // With `refinement`, the error is that on cells so many times smaller.
  ErrorEstimate estimate(Scheme scheme, double step, double refinement = 1) const;

  // The longest step up to `most` whose error is small beside the tolerance, or beside that of the grid,
  // wherever the receivers lie.
  double accurate_step(Scheme scheme, double most) const;

 private:
  template <class Error>
  double mean_over_band(const Path& path, const Error& error) const;
  double error_of_grid(const Path& path, double refinement) const;
  double error_of_shapes(const Path& path, double omega, double refinement) const;
  double error_of_steps(const Path& path, Scheme scheme, double step) const;

  Path direct_path(const Ray& ray, const Communicator& comm) const;
  Path longest_path() const;
  double echo_weight(double direct_time) const;
  double echo_of_layers(const Ray& ray) const;

  const Medium& medium_;
  const Problem& problem_;
  MediumStatistics statistics_;
  Spectrum spectrum_;
  std::vector<Path> paths_;
};

}  // namespace heptad::acoustics
