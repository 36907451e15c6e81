// The one-dimensional transforms from which the CPU's Transform is made. Threads may share one object.
#pragma once

#include <cstdint>
#include <memory>

#include "solvers/fft/transform.hpp"

namespace heptad {

class LineFft {
 public:
  // Columns are transformed in bundles that fill a cache line.
  static constexpr int bundle = 4;

  struct Shape {
    int length;  // values in a real row
    int height;  // values in a complex column
    int pitch;   // stride between rows of the spectrum
  };
  enum class Direction : std::uint8_t { forward, backward };

  LineFft() = default;
  LineFft(const LineFft&) = delete;
  LineFft& operator=(const LineFft&) = delete;
  virtual ~LineFft() = default;

  // No transform scales its result. A backward transform may overwrite the spectrum.
  virtual void forward_row(const double* values, Complex* spectrum) const = 0;
  virtual void backward_row(Complex* spectrum, double* values) const = 0;
  virtual void transform_bundle(Direction direction, Complex* first) const = 0;
};

std::unique_ptr<LineFft> make_kiss_fft(LineFft::Shape shape);

std::unique_ptr<Transform> make_cpu_transform(const Layout& layout,
                                              std::unique_ptr<LineFft> (*make_lines)(LineFft::Shape));

}  // namespace heptad

// The entry point of the module heptad_fftw.so. The caller owns the result.
extern "C" heptad::LineFft* heptad_make_fftw(heptad::LineFft::Shape shape);
