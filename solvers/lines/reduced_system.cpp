// Solves the reduced systems of the interface unknowns. One that is still too long is reduced again.
#include "solvers/lines/solve.hpp"

namespace heptad {
namespace {

template <class C>
struct ReducedLines : Lines<0, Row<C>, C> {
  ReducedSystem<C> reduced;
  int pieces;

  HEPTAD_KERNEL Row<C> row(Index c) const {
    const InterfaceRows<C>* const line = reduced.rows + Count{c.j} * pieces;
    return line[c.i].reduced_row(line[c.i + 1 == pieces ? 0 : c.i + 1]).whole();
  }
  HEPTAD_KERNEL void store(Index c, ValueOf<C> x) const { reduced.x[Count{c.j} * pieces + c.i] = x; }
};

}  // namespace

template <class C>
void solve_reduced([[maybe_unused]] Context& context, const LineJob& job) {
  const ReducedLines<C> lines{{}, ReducedSystem<C>(job), job.plan.pieces};
  LineJob inner = job;
  inner.plan = NumberedPlan(job.plan.reduced_plan());
  inner.work += job.plan.reduced_bytes();
#ifdef __CUDACC__
  if (context.on_gpu()) {
    if (inner.plan.in_two_passes()) {
      gpu_lines::pass_over_chunks(context, lines, inner, Pass::to_reduced);
      solve_reduced<C>(context, inner);
    }
    return gpu_lines::pass_over_chunks(context, lines, inner, Pass::to_solution);
  }
#endif
  cpu_lines::solve_by_thomas(lines, inner);
}

template void solve_reduced<double>(Context&, const LineJob&);
template void solve_reduced<Block<2>>(Context&, const LineJob&);
template void solve_reduced<Block<3>>(Context&, const LineJob&);
template void solve_reduced<Block<4>>(Context&, const LineJob&);
template void solve_reduced<Block<largest_line_block>>(Context&, const LineJob&);

}  // namespace heptad
