#include "solvers/blocks/block_reduction.hpp"

#include <omp.h>

#include "solvers/blocks/row_products.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad {
namespace {

constexpr double most_batch_bytes = 1 << 29;

// Planes at equal distances, by their first rows.
struct PlaneRows {
  Count first;
  Count stride;

  HEPTAD_KERNEL Count operator[](Count n) const { return first + n * stride; }
};

// In the kernels of blocks, i is the column, j the row and k the block.
template <class T>
HEPTAD_KERNEL void times_sparse(Index c, int size, Strided<T> left, RowsView<T> transposed, PlaneRows rows,
                                PlaneRows columns, Strided<T> product) {
  const Count row = Count{c.j} * size;
  product[c.k][row + c.i] =
      transposed.times(columns[c.k] + c.i, left[c.k] + row, rows[c.k], rows[c.k] + size);
}

template <class T>
HEPTAD_KERNEL void subtract_sparse_times(Index c, int size, RowsView<T> matrix, PlaneRows rows,
                                         PlaneRows columns, Strided<T> right, bool is_new,
                                         Strided<T> result) {
  T& entry = result[c.k][Count{c.j} * size + c.i];
  entry = (is_new ? T{} : entry) -
          matrix.times(rows[c.k] + c.j, right[c.k] + c.i, columns[c.k], columns[c.k] + size, size);
}

template <class T, class V>
HEPTAD_KERNEL void multiply_dense_row(Count thread, int team_size, int size, Strided<T> blocks, Strided<V> x,
                                      bool subtracts, Strided<V> y) {
  const Team team = Team::of(team_size);
  const auto row = static_cast<unsigned>(thread / team_size);
  const unsigned block = row / size;
  const V sum =
      total_of(team, share_of_product(team, blocks[block] + Count{row % size} * size, x[block], size));
  V& result = y[block][row % size];
  if (team.member == 0) result = subtracts ? result - sum : sum;
}

// The rows of the odd planes lose their couplings to the even ones. Those of the even planes take their
// couplings to the odd.
template <class T, class V>
HEPTAD_KERNEL void couple_first_level(Count row, RowsView<T> matrix, int size, int parity, const V* x,
                                      V* rhs) {
  const Count first = row - static_cast<unsigned>(row) % size;
  if (static_cast<int>(static_cast<unsigned>(row) / size % 2) != parity) return;
  const V coupled = matrix.times(row, x, 0, first) + matrix.times(row, x + first + size, first + size);
  rhs[row] = parity == 1 ? rhs[row] - coupled : coupled;
}

}  // namespace

double BlockLayout::bytes(Count rows, std::size_t of_an_entry) const {
  constexpr double usual_rank = 16;
  const double planes = std::ceil(static_cast<double>(rows) / size);
  const double block = static_cast<double>(of_an_entry) * size * size;
  const double of_vectors = 600.0 * planes * size;
  if (compression == 0)
    return of_vectors + 3 * planes * block +
           1.3 * std::min(planes * block / 2, std::max(block, most_batch_bytes));
  const double kept = std::min((32 + 2 * usual_rank * std::log2(std::max(size / 32.0, 1.0))) / size, 1.0);
  return of_vectors + block * (3 * planes * kept + 3 * std::log2(planes) + 6);
}

template <class T, class V>
BlockReduction<T, V>::BlockReduction(Context& context, HostRows<T> matrix, BlockLayout layout)
    : layout_(layout),
      rows_(matrix.rows()),
      planes_(divide_up(matrix.rows(), layout.size)),
      padded_(Count{planes_} * layout.size),
      entries_(Count{layout.size} * layout.size) {
  const auto timed = context.timers().time(Phase::assembly);
  require_bytes(context, layout.bytes(rows_, sizeof(T)));
  // The CPU's threads take as many blocks as stay in their caches.
  const auto block_bytes = static_cast<double>(entries_ * sizeof(T));
  const double bytes = context.on_gpu()
                           ? most_batch_bytes
                           : std::min(omp_get_max_threads() * std::max(block_bytes, 2e5), most_batch_bytes);
  batch_ = layout.compression > 0
               ? 1
               : static_cast<int>(std::clamp<double>(bytes / block_bytes, 1, std::min(all_of(0).end, 32768)));
  while (matrix.rows() < padded_) {
    matrix.add(matrix.rows(), T{1});
    matrix.end_row();
  }
  matrix_.emplace(context, matrix);
  transposed_.emplace(context, matrix.transposed());
  algebra_ = make_dense_algebra<T>(context, layout.size, batch_);
  spare_ = Buffer<T>(context, batch_ * entries_);
  if (layout.compression > 0) return;
  vectors_ = Buffer<V>(context, 2 * padded_);
  diagonals_ = Buffer<T>(context, planes_ * entries_);
  couplings_.emplace_back();
  for (int level = 1; planes_at(level) > 1; ++level)
    couplings_.emplace_back(context, 2 * entries_ * planes_at(level));
}

