#include "discretization/time/schedule.hpp"

#include <gmock/gmock.h>

#include "heptad/errors.hpp"

namespace heptad {
namespace {

using testing::FieldsAre;

TEST(Schedule, WithoutOutputTimesIsOneIntervalOfEqualSteps) {
  const Schedule schedule({.end = 1, .step = 0.3}, std::nullopt);
  ASSERT_EQ(schedule.intervals(), 1);
  EXPECT_THAT(schedule.interval(0), FieldsAre(0, 1, 4, 0.25));
}

TEST(Schedule, AStepThatDividesTheIntervalIsKeptDespiteRounding) {
  for (int tenths = 1; tenths <= 200; ++tenths) {
    const Schedule schedule({.end = tenths / 10.0, .step = 0.01}, 0.1);
    ASSERT_EQ(schedule.intervals(), tenths);
    ASSERT_EQ(schedule.steps(), 10 * tenths);
    ASSERT_EQ(schedule.interval(tenths - 1).to, tenths / 10.0);
  }
}

TEST(Schedule, LeavesNoSliverBeforeAnOutputTime) {
  EXPECT_THAT(Schedule({.end = 1000, .step = 25}, 200).interval(3), FieldsAre(600, 800, 8, 25));
  EXPECT_THAT(Schedule({.end = 1000, .step = 24.9999}, 200).interval(3), FieldsAre(600, 800, 9, 200.0 / 9));
}

TEST(Schedule, EqualIntervalsHaveTheSameStepToTheBitAndMeetAtDecimalTimes) {
  const Schedule schedule({.end = 100, .step = 0.03}, 0.1);
  for (Count n = 0; n < schedule.intervals(); ++n) {
    ASSERT_THAT(schedule.interval(n), FieldsAre(n / 10.0, (n + 1) / 10.0, 4, 0.025));
  }
}

TEST(Schedule, ALastShortIntervalIsDividedLikeTheOthers) {
  const Schedule schedule({.end = 11, .step = 2}, 4);
  ASSERT_EQ(schedule.intervals(), 3);
  EXPECT_EQ(schedule.steps(), 6);
  EXPECT_THAT(schedule.interval(2), FieldsAre(8, 11, 2, 1.5));
}

TEST(Schedule, StepAndOutputIntervalMayExceedWhatHoldsThem) {
  EXPECT_THAT(Schedule({.end = 1, .step = 1e12}, 1e15).interval(0), FieldsAre(0, 1, 1, 1));
  EXPECT_THAT(Schedule({.end = 1, .step = 0.5}, 0.125).interval(7), FieldsAre(0.875, 1, 1, 0.125));
}

TEST(Schedule, RefusesMoreStepsThanTimeCanTellApart) {
  EXPECT_THROW(Schedule({.end = 1, .step = 1e-300}, std::nullopt), InputError);
  EXPECT_THROW(Schedule({.end = 1, .step = 0.1}, 1e-300), InputError);
}

}  // namespace
}  // namespace heptad
