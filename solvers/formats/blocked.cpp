// Block CSR, and the hybrid that leaves scattered entries in plain CSR. A block is stored by columns, so the
// threads of its rows read consecutive values. Blocks at the end of the matrix are padded.
#include "solvers/formats/survey.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad {
namespace {

struct BlocksView {
  int cols;
  const int* starts;
  const int* columns;  // of the blocks
  const double* values;
};

template <int size>
HEPTAD_KERNEL void multiply_row(Count row, BlocksView a, bool add, const double* x, double* y) {
  const int block_row = static_cast<int>(row) / size;
  const double* const values = a.values + static_cast<int>(row) % size;
  double sum = add ? y[row] : 0;
  for (int n = a.starts[block_row]; n < a.starts[block_row + 1]; ++n) {
    const int first = a.columns[n] * size;
    for (int c = 0; c < size; ++c)
      sum += values[(Count{n} * size + c) * size] * x[std::min(first + c, a.cols - 1)];
  }
  y[row] = sum;
}

template <int size = 2>
void multiply(Context& context, int block_size, Count rows, const BlocksView& a, bool add, const double* x,
              double* y) {
  if (size == block_size) return for_each<multiply_row<size>>(context, rows, a, add, x, y);
  if constexpr (size < largest_block) multiply<size + 1>(context, block_size, rows, a, add, x, y);
}

struct Parts {
  HostCsr blocks;
  HostCsr remainder;
};

// A row of the matrix goes into the blocks from `first_block` on, which are the last so far.
void share_out(const HostCsr& matrix, int row, int size, int first_block, Parts& parts) {
  auto& [blocks, remainder] = parts;
  int block = first_block;
  for (int n = matrix.starts[row]; n < matrix.starts[row + 1]; ++n) {
    const int column = matrix.columns[n];
    while (block < blocks.entries() && (Count{blocks.columns[block]} + 1) * size <= column) ++block;
    if (block < blocks.entries() && blocks.columns[block] * size <= column) {
      blocks.values[(Count{block} * size + column - blocks.columns[block] * size) * size + row % size] =
          matrix.values[n];
    } else {
      remainder.columns.push_back(column);
      remainder.values.push_back(matrix.values[n]);
    }
  }
  remainder.starts.push_back(static_cast<int>(remainder.columns.size()));
}

Parts split(const HostCsr& matrix, int size, int least_entries) {
  Parts parts;
  HostCsr& blocks = parts.blocks;
  blocks.cols = parts.remainder.cols = matrix.cols;
  std::vector<BlockEntries> found;
  for (int row = 0; row < matrix.rows(); ++row) {
    if (row % size == 0) {
      list_blocks(matrix, size, row / size, found);
      for (const BlockEntries& block : found) {
        if (block.entries >= least_entries) blocks.columns.push_back(block.column);
      }
      blocks.starts.push_back(static_cast<int>(blocks.columns.size()));
      blocks.values.resize(blocks.columns.size() * size * size);
    }
    share_out(matrix, row, size, blocks.starts[row / size], parts);
  }
  return parts;
}

class Blocked final : public Product {
 public:
  Blocked(Context& context, const Parts& parts, int size)
      : rows_(parts.remainder.rows()), size_(size), blocks_(context, parts.blocks) {
    if (parts.remainder.entries() == 0) return;
    remainder_ = Csr(context, parts.remainder);
    remainder_product_ = make_csr(context, parts.remainder, remainder_);
  }

  void apply(Context& context, const double* x, double* y) override {
    if (remainder_product_) remainder_product_->apply(context, x, y);
    if (remainder_product_ && blocks_.entries() == 0) return;
    const BlocksView a{blocks_.cols, blocks_.starts.data(), blocks_.columns.data(), blocks_.values.data()};
    multiply(context, size_, rows_, a, remainder_product_ != nullptr, x, y);
  }

  Storage storage() const override {
    const Storage rest = remainder_product_ ? remainder_product_->storage() : Storage{};
    return {blocks_.values.size() + rest.values, blocks_.starts.size() + blocks_.entries() + rest.indices};
  }

 private:
  int rows_;
  int size_;
  Csr blocks_;  // with a block of values for each entry
  Csr remainder_;
  std::unique_ptr<Product> remainder_product_;
};

}  // namespace

std::unique_ptr<Product> make_blocked(Context& context, const HostCsr& matrix, int block_size,
                                      int least_entries) {
  return std::make_unique<Blocked>(context, split(matrix, block_size, least_entries), block_size);
}

}  // namespace heptad