template <class T, class V>
auto BlockReduction<T, V>::with_neighbours(Planes planes, Role role) const -> Planes {
  if (std::min(role.first, role.second) < 0) planes.first = std::max(planes.first, 1);
  if (std::max(role.first, role.second) > 0) planes.end = std::min(planes.end, planes_at(planes.level) / 2);
  return planes;
}

template <class T, class V>
Count BlockReduction<T, V>::first_row(const Planes& planes, int offset) const {
  return ((Count{2 * planes.first + offset + 1} << planes.level) - 1) * layout_.size;
}

// The block between two neighbours of an even plane is a coupling of the next level.
template <class T, class V>
Strided<T> BlockReduction<T, V>::blocks(Context& context, const Planes& planes, Role role) {
  const auto [row, column] = role;
  const bool is_next = std::abs(row - column) == 2;
  const int level = planes.level + (is_next ? 1 : 0);
  const int plane = is_next ? planes.first + (row - 1) / 2 : 2 * planes.first + row;
  const int side = column > row ? 1 : 0;
  const Count first = first_row(planes, row);
  if (layout_.compression == 0 && row == column)
    return {diagonals_.data() + first * layout_.size, (2 * entries_) << level};
  if (layout_.compression == 0)
    return {couplings_[level].data() + (2 * plane + side) * entries_, (is_next ? 2 : 4) * entries_};

  const std::array key =
      row == column ? std::array{0, static_cast<int>(first), 0} : std::array{level, plane, side};
  const auto [found, is_new] = at_work_.try_emplace(key, context, entries_);
  const Strided<T> block{found->second.data(), entries_};
  if (is_new && row == column)
    for_each<fill_diagonal_row<T>>(context, box_of(layout_.size), matrix_->in(), layout_.size, first, block);
  return block;
}

template <class T, class V>
void BlockReduction<T, V>::eliminate(Context& context, const Planes& planes) {
  const int size = layout_.size;
  const Strided<T> spare{spare_.data(), entries_};
  const auto rows_of = [&](const Planes& some, int offset) {
    return PlaneRows{first_row(some, offset), Count{2} * size};
  };
  algebra_->invert(planes.count(), blocks(context, planes, {0, 0}), spare);
  for (const int column : {-1, 1}) {
    const Planes coupled = with_neighbours(planes, {0, column});
    if (coupled.count() == 0) continue;
    const Box all = box_of(size, size, coupled.count());
    const Strided<T> inverses = blocks(context, coupled, {0, 0});
    if (planes.level == 0) {
      for_each<times_sparse<T>>(context, all, size, inverses, transposed_->in(), rows_of(coupled, 0),
                                rows_of(coupled, column), spare);
    } else {
      algebra_->multiply(coupled.count(), 1, inverses, blocks(context, coupled, {0, column}), 0, spare);
      for_each<copy_entry<T>>(context, all, size, spare, blocks(context, coupled, {0, column}));
    }
    for (const int row : {-1, 1}) {
      const Planes both = with_neighbours(coupled, {row, 0});
      if (both.count() == 0) continue;
      const Strided<T> right = spare.from(both.first - coupled.first);
      const Strided<T> result = blocks(context, both, {row, column});
      if (planes.level == 0) {
        for_each<subtract_sparse_times<T>>(context, box_of(size, size, both.count()), size, matrix_->in(),
                                           rows_of(both, row), rows_of(both, 0), right, row != column,
                                           result);
      } else {
        algebra_->multiply(both.count(), -1, blocks(context, both, {row, 0}), right, row == column ? 1 : 0,
                           result);
      }
    }
  }
  context.poll();
}

