// A LinePlan picks the method for a set of lines and divides the work, from their shape and the machine.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "solvers/base/box.hpp"
#include "solvers/lines/coefficients.hpp"
#include "solvers/lines/method.hpp"
#include "solvers/parallel/partition.hpp"
#include "solvers/runtime/context.hpp"

namespace heptad {

enum class Bands : std::uint8_t {
  three,
  constant,  // three, the same in every line
  five,      // never periodic
  seven,     // a periodic line needs six rows
  blocks     // three, of blocks
};

inline constexpr int largest_line_block = 8;

// A LineSet is all the lines of a box along one axis: contiguous along x, and interleaved along y and z.
struct LineSet {
  Box box;
  int axis = 0;
  bool periodic = false;
  Bands bands = Bands::three;
  AxisGroup axis_group{};  // the ranks that the lines span; `box` is this rank's share
  int block = 1;           // the rows of each of its blocks, from 2 to `largest_line_block`

  // The size of the blocks that the solver works with.
  int block_size() const {
    if (bands == Bands::five) return 2;
    if (bands == Bands::seven) return periodic ? 4 : 3;
    return block > largest_unrolled_block ? largest_line_block : block;
  }

  bool is_distributed() const { return axis_group.count > 1; }
  HEPTAD_KERNEL int length() const { return box.extent(axis); }
  HEPTAD_KERNEL Count count() const { return box.first_layer(axis).size(); }
  HEPTAD_KERNEL Index start(Count line) const {
    return box.first_layer(axis).cell(static_cast<unsigned>(line));
  }
};

inline LineSet lines_along(const Partition& partition, int axis) {
  return {partition.own(), axis, partition.wraps(axis), Bands::three, partition.axis_group(axis)};
}

HEPTAD_KERNEL bool has_chunks(LineMethod method) {
  return method == LineMethod::thomas_pcr || method == LineMethod::partitioned;
}
HEPTAD_KERNEL bool doubles_recursively(LineMethod method) {
  return method == LineMethod::rd || method == LineMethod::cr_rd;
}

// These GPU kernels solve pieces. `short_chunks` gives a thread fewer rows, for short lines and for problems
// so small that one thread's latency sets the time.
enum class Kernel : std::uint8_t { levels, chunks, short_chunks };

struct KernelSize {
  int rows;     // rows that a thread keeps in registers
  int threads;  // most threads per block
  int blocks;   // such blocks that fit in a multiprocessor's registers
};

// These sizes were tuned on an H100.
constexpr KernelSize size_of(Kernel kernel, int block_size, bool is_constant, int axis) {
  if (block_size > 2) return {2, 256, 1};
  if (kernel == Kernel::levels) return {2, 512, 1};
  if (block_size == 2) return {4, 512, 1};
  if (kernel == Kernel::short_chunks) return {4, 512, 1};
  if (is_constant) return {8, 512, 2};
  return axis == 0 ? KernelSize{8, 512, 1} : KernelSize{16, 256, 2};
}

// The CPU solves lines in lockstep, in groups of one cache line of doubles.
inline constexpr int cpu_lanes = 8;

// The threads of a GPU block, each of which eliminates a whole line.
inline constexpr int thomas_threads = 128;

// InterfaceRows has the size of this many UnitRows.
inline constexpr int rows_of_an_interface = 3;

struct LinePlan {
  LineSet set;        // with more than three bands, its box counts block rows
  LineMethod method;  // never `automatic`
  Backend backend;
  Kernel kernel = Kernel::levels;
  int rows = 1;     // rows per chunk
  int chunks = 1;   // chunks per piece; the last ones may be padding
  int pieces = 1;   // pieces per line
  int width = 1;    // lines that a GPU's block or a CPU thread takes at once
  int workers = 1;  // CPU threads

  HEPTAD_KERNEL int piece_rows() const { return rows * chunks; }

  HEPTAD_KERNEL bool in_clusters() const { return pieces > 1 && method == LineMethod::thomas_pcr; }
  HEPTAD_KERNEL bool in_two_passes() const { return pieces > 1 && !in_clusters(); }

  // A bundle is the work of a block or CPU thread: `width` lines, or one piece of each of them.
  Count bundles() const;

  Count parts() const;  // the partial sums that a solve writes

  // Eliminating a piece takes `arrays` arrays of `array_rows` UnitRows each.
  HEPTAD_KERNEL int arrays() const {
    if (method == LineMethod::cr) return 1;
    return doubles_recursively(method) ? 3 : 2;
  }
  HEPTAD_KERNEL int array_rows() const { return has_chunks(method) ? chunks : piece_rows(); }

  // With two passes, the work space begins with the reduced systems and their unknowns.
  std::size_t reduced_bytes() const;
  std::size_t bytes_of_a_worker() const;
  std::size_t work_bytes() const;

  LinePlan reduced_plan() const;
};

// Distributed lines always use `partitioned`. Constant bands must satisfy `can_be_factored`. A periodic line
// of five bands is an InputError, and so are `rd` and `cr_rd` with more than three. Stored blocks and
// periodic lines of seven bands take `thomas_pcr` in place of the other methods that work by levels.
LinePlan plan_lines(LineSet set, LineMethod method, Backend backend);

// Tells whether constant bands pay: each line is eliminated whole, and the lines are not few and long.
bool can_be_factored(const LineSet& set, LineMethod method, Backend backend);

// Names the methods that would solve the sets, as in "thomas, partitioned".
std::string method_names(const std::vector<LineSet>& sets, LineMethod method, Backend backend);

// Lists the methods that solve these lines themselves, without falling back on another.
std::vector<LineMethod> methods_for(const LineSet& set, Backend backend);

}  // namespace heptad
