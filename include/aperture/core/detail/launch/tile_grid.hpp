// From a block's number to its tile: an output is cut into equal tiles, numbered along rows and then through frames.
#pragma once

#include "aperture/core/cpu.hpp"

namespace aperture::detail {

/// The tiles at the right and bottom edges are clipped to the output.
struct output_tile {
  index_t x;
  index_t y;
  index_t frame;
  int width;
  int height;
};

/// It divides by multiplying, since a GPU has no instruction for integer division.
class tile_grid {
 public:
  tile_grid() = default;
  APERTURE_OUT_OF_LINE tile_grid(extent size, index_t frames, int width, int height)
      : size_(size), width_(width), height_(height), count_(count_of(size, frames, width, height)) {
    require(count_ <= INT32_MAX, "the image needs ", count_, " tiles, which is more than a launch can have");
    across_ = divisor(static_cast<std::uint32_t>(divide_up(size.width, width)));
    down_ = divisor(static_cast<std::uint32_t>(divide_up(size.height, height)));
  }

  static index_t count_of(extent size, index_t frames, int width, int height) {
    return divide_up(size.width, width) * divide_up(size.height, height) * frames;
  }

  [[nodiscard]] APERTURE_INLINE index_t count() const { return count_; }

  APERTURE_INLINE output_tile operator[](block_id id) const {
    const auto number = static_cast<std::uint32_t>(id.x);
    const std::uint32_t band = across_.quotient_of(number);
    const index_t x = index_t{across_.remainder_of(number)} * width_;
    const index_t y = index_t{down_.remainder_of(band)} * height_;
    return {x, y, down_.quotient_of(band), static_cast<int>(smaller(index_t{width_}, size_.width - x)),
            static_cast<int>(smaller(index_t{height_}, size_.height - y))};
  }

 private:
  extent size_;
  int width_ = 0;
  int height_ = 0;
  index_t count_ = 0;
  divisor across_;
  divisor down_;
};

/// Runs a block program on `tiles` blocks. `effort`, in multiply-adds, keeps a small job on few of a CPU's threads.
template <executor Executor, class Program>
APERTURE_HIDDEN void launch_tiles(const Executor& where, index_t tiles, index_t shared_bytes,
                                  [[maybe_unused]] double effort, const Program& program) {
  if constexpr (std::same_as<memory_space_of<Executor>, host_memory>) {
    constexpr double effort_per_thread = 1 << 19;  // That takes as long as starting one.
    cpu team = where;
    team.threads = static_cast<int>(std::min<double>(where.thread_count(), 1 + effort / effort_per_thread));
    backend<host_memory>::run_blocks(team, {tiles, 1}, shared_bytes, program);
  } else {
    backend<memory_space_of<Executor>>::run_blocks(where, {tiles, 1}, shared_bytes, program);
  }
}

}  // namespace aperture::detail