// A plane waits only for the planes between its two neighbours.
template <class T, class V>
void BlockReduction<T, V>::eliminate_depth_first(Context& context, int level, int plane) {
  for (int below = 2 * plane; level > 0 && below < 2 * plane + 2; ++below) {
    if (Count{2} * below << (level - 1) < planes_) eliminate_depth_first(context, level - 1, below);
  }
  if (plane >= all_of(level).end) return;
  eliminate(context, {level, plane, plane + 1});
  compress(context, {level, plane, plane + 1});
}

template <class T, class V>
void BlockReduction<T, V>::compress(Context& context, const Planes& plane) {
  std::vector<T> block(entries_);
  for (const Role& role : {Role{0, 0}, {0, -1}, {0, 1}, {-1, 0}, {1, 0}}) {
    if (with_neighbours(plane, role).count() == 0 || (plane.level == 0 && role != Role{0, 0})) continue;
    const T* const dense = blocks(context, plane, role).data;
    context.download(block.data(), dense, entries_ * sizeof(T));
    std::erase_if(at_work_, [&](const auto& entry) { return entry.second.data() == dense; });
    compressed_.try_emplace({plane.level, role}, layout_.size, layout_.compression, 2 * padded_)
        .first->second.add(block, input_of(role) + first_row(plane, role.second),
                           output_of(role) + first_row(plane, role.first));
  }
}

template <class T, class V>
void BlockReduction<T, V>::factor(Context& context) {
  const auto timed = context.timers().time(Phase::factorization);
  if (layout_.compression > 0) {
    compressed_.clear();
    eliminate_depth_first(context, std::bit_width<unsigned>(planes_) - 1, 0);
    Count length = 0;
    for (auto& [key, blocks] : compressed_) length = std::max(length, blocks.finish(context));
    vectors_ = Buffer<V>(context, length);
    return;
  }
  diagonals_.clear();
  for_each<fill_diagonal_row<T>>(context, box_of(layout_.size, planes_), matrix_->in(), layout_.size,
                                 Count{0}, Strided<T>{diagonals_.data(), entries_});
  for (int level = 0; planes_at(level) > 0; ++level) {
    for (int first = 0; first < all_of(level).end; first += batch_)
      eliminate(context, {level, first, std::min(first + batch_, all_of(level).end)});
  }
}

template <class T, class V>
void BlockReduction<T, V>::multiply(Context& context, int level, Role role, bool subtracts) {
  const Planes planes = with_neighbours(all_of(level), role);
  if (planes.count() == 0) return;
  if (layout_.compression > 0)
    return compressed_.at({level, role}).apply(context, vectors_.data(), subtracts);
  const int size = layout_.size;
  const int team_size = team_for_rows(context, size);
  const auto pieces = [&](Count vector, int offset) {
    return Strided<V>{vectors_.data() + vector + first_row(planes, offset), Count{2} * size << level};
  };
  for_each<multiply_dense_row<T, V>>(context, Tasks{Count{planes.count()} * size * team_size}, team_size,
                                     size, blocks(context, planes, role), pieces(input_of(role), role.second),
                                     subtracts, pieces(output_of(role), role.first));
}

template <class T, class V>
void BlockReduction<T, V>::apply(Context& context, const double* r, double* z) {
  V* const rhs = vectors_.data();
  V* const x = rhs + padded_;
  context.copy(rhs, r, rows_ * sizeof(V));
  if (padded_ > rows_) context.fill(rhs + rows_, 0, (padded_ - rows_) * sizeof(V));
  multiply(context, 0, {0, 0}, false);
  for_each<couple_first_level<T, V>>(context, padded_, matrix_->in(), layout_.size, 1, x, rhs);
  int level = 1;
  for (; planes_at(level) > 0; ++level) {
    multiply(context, level, {0, 0}, false);
    for (const int row : {-1, 1}) multiply(context, level, {row, 0}, true);
  }
  while (--level > 0) {
    for (const int column : {-1, 1}) multiply(context, level, {0, column}, true);
  }
  for_each<couple_first_level<T, V>>(context, padded_, matrix_->in(), layout_.size, 0, x, rhs);
  multiply(context, 0, {0, 0}, true);
  context.copy(z, x, rows_ * sizeof(V));
}

template class BlockReduction<double>;
template class BlockReduction<double, Complex>;
template class BlockReduction<Complex>;

}  // namespace heptad
