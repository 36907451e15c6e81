#include "miniapp/driver/time_loop.hpp"

#include <gmock/gmock.h>

#include <sstream>

#include "heptad/errors.hpp"
#include "miniapp/cli/console_observer.hpp"
#include "tests/scratch.hpp"

namespace heptad {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Pair;

// A model whose one result is the number of steps that it has taken.
struct StepCounter final : Model, Transient {
  struct Counts final : Quantities {
    explicit Counts(const StepCounter& counter) : model(counter) {}
    std::vector<std::string> field_names() const override { return {}; }
    void evaluate(int /*field*/, double /*t*/, double* /*values*/) override {}
    Measure at_points(int /*field*/, const Requests& /*requests*/) override { return {}; }
    Measure statistics(int /*field*/, std::optional<int> /*boundary*/) override { return {}; }
    Measure integral(const Formula& /*integrand*/) override { return {}; }
    Monitor own_result(const ResultRequest& /*request*/) override {
      return {1, [this](double /*t*/, double* record) { *record = model.steps.size(); }};
    }
    const StepCounter& model;
  };

  Transient* transient() override { return this; }
  void solve() override { warn("steady"); }
  StepLimit limit() const override { return step_limit; }

  void enqueue_step(double t, double dt) override {
    if (t >= fails_at) {
      warn("growing");
      throw NumericalError("diverged");
    }
    steps.emplace_back(t, dt);
  }

  double finish_step() override {
    if (++finished == found_wrong_at) throw NumericalError("wrong");
    return steps.back().second > longest_accepted ? 8 : 0.5;
  }

  void checkpoint(const Archive& archive) override {
    std::size_t count = steps.size();
    archive.number("steps", count);
    steps.resize(count);
  }

  std::unique_ptr<Quantities> quantities() override { return std::make_unique<Counts>(*this); }

  std::vector<NamedField> fields() const override {
    frames_after.push_back(steps.size());
    return {{"u", {0}}};
  }

  const SolverStats& stats() const override { return report; }

  SolverStats report;
  StepLimit step_limit{.queue_depth = 3};
  int finished = 0;
  int found_wrong_at = 0;
  double fails_at = 1e9;
  double longest_accepted = 1e9;
  std::vector<std::pair<double, double>> steps;
  mutable std::vector<std::size_t> frames_after;
};

class Loop : public testing::Test {
 protected:
  void run(const std::optional<Schedule>& schedule, bool with_frames = true, bool on_terminal = false) {
    Console console(out, err, on_terminal);
    ConsoleObserver observer(console);
    ResultRequest count;
    count.kind = ResultKind::named;
    Diagnostics diagnostics(context, model, {count});
    RunOutput output({scratch.path(), "", {"count"}, with_frames, false}, grid);
    TimeLoop loop(context, model, diagnostics, schedule, observer);
    loop.write_to(&output);
    loop.run();
  }

