// Products and inverses of many dense square blocks of one size, which are stored by rows in the back end's
// memory. T is double or Complex.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "solvers/base/box.hpp"
#include "solvers/base/complex.hpp"
#include "solvers/runtime/context.hpp"

namespace heptad {

// Blocks, or pieces of a vector, at equal distances.
template <class T>
struct Strided {
  T* data = nullptr;
  Count stride = 0;

  HEPTAD_KERNEL T* operator[](Count n) const { return data + n * stride; }
  Strided from(Count n) const { return {(*this)[n], stride}; }
};

// In this kernel, i is the column, j the row and k the block.
template <class T>
HEPTAD_KERNEL void copy_entry(Index c, int size, Strided<T> from, Strided<T> to) {
  to[c.k][Count{c.j} * size + c.i] = from[c.k][Count{c.j} * size + c.i];
}

template <class T>
class DenseAlgebra {
 public:
  DenseAlgebra() = default;
  DenseAlgebra(const DenseAlgebra&) = delete;
  DenseAlgebra& operator=(const DenseAlgebra&) = delete;
  virtual ~DenseAlgebra() = default;

  // c = alpha a b + beta c, where beta is 0 or 1.
  virtual void multiply(int count, double alpha, Strided<T> a, Strided<T> b, double beta, Strided<T> c) = 0;

  // Inverts in place, with partial pivoting. A singular block gives huge numbers or none.
  virtual void invert(int count, Strided<T> blocks, Strided<T> spare) = 0;
};

template <class T>
std::unique_ptr<DenseAlgebra<T>> make_host_algebra(int size);

// `most` is the largest count of blocks in one call.
template <class T>
std::unique_ptr<DenseAlgebra<T>> make_gpu_algebra(Context& context, int size, int most);

template <class T>
std::unique_ptr<DenseAlgebra<T>> make_dense_algebra(Context& context, int size, int most) {
  return context.on_gpu() ? make_gpu_algebra<T>(context, size, most) : make_host_algebra<T>(size);
}

// These replace each symmetric block, on the host, by its eigenvectors as rows, and return the eigenvalues.
std::vector<double> diagonalise_on_host(int size, std::span<double> blocks);
std::vector<double> diagonalise_on_gpu(Context& context, int size, std::span<double> blocks);

// Refuses what the back end cannot hold, with the bytes needed.
void require_bytes(const Context& context, double bytes);

}  // namespace heptad
