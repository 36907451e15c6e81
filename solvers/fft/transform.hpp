// Fourier transforms of real values over x and y, one for each plane of a box. Values begin at the first cell
// of a layout, whose rows must start on even positions if their length is even. A row of a spectrum holds the
// frequencies from 0 to half the length, and perhaps padding.
#pragma once

#include <memory>

#include "solvers/base/complex.hpp"
#include "solvers/runtime/field.hpp"

namespace heptad {

class Transform {
 public:
  Transform() = default;
  Transform(const Transform&) = delete;
  Transform& operator=(const Transform&) = delete;
  virtual ~Transform() = default;

  // The number of complex values in the spectra of all planes together.
  virtual Count spectrum_size() const = 0;

  virtual void forward(const double* values, Complex* spectrum) = 0;

  // The result is unscaled: the values times the size of a plane. The spectrum may be overwritten.
  virtual void backward(Complex* spectrum, double* values) = 0;
};

// Uses FFTW where the build has made its module, and KissFFT otherwise.
std::unique_ptr<Transform> make_cpu_transform(const Layout& layout);
std::unique_ptr<Transform> make_cufft_transform(Context& context, const Layout& layout);

inline std::unique_ptr<Transform> make_transform(Context& context, const Layout& layout) {
  return context.on_gpu() ? make_cufft_transform(context, layout) : make_cpu_transform(layout);
}

}  // namespace heptad
