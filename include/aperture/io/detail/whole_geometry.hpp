// For a reader that gives spans over all its pulses, but need not hold them until it is asked.
#pragma once

#include <memory>
#include <mutex>

#include "aperture/sar/collection.hpp"

namespace aperture::io::detail {

class whole_geometry {
 public:
  explicit whole_geometry(sar::collection data) : data_(std::move(data)) {}

  /// Several threads may call it at once.
  [[nodiscard]] const sar::pulse_geometry& get() const {
    const std::scoped_lock lock(loaded_->mutex);
    if (loaded_->geometry.pulses.empty()) loaded_->geometry = data_.geometry(0, data_.pulses);
    return loaded_->geometry;
  }

 private:
  struct cache {
    std::mutex mutex;
    sar::pulse_geometry geometry;
  };

  sar::collection data_;
  std::unique_ptr<cache> loaded_ = std::make_unique<cache>();
};

}  // namespace aperture::io::detail
