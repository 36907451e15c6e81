#include "solvers/spmv/format_selector.hpp"

#include <fmt/format.h>

#include "heptad/errors.hpp"

namespace heptad {
namespace {

// Finds the block size that stores the fewest bytes. With `remainder`, blocks too sparse to pay stay in CSR.
Blocking best_blocking(const HostCsr& matrix, bool remainder) {
  constexpr int sample_entries = 200'000;
  std::optional<Blocking> best;
  std::vector<BlockEntries> blocks;
  for (int size = 2; size <= largest_block; ++size) {
    const auto break_even = static_cast<int>(Storage{size * size, 1}.bytes() / Storage{1, 1}.bytes());
    Blocking found{size, remainder ? break_even + 1 : 1};
    const int block_rows = divide_up(matrix.rows(), size);
    const int stride = (matrix.entries() / sample_entries) | 1;
    Count entries = 0;
    for (int row = std::min(stride, block_rows) / 2; row < block_rows; row += stride) {
      list_blocks(matrix, size, row, blocks);
      for (const BlockEntries& block : blocks) {
        entries += block.entries;
        block.entries >= found.least_entries ? ++found.blocks : found.remainder += block.entries;
      }
    }
    if (entries == 0) found.remainder = entries = 1;
    found.blocks = found.blocks * matrix.entries() / entries;
    found.remainder = found.remainder * matrix.entries() / entries;
    if (!best || found.storage().bytes() < best->storage().bytes()) best = found;
  }
  return *best;
}

}  // namespace

std::vector<Count> slice_starts(const HostCsr& matrix, int height) {
  std::vector<Count> starts{0};
  for (Count first = 0; first < matrix.rows(); first += height) {
    int width = 0;
    for (Count row = first; row < std::min<Count>(first + height, matrix.rows()); ++row) {
      width = std::max(width, matrix.starts[row + 1] - matrix.starts[row]);
    }
    starts.push_back(starts.back() + Count{width} * height);
  }
  return starts;
}

void list_blocks(const HostCsr& matrix, int block_size, int block_row, std::vector<BlockEntries>& blocks) {
  const int first_row = block_row * block_size;
  const int rows = std::min(block_size, matrix.rows() - first_row);
  std::array<int, largest_block> next{};
  std::copy_n(&matrix.starts[first_row], rows, next.begin());
  const auto column_at = [&](int r) {
    return next[r] < matrix.starts[first_row + r + 1] ? matrix.columns[next[r]] : matrix.cols;
  };
  for (blocks.clear();;) {
    int lowest = matrix.cols;
    for (int r = 0; r < rows; ++r) lowest = std::min(lowest, column_at(r));
    if (lowest == matrix.cols) return;
    BlockEntries& block = blocks.emplace_back(BlockEntries{lowest / block_size, 0});
    const Count end = std::min<Count>(Count{block.column + 1} * block_size, matrix.cols);
    for (int r = 0; r < rows; ++r) {
      for (; column_at(r) < end; ++next[r]) ++block.entries;
    }
  }
}

FormatSelector::FormatSelector(const HostCsr& matrix)
    : matrix_(matrix),
      grid_(recognise_grid(matrix)),
      whole_(best_blocking(matrix, false)),
      partial_(best_blocking(matrix, true)) {}

double FormatSelector::values_per_entry(Format format) const {
  Count values = matrix_.entries();
  if (format == Format::ellpack) values = slice_starts(matrix_, matrix_.rows()).back();
  if (format == Format::sliced_ellpack) values = slice_starts(matrix_, slice_height).back();
  if (format == Format::block_csr) values = whole_.storage().values;
  return static_cast<double>(values) / std::max(matrix_.entries(), 1);
}

std::optional<std::string> FormatSelector::objection(Format format) const {
  constexpr double most_padding = 4.5;
  constexpr double few_values = 1e6;
  if (format == Format::stencil && !grid_) return "the matrix is not a symmetric 7-point grid";
  const double padding = values_per_entry(format);
  if (padding <= most_padding || padding * matrix_.entries() <= few_values) return std::nullopt;
  return fmt::format("it would store {:.0f} values for each entry", padding);
}

// The thresholds come from `heptad bench spmv` on an H100: CSR saturates the memory, and blocks reach 75 %.
FormatChoice FormatSelector::choose(Backend backend) const {
  if (grid_) {
    const Index size = grid_->box.hi;
    return {Format::stencil, fmt::format("it is a symmetric {} x {} x {} grid, which needs no indices",
                                         size.i, size.j, size.k)};
  }
  const bool gpu = backend == Backend::cuda;
  if (gpu && matrix_.rows() < 50'000)
    return {Format::csr, "it has too few rows for another format to fill a GPU"};

  const double entries = std::max(matrix_.entries(), 1);
  for (const auto& [format, blocking] : {std::pair{Format::block_csr, whole_}, {Format::hybrid, partial_}}) {
    const double share = static_cast<double>(blocking.storage().bytes()) / (Storage{1, 1}.bytes() * entries);
    const bool costly_remainder =
        gpu && blocking.remainder > 0 && (blocking.size < 4 || blocking.remainder > 0.03 * entries);
    if (blocking.blocks == 0 || share > 0.73 || costly_remainder) continue;
    return {format, fmt::format("with {0} x {0} blocks it takes {1:.0f} % of the bytes of CSR", blocking.size,
                                100 * share)};
  }
  if (gpu && entries <= 8.0 * matrix_.rows() && values_per_entry(Format::sliced_ellpack) <= 1.02) {
    return {Format::sliced_ellpack, "its rows are short and of similar length"};
  }
  return {Format::csr, gpu ? "it has no grid, no dense blocks, and long or uneven rows"
                           : "it has no grid and no dense blocks"};
}

std::unique_ptr<Product> FormatSelector::convert(Context& context, Format format, const Csr& stored) const {
  if (const auto reason = objection(format))
    throw InputError(fmt::format("the format {} cannot be used: {}", name_of(format), *reason));
  switch (format) {
    case Format::coo:
      return make_coo(context, matrix_);
    case Format::ellpack:
      return make_sliced(context, matrix_, divide_up(matrix_.rows(), slice_height) * slice_height);
    case Format::sliced_ellpack:
      return make_sliced(context, matrix_, slice_height);
    case Format::block_csr:
      return make_blocked(context, matrix_, whole_.size, 1);
    case Format::hybrid:
      return make_blocked(context, matrix_, partial_.size, partial_.least_entries);
    case Format::stencil:
      return make_stencil(context, *grid_);
    default:
      return make_csr(context, matrix_.starts, stored);
  }
}

}  // namespace heptad
