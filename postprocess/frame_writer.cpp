#include "postprocess/frame_writer.hpp"

#include <utility>

namespace heptad {

FrameWriter::FrameWriter(std::vector<std::unique_ptr<Series>> series)
    : series_(std::move(series)), thread_(&FrameWriter::work, this) {}

FrameWriter::~FrameWriter() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void FrameWriter::add(Frame frame) {
  std::unique_lock lock(mutex_);
  wait_for_at_most(capacity - 1, lock);
  queue_.push_back(std::move(frame));
  changed_.notify_all();
}

void FrameWriter::drain() {
  std::unique_lock lock(mutex_);
  wait_for_at_most(0, lock);
}

void FrameWriter::wait_for_at_most(std::size_t frames, std::unique_lock<std::mutex>& lock) {
  changed_.wait(lock, [&] { return queue_.size() <= frames || failure_; });
  if (failure_) std::rethrow_exception(failure_);
}

// The frame stays in the queue while it is written: a deque moves no element when another is added.
const Frame* FrameWriter::next_frame() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !queue_.empty() || closing_; });
  return queue_.empty() ? nullptr : &queue_.front();
}

void FrameWriter::work() try {
  while (const Frame* frame = next_frame()) {
    for (const auto& series : series_) series->add(*frame);
    const std::scoped_lock lock(mutex_);
    queue_.pop_front();
    changed_.notify_all();
  }
} catch (...) {
  const std::scoped_lock lock(mutex_);
  failure_ = std::current_exception();
  changed_.notify_all();
}

}  // namespace heptad
