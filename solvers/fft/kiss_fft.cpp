#include <complex>
#include <unsupported/Eigen/FFT>
#include <vector>

#include "solvers/fft/line_fft.hpp"

namespace heptad {
namespace {

using Fft = Eigen::FFT<double>;

// Eigen keeps scratch space with its plans, so each thread has its own.
Fft& own_fft() {
  thread_local Fft fft = [] {
    Fft made;
    made.SetFlag(Fft::HalfSpectrum);
    made.SetFlag(Fft::Unscaled);
    return made;
  }();
  return fft;
}

Fft::Complex* as_standard(Complex* values) { return reinterpret_cast<Fft::Complex*>(values); }

class KissFft final : public LineFft {
 public:
  explicit KissFft(Shape shape) : shape_(shape) {}

  void forward_row(const double* values, Complex* spectrum) const override {
    own_fft().fwd(as_standard(spectrum), values, shape_.length);
  }
  void backward_row(Complex* spectrum, double* values) const override {
    own_fft().inv(values, as_standard(spectrum), shape_.length);
  }

  void transform_bundle(Direction direction, Complex* first) const override {
    thread_local std::vector<Complex> scratch;
    const int height = shape_.height;
    scratch.resize(2 * static_cast<std::size_t>(height));
    Complex* const from = scratch.data();
    Complex* const to = from + height;
    for (Complex* column = first; column < first + bundle; ++column) {
      for (Count n = 0; n < height; ++n) from[n] = column[n * shape_.pitch];
      direction == Direction::forward ? own_fft().fwd(as_standard(to), as_standard(from), height)
                                      : own_fft().inv(as_standard(to), as_standard(from), height);
      for (Count n = 0; n < height; ++n) column[n * shape_.pitch] = to[n];
    }
  }

 private:
  Shape shape_;
};

}  // namespace

std::unique_ptr<LineFft> make_kiss_fft(LineFft::Shape shape) { return std::make_unique<KissFft>(shape); }

}  // namespace heptad
