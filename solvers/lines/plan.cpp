#include "solvers/lines/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <omp.h>

#include <bit>

#include "heptad/errors.hpp"
#include "solvers/lines/lines.hpp"
#include "solvers/runtime/device.hpp"
#include "solvers/runtime/domain.hpp"

namespace heptad {
namespace {

constexpr int warp = 32;
constexpr int shortest_to_share = 8;

std::size_t unit_row_bytes(const LineSet& set) {
  const std::size_t n = set.block_size();
  return (2 * n * n + n) * sizeof(double);
}

int power_of_two_within(Count n) {
  return static_cast<int>(std::bit_floor<std::uint64_t>(std::max<Count>(n, 1)));
}

// Splits a line into as few pieces as possible, all of equal size but the last.
void split_into_pieces(LinePlan& plan, int most_chunks) {
  const int chunks = divide_up(plan.set.length(), plan.rows);
  const int fewest = plan.method == LineMethod::partitioned ? 2 : 1;
  const int pieces = std::max(divide_up(chunks, most_chunks), fewest);
  plan.chunks = divide_up(chunks, pieces);
  plan.pieces = divide_up(chunks, plan.chunks);
}

Kernel kernel_for(const LineSet& set, LineMethod method) {
  if (!has_chunks(method)) return Kernel::levels;
  const bool small = set.box.size() <= (1 << 19) && set.length() <= (set.axis == 0 ? 2048 : 512);
  return set.block_size() == 1 && (small || set.length() < shortest_to_share) ? Kernel::short_chunks
                                                                              : Kernel::chunks;
}

KernelSize kernel_of(const LinePlan& plan) {
  const LineSet& set = plan.set;
  KernelSize kernel = size_of(plan.kernel, set.block_size(), set.bands == Bands::constant, set.axis);

  // A GPU with less shared memory gets smaller blocks.
  const std::size_t rows_shared =
      std::max(plan.arrays() * (has_chunks(plan.method) ? 1 : kernel.rows), rows_of_an_interface);
  const std::size_t bytes_of_a_thread = rows_shared * unit_row_bytes(set) + kernel.rows * sizeof(Needs);
  kernel.threads =
      std::min(kernel.threads, power_of_two_within(device::most_shared_bytes() / bytes_of_a_thread));
  return kernel;
}

// Interleaved lines are read a row at a time, and four lines fill a 32-byte sector.
int fewest_lines(const LineSet& set) {
  return set.axis == 0 ? 1 : std::min(4, power_of_two_within(set.box.extent(0)));
}

void share_among_blocks(LinePlan& plan) {
  const LineSet& set = plan.set;
  plan.kernel = kernel_for(set, plan.method);
  const bool is_short = plan.kernel == Kernel::short_chunks;
  const KernelSize kernel = kernel_of(plan);
  plan.rows = kernel.rows;

  // Small blocks hide each other's latency. Interleaved lines are best read sixteen at a time, a whole cache
  // line, even if that takes a cluster.
  constexpr int small_block = 128;
  const int best_chunks = set.axis == 0 ? std::min(small_block, kernel.threads) : kernel.threads / 16;
  const int most_chunks = kernel.threads / fewest_lines(set);
  const int in_largest_cluster = divide_up(divide_up(set.length(), plan.rows), device::largest_cluster());
  const bool widen =
      plan.method == LineMethod::thomas_pcr && set.axis != 0 && set.bands != Bands::constant && !is_short;
  if (plan.method == LineMethod::partitioned) {
    split_into_pieces(plan, best_chunks);
  } else {
    split_into_pieces(plan, widen ? std::clamp(in_largest_cluster, best_chunks, most_chunks) : most_chunks);
  }

  constexpr int enough_blocks = 256;
  const int threads = set.axis == 0 ? std::min(small_block, kernel.threads) : kernel.threads;
  const Count lines = std::min<Count>(threads / plan.chunks, set.count() * plan.pieces / enough_blocks);
  plan.width =
      std::max({power_of_two_within(lines), fewest_lines(set), warp / power_of_two_within(plan.chunks)});

  // A block consists of whole warps.
  const int multiple = divide_up(warp, plan.width);
  plan.chunks = divide_up(plan.chunks, multiple) * multiple;
  plan.pieces = divide_up(set.length(), plan.piece_rows());
}

void share_among_threads(LinePlan& plan) {
  const LineSet& set = plan.set;
  if (plan.method != LineMethod::thomas) {
    constexpr int piece_rows = 1024;
    plan.rows = has_chunks(plan.method) ? 16 : 1;
    split_into_pieces(plan, (plan.method == LineMethod::thomas_pcr ? 4 : 1) * piece_rows / plan.rows);
    plan.width = divide_up(piece_rows, plan.piece_rows());
  } else if (set.axis == 0) {
    plan.width = static_cast<int>(std::min<Count>(cpu_lanes, set.count()));
  } else {
    // A bundle is up to a page wide, but its eliminated rows must fit in a few megabytes, and there must be
    // enough bundles for many threads.
    const Count wide = std::min<Count>((1 << 18) / set.length(), set.count() / 16);
    plan.width =
        std::min(static_cast<int>(std::clamp<Count>(wide / cpu_lanes, 2, 64)) * cpu_lanes, set.box.extent(0));
  }
  const int threads = set.box.size() < domain::threaded_size ? 1 : omp_get_max_threads();
  plan.workers = static_cast<int>(std::min<Count>(threads, plan.bundles()));
}

LineMethod chosen(const LineSet& set, Backend backend) {
  if (backend == Backend::cuda) {
    const bool alone = set.length() < shortest_to_share && set.bands != Bands::constant;
    // Blocks are too large to share between threads for free, so a thread takes a whole line if that fills
    // the GPU.
    const bool fills = set.block_size() > 2 && set.axis != 0 && set.count() >= 16384;
    return alone || fills ? LineMethod::thomas : LineMethod::thomas_pcr;
  }
  // Pieces cost several times the work, which only idle threads can repay.
  const bool idle = set.length() >= 65536 && 8 * set.count() <= omp_get_max_threads();
  return idle ? LineMethod::partitioned : LineMethod::thomas;
}

LineMethod method_of_factors(Backend backend) {
  return backend == Backend::cuda ? LineMethod::thomas_pcr : LineMethod::thomas;
}

LinePlan plan_in_rows(const LineSet& set, LineMethod method, Backend backend) {
  LinePlan plan{set, method == LineMethod::automatic ? chosen(set, backend) : method, backend};
  if (backend == Backend::cpu) {
    share_among_threads(plan);
  } else if (plan.method == LineMethod::thomas) {
    plan.width = thomas_threads;
  } else {
    share_among_blocks(plan);
  }
  const bool may_cluster = backend == Backend::cuda && set.bands != Bands::constant;
  if (plan.in_clusters() && plan.pieces > (may_cluster ? device::largest_cluster() : 1))
    return plan_in_rows(set, LineMethod::partitioned, backend);
  return plan;
}

}  // namespace

Count LinePlan::bundles() const {
  if (backend == Backend::cpu && method == LineMethod::thomas && set.axis != 0)
    return set.count() / set.box.extent(0) * divide_up(set.box.extent(0), width);
  return divide_up<Count>(set.count(), width) * pieces;
}

Count LinePlan::parts() const { return bundles() * (backend == Backend::cuda ? chunks * width / warp : 1); }

std::size_t LinePlan::reduced_bytes() const {
  const std::size_t of_a_piece =
      rows_of_an_interface * unit_row_bytes(set) + set.block_size() * sizeof(double);
  return in_two_passes() ? set.count() * pieces * of_a_piece : 0;
}

std::size_t LinePlan::bytes_of_a_worker() const {
  constexpr std::size_t cache_line = 64;
  std::size_t bytes = unit_row_bytes(set) * (arrays() * array_rows() + piece_rows());
  if (method == LineMethod::thomas) {
    // The count of values per row must match EliminatedRows.
    const std::size_t n = set.block_size();
    const std::size_t values = set.bands == Bands::constant ? 1 : n + (set.periodic ? 2 : 1) * n * n;
    const Count lanes = backend == Backend::cuda ? set.count() : width;
    bytes = values * sizeof(double) * lanes * (set.length() + 1);
  }
  // A GPU thread keeps a piece, or the last row of a whole line, in registers.
  if (backend == Backend::cuda && (method != LineMethod::thomas || set.length() == 1)) bytes = 0;
  return divide_up(bytes, cache_line) * cache_line;
}

std::size_t LinePlan::work_bytes() const {
  return reduced_bytes() +
         std::max(workers * bytes_of_a_worker(), in_two_passes() ? reduced_plan().work_bytes() : 0);
}

LinePlan LinePlan::reduced_plan() const {
  return plan_in_rows(
      {box_of(pieces, static_cast<int>(set.count())), 0, set.periodic, set.bands, {}, set.block},
      backend == Backend::cuda ? LineMethod::thomas_pcr : LineMethod::thomas, backend);
}

LinePlan plan_lines(LineSet set, LineMethod method, Backend backend) {
  if (set.is_distributed()) return {set, LineMethod::partitioned, backend};
  if (set.bands == Bands::five && set.periodic) throw InputError("pentadiagonal lines cannot be periodic");
  if (set.block_size() > 1 && doubles_recursively(method))
    throw InputError("rd and cr_rd solve only tridiagonal lines of numbers; leave `solver.lines` out");
  if (set.bands == Bands::five || set.bands == Bands::seven)
    set.box = set.box.with(set.axis, 0, divide_up(set.length(), set.block_size()));
  const bool has_levels = set.bands != Bands::blocks && set.block_size() < 4;
  if (!has_levels && (method == LineMethod::cr || method == LineMethod::pcr || method == LineMethod::cr_pcr))
    method = LineMethod::thomas_pcr;
  return plan_in_rows(set, method, backend);
}

bool can_be_factored(const LineSet& set, LineMethod method, Backend backend) {
  // The factors of a few long lines take more memory than their rows would.
  if (set.length() > 4096 && set.count() < 64) return false;
  const LineSet constant{set.box, set.axis, set.periodic, Bands::constant};
  return plan_lines(constant, method, backend).method == method_of_factors(backend);
}

std::string method_names(const std::vector<LineSet>& sets, LineMethod method, Backend backend) {
  std::vector<std::string_view> names;
  for (const LineSet& set : sets) {
    const char* name = name_of(plan_lines(set, method, backend).method);
    if (std::ranges::count(names, name) == 0) names.emplace_back(name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::vector<LineMethod> methods_for(const LineSet& set, Backend backend) {
  std::vector<LineMethod> methods;
  for (std::size_t n = 1; n < line_method_names.size(); ++n) {
    const auto method = static_cast<LineMethod>(n);
    if (set.block_size() > 1 && doubles_recursively(method)) continue;
    if (set.bands == Bands::constant && method != method_of_factors(backend)) continue;
    if (plan_lines(set, method, backend).method == method) methods.push_back(method);
  }
  return methods;
}

}  // namespace heptad
