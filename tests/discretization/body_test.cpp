// The boundary faces and connected parts that models share.
#include <gmock/gmock.h>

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

}  // namespace
}  // namespace heptad
