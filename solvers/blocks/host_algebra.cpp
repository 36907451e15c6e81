// Products and inverses are Eigen's, which are about ten times as fast as those of Debian's default BLAS.
#include <omp.h>

#include <Eigen/LU>

#include "heptad/errors.hpp"
#include "solvers/blocks/dense_algebra.hpp"
#include "solvers/matrix/lapack.hpp"
#include "solvers/runtime/memory_shortage.hpp"

namespace heptad {
namespace {

// Eigen stores by columns, so it sees the transposes.
template <class T>
class HostAlgebra final : public DenseAlgebra<T> {
 public:
  explicit HostAlgebra(int size) : size_(size) {}

  void multiply(int count, double alpha, Strided<T> a, Strided<T> b, double beta, Strided<T> c) override {
    in_slices(count, [&](int n, int first, int columns) {
      Map product = slice(c[n], first, columns);
      if (beta == 0) product.setZero();
      product.noalias() += Scalar(alpha) * slice(b[n], 0, size_) * slice(a[n], first, columns);
    });
  }

  void invert(int count, Strided<T> blocks, Strided<T> spare) override {
    std::vector<Eigen::PermutationMatrix<Eigen::Dynamic>> orders(count);
#pragma omp parallel for schedule(static) if (count > 1 && is_worth_threads(count))
    for (int n = 0; n < count; ++n) {
      Map factors = slice(spare[n], 0, size_);
      factors = slice(blocks[n], 0, size_);
      orders[n] = Eigen::PartialPivLU<Eigen::Ref<Matrix>>(factors).permutationP();
    }
    in_slices(count, [&](int n, int first, int columns) {
      Map inverse = slice(blocks[n], first, columns);
      inverse.setZero();
      for (int column = 0; column < columns; ++column)
        inverse(orders[n].indices()[first + column], column) = 1;
      const Map factors = slice(spare[n], 0, size_);
      factors.template triangularView<Eigen::UnitLower>().solveInPlace(inverse);
      factors.template triangularView<Eigen::Upper>().solveInPlace(inverse);
    });
  }

 private:
  using Scalar = std::conditional_t<std::is_same_v<T, double>, double, std::complex<double>>;
  using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
  using Map = Eigen::Map<Matrix>;

  Map slice(T* block, int first, int columns) const {
    return {reinterpret_cast<Scalar*>(block) + Count{first} * size_, size_, columns};
  }

  bool is_worth_threads(int count) const { return count * std::pow(size_ + 4.0, 3) > 1e5; }

  // Few blocks are cut into slices of columns, so that all threads have work.
  template <class Work>
  void in_slices(int count, Work work) const {
    const int slices = std::clamp(omp_get_max_threads() / std::max(count, 1), 1, divide_up(size_, 32));
#pragma omp parallel for schedule(static) if (is_worth_threads(count))
    for (int task = 0; task < count * slices; ++task) {
      const int first = size_ * (task % slices) / slices;
      work(task / slices, first, size_ * (task % slices + 1) / slices - first);
    }
  }

  int size_;
};

}  // namespace

template <class T>
std::unique_ptr<DenseAlgebra<T>> make_host_algebra(int size) {
  return std::make_unique<HostAlgebra<T>>(size);
}

template std::unique_ptr<DenseAlgebra<double>> make_host_algebra(int);
template std::unique_ptr<DenseAlgebra<Complex>> make_host_algebra(int);

std::vector<double> diagonalise_on_host(int size, std::span<double> blocks) {
  std::vector<double> values(blocks.size() / size);
#pragma omp parallel for schedule(static) if (values.size() > 1024)
  for (std::size_t first = 0; first < values.size(); first += size) {
    const int work_size = 34 * size;
    std::vector<double> work(work_size);
    int info = 0;
    dsyev_("V", "U", &size, &blocks[first * size], &size, &values[first], work.data(), &work_size, &info, 1,
           1);
    if (info != 0) values[first] = std::nan("");
  }
  return values;
}

void require_bytes(const Context& context, double bytes) {
  const std::size_t available = context.available_bytes();
  if (bytes > static_cast<double>(available))
    throw MachineError(memory_shortage(context.on_gpu(), bytes, available));
}

}  // namespace heptad
