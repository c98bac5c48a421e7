// Host work that overlaps the caller's.
#pragma once

#include <optional>
#include <utility>

#include "aperture/core/detail/launch/parallel_for.hpp"

namespace aperture::detail {

/// Runs one piece of work at a time beside the caller. If the system has no thread for it, it is done at once.
class background_thread {
 public:
  background_thread() = default;
  background_thread(const background_thread&) = delete;
  background_thread& operator=(const background_thread&) = delete;
  ~background_thread() {
    if (running_) pthread_join(thread_, nullptr);
  }

  /// What `work` refers to must last until `finish`.
  void start(function_ref<void(index_t, int)> work) {
    finish();
    queue_ = work_queue{work, 1};
    running_ = pthread_create(&thread_, nullptr, work_queue::help, &*queue_) == 0;
    if (!running_) queue_->drain();
  }

  /// Waits, and throws what the work did.
  void finish() {
    if (std::exchange(running_, false)) pthread_join(thread_, nullptr);
    if (queue_ && queue_->failure) std::rethrow_exception(std::exchange(queue_->failure, nullptr));
  }

 private:
  std::optional<work_queue> queue_;
  pthread_t thread_{};
  bool running_ = false;
};

}  // namespace aperture::detail
