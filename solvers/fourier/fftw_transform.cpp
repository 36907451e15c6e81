// Rows, and then columns, are dealt to OpenMP's threads. Plans are estimated rather than timed, so that a
// result is the same in every run.
#include <fftw3.h>

#include <type_traits>

#include "solvers/fourier/transform.hpp"
#include "solvers/runtime/domain.hpp"

namespace heptad {
namespace {

class FftwTransform final : public Transform {
 public:
  explicit FftwTransform(Box box)
      : box_(box), length_(box.extent(0)), pitch_(divide_up(length_ / 2 + 1, bundle) * bundle) {
    // Planning looks only at how these are aligned, and at whether they are the same.
    Complex first{};
    Complex second{};
    const unsigned flags = FFTW_ESTIMATE | (length_ % 2 == 0 ? 0 : FFTW_UNALIGNED);
    rows_forward_.reset(fftw_plan_dft_r2c_1d(length_, &first.real, as_fftw(&second), flags));
    rows_backward_.reset(fftw_plan_dft_c2r_1d(length_, as_fftw(&second), &first.real, flags));
    const auto plan_columns = [&, height = box.extent(1)](int sign) {
      return fftw_plan_many_dft(1, &height, bundle, as_fftw(&second), nullptr, pitch_, 1, as_fftw(&second),
                                nullptr, pitch_, 1, sign, FFTW_ESTIMATE);
    };
    columns_forward_.reset(plan_columns(FFTW_FORWARD));
    columns_backward_.reset(plan_columns(FFTW_BACKWARD));
  }

  Count spectrum_size() const override { return rows() * pitch_; }

  void forward(double* values, Complex* spectrum) override {
    in_parallel(rows(), [&](Count row) {
      fftw_execute_dft_r2c(rows_forward_.get(), values + row * length_, as_fftw(spectrum + row * pitch_));
    });
    transform_columns(columns_forward_, spectrum);
  }

  void backward(Complex* spectrum, double* values) override {
    transform_columns(columns_backward_, spectrum);
    in_parallel(rows(), [&](Count row) {
      fftw_execute_dft_c2r(rows_backward_.get(), as_fftw(spectrum + row * pitch_), values + row * length_);
    });
  }

 private:
  struct Destroy {
    void operator()(fftw_plan plan) const { fftw_destroy_plan(plan); }
  };
  using Plan = std::unique_ptr<std::remove_pointer_t<fftw_plan>, Destroy>;

  // Columns that fill a line of the cache.
  static constexpr int bundle = 4;

  static fftw_complex* as_fftw(Complex* values) { return reinterpret_cast<fftw_complex*>(values); }

  Count rows() const { return box_.first_layer(0).size(); }

  template <class Work>
  void in_parallel(Count count, Work work) const {
#pragma omp parallel for schedule(static) if (box_.size() >= domain::threaded_size)
    for (Count n = 0; n < count; ++n) work(n);
  }

  void transform_columns(const Plan& plan, Complex* spectrum) const {
    if (box_.extent(1) == 1) return;
    const Count bundles = pitch_ / bundle;
    in_parallel(bundles * box_.extent(2), [&](Count n) {
      fftw_complex* const first =
          as_fftw(spectrum + n / bundles * pitch_ * box_.extent(1) + n % bundles * bundle);
      fftw_execute_dft(plan.get(), first, first);
    });
  }

  Box box_;
  int length_;
  int pitch_;
  Plan rows_forward_;
  Plan rows_backward_;
  Plan columns_forward_;
  Plan columns_backward_;
};

}  // namespace

std::unique_ptr<Transform> make_fftw_transform(Box box) { return std::make_unique<FftwTransform>(box); }

}  // namespace heptad
