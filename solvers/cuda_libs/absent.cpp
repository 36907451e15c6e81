// Stubs for a build without CUDA, in which no context is on a GPU.
#include "heptad/errors.hpp"
#include "solvers/blocks/dense_algebra.hpp"
#include "solvers/cuda_libs/cublas.hpp"
#include "solvers/fft/transform.hpp"
#include "solvers/separable/dense.hpp"
#include "solvers/sparse/incomplete_factor.hpp"
#include "solvers/spmv/product.hpp"

namespace heptad {
namespace {

[[noreturn]] void refuse() { throw MachineError("this build has no CUDA"); }

}  // namespace

std::unique_ptr<IncompleteFactor> make_cusparse_factor(Context& /*context*/, const Csr& /*matrix*/,
                                                       const FactorOptions& /*options*/) {
  refuse();
}
std::unique_ptr<Product> make_cusparse_product(Context& /*context*/, const Csr& /*matrix*/) { refuse(); }
std::unique_ptr<Transform> make_cufft_transform(Context& /*context*/, const Layout& /*layout*/) { refuse(); }
Multiplier make_cublas_multiplier(Context& /*context*/) { refuse(); }
std::function<void(double*)> make_cublas_substitution(Context& /*context*/, int /*size*/,
                                                      const double* /*by_columns*/) {
  refuse();
}
std::function<void()> make_cublas_batch_solve(Context& /*context*/, int /*size*/, int /*count*/,
                                              float* /*blocks*/, float* /*vectors*/) {
  refuse();
}
std::vector<double> diagonalise_on_gpu(Context& /*context*/, int /*size*/, std::span<double> /*blocks*/) {
  refuse();
}

template <class T>
std::unique_ptr<DenseAlgebra<T>> make_gpu_algebra(Context& /*context*/, int /*size*/, int /*most*/) {
  refuse();
}
template std::unique_ptr<DenseAlgebra<double>> make_gpu_algebra(Context&, int, int);
template std::unique_ptr<DenseAlgebra<Complex>> make_gpu_algebra(Context&, int, int);

}  // namespace heptad
