// The band of a wave: the magnitudes of its Fourier components, from which errors are predicted.
#pragma once

#include <vector>

#include "discretization/acoustics/problem.hpp"

namespace heptad::acoustics {

struct Spectrum {
  struct Line {
    double omega;
    double amplitude;
  };

  double frequency = 0;  // the peak of a Ricker wavelet, or else the root mean square; 0 if nothing changes
  std::vector<Line> lines;                                      // in rising order
  bool is_of_a_source = false;                                  // or else of the pressure itself
  double wavenumber = std::numeric_limits<double>::infinity();  // a source radiates little of shorter waves

  double along_axis = 1;  // the share of the wavenumber that lies along any one axis

  // The lines of evenly spaced samples, which must fall to 0 at both ends. Those within 1 % are merged.
  static std::vector<Line> lines_of(std::vector<double> samples, double interval);

  // The angular frequency below which this share of the amplitudes lies.
  double quantile(double share) const;
};

// The spectrum of what the wavelet emits up to `end`.
Spectrum spectrum_of(const Wavelet& wavelet, double end);

// The spectrum of the source of the highest frequency. That of a volume source is taken where it is
// strongest.
Spectrum spectrum_of_sources(const Problem& problem);

}  // namespace heptad::acoustics
