// FFTW is under the GPL, which cannot be met together with the licence of the CUDA runtime. So it lives in a
// module that stays on the machine that built it, and no bundle or package holds it. Plans are estimated
// rather than timed, so that a result is the same in every run.
#include <fftw3.h>

#include <mutex>
#include <type_traits>

#include "solvers/fft/line_fft.hpp"

namespace heptad {
namespace {

// FFTW's planner serves one thread at a time, and a caller may run several cases at once.
std::mutex planner;

class Fftw final : public LineFft {
 public:
  explicit Fftw(Shape shape) {
    const std::scoped_lock planning(planner);
    // FFTW_ESTIMATE looks only at the arrays' alignment and at whether they coincide, so dummies serve.
    Complex first{};
    Complex second{};
    const unsigned flags = FFTW_ESTIMATE | (shape.length % 2 == 0 ? 0 : FFTW_UNALIGNED);
    rows_forward_.reset(fftw_plan_dft_r2c_1d(shape.length, &first.re, as_fftw(&second), flags));
    rows_backward_.reset(fftw_plan_dft_c2r_1d(shape.length, as_fftw(&second), &first.re, flags));
    const auto plan_columns = [&](int sign) {
      return fftw_plan_many_dft(1, &shape.height, bundle, as_fftw(&second), nullptr, shape.pitch, 1,
                                as_fftw(&second), nullptr, shape.pitch, 1, sign, FFTW_ESTIMATE);
    };
    columns_forward_.reset(plan_columns(FFTW_FORWARD));
    columns_backward_.reset(plan_columns(FFTW_BACKWARD));
  }

  // FFTW declares no input const, but leaves that of this transform alone.
  void forward_row(const double* values, Complex* spectrum) const override {
    fftw_execute_dft_r2c(rows_forward_.get(), const_cast<double*>(values), as_fftw(spectrum));
  }
  void backward_row(Complex* spectrum, double* values) const override {
    fftw_execute_dft_c2r(rows_backward_.get(), as_fftw(spectrum), values);
  }
  void transform_bundle(Direction direction, Complex* first) const override {
    const Plan& plan = direction == Direction::forward ? columns_forward_ : columns_backward_;
    fftw_execute_dft(plan.get(), as_fftw(first), as_fftw(first));
  }

 private:
  struct Destroy {
    void operator()(fftw_plan plan) const {
      const std::scoped_lock planning(planner);
      fftw_destroy_plan(plan);
    }
  };
  using Plan = std::unique_ptr<std::remove_pointer_t<fftw_plan>, Destroy>;

  static fftw_complex* as_fftw(Complex* values) { return reinterpret_cast<fftw_complex*>(values); }

  Plan rows_forward_;
  Plan rows_backward_;
  Plan columns_forward_;
  Plan columns_backward_;
};

}  // namespace
}  // namespace heptad

heptad::LineFft* heptad_make_fftw(heptad::LineFft::Shape shape) { return new heptad::Fftw(shape); }
