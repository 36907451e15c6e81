// Block cyclic reduction of a sparse matrix that is block tridiagonal, with the blocks (L, D, U) in each
// plane. A level inverts D in its even planes. The odd ones become the next level, with
//   D - L D^-1 U - U D^-1 L,   and the couplings   -L D^-1 L   and   -U D^-1 U.
// The couplings of the first level stay sparse, so the factors are three dense blocks for each plane. No
// pivoting passes between planes, so the result needs refining: see solve_refined.
#pragma once

#include <array>
#include <map>

#include "solvers/blocks/compressed_blocks.hpp"
#include "solvers/blocks/dense_algebra.hpp"
#include "solvers/blocks/sparse_rows.hpp"
#include "solvers/krylov/preconditioner.hpp"

namespace heptad {

struct BlockLayout {
  int size = 1;            // the rows of a plane; the last may have fewer
  double compression = 0;  // see compressed_blocks.hpp; 0 keeps the blocks dense

  // The memory of the factors and of their work. With compression it is a guess.
  double bytes(Count rows, std::size_t of_an_entry) const;
};

// The matrix has entries of the type T, and vectors those of V.
template <class T, class V = T>
class BlockReduction final : public Preconditioner {
 public:
  // Refuses factors that the memory cannot hold.
  BlockReduction(Context& context, HostRows<T> matrix, BlockLayout layout);

  void factor(Context& context) override;
  void apply(Context& context, const double* r, double* z) override;

 private:
  // Even planes of a level, numbered among themselves.
  struct Planes {
    int level;
    int first;
    int end;

    int count() const { return std::max(end - first, 0); }
  };

  // The factors of an even plane are its blocks (row, column), with both counted from that plane: the inverse
  // of D at (0, 0), D^-1 L and D^-1 U at (0, -1) and (0, 1), and its neighbours' couplings to it at (-1, 0)
  // and (1, 0).
  using Role = std::pair<int, int>;

  int planes_at(int level) const { return planes_ >> level; }
  Planes all_of(int level) const { return {level, 0, divide_up(planes_at(level), 2)}; }
  Planes with_neighbours(Planes planes, Role role) const;
  Count first_row(const Planes& planes, int offset) const;
  Strided<T> blocks(Context& context, const Planes& planes, Role role);

  void eliminate(Context& context, const Planes& planes);
  void eliminate_depth_first(Context& context, int level, int plane);
  void compress(Context& context, const Planes& plane);
  void multiply(Context& context, int level, Role role, bool subtracts);

  // The vectors are the right-hand side, which the solve changes, and then the solution.
  Count input_of(Role role) const { return role == Role{0, 0} ? 0 : padded_; }
  Count output_of(Role role) const { return role.first == 0 ? padded_ : 0; }

  BlockLayout layout_;
  Count rows_;
  int planes_;
  Count padded_;   // the rows of all planes
  Count entries_;  // of a block
  int batch_;      // the most planes that are eliminated at once
  std::optional<SparseRows<T>> matrix_;
  std::optional<SparseRows<T>> transposed_;
  std::unique_ptr<DenseAlgebra<T>> algebra_;
  Buffer<T> spare_;
  Buffer<V> vectors_;

  Buffer<T> diagonals_;               // by plane, since a level changes them in place
  std::vector<Buffer<T>> couplings_;  // by level, as [plane][lower, upper]

  // With compression, a dense block exists only while it is at work.
  std::map<std::array<int, 3>, Buffer<T>> at_work_;
  std::map<std::pair<int, Role>, CompressedBlocks<T, V>> compressed_;  // by level
};

}  // namespace heptad
