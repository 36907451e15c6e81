// Dense blocks whose parts off the diagonal have a low rank. A block is halved recursively down to 32 rows,
// and each part off the diagonal keeps its singular values above a share of the block's Frobenius norm.
//
// All vectors of a solve lie in one array, so a block is stored together with the places of its input and its
// output.
#pragma once

#include <span>
#include <vector>

#include "solvers/base/complex.hpp"
#include "solvers/runtime/buffer.hpp"

namespace heptad {

template <class T, class V>
class CompressedBlocks {
 public:
  // A product keeps its intermediate values in the array, from `spare` on.
  CompressedBlocks(int size, double share, Count spare) : size_(size), share_(share), spare_(spare) {}

  void add(std::span<const T> block, Count input, Count output);

  // Moves the blocks to the back end, and returns the length that the array needs.
  Count finish(Context& context);

  // Sets each output to the block times its input, or subtracts that.
  void apply(Context& context, V* vectors, bool subtracts) const;

  // Consecutive entries of a row, and the place of the first value that they multiply.
  struct Run {
    Count first;
    Count input;
    int length;
  };

  struct OutputRow {
    Count output;
    Count first_run;
    int runs;
  };

 private:
  struct Pass {
    std::vector<OutputRow> rows;
    Buffer<OutputRow> stored;
  };

  struct Part {
    int first_row;
    int rows;
    int first_column;
    int columns;
  };

  using RunsByRow = std::vector<std::vector<Run>>;

  void add_part(std::span<const T> block, const Part& part, Count input, double least, RunsByRow& runs);
  Run run_of(const T* values, int length, Count input);
  void add_row(Pass& pass, Count output, std::span<const Run> runs);

  int size_;
  double share_;
  Count spare_;
  std::vector<T> values_;
  std::vector<Run> runs_;
  Buffer<T> stored_values_;
  Buffer<Run> stored_runs_;
  Pass projection_;  // from the inputs to the coefficients of the singular vectors
  Pass expansion_;
};

}  // namespace heptad
