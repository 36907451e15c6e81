#include <cublas_v2.h>
#include <fmt/format.h>

#include "heptad/errors.hpp"
#include "solvers/cuda_libs/cublas.hpp"
#include "solvers/cuda_libs/libraries.hpp"
#include "solvers/separable/dense.hpp"

namespace heptad {
namespace {

struct Cublas {
  cuda_libs::Library library{"cublas", CUBLAS_VER_MAJOR};
  decltype(&cublasCreate_v2) create = library["cublasCreate_v2"];
  decltype(&cublasDestroy_v2) destroy = library["cublasDestroy_v2"];
  decltype(&cublasSetStream_v2) set_stream = library["cublasSetStream_v2"];
  decltype(&cublasDtrsv_v2) trsv = library["cublasDtrsv_v2"];
  decltype(&cublasDgemmStridedBatched) gemm = library["cublasDgemmStridedBatched"];
};

const Cublas& cublas() {
  static const Cublas routines;
  return routines;
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw MachineError(fmt::format("cuBLAS failed with status {}", static_cast<int>(status)));
}

cuda_libs::Owned<cublasHandle_t> open_cublas(const Context& context) {
  cublasHandle_t opened = nullptr;
  check(cublas().create(&opened));
  cuda_libs::Owned<cublasHandle_t> handle(opened, cublas().destroy);
  check(cublas().set_stream(opened, context.stream()));
  return handle;
}

}  // namespace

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
