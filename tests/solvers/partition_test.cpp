#include "solvers/parallel/partition.hpp"

#include <gmock/gmock.h>

#include <random>

#include "heptad/errors.hpp"

namespace heptad {
namespace {

TEST(Partition, SplitsWhereTheAreaIsLeast) {
  EXPECT_EQ(Partition(box_of(64, 64, 64), {}, 0, 2).blocks(), (Index{1, 1, 2}));
  EXPECT_EQ(Partition(box_of(64, 64, 64), {false, false, true}, 0, 2).blocks(), (Index{1, 2, 1}));
  EXPECT_EQ(Partition(box_of(1000, 10, 10), {}, 0, 7).blocks(), (Index{7, 1, 1}));
  EXPECT_EQ(Partition(box_of(100, 100), {}, 0, 8).blocks(), (Index{2, 4, 1}));
}

TEST(Partition, NamesTheMostRanksThatFit) {
  EXPECT_THAT([] { return Partition(box_of(9, 7), {}, 0, 11); },
              testing::ThrowsMessage<InputError>(testing::EndsWith("use 9")));
}

// Checks that a block ends where the next begins, and that each names the other as its neighbour.
void expect_to_meet_the_next(const Partition& own, int axis, int rank, int count) {
  const std::optional<int> next = own.neighbour(axis, 1);
  ASSERT_EQ(next.has_value(), own.is_distributed(axis) && (own.periodic()[axis] || !own.is_at(axis, 1)));
  if (!next) return;
  const Partition other(own.whole(), own.periodic(), *next, count);
  EXPECT_EQ(other.neighbour(axis, 0), rank);
  EXPECT_EQ(other.own().lo, own.own().lo.with(axis, own.own().hi[axis] % own.whole().hi[axis]));
  EXPECT_GE(own.own().extent(axis), Partition::thinnest);
}

TEST(Partition, BlocksOfSeededBoxesHoldEachCellOnceAndMeetTheirNeighbours) {
  std::mt19937 random(4);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  for (int trial = 0; trial < 50; ++trial) {
    const int count = 1 + below(12);
    const Box whole = box_of(1 + below(20), 2 * count + below(9), 1 + below(20));
    const Periodicity periodic{below(2) == 0, below(2) == 0, below(2) == 0};
    std::vector<int> owners(whole.size());
    for (int rank = 0; rank < count; ++rank) {
      const Partition own(whole, periodic, rank, count);
      for (unsigned n = 0; n < own.own().size(); ++n) ++owners[whole.number(own.own().cell(n))];
      for (int axis = 0; axis < 3; ++axis) expect_to_meet_the_next(own, axis, rank, count);
    }
    EXPECT_THAT(owners, testing::Each(1));
  }
}

}  // namespace
}  // namespace heptad
