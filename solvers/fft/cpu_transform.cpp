// A 2D transform on the CPU: OpenMP's threads share out the rows, and then the columns.
#include <dlfcn.h>

#include "solvers/fft/line_fft.hpp"
#include "solvers/runtime/domain.hpp"

namespace heptad {
namespace {

using Direction = LineFft::Direction;
using MakeLines = std::unique_ptr<LineFft> (*)(LineFft::Shape);

class CpuTransform final : public Transform {
 public:
  CpuTransform(const Layout& layout, MakeLines make_lines)
      : box_(layout.box()),
        layout_(layout),
        pitch_(divide_up(box_.extent(0) / 2 + 1, bundle) * bundle),
        lines_(make_lines({box_.extent(0), box_.extent(1), pitch_})) {}

  Count spectrum_size() const override { return rows() * pitch_; }

  void forward(const double* values, Complex* spectrum) override {
    in_parallel(rows(),
                [&](Count row) { lines_->forward_row(values + start_of(row), spectrum + row * pitch_); });
    transform_columns(Direction::forward, spectrum);
  }

  void backward(Complex* spectrum, double* values) override {
    transform_columns(Direction::backward, spectrum);
    in_parallel(rows(),
                [&](Count row) { lines_->backward_row(spectrum + row * pitch_, values + start_of(row)); });
  }

 private:
  static constexpr int bundle = LineFft::bundle;

  Count rows() const { return box_.first_layer(0).size(); }
  Count start_of(Count row) const {
    return row % box_.extent(1) * layout_.row() + row / box_.extent(1) * layout_.plane();
  }

  template <class Work>
  void in_parallel(Count count, Work work) const {
#pragma omp parallel for schedule(static) if (box_.size() >= domain::threaded_size)
    for (Count n = 0; n < count; ++n) work(n);
  }

  void transform_columns(Direction direction, Complex* spectrum) const {
    if (box_.extent(1) == 1) return;
    const Count bundles = pitch_ / bundle;
    in_parallel(bundles * box_.extent(2), [&](Count n) {
      lines_->transform_bundle(direction,
                               spectrum + n / bundles * pitch_ * box_.extent(1) + n % bundles * bundle);
    });
  }

  Box box_;
  Layout layout_;
  int pitch_;
  std::unique_ptr<LineFft> lines_;
};

// The module lies beside the program in a build folder, above the tests, and under libexec once installed.
decltype(&heptad_make_fftw) load_fftw() {
  for (const std::string folder : {".", "..", HEPTAD_INSTALLED_MODULES}) {
    if (void* const module = dlopen(("$ORIGIN/" + folder + "/heptad_fftw.so").c_str(), RTLD_LAZY))
      return reinterpret_cast<decltype(&heptad_make_fftw)>(dlsym(module, "heptad_make_fftw"));
  }
  return nullptr;
}

std::unique_ptr<LineFft> make_fastest_lines(LineFft::Shape shape) {
  static const auto make_fftw = load_fftw();
  return make_fftw != nullptr ? std::unique_ptr<LineFft>(make_fftw(shape)) : make_kiss_fft(shape);
}

}  // namespace

std::unique_ptr<Transform> make_cpu_transform(const Layout& layout, MakeLines make_lines) {
  return std::make_unique<CpuTransform>(layout, make_lines);
}

std::unique_ptr<Transform> make_cpu_transform(const Layout& layout) {
  return make_cpu_transform(layout, make_fastest_lines);
}

}  // namespace heptad
