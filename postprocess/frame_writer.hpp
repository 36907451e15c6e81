// Writes frames on a thread of its own, so that the solver waits only when the disk falls behind.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "postprocess/series.hpp"

namespace heptad {

class FrameWriter {
 public:
  // The frames held at once, counting the one being written.
  static constexpr std::size_t capacity = 2;

  explicit FrameWriter(std::vector<std::unique_ptr<Series>> series);

  // Writes what is still queued, but cannot report a failure: `drain` does.
  ~FrameWriter();
  FrameWriter(const FrameWriter&) = delete;
  FrameWriter& operator=(const FrameWriter&) = delete;

  // Each throws what the writing of an earlier frame threw. No frame is written after one that failed.
  void add(Frame frame);
  void drain();

 private:
  void wait_for_at_most(std::size_t frames, std::unique_lock<std::mutex>& lock);
  const Frame* next_frame();
  void work();

  std::vector<std::unique_ptr<Series>> series_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Frame> queue_;
  std::exception_ptr failure_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace heptad
