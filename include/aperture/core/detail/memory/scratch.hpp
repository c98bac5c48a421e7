// Memory that lives for one call.
#pragma once

#include <memory>
#include <span>
#include <utility>

#include "aperture/core/executor.hpp"
#include "aperture/core/image.hpp"

namespace aperture::detail {

/// A source of scratch. Taking and giving back are ordered with the executor's work, so a buffer may go out
/// of scope while the kernels that use it are still queued.
template <class Space>
class scratch_pool {
  struct returner {
    scratch_pool* pool;
    index_t bytes;

    void operator()(void* memory) const noexcept {
      pool->source_.give_back(memory);
      pool->bytes_in_use_ -= bytes;
    }
  };

 public:
  template <class T>
  using buffer = std::unique_ptr<T, returner>;

  template <executor Executor>
  APERTURE_HIDDEN explicit scratch_pool(const Executor& where, scratch_life life = scratch_life::plan)
      : source_(where, life) {}

  template <class T>
  buffer<T> take(extent size, index_t frames = 1) {
    const index_t bytes = image_bytes(size, frames, sizeof(T));
    if (bytes == 0) return {nullptr, {this, 0}};
    buffer<T> taken(static_cast<T*>(source_.take(bytes)), {this, bytes});
    bytes_in_use_ += bytes;
    if (bytes_in_use_ > peak_bytes_) source_.keep(bytes_in_use_ - std::exchange(peak_bytes_, bytes_in_use_));
    return taken;
  }

  template <class T>
  buffer<T> take(index_t count) {
    return take<T>(extent{count, 1});
  }

  /// A copy of host data, which is consumed before this returns.
  template <class T, executor Executor>
  APERTURE_HIDDEN buffer<T> upload(const Executor& where, std::span<const T> values) {
    buffer<T> uploaded = take<T>(std::ssize(values));
    backend<Space>::upload(where, values, uploaded.get());
    return uploaded;
  }

  [[nodiscard]] index_t peak_bytes() const { return peak_bytes_; }

 private:
  typename backend<Space>::pool source_;
  index_t bytes_in_use_ = 0;
  index_t peak_bytes_ = 0;
};

}  // namespace aperture::detail
