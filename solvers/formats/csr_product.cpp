// Compressed rows, cut into pieces of about equal numbers of entries: runs of whole rows, or parts of one
// long row. A GPU block streams its piece into shared memory, whatever the rows' lengths, and sums the rows
// there.
#include "solvers/formats/product.hpp"
#include "solvers/runtime/for_each.hpp"
#include "solvers/runtime/team.hpp"

namespace heptad {
namespace {

constexpr int piece_entries = 1024;

struct alignas(16) Piece {
  int first_row;
  int rows;  // 0 for a part of a row
  int first;
  int last;
};

// Its parts are consecutive pieces.
struct LongRow {
  int row;
  int first_piece;
  int pieces;
};

HEPTAD_KERNEL void add_parts(Count n, const LongRow* long_rows, const double* parts, double* y) {
  const LongRow row = long_rows[n];
  double sum = 0;
  for (int part = 0; part < row.pieces; ++part) sum += parts[row.first_piece + part];
  y[row.row] = sum;
}

#ifdef __CUDACC__
constexpr int piece_threads = 128;

__global__ void __launch_bounds__(piece_threads)
    multiply_pieces(CsrView a, const Piece* pieces, const double* __restrict__ x, double* parts, double* y) {
  constexpr int each = piece_entries / piece_threads;
  __shared__ double products[piece_entries + piece_entries / 16];
  const auto product = [&](int n) -> double& { return products[n + n / 16]; };  // against bank conflicts
  const Piece piece = pieces[blockIdx.x];
  const int size = piece.last - piece.first;
  const int thread = static_cast<int>(threadIdx.x);

  int columns[each];
  double values[each];
  for (int k = 0, n = thread; k < each; ++k, n += piece_threads) {
    columns[k] = n < size ? __ldcs(a.columns + piece.first + n) : 0;
    values[k] = n < size ? __ldcs(a.values + piece.first + n) : 0;
  }
  const int rows = max(piece.rows, 1);
  const int team_bits = min(5, max(0, __clz(rows - 1) - __clz(piece_threads - 1)));
  const Team team = Team::of(1 << team_bits);
  const auto bound = [&](int row) {
    return piece.rows == 0 ? row * size : a.starts[piece.first_row + min(row, rows)] - piece.first;
  };
  int row = thread >> team_bits;
  int from = bound(row);
  int to = bound(row + 1);
  for (int k = 0; k < each; ++k) values[k] *= x[columns[k]];
  for (int k = 0; k < each; ++k) product(thread + k * piece_threads) = values[k];
  __syncthreads();

  while (row < rows) {
    double sum = 0;
    for (int n = from + team.member; n < to; n += team.size) sum += product(n);
    sum = team.total(sum);
    if (team.member == 0) (piece.rows == 0 ? parts[blockIdx.x] : y[piece.first_row + row]) = sum;
    row += piece_threads >> team_bits;
    if (row >= rows) break;
    from = bound(row);
    to = bound(row + 1);
  }
}
#endif

void multiply_piece(CsrView a, Piece piece, const double* x, double& part, double* y) {
  for (int row = piece.first_row; row < piece.first_row + piece.rows; ++row) y[row] = a.times(row, x);
  if (piece.rows > 0) return;
  double sum = 0;
  for (int n = piece.first; n < piece.last; ++n) sum += a.values[n] * x[a.columns[n]];
  part = sum;
}

class CsrProduct final : public Product {
 public:
  CsrProduct(Context& context, const HostCsr& matrix, const Csr& stored) : stored_(stored) {
    std::vector<Piece> pieces;
    std::vector<LongRow> long_rows;
    const std::vector<int>& starts = matrix.starts;
    for (int row = 0; row < matrix.rows();) {
      int end = row;
      while (end < matrix.rows() && end - row < piece_entries &&
             starts[end + 1] - starts[row] <= piece_entries)
        ++end;
      if (end > row) {
        pieces.push_back({row, end - row, starts[row], starts[end]});
        row = end;
        continue;
      }
      const int length = starts[row + 1] - starts[row];
      long_rows.push_back({row, static_cast<int>(pieces.size()), divide_up(length, piece_entries)});
      for (int done = 0; done < length; done += piece_entries) {
        pieces.push_back({row, 0, starts[row] + done, starts[row] + std::min(length, done + piece_entries)});
      }
      ++row;
    }
    pieces_ = Buffer<Piece>(context, pieces);
    long_rows_ = Buffer<LongRow>(context, long_rows);
    parts_ = Buffer<double>(context, pieces_.size());
  }

  void apply(Context& context, const double* x, double* y) override {
    multiply(context, x, y);
    for_each<add_parts>(context, long_rows_.size(), long_rows_.data(), parts_.data(), y);
  }

  Storage storage() const override {
    return {stored_.entries(), stored_.entries() + stored_.starts.size() + 4 * pieces_.size()};
  }

 private:
  void multiply([[maybe_unused]] Context& context, const double* x, double* y) {
#ifdef __CUDACC__
    if (context.on_gpu()) {
      multiply_pieces<<<static_cast<unsigned>(pieces_.size()), piece_threads, 0, context.stream()>>>(
          stored_.in(), pieces_.data(), x, parts_.data(), y);
      return device::check_launch();
    }
#endif
#pragma omp parallel for schedule(static) if (pieces_.size() > 32)
    for (Count n = 0; n < pieces_.size(); ++n)
      multiply_piece(stored_.in(), pieces_.data()[n], x, parts_.data()[n], y);
  }

  const Csr& stored_;
  Buffer<Piece> pieces_;
  Buffer<LongRow> long_rows_;
  Buffer<double> parts_;
};

}  // namespace

std::unique_ptr<Product> make_csr(Context& context, const HostCsr& matrix, const Csr& stored) {
  return std::make_unique<CsrProduct>(context, matrix, stored);
}

}  // namespace heptad
