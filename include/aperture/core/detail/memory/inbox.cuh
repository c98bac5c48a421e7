// The GPU's inbox. Host rows go through pinned memory and a stream of their own, so the copy engine moves them while
// the executor's stream is busy with earlier rows.
#pragma once

#include "aperture/core/detail/memory/inbox.hpp"
#include "aperture/core/pipeline.cuh"

namespace aperture::detail {

template <class T>
class inbox<T, device_memory> {
 public:
  inbox(stream_ref where, extent size) : work_{where.stream}, rows_(work_, size) {}

  /// The rows are consumed before this returns.
  void put(host_view<const T> rows, index_t first) {
    if (!pinned_) pinned_.emplace(rows_.size());
    const auto staged = pinned_->view().rows(first, rows.height());
    aperture::copy(cpu{}, rows, staged);
    aperture::copy(gpu{transfers_.get()}, staged, rows_.view().rows(first, rows.height()));
  }

  void fill(index_t rows, function_ref<void(host_view<T>)> write) {
    if (!pinned_) pinned_.emplace(rows_.size());
    write(pinned_->view().rows(0, rows));
    aperture::copy(gpu{transfers_.get()}, pinned_->view().rows(0, rows), rows_.view().rows(0, rows));
  }

  /// The rows are read in the order of the executor's stream.
  void put(device_view<const T> rows, index_t first) {
    aperture::copy(work_, rows, rows_.view().rows(first, rows.height()));
  }

  [[nodiscard]] device_view<const T> open() const {
    arrived_.record(transfers_.get());
    arrived_.hold_back(work_.stream);
    return rows_.view();
  }
  void close() const { consumed_.record(work_.stream); }
  void wait() const { consumed_.wait(); }

  [[nodiscard]] index_t bytes() const { return rows_.bytes(); }

 private:
  gpu work_;
  std::optional<pinned_image<T>> pinned_;
  device_image<T> rows_;  // Freed before `pinned_`, which waits for any transfer between them.
  owned_stream transfers_ = make_stream();
  event arrived_;
  event consumed_;
};

template <class T>
struct outbox<T, device_memory> {
  using type = pinned_image<T>;
};

}  // namespace aperture::detail
