// The boundary faces and connected parts that models share.
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "discretization/geometry/body.hpp"
#include "discretization/geometry/clusters.hpp"
#include "tests/backends.hpp"

namespace heptad {
namespace {

class Bodies : public OnEachBackend {};
INSTANTIATE_TEST_SUITE_P(On, Bodies, each_backend(), backend_label);

// A plate one cell thick, periodic along x, has a notch of 2 by 3 cells at y_min, across the periodic end.
TEST_P(Bodies, FacesOfVoidsAndPatchesHaveTheirAreas) {
  Grid grid;
  grid.axes = {Axis{uniform_faces({0, 8}, 8), true, true}, Axis{uniform_faces({0, 6}, 6), false, true},
               Axis{{0, 0.5}, false, true}};
  const Geometry geometry(context(), grid);
  const std::vector<Patch> patches{{}, {{2}}, {{5}, {Interval{0, 4}}}};
  const std::vector<RegionShape> notch{{{}, Formula::parse("abs(x - 4) > 3 and y < 3")}};

  const Body body(context(), geometry, {{notch.data()}, {void_bit | 1}, 1, false, patches_of(patches), {}});
  EXPECT_EQ(body.solid_volume(), (48 - 6) * 0.5);
  EXPECT_THAT((std::array{body.area_of(0), body.area_of(1), body.area_of(2)}),
              testing::ElementsAre((3 + 2 + 3) * 0.5, (8 - 2) * 0.5, 24 - 3));
}

TEST(ConnectedParts, JoinAroundAPeriodicAxisOnly) {
  const Box box = box_of(130, 5);
  const auto parts_with = [&](Periodicity periodic) {
    std::vector<std::pair<int, double>> found;
    const auto is_member = [](Index c) { return c.i != 10 && c.i != 100; };
    const auto one = [](Index /*c*/) { return Reduction<3>{1, 0, 0}; };
    for (const ConnectedPart& part : connected_parts({}, Partition(box, periodic), is_member, one))
      found.emplace_back(part.first.i, part.sums[0]);
    return found;
  };
  using testing::Pair;
  EXPECT_THAT(parts_with({false, true}), testing::ElementsAre(Pair(0, 50), Pair(11, 445), Pair(101, 145)));
  EXPECT_THAT(parts_with({true, false}), testing::ElementsAre(Pair(0, 195), Pair(11, 445)));
}

// Labels spread from cell to cell until nothing changes, which leaves each part with its first cell's number.
TEST(ConnectedParts, EndAtClosedFacesAsAFloodDoes) {
  const Box box = box_of(70, 4, 3);
  std::mt19937 random(23);
  for (int trial = 0; trial < 8; ++trial) {
    const Periodicity periodic{trial % 2 == 1, trial % 4 >= 2, trial >= 4};
    std::vector<unsigned> draws(box.size());
    for (unsigned& draw : draws) draw = random() % 64;
    const auto is_member = [&](Index c) { return draws[box.number(c)] >= 8; };
    const auto is_closed = [&](Index c, int axis) { return (draws[box.number(c)] >> axis & 1U) != 0; };
    std::vector<Count> labels(box.size());
    std::iota(labels.begin(), labels.end(), 0);
    for (std::vector<Count> before; std::exchange(before, labels) != labels;) {
      visit_cells(box, [&](Index c) {
        for (int axis = 0; axis < 3; ++axis) {
          const Index behind = c.with(axis, (c[axis] + box.extent(axis) - 1) % box.extent(axis));
          if (!is_member(c) || !is_member(behind) || is_closed(c, axis) || (c[axis] == 0 && !periodic[axis]))
            continue;
          Count& own = labels[box.number(c)];
          own = labels[box.number(behind)] = std::min(own, labels[box.number(behind)]);
        }
      });
    }
    std::map<Count, double> expected;
    visit_cells(box, [&](Index c) {
      if (is_member(c)) ++expected[labels[box.number(c)]];
    });
    std::map<Count, double> found;
    const auto one = [](Index /*c*/) { return Reduction<3>{1, 0, 0}; };
    for (const ConnectedPart& part : connected_parts({}, Partition(box, periodic), is_member, one, is_closed))
      found[box.number(part.first)] = part.sums[0];
    EXPECT_EQ(found, expected) << trial;
  }
}

}  // namespace
}  // namespace heptad
