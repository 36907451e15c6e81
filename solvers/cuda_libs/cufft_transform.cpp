#include <cufft.h>
#include <fmt/format.h>

#include <array>

#include "heptad/errors.hpp"
#include "solvers/cuda_libs/libraries.hpp"
#include "solvers/fft/transform.hpp"

namespace heptad {
namespace {

struct Cufft {
  cuda_libs::Library library{"cufft", CUFFT_VER_MAJOR};
  decltype(&cufftPlanMany) plan = library["cufftPlanMany"];
  decltype(&cufftDestroy) destroy = library["cufftDestroy"];
  decltype(&cufftSetStream) set_stream = library["cufftSetStream"];
  decltype(&cufftExecD2Z) forward = library["cufftExecD2Z"];
  decltype(&cufftExecZ2D) backward = library["cufftExecZ2D"];
};

const Cufft& cufft() {
  static const Cufft routines;
  return routines;
}

void check(cufftResult status) {
  if (status == CUFFT_ALLOC_FAILED) throw MachineError("the GPU is out of memory for a Fourier transform");
  if (status != CUFFT_SUCCESS)
    throw MachineError(fmt::format("cuFFT failed with status {}", static_cast<int>(status)));
}

// A flat layout has strides of 0, which cuFFT does not take.
struct Strides {
  std::array<int, 2> stored;
  int of_planes;

  explicit Strides(const Layout& layout)
      : stored{layout.box().extent(1),
               static_cast<int>(std::max<Count>(layout.row(), layout.box().extent(0)))},
        of_planes(
            static_cast<int>(std::max(layout.plane(), layout.box().extent(2) == 1 ? layout.size() : 0))) {}
};

// In two dimensions, rows start on lines of the cache, since the columns are transformed in bundles.
Layout spectrum_of(const Box& box) {
  const int bundle = box.extent(1) > 1 ? 8 : 1;
  return Layout::plain(box.with(0, 0, divide_up(box.extent(0) / 2 + 1, bundle) * bundle));
}

class Plan {
 public:
  Plan(const Context& context, const Layout& from, const Layout& to, cufftType type) {
    const Box& real = (type == CUFFT_D2Z ? from : to).box();
    std::array extents{real.extent(1), real.extent(0)};
    const int first = real.extent(1) == 1 ? 1 : 0;
    Strides in(from);
    Strides out(to);
    check(cufft().plan(&handle_, 2 - first, &extents[first], &in.stored[first], 1, in.of_planes,
                       &out.stored[first], 1, out.of_planes, type, real.extent(2)));
    check(cufft().set_stream(handle_, context.stream()));
  }
  ~Plan() { cufft().destroy(handle_); }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  cufftHandle handle() const { return handle_; }

 private:
  cufftHandle handle_ = 0;
};

class CufftTransform final : public Transform {
 public:
  CufftTransform(const Context& context, const Layout& layout)
      : spectrum_(spectrum_of(layout.box())),
        forward_(context, layout, spectrum_, CUFFT_D2Z),
        backward_(context, spectrum_, layout, CUFFT_Z2D) {}

  Count spectrum_size() const override { return spectrum_.size(); }

  // cuFFT declares no input const, but leaves that of this transform alone.
  void forward(const double* values, Complex* spectrum) override {
    check(cufft().forward(forward_.handle(), const_cast<double*>(values),
                          reinterpret_cast<cufftDoubleComplex*>(spectrum)));
  }

  void backward(Complex* spectrum, double* values) override {
    check(cufft().backward(backward_.handle(), reinterpret_cast<cufftDoubleComplex*>(spectrum), values));
  }

 private:
  Layout spectrum_;
  Plan forward_;
  Plan backward_;
};

}  // namespace

std::unique_ptr<Transform> make_cufft_transform(Context& context, const Layout& layout) {
  return std::make_unique<CufftTransform>(context, layout);
}

}  // namespace heptad
