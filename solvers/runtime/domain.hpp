// A loop runs over a Box or a CellList, whose kernel takes an Index, or a Count, whose kernel takes a flat
// position. A GPU thread takes one point. A CPU thread vectorises runs, which are pieces of rows.
#pragma once

#include <algorithm>

#include "solvers/base/box.hpp"

namespace heptad {

// Cells in the back end's memory.
struct CellList {
  const Index* cells;
  Count size;
};

// Flat positions that each take microseconds, so that even a few are worth the CPU's threads.
struct Tasks {
  Count size;
};

// The host's threads share a box in blocks of whole rows along x. The blocks depend on the box alone, so
// results that are kept for each block do not depend on the threads.
inline int count_row_blocks(const Box& box) {
  return static_cast<int>(std::min(box.first_layer(0).size(), divide_up<Count>(box.size(), 1 << 16)));
}

// Calls `visit` with the first cell of each row and its block. Within a block, the rows come in order.
template <class Visit>
void visit_rows_in_blocks(const Box& box, Visit visit) {
  const Box rows = box.first_layer(0);
  const int blocks = count_row_blocks(box);
#pragma omp parallel for schedule(dynamic) if (blocks > 1)
  for (int block = 0; block < blocks; ++block) {
    for (Count row = rows.size() * block / blocks; row < rows.size() * (block + 1) / blocks; ++row)
      visit(rows.cell(static_cast<unsigned>(row)), block);
  }
}

}  // namespace heptad

namespace heptad::domain {

inline constexpr int longest_run = 1024;

// Below this many points, waking the other threads costs more than it saves.
inline constexpr Count threaded_size = 8192;

HEPTAD_KERNEL Count size(Box box) { return box.size(); }
HEPTAD_KERNEL Count size(Count count) { return count; }
HEPTAD_KERNEL Count size(CellList list) { return list.size; }

HEPTAD_KERNEL Count size(Tasks tasks) { return tasks.size; }

HEPTAD_KERNEL Count point(Tasks /*tasks*/, Count n) { return n; }
HEPTAD_KERNEL Index point(Box box, Count n) { return box.cell(static_cast<unsigned>(n)); }
HEPTAD_KERNEL Count point(Count /*count*/, Count n) { return n; }
HEPTAD_KERNEL Index point(CellList list, Count n) { return list.cells[n]; }

template <class Point>
struct Run {
  Point first;
  int length;
};

inline Index point(Run<Index> run, int n) { return {run.first.i + n, run.first.j, run.first.k}; }
inline Count point(Run<Count> run, int n) { return run.first + n; }
inline Index point(Run<const Index*> run, int n) { return run.first[n]; }

inline Box run_box(Box box) { return box.with(0, 0, divide_up(box.extent(0), longest_run)); }
inline Count run_count(Box box) { return run_box(box).size(); }
inline Count run_count(Count count) { return divide_up<Count>(count, longest_run); }
inline Count run_count(CellList list) { return run_count(list.size); }

inline Run<Index> run(Box box, Count n) {
  Index first = point(run_box(box), n);
  first.i = box.lo.i + first.i * longest_run;
  return {first, std::min(longest_run, box.hi.i - first.i)};
}

inline Run<Count> run(Count count, Count n) {
  return {n * longest_run, static_cast<int>(std::min<Count>(longest_run, count - n * longest_run))};
}

inline Run<const Index*> run(CellList list, Count n) {
  return {list.cells + n * longest_run, run(list.size, n).length};
}

}  // namespace heptad::domain
