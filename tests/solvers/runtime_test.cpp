#include <omp.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "heptad/errors.hpp"
#include "solvers/stencil/stencil_solver.hpp"
#include "solvers/testing/random_stencil.hpp"
#include "tests/backends.hpp"

namespace heptad {
namespace {

class Runtime : public OnEachBackend {};
INSTANTIATE_TEST_SUITE_P(On, Runtime, each_backend(), backend_label);

TEST(ControlGroup, HasTheLowestLimitOnItsPathInEitherVersion) {
  const std::filesystem::path root =
      std::filesystem::path(testing::TempDir()) / ("heptad_" + std::to_string(getpid()));
  const auto write = [&](const std::string& name, const char* text) {
    create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  };
  write("sys/fs/cgroup/slurm/job_7/memory.max", "4000\n");
  write("sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n");
  write("sys/fs/cgroup/slurm/job_8/memory.max", "10\n");
  write("proc/self/cgroup", "0::/slurm/job_7/step_0\n");
  EXPECT_EQ(control_group_limit(root), 4000);
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9000\n");
  write("proc/self/cgroup", "5:cpu,cpuacct:/slurm/job_8\n4:memory:/docker/hidden\n0::/\n");
  EXPECT_EQ(control_group_limit(root), 9000);
  remove_all(root);
}

TEST(Box, NumbersTheCellsOfAGridBeyond32Bits) {
  const Box grid = box_of(3000, 2000, 1000);
  EXPECT_EQ(grid.cell_of_grid(grid.number({2999, 17, 998})), (Index{2999, 17, 998}));
}

TEST_P(Runtime, FieldsComeBackAsTheyWent) {
  std::mt19937_64 random(1);
  for (const Box& box : {box_of(1), box_of(7), box_of(1, 5), box_of(4, 1, 3), Box{{2, 3, 4}, {7, 5, 9}}}) {
    const auto values = random_values(box.size(), -1, 1, random);
    EXPECT_EQ(Field<>(context(), box, values).to_host(), values);
  }
}

TEST_P(Runtime, StencilProductEqualsCsr) {
  std::mt19937 random(2);
  const auto pick = [&](unsigned most) { return static_cast<int>(1 + random() % most); };
  for (unsigned trial = 0; trial < 40; ++trial) {
    const Box box = trial == 0 ? box_of(2500, 2, 3) : box_of(pick(9), pick(5), pick(4));
    const RandomStencil given(box, trial, {pick(2) == 1, pick(2) == 1, pick(2) == 1});
    StencilProblem problem(context(), given);
    problem.matrix.apply(context(), problem.b.data(), problem.x.data());
    std::vector<double> expected(box.size());
    given.csr().multiply(given.b, expected);
    EXPECT_LT(relative_error(problem.x.to_host(), expected), 1e-14) << "trial " << trial;
  }
}

TEST_P(Runtime, AllocationBeyondMemoryIsAMachineError) {
  EXPECT_THROW(Buffer<double>(context(), Count{1} << 50), MachineError);
  EXPECT_EQ(Buffer<double>(context(), 3).to_host(), std::vector<double>(3));
}

TEST_P(Runtime, OnlyOpenPhasesAreCharged) {
  Timers& timers = context().timers();
  Buffer<double> buffer(context(), 100000);
  for (int n = 0; n < 300; ++n) {
    const auto outer = timers.time(Phase::solve);
    buffer.clear();
    const auto inner = timers.time(Phase::assembly);
    buffer.clear();
  }
  EXPECT_GT(timers.seconds(Phase::solve), 0);
  EXPECT_GT(timers.seconds(Phase::assembly), 0);
  EXPECT_EQ(timers.seconds(Phase::output), 0);
}

TEST(Threads, DoNotChangeASingleBit) {
  const RandomStencil given(box_of(40, 31, 23), 3);
  const int threads_before = omp_get_max_threads();
  for (const auto kind : {PreconditionerKind::jacobi, PreconditionerKind::ilu0}) {
    std::vector<std::vector<double>> solutions;
    for (const int threads : {1, 3}) {
      omp_set_num_threads(threads);
      Context context(Backend::cpu);
      StencilProblem problem(context, given);
      StencilSolver solver(problem.matrix, {.preconditioner = kind});
      solver.factor(context);
      EXPECT_EQ(solver.solve(context, problem.b, problem.x, {1e-3}).status, SolveStatus::converged);
      solutions.push_back(problem.x.to_host());
    }
    EXPECT_EQ(solutions[0], solutions[1]);
  }
  omp_set_num_threads(threads_before);
}

}  // namespace
}  // namespace heptad
