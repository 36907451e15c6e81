// Stubs for a build without CUDA, in which no context is on a GPU.
#include "heptad/errors.hpp"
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

}  // namespace heptad
