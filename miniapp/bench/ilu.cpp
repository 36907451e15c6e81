// ILU0-PCG on a stencil with random conductances: one application, one iteration, and a short solve from
// scratch.
#include <fmt/format.h>

#include "miniapp/bench/bench.hpp"
#include "miniapp/bench/peers.hpp"
#include "miniapp/bench/random_stencil.hpp"
#include "solvers/ilu/ilu0.hpp"
#include "solvers/krylov/stencil_solver.hpp"

namespace heptad {
namespace {

constexpr double error_allowed = 1e-10;

// A tolerance of 0 is never met, so these take exactly so many iterations.
constexpr StoppingRule short_solve{0, 10};
constexpr StoppingRule longer_solve{0, 30};

class PlainCsrPeer final : public IluPeer {
 public:
  PlainCsrPeer(const HostCsr& matrix, const std::vector<double>& b) : pcg_(matrix), b_(b), x_(b.size()) {}

  std::string name() const override { return "plain CSR, one thread"; }
  int set_up_ways() const override { return 1; }
  void set_up(int /*way*/) override { pcg_.factor(); }
  void apply() override { pcg_.apply(b_, x_); }
  void solve(const StoppingRule& rule) override { pcg_.solve(b_, x_, rule.tolerance, rule.max_iterations); }
  std::vector<double> x() const override { return x_; }

 private:
  PlainCsrPcg pcg_;
  const std::vector<double>& b_;
  std::vector<double> x_;
};

std::unique_ptr<IluPeer> make_peer([[maybe_unused]] Context& context, const HostCsr& matrix,
                                   const std::vector<double>& b) {
#ifdef HEPTAD_CUDA
  if (context.on_gpu()) return make_cusparse_ilu(context, matrix, b);
#endif
  return std::make_unique<PlainCsrPeer>(matrix, b);
}

class IluBench {
 public:
  IluBench(Context& context, const Box& box, double copy_rate)
      : context_(context),
        given_(box, 7),
        csr_(given_.csr()),
        problem_(context, given_),
        peer_(make_peer(context, csr_, given_.b)),
        size_(box.extent(2) == 1 ? fmt::format("{}x{}", box.extent(0), box.extent(1))
                                 : fmt::format("{}", box.extent(0))),
        ms_per_byte_a_cell_(static_cast<double>(box.size()) / copy_rate),
        repeats_(context.on_gpu() ? 9 : 3) {
    peer_->set_up(0);
  }

  // The floor is that of unscaled factors: three couplings, a pivot and two vectors in each of two sweeps.
  BenchRow apply() {
    Ilu0 ilu(context_, problem_.matrix);
    ilu.analyse(context_);
    ilu.factor(context_);
    const double ms = median_ms(
        context_, repeats_, [&] { ilu.solve_tiled(context_); },
        [&] { ilu.enter(context_, problem_.b.data()); });
    ilu.leave(context_, problem_.x.data());
    return row("apply", ms, median_ms(context_, repeats_, [&] { peer_->apply(); }), 96 * ms_per_byte_a_cell_);
  }

  // The difference between two solves, so that it includes the host's checks.
  BenchRow iteration() {
    StencilSolver solver(context_, problem_.matrix, PreconditionerKind::ilu0);
    solver.analyse(context_);
    solver.factor(context_);
    const auto per_iteration = [&](auto solve) {
      const double shorter = median_ms(context_, repeats_, [&] { solve(short_solve); });
      const double longer = median_ms(context_, repeats_, [&] { solve(longer_solve); });
      return (longer - shorter) / (longer_solve.max_iterations - short_solve.max_iterations);
    };
    const double ms = per_iteration([&](const StoppingRule& rule) { iterate(solver, rule); });
    return row("iteration", ms, per_iteration([&](const StoppingRule& rule) { peer_->solve(rule); }),
               152 * ms_per_byte_a_cell_);
  }

  BenchRow from_scratch() {
    StencilSolver solver(context_, problem_.matrix, PreconditionerKind::ilu0);
    const double ms = median_ms(context_, repeats_, [&] {
      solver.analyse(context_);
      solver.factor(context_);
      iterate(solver, short_solve);
    });
    double peer_ms = std::numeric_limits<double>::infinity();
    for (int way = 0; way < peer_->set_up_ways(); ++way) {
      peer_ms = std::min(peer_ms, median_ms(context_, 3, [&] {
                           peer_->set_up(way);
                           peer_->solve(short_solve);
                         }));
    }
    return row("short_solve", ms, peer_ms, std::nullopt);
  }

 private:
  // Its status says only that the iterations ran out. `row` judges the result.
  void iterate(StencilSolver& solver, const StoppingRule& rule) {
    static_cast<void>(solver.solve(context_, problem_.b, problem_.x, rule));
  }

  BenchRow row(const char* name, double ms, double peer_ms, std::optional<double> floor_ms) const {
    return {fmt::format("ilu.{}.{}", name, size_),
            ms,
            peer_->name(),
            peer_ms,
            floor_ms,
            relative_error(problem_.x.to_host(), peer_->x()),
            error_allowed};
  }

  Context& context_;
  RandomStencil given_;
  HostCsr csr_;
  StencilProblem problem_;
  std::unique_ptr<IluPeer> peer_;
  std::string size_;
  double ms_per_byte_a_cell_;
  int repeats_;
};

}  // namespace

std::vector<BenchRow> bench_ilu(Context& context, std::optional<int> size) {
  std::vector boxes{box_of(95, 95, 95), box_of(1024, 1024)};
  if (context.on_gpu()) boxes.insert(boxes.begin() + 1, box_of(256, 256, 256));
  if (size) boxes = {box_of(*size, *size, *size)};

  const double copy_rate = copy_bytes_per_ms(context);
  std::vector<BenchRow> rows;
  for (const Box& box : boxes) {
    const auto cells = static_cast<double>(box.size());
    require_memory(context, (context.on_gpu() ? 650 : 250) * cells, 150 * cells);
    IluBench bench(context, box, copy_rate);
    rows.push_back(bench.apply());
    rows.push_back(bench.iteration());
    rows.push_back(bench.from_scratch());
  }
  return rows;
}

}  // namespace heptad