  Scratch scratch;
  Grid grid;
  StepCounter model;
  Context context{Backend::cpu};
  std::ostringstream out;
  std::ostringstream err;
};

TEST_F(Loop, WritesARowPerStepAndAFrameAtTheStartEachOutputTimeAndTheEnd) {
  run(Schedule({.end = 0.5, .step = 0.1}, 0.2));
  EXPECT_THAT(model.steps, ElementsAre(Pair(0, 0.1), Pair(0.1, 0.1), Pair(0.2, 0.1), Pair(0.3, 0.1),
                                       Pair(0.4, testing::DoubleEq(0.1))));
  EXPECT_THAT(model.frames_after, ElementsAre(0, 2, 4, 5));
  EXPECT_EQ(scratch.read("history.csv"), "time,count\n0.1,1\n0.2,2\n0.3,3\n0.4,4\n0.5,5\n");
}

TEST_F(Loop, WithoutOutputTimesWritesTheFirstAndLastFrame) {
  run(Schedule({.end = 3, .step = 1}, std::nullopt));
  EXPECT_THAT(model.frames_after, ElementsAre(0, 3));
}

TEST_F(Loop, ASteadyStateIsOneRowAndOneFrame) {
  run(std::nullopt);
  EXPECT_THAT(model.frames_after, ElementsAre(0));
  EXPECT_EQ(scratch.read("history.csv"), "time,count\n0,0\n");
  EXPECT_EQ(err.str(), "warning: steady\n");
}

TEST_F(Loop, WithoutFormatsNeverAsksForFields) {
  run(Schedule({.end = 3, .step = 1}, 1), false);
  EXPECT_EQ(model.steps.size(), 3);
  EXPECT_TRUE(model.frames_after.empty());
}

TEST_F(Loop, AFailureKeepsEarlierOutputAndTheLastWarning) {
  model.fails_at = 2;
  EXPECT_THROW(run(Schedule({.end = 5, .step = 1}, 1)), NumericalError);
  EXPECT_EQ(scratch.read("history.csv"), "time,count\n1,1\n2,2\n");
  EXPECT_EQ(scratch.names("fields").size(), 3);
  EXPECT_EQ(err.str(), "warning: growing\n");
}

TEST_F(Loop, AStepThatCannotBeginKeepsTheRowsOfThoseBegunWithIt) {
  model.fails_at = 5;
  EXPECT_THROW(run(Schedule({.end = 9, .step = 1}, std::nullopt)), NumericalError);
  EXPECT_EQ(scratch.read("history.csv"), "time,count\n1,1\n2,2\n3,3\n4,4\n5,5\n");
}

TEST_F(Loop, TheEarliestFailureIsReportedAndLaterStepsLeaveNoRow) {
  model.found_wrong_at = 5;
  model.fails_at = 5;
  EXPECT_THAT([&] { run(Schedule({.end = 9, .step = 1}, std::nullopt)); },
              testing::ThrowsMessage<NumericalError>(HasSubstr("wrong")));
  EXPECT_EQ(scratch.read("history.csv"), "time,count\n1,1\n2,2\n3,3\n4,4\n");
}

TEST_F(Loop, ARejectedStepIsTakenAgainShorterAndLeavesNoRow) {
  model.step_limit = {.max_dt = 3, .error_order = 3};
  model.longest_accepted = 2;
  run(Schedule({.end = 3}, std::nullopt));
  EXPECT_THAT(model.steps, ElementsAre(Pair(0, 1), Pair(1, 1), Pair(2, 1)));
  EXPECT_EQ(scratch.read("history.csv"), "time,count\n1,1\n2,2\n3,3\n");
}

TEST_F(Loop, AGivenStepKeepsItsRowsAmongChosenSteps) {
  model.step_limit = {.max_dt = 0.5};
  run(Schedule({.end = 3, .step = 1.5}, std::nullopt));
  EXPECT_EQ(scratch.read("history.csv"), "time,count\n1.5,3\n3,6\n");
}

TEST_F(Loop, AModelThatAcceptsNoStepFails) {
  model.step_limit = {.max_dt = 1, .error_order = 3};
  model.longest_accepted = 0;
  EXPECT_THAT([&] { run(Schedule({.end = 1, .step = 1}, std::nullopt)); },
              testing::ThrowsMessage<NumericalError>(HasSubstr("too inaccurate")));
}

TEST_F(Loop, ShowsProgressOnlyOnATerminalAndErasesIt) {
  const Schedule schedule({.end = 4, .step = 1}, std::nullopt);
  run(schedule);
  EXPECT_EQ(err.str(), "");
  run(schedule, true, true);
  EXPECT_THAT(err.str(), HasSubstr("75%"));
  EXPECT_THAT(err.str(), HasSubstr(" left"));
  EXPECT_THAT(err.str(), EndsWith("\r\x1b[K"));
}

TEST(Progress, GivesNoEstimateForARunWithoutAnEndInSight) {
  std::ostringstream out;
  std::ostringstream err;
  Console console(out, err, true);
  ConsoleObserver observer(console);
  observer.on_start(0, 1e30);
  observer.on_progress(1);
  EXPECT_THAT(err.str(), testing::AllOf(HasSubstr("t = 1 "), testing::Not(HasSubstr("left"))));
}

}  // namespace
}  // namespace heptad
