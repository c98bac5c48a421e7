// A buffer that collects rows for an executor. With two, one is filled while the other is worked on.
#pragma once

#include "aperture/core/copy.hpp"

namespace aperture::detail {

/// A round is: `put` or `fill` some rows, `open`, enqueue work that reads them, `close`, and before the next round
/// `wait`. On the CPU nothing is in flight, so only those two have anything to do. inbox.cuh has the GPU's.
template <class T, class Space>
class inbox {
  static_assert(std::same_as<Space, host_memory>, "the GPU needs the module's .cuh header");

 public:
  inbox(const cpu& where, extent size) : where_(where), rows_(size) {}

  void put(host_view<const T> rows, index_t first) {
    aperture::copy(where_, rows, rows_.view().rows(first, rows.height()));
  }
  /// `write` fills the first `rows` rows, in host memory.
  void fill(index_t rows, function_ref<void(host_view<T>)> write) { write(rows_.view().rows(0, rows)); }
  [[nodiscard]] host_view<const T> open() const { return rows_.view(); }
  void close() const {}
  void wait() const {}

  [[nodiscard]] index_t bytes() const { return rows_.bytes(); }

 private:
  cpu where_;
  host_image<T> rows_;
};

/// Host memory that the executor can copy to at full speed.
template <class T, class Space>
struct outbox {
  using type = host_image<T>;
};

}  // namespace aperture::detail
