#include <fmt/format.h>

#include "heptad/errors.hpp"
#include "solvers/cuda_libs/cublas.hpp"
#include "solvers/cuda_libs/cublas_routines.hpp"
#include "solvers/separable/dense.hpp"

namespace heptad {
namespace cuda_libs {

const Cublas& cublas() {
  static const Cublas routines;
  return routines;
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw MachineError(fmt::format("cuBLAS failed with status {}", static_cast<int>(status)));
}

Owned<cublasHandle_t> open_cublas(const Context& context) {
  cublasHandle_t opened = nullptr;
  check(cublas().create(&opened));
  Owned<cublasHandle_t> handle(opened, cublas().destroy);
  check(cublas().set_stream(opened, context.stream()));
  return handle;
}

}  // namespace cuda_libs

using cuda_libs::check;
using cuda_libs::cublas;
using cuda_libs::open_cublas;

std::function<void()> make_cublas_batch_solve(Context& context, int size, int count, float* blocks,
                                              float* vectors) {
  struct Place {
    float* start;
  };
  std::vector<Place> places(Count{2} * count);
  for (Count n = 0; n < count; ++n) {
    places[n].start = blocks + n * size * size;
    places[count + n].start = vectors + n * size;
  }
  const auto on_gpu = std::make_shared<Buffer<Place>>(context, places);
  const auto pivots = std::make_shared<Buffer<int>>(context, Count{count} * (size + 1));
  return [=, handle = open_cublas(context)] {
    float* const* const pointers = &on_gpu->data()->start;
    int info = 0;
    check(cublas().factor_batch(handle.get(), size, pointers, size, pivots->data() + count, pivots->data(),
                                count));
    check(cublas().solve_batch(handle.get(), CUBLAS_OP_N, size, 1, pointers, size, pivots->data() + count,
                               pointers + count, size, &info, count));
  };
}

std::function<void(double*)> make_cublas_substitution(Context& context, int size, const double* by_columns) {
  return [=, handle = open_cublas(context)](double* x) {
    check(cublas().trsv(handle.get(), CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_UNIT, size, by_columns,
                        size, x, 1));
    check(cublas().trsv(handle.get(), CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, size,
                        by_columns, size, x, 1));
  };
}

// cuBLAS stores matrices by columns, so it is given the transposed product, with the factors swapped.
Multiplier make_cublas_multiplier(Context& context) {
  return [handle = open_cublas(context)](const DenseProduct& p) {
    const double one = 1;
    const double zero = 0;
    check(cublas().gemm(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, p.box.extent(0), p.box.extent(1), p.terms,
                        &one, p.right.data, static_cast<int>(p.right.row), p.right.plane, p.left.data,
                        static_cast<int>(p.left.row), p.left.plane, &zero, p.result.data,
                        static_cast<int>(p.result.row), p.result.plane, p.box.extent(2)));
  };
}

}  // namespace heptad
