#include "postprocess/files/writer_thread.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <future>

#include "heptad/errors.hpp"

namespace heptad {
namespace {

using testing::ElementsAre;

TEST(WriterThread, TakesJobsWhileTheDiskIsBusyAndDoesThemAllInOrder) {
  std::promise<void> disk;
  const std::shared_future<void> disk_free = disk.get_future();
  std::vector<int> written;
  {
    WriterThread writer(2);
    const auto add = [&](int number) {
      writer.add([&, number] {
        disk_free.wait();
        written.push_back(number);
      });
    };
    add(0);
    add(1);
    EXPECT_TRUE(written.empty());
    disk.set_value();
    add(2);
  }
  EXPECT_THAT(written, ElementsAre(0, 1, 2));
}

TEST(WriterThread, NeverHoldsMoreThanItsCapacity) {
  std::atomic<std::size_t> written = 0;
  WriterThread writer(2);
  for (std::size_t added = 1; added <= 500; ++added) {
    writer.add([&] { ++written; });
    ASSERT_LE(added - written, 2);
  }
  writer.drain();
  EXPECT_EQ(written, 500);
}

TEST(WriterThread, AFailureReachesTheCallerAndNoJobFollowsIt) {
  std::vector<int> written;
  WriterThread writer(2);
  const auto add_many = [&] {
    for (int number = 0; number < 10; ++number) {
      writer.add([&, number] {
        if (number == 1) throw MachineError("full");
        written.push_back(number);
      });
    }
  };
  EXPECT_THROW(add_many(), MachineError);
  EXPECT_THROW(writer.drain(), MachineError);
  EXPECT_THAT(written, ElementsAre(0));
}

}  // namespace
}  // namespace heptad
