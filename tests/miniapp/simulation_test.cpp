// A simulation as a caller drives it, with no console and no output folder.
#include "miniapp/driver/simulation.hpp"

#include <fmt/format.h>
#include <cmath>
#include <numbers>

#include "tests/miniapp/ranks/mpirun.hpp"

namespace heptad {
namespace {

// The exact temperature is exp(-t) cos(x).
constexpr const char* cooling_rod = R"yaml(model: heat
grid: {x: {from: 0, to: pi, cells: 200}}
materials: {metal: {conductivity: 1, density: 1, specific_heat: 1}}
initial: cos(x)
time: {end: 1, step: 0.01, damped_steps: 0}
results: {end: {probe: temperature, at: 0}}
output: {every: 0.25}
)yaml";

Case case_of(const Variant& variant) { return parse_case(variant.text, "case.yaml", variant.settings); }

std::vector<double> all_values(const Model& model) {
  std::vector<double> values;
  for (const NamedField& field : model.all_fields())
    values.insert(values.end(), field.values.begin(), field.values.end());
  return values;
}

class Driving : public OnEachBackend {};
INSTANTIATE_TEST_SUITE_P(On, Driving, each_backend(), backend_label);

TEST_P(Driving, StopsAtAnyTimeAndGivesFieldsAndResultsThere) {
  Simulation simulation(context(), parse_case(cooling_rod, "rod.yaml"));
  EXPECT_TRUE(std::isnan(simulation.results().front().value));
  for (const double t : {0.0137, 0.25, 0.2501, 0.6, 0.6, 1.0}) {
    simulation.advance_to(t);
    EXPECT_EQ(simulation.time(), t);
    EXPECT_NEAR(simulation.results().front().value, std::exp(-t), 1e-4) << t;
    const std::vector<double> field = simulation.field("temperature").values.to_host();
    ASSERT_EQ(field.size(), 200);
    EXPECT_NEAR(field[50], std::exp(-t) * std::cos(50.5 * std::numbers::pi / 200), 1e-4) << t;
  }
  EXPECT_THROW(simulation.advance_to(0.5), InputError);
  EXPECT_THROW(simulation.advance_to(2), InputError);
  EXPECT_THROW(simulation.field("pressure"), InputError);
}

TEST_P(Driving, StoppingOnItsStepsChangesNoBit) {
  Simulation whole(context(), parse_case(cooling_rod, "rod.yaml"));
  Simulation pieces(context(), parse_case(cooling_rod, "rod.yaml"));
  for (const double t : {0.03, 0.5, 0.77}) pieces.advance_to(t);
  EXPECT_EQ(pieces.run().summary.steps, 100);
  EXPECT_EQ(whole.run().summary.values.front(), pieces.results().front().value);
}

TEST_P(Driving, WorksOnTheCallersStream) {
  Context guest(GetParam(), {}, context().stream());
  EXPECT_EQ(guest.stream(), context().stream());
  Simulation simulation(guest, parse_case(cooling_rod, "rod.yaml"));
  simulation.advance_to(1);
  const CellField field = simulation.field("temperature");
  double first = 0;
  context().download(&first, field.values.data(), sizeof(first));
  EXPECT_NEAR(first, std::exp(-1.0), 1e-4);
}

TEST_P(Driving, AModelOutlivesItsCaseAndForgetsARejectedStep) {
  for (const Variant& variant : every_kind_of_state()) {
    SCOPED_TRACE(variant.name);
    const auto values_after = [&](bool tries_a_long_step) {
      const std::unique_ptr<Model> model = build_model(context(), case_of(variant));
      Transient& steps = *model->transient();
      for (int n = 0; n < 6; ++n) {
        if (tries_a_long_step && n % 2 == 1) {
          steps.allow_rejection();
          steps.advance(n * 0.01, 0.025);
          steps.reject_step();
        }
        steps.advance(n * 0.01, 0.01);
      }
      return all_values(*model);
    };
    // A solver may have changed its method for the long step, and then ends elsewhere within its tolerance.
    EXPECT_THAT(values_after(true),
                testing::Pointwise(testing::NanSensitiveDoubleNear(1e-8), values_after(false)));
  }
}

TEST_P(Driving, ADryRunCountsTheMemoryOfEveryModel) {
  const Arguments finer{"grid.x.cells=150", "grid.y.cells=120", "time.end=1e-5", "output.formats=[]"};
  for (Variant variant : every_kind_of_state()) {
    // The memory count is exact only for a named solver. For a general matrix it is an upper bound.
    if (std::string_view(variant.name) == "levels") continue;
    variant.settings.insert(variant.settings.end(), finer.begin(), finer.end());
    variant.settings.emplace_back("results={}");
    if (variant.text != small_shot) variant.settings.emplace_back("solver.preconditioner=jacobi");
    if (variant.text == block_in_a_stream) variant.settings.emplace_back("time.average_from=0");
    const Case the_case = case_of(variant);
    Context fresh(GetParam());
    const auto counted = static_cast<double>(memory_need(fresh, the_case).model_bytes);
    EXPECT_EQ(fresh.peak_bytes(), Context::scratch_bytes) << variant.name;
    const std::unique_ptr<Model> model = build_model(fresh, the_case);
    if (model->transient()->limit().error_order > 0) model->transient()->allow_rejection();
    model->transient()->advance(0, 1e-5);
    model->fields();
    // Cut cells are counted from a sample, at a usual size.
    EXPECT_NEAR(static_cast<double>(fresh.peak_bytes()) / counted, 1,
                variant.text == pin_in_a_duct ? 0.1 : 0.03)
        << variant.name;
  }
}

#ifdef H5_HAVE_PARALLEL
// Of three processes, two solve one case while the third solves another.
void solve_in_two_groups(Backend backend) {
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 1 ? 1 : 0, rank, &group);
  {
    const Communicator comm = Communicator::borrowing(MPI_Comm_c2f(group));
    EXPECT_EQ(comm.count(), rank == 1 ? 1 : 2);
    Context context(backend, comm);
    const double end = rank == 1 ? 0.5 : 1;
    Simulation simulation(context, parse_case(cooling_rod, "rod.yaml", {}, comm));
    simulation.advance_to(end);
    EXPECT_NEAR(simulation.results().front().value, std::exp(-end), 1e-4);
    EXPECT_EQ(simulation.field("temperature").box.size(), 200 / comm.count());
  }
  MPI_Finalize();
}

class CallersRanks : public RanksTest {};
INSTANTIATE_TEST_SUITE_P(On, CallersRanks, each_backend(), backend_label);

// The test starts itself again under mpirun.
TEST_P(CallersRanks, AreThoseOfItsCommunicator) {
  if (Launch::from_environment().count > 1) return solve_in_two_groups(GetParam());
  const testing::TestInfo& self = *testing::UnitTest::GetInstance()->current_test_info();
  Process ranks(
      {fmt::format("--gtest_filter={}.{}", self.test_suite_name(), self.name()), "--gtest_color=no"},
      scratch.path("log"), mpirun(3), std::filesystem::read_symlink("/proc/self/exe"));
  EXPECT_EQ(ranks.wait(), 0) << scratch.read("log");
  EXPECT_THAT(scratch.read("log"), testing::HasSubstr("PASSED  ] 1 test"));
}
#endif

}  // namespace
}  // namespace heptad
