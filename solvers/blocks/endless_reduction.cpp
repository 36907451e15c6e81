#include "solvers/blocks/endless_reduction.hpp"

#include "solvers/blocks/dense_algebra.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

template <class T>
HEPTAD_KERNEL Sum sum_of_moduli(Count n, const T* block) {
  const double modulus = rough_modulus(block[n]);
  return {modulus};
}

template <class T>
HEPTAD_KERNEL void add_entry(Count n, double factor, const T* term, double kept, T* sum) {
  sum[n] = kept * sum[n] + factor * term[n];
}

// Square blocks of one size on the back end.
template <class T>
class Squares {
 public:
  Squares(Context& context, int size)
      : context_(context), size_(size), algebra_(make_dense_algebra<T>(context, size, 1)), spare_(zero()) {}

  Buffer<T> zero() const { return {context_, Count{size_} * size_}; }

  void set(const HostRows<T>& rows, Buffer<T>& block) {
    const SparseRows<T> sparse(context_, rows);
    block.clear();
    for_each<fill_diagonal_row<T>>(context_, box_of(size_), sparse.in(), size_, Count{0},
                                   Strided<T>{block.data()});
    context_.synchronize();
  }
  void copy(const Buffer<T>& from, Buffer<T>& to) {
    context_.copy(to.data(), from.data(), to.size() * sizeof(T));
  }
  void add(double factor, const Buffer<T>& term, double kept, Buffer<T>& sum) {
    for_each<add_entry<T>>(context_, sum.size(), factor, term.data(), kept, sum.data());
  }
  void scale(double factor, Buffer<T>& block) { add(0, block, factor, block); }
  void invert(Buffer<T>& block) { algebra_->invert(1, view(block), view(spare_)); }

  // c = factor a b + kept c. If nothing is kept, c may be a or b.
  void multiply(double factor, Buffer<T>& a, Buffer<T>& b, double kept, Buffer<T>& c) {
    algebra_->multiply(1, factor, view(a), view(b), kept, view(kept == 0 ? spare_ : c));
    if (kept == 0) std::swap(spare_, c);
  }
  double norm(const Buffer<T>& block) {
    return reduce<sum_of_moduli<T>>(context_, block.size(), block.data())[0];
  }

 private:
  static Strided<T> view(Buffer<T>& block) { return {block.data(), block.size()}; }

  Context& context_;
  int size_;
  std::unique_ptr<DenseAlgebra<T>> algebra_;
  Buffer<T> spare_;
};

}  // namespace

template <class T>
std::optional<EndlessInverse<T>> invert_endless(Context& context, const EndlessMatrix<T>& matrix) {
  constexpr int most_steps = 80;
  const int size = matrix.first.rows();
  require_bytes(context, endless_bytes(size, sizeof(T)));
  const auto timed = context.timers().time(Phase::factorization);
  Squares<T> squares(context, size);
  Buffer<T> lower = squares.zero();
  Buffer<T> diagonal = squares.zero();
  Buffer<T> upper = squares.zero();
  Buffer<T> lost = squares.zero();  // the sum of U D^-1 L
  Buffer<T> inverse = squares.zero();
  Buffer<T> to_lower = squares.zero();
  Buffer<T> to_upper = squares.zero();
  squares.set(matrix.lower, lower);
  squares.set(matrix.diagonal, diagonal);
  squares.set(matrix.upper, upper);
  const double scale = squares.norm(diagonal);

  EndlessInverse<T> found;
  for (;; ++found.steps) {
    const std::array norms{squares.norm(lower), squares.norm(upper), squares.norm(diagonal)};
    if (!std::isfinite(norms[0] + norms[1] + norms[2]) || found.steps == most_steps) return std::nullopt;
    if (norms[0] / norms[2] * norms[1] <= std::numeric_limits<double>::epsilon() * scale) break;
    // Only the products of L and U matter, so one is not left to overflow while the other vanishes.
    const double balance = std::exp2((std::ilogb(norms[1]) - std::ilogb(norms[0])) / 2.0);
    squares.scale(balance, lower);
    squares.scale(1 / balance, upper);
    squares.copy(diagonal, inverse);
    squares.invert(inverse);
    squares.multiply(1, inverse, lower, 0, to_lower);
    squares.multiply(1, inverse, upper, 0, to_upper);
    squares.multiply(1, upper, to_lower, 0, inverse);
    squares.add(1, inverse, 1, lost);
    squares.add(-1, inverse, 1, diagonal);
    squares.multiply(-1, lower, to_upper, 1, diagonal);
    squares.multiply(-1, lower, to_lower, 0, lower);
    squares.multiply(-1, upper, to_upper, 0, upper);
  }

  // What the planes beyond take from a diagonal block must reproduce itself:  lost = U (D - lost)^-1 L.
  squares.set(matrix.lower, lower);
  squares.set(matrix.diagonal, inverse);
  squares.set(matrix.upper, upper);
  squares.add(-1, lost, 1, inverse);
  squares.invert(inverse);
  squares.multiply(1, inverse, lower, 0, to_lower);
  squares.copy(lost, diagonal);
  squares.multiply(-1, upper, to_lower, 1, diagonal);
  found.residual = squares.norm(diagonal) / scale;

  squares.set(matrix.first, inverse);
  squares.add(-1, lost, 1, inverse);
  squares.invert(inverse);
  if (!std::isfinite(found.residual + squares.norm(inverse))) return std::nullopt;
  found.corner = inverse.to_host();
  return found;
}

template std::optional<EndlessInverse<double>> invert_endless(Context&, const EndlessMatrix<double>&);
template std::optional<EndlessInverse<Complex>> invert_endless(Context&, const EndlessMatrix<Complex>&);

}  // namespace heptad
