// Block CSR, and the hybrid that leaves scattered entries in plain CSR. A block is stored by columns, so the
// threads of its rows read consecutive values. Blocks at the end of the matrix are padded.
#include "solvers/runtime/for_each.hpp"
#include "solvers/runtime/team.hpp"
#include "solvers/spmv/format_selector.hpp"

namespace heptad {
namespace {

struct BlocksView {
  int cols;
  const int* starts;
  const int* columns;  // block columns
  const double* values;
};

template <int size>
double row_times(int row, BlocksView a, const double* x) {
  double sum = 0;
  for (int block = a.starts[row / size]; block < a.starts[row / size + 1]; ++block) {
    double partial = 0;
    const double* const values = a.values + Count{block} * size * size + row % size;
    for (int j = 0; j < size; ++j)
      partial += values[j * size] * x[std::min(a.columns[block] * size + j, a.cols - 1)];
    sum += partial;
  }
  return sum;
}

#ifdef __CUDACC__
// This many threads stride through one row, so that a warp reads longer contiguous runs.
template <int size>
constexpr int team_size = size < 4 ? 2 : 4;

template <int size>
__global__ void multiply_by_teams(int rows, BlocksView a, bool add, const double* __restrict__ x, double* y) {
  const Team team = Team::of(team_size<size>);
  const auto row = static_cast<int>((Count{blockIdx.x} * blockDim.x + threadIdx.x) / team_size<size>);
  if (row >= rows) return;
  const int first = a.starts[row / size];
  const int width = (a.starts[row / size + 1] - first) * size;
  const double* const values = a.values + Count{first} * size * size + row % size;
  double sum = 0;
  for (int j = team.member; j < width; j += team_size<size>) {
    sum += values[Count{j} * size] * x[min(a.columns[first + j / size] * size + j % size, a.cols - 1)];
  }
  sum = team.total(sum);
  if (team.member == 0) y[row] = add ? y[row] + sum : sum;
}
#endif

template <int size = 2>
void multiply(Context& context, int block_size, int rows, const BlocksView& a, bool add, const double* x,
              double* y) {
  if constexpr (size < largest_block) {
    if (size < block_size) return multiply<size + 1>(context, block_size, rows, a, add, x, y);
  }
#ifdef __CUDACC__
  if (context.on_gpu()) {
    const auto blocks = static_cast<unsigned>(divide_up<Count>(Count{rows} * team_size<size>, 256));
    multiply_by_teams<size><<<blocks, 256, 0, context.stream()>>>(rows, a, add, x, y);
    return device::check_launch();
  }
#endif
#pragma omp parallel for schedule(static) if (rows >= domain::threaded_size)
  for (int row = 0; row < rows; ++row) y[row] = (add ? y[row] : 0) + row_times<size>(row, a, x);
}

struct HybridMatrix {
  HostCsr blocks;
  HostCsr remainder;
};

// Scatters a row's entries into the blocks from `first_block` on, or else into the remainder.
void scatter_row(const HostCsr& matrix, int row, int size, int first_block, HybridMatrix& hybrid) {
  auto& [blocks, remainder] = hybrid;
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

HybridMatrix split(const HostCsr& matrix, int size, int least_entries) {
  HybridMatrix hybrid;
  HostCsr& blocks = hybrid.blocks;
  blocks.cols = hybrid.remainder.cols = matrix.cols;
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
    scatter_row(matrix, row, size, blocks.starts[row / size], hybrid);
  }
  return hybrid;
}

class Blocked final : public Product {
 public:
  Blocked(Context& context, const HybridMatrix& hybrid, int size)
      : rows_(hybrid.remainder.rows()), size_(size), blocks_(context, hybrid.blocks) {
    if (hybrid.remainder.entries() == 0) return;
    remainder_ = Csr(context, hybrid.remainder);
    remainder_product_ = make_csr(context, hybrid.remainder.starts, remainder_);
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
