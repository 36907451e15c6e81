// CSR, divided into pieces with about equal numbers of entries: runs of whole rows, or segments of one long
// row. A GPU block streams its piece into shared memory, and sums the rows there.
#include "solvers/runtime/for_each.hpp"
#include "solvers/runtime/team.hpp"
#include "solvers/spmv/product.hpp"

namespace heptad {
namespace {

constexpr int piece_entries = 1024;

struct alignas(16) Piece {
  int row;   // the first row; for a segment, its row's index in `long_rows`
  int rows;  // 0 for a segment of a long row
  int first;
  int last;
};

// A row that is too long for one piece. Its segments are consecutive pieces.
struct LongRow {
  int row;
  int first_piece;
  int pieces;
  unsigned arrivals = 0;
};

struct Pieces {
  const Piece* pieces;
  LongRow* long_rows;
  double* partials;  // the partial sum of each piece
};

HEPTAD_KERNEL void add_partials(const LongRow& row, const volatile double* partials, double* y) {
  double sum = 0;
  for (int n = 0; n < row.pieces; ++n) sum += partials[row.first_piece + n];
  y[row.row] = sum;
}

#ifdef __CUDACC__
// The last segment of a long row to finish adds all the partial sums, in their order.
__device__ void store_partial(double sum, LongRow& row, double* partials, double* y) {
  partials[blockIdx.x] = sum;
  __threadfence();
  if (atomicInc(&row.arrivals, row.pieces - 1) + 1 < row.pieces) return;
  __threadfence();
  add_partials(row, partials, y);
}

constexpr int piece_threads = 256;

__global__ void __launch_bounds__(piece_threads)
    multiply_pieces(CsrView a, Pieces p, const double* __restrict__ x, double* y) {
  constexpr int each = piece_entries / piece_threads;
  __shared__ double products[piece_entries + piece_entries / 16];
  const auto product = [&](int n) -> double& { return products[n + n / 16]; };  // avoids bank conflicts
  const Piece piece = p.pieces[blockIdx.x];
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
    return piece.rows == 0 ? row * size : a.starts[piece.row + min(row, rows)] - piece.first;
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
    if (team.member == 0 && piece.rows > 0) y[piece.row + row] = sum;
    if (team.member == 0 && piece.rows == 0) store_partial(sum, p.long_rows[piece.row], p.partials, y);
    row += piece_threads >> team_bits;
    if (row >= rows) break;
    from = bound(row);
    to = bound(row + 1);
  }
}
#endif

void multiply_piece(CsrView a, Piece piece, const double* x, double& partial, double* y) {
  for (int row = piece.row; row < piece.row + piece.rows; ++row) y[row] = a.times(row, x);
  if (piece.rows > 0) return;
  double sum = 0;
  for (int n = piece.first; n < piece.last; ++n) sum += a.values[n] * x[a.columns[n]];
  partial = sum;
}

class CsrProduct final : public Product {
 public:
  CsrProduct(Context& context, const std::vector<int>& starts, const Csr& stored) : stored_(stored) {
    std::vector<Piece> pieces;
    std::vector<LongRow> long_rows;
    for (int row = 0; row < stored.rows();) {
      int end = row;
      while (end < stored.rows() && end - row < piece_entries &&
             starts[end + 1] - starts[row] <= piece_entries)
        ++end;
      if (end > row) {
        pieces.push_back({row, end - row, starts[row], starts[end]});
        row = end;
        continue;
      }
      const int length = starts[row + 1] - starts[row];
      const auto number = static_cast<int>(long_rows.size());
      long_rows.push_back({row, static_cast<int>(pieces.size()), divide_up(length, piece_entries)});
      for (int done = 0; done < length; done += piece_entries) {
        pieces.push_back(
            {number, 0, starts[row] + done, starts[row] + std::min(length, done + piece_entries)});
      }
      ++row;
    }
    pieces_ = Buffer<Piece>(context, pieces);
    long_rows_ = Buffer<LongRow>(context, long_rows);
    partials_ = Buffer<double>(context, pieces_.size());
  }

  void apply([[maybe_unused]] Context& context, const double* x, double* y) override {
    const Pieces p{pieces_.data(), long_rows_.data(), partials_.data()};
#ifdef __CUDACC__
    if (context.on_gpu()) {
      multiply_pieces<<<static_cast<unsigned>(pieces_.size()), piece_threads, 0, context.stream()>>>(
          stored_.in(), p, x, y);
      return device::check_launch();
    }
#endif
#pragma omp parallel for schedule(static) if (pieces_.size() > 32)
    for (Count n = 0; n < pieces_.size(); ++n) multiply_piece(stored_.in(), p.pieces[n], x, p.partials[n], y);
    for (Count n = 0; n < long_rows_.size(); ++n) add_partials(p.long_rows[n], p.partials, y);
  }

  Storage storage() const override {
    return {stored_.entries(), stored_.entries() + stored_.starts.size() + 4 * pieces_.size()};
  }

 private:
  const Csr& stored_;
  Buffer<Piece> pieces_;
  Buffer<LongRow> long_rows_;
  Buffer<double> partials_;
};

}  // namespace

std::unique_ptr<Product> make_csr(Context& context, const std::vector<int>& starts, const Csr& stored) {
  return std::make_unique<CsrProduct>(context, starts, stored);
}

}  // namespace heptad
