// A buffer that collects rows for an executor. With two, one is filled while the other is worked on.
#pragma once

#include "aperture/core/copy.hpp"

namespace aperture::detail {

/// A round is: `put` some rows, `open`, enqueue work that reads them, `close`, and before the next round `wait`.
/// On the CPU nothing is in flight, so only `put` has anything to do. inbox.cuh has the GPU's.
template <class T, class Space>
class inbox {
  static_assert(std::same_as<Space, host_memory>, "the GPU needs the module's .cuh header");

 public:
  inbox(const cpu& where, extent size) : where_(where), rows_(size) {}

  void put(host_view<const T> rows, index_t first) {
    aperture::copy(where_, rows, rows_.view().rows(first, rows.height()));
  }
  [[nodiscard]] host_view<const T> open() const { return rows_.view(); }
  void close() const {}
  void wait() const {}

  [[nodiscard]] index_t bytes() const { return rows_.bytes(); }

 private:
  cpu where_;
  host_image<T> rows_;
};

}  // namespace aperture::detail
