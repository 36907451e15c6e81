#include "postprocess/frame_writer.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <functional>
#include <future>

#include "solvers/runtime/errors.hpp"

namespace heptad {
namespace {

using testing::ElementsAre;

class Hook final : public Series {
 public:
  explicit Hook(std::function<void(Count)> on_frame) : on_frame_(std::move(on_frame)) {}
  void add(const Frame& frame) override { on_frame_(frame.number); }

 private:
  std::function<void(Count)> on_frame_;
};

FrameWriter writer_to(std::function<void(Count)> on_frame) {
  std::vector<std::unique_ptr<Series>> series;
  series.push_back(std::make_unique<Hook>(std::move(on_frame)));
  return FrameWriter(std::move(series));
}

TEST(FrameWriter, TakesFramesWhileTheDiskIsBusyAndWritesThemAllInOrder) {
  std::promise<void> disk;
  const std::shared_future<void> disk_free = disk.get_future();
  std::vector<Count> written;
  {
    FrameWriter writer = writer_to([&](Count number) {
      disk_free.wait();
      written.push_back(number);
    });
    writer.add({0, 0, {}});
    writer.add({1, 0, {}});
    EXPECT_TRUE(written.empty());
    disk.set_value();
    writer.add({2, 0, {}});
  }
  EXPECT_THAT(written, ElementsAre(0, 1, 2));
}

TEST(FrameWriter, NeverHoldsMoreThanItsCapacity) {
  std::atomic<std::size_t> written = 0;
  FrameWriter writer = writer_to([&](Count /*number*/) { ++written; });
  for (std::size_t added = 1; added <= 500; ++added) {
    writer.add({});
    ASSERT_LE(added - written, FrameWriter::capacity);
  }
  writer.drain();
  EXPECT_EQ(written, 500);
}

TEST(FrameWriter, AFailureReachesTheCallerAndEndsTheSeries) {
  std::vector<Count> written;
  FrameWriter writer = writer_to([&](Count number) {
    if (number == 1) throw MachineError("full");
    written.push_back(number);
  });
  const auto add_many = [&] {
    for (Count n = 0; n < 10; ++n) writer.add({n, 0, {}});
  };
  EXPECT_THROW(add_many(), MachineError);
  EXPECT_THROW(writer.drain(), MachineError);
  EXPECT_THAT(written, ElementsAre(0));
}

}  // namespace
}  // namespace heptad
