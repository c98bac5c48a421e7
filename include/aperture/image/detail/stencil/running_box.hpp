// A box of bytes on the CPU, when it is not part of a chain. Whole numbers can be taken out of a sum again, so a core
// keeps one row of column sums and moves it down the image. No halo is staged, and the cost hardly grows with the size.
#pragma once

#include "aperture/image/detail/stencil/plan.hpp"
#include "aperture/image/detail/stencil/sources.hpp"

namespace aperture::detail {

/// A smaller box is sooner done in tiles, where its sums along a row are short and vectorised.
inline constexpr int least_running_area = 32;

template <class In, class Out, class Finish>
struct running_box {
  static constexpr int channels = channel_count<In>;
  static constexpr int group = divide_up(8, channels) * channels;  // units to a step of the running sum

  image_view<const In, host_memory> input;
  chain_job job;
  cell size;
  In outside;
  Finish finish;
  tile_grid grid;

  /// For a tile of this width: each column's source and sums, and each window's sums.
  static index_t scratch_bytes(index_t width, cell size) {
    return (width + size.column + group) * index_t{sizeof(index_t) + sizeof(int) * 2 * channels};
  }

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* scratch) const {
    const output_tile own = grid[id];
    const tile_place corner{job.region.x + own.x - size.column / 2, job.region.y + own.y - size.row / 2, own.frame,
                            job.input_size, job.border};
    const int columns = own.width + size.column - 1;
    auto* sources = reinterpret_cast<index_t*>(scratch);
    auto* sums = reinterpret_cast<int*>(sources + columns);
    int* windows = sums + index_t{columns} * channels;
    for (int x = 0; x < columns; ++x) sources[x] = corner.column(x);
    for (int unit = 0; unit < columns * channels; ++unit) sums[unit] = 0;

    for (int y = 0; y < size.row - 1; ++y) add_row<1>(corner, y, sources, columns, sums);
    for (int y = 0; y < own.height; ++y) {
      add_row<1>(corner, y + size.row - 1, sources, columns, sums);
      std::byte* row = job.output + own.frame * job.output_frame_stride + (own.y + y) * job.output_pitch;
      write_row(sums, own.width, windows, reinterpret_cast<channel_of<Out>*>(row) + own.x * channels);
      add_row<-1>(corner, y, sources, columns, sums);
    }
  }

 private:
  template <int Sign>
  APERTURE_INLINE void add_row(const tile_place& corner, int y, const index_t* sources, int columns,
                               int* __restrict__ sums) const {
    const index_t row = corner.row(y);
    const In* pixels = input.row(larger<index_t>(row, 0), corner.frame);
    const int first = row < 0 ? columns : static_cast<int>(larger<index_t>(-corner.x, 0));
    const int end = larger(first, static_cast<int>(smaller<index_t>(columns, input.width() - corner.x)));
    const auto add_border = [&](int x) APERTURE_INLINE_LAMBDA {
      const In& beside = row < 0 || sources[x] < 0 ? outside : pixels[sources[x]];
      for (int channel = 0; channel < channels; ++channel)
        sums[x * channels + channel] += Sign * channel_at(beside, channel);
    };
    for (int x = 0; x < first; ++x) add_border(x);
    for (int x = end; x < columns; ++x) add_border(x);
    const auto* inside = reinterpret_cast<const channel_of<In>*>(pixels + larger<index_t>(corner.x, 0));
    int* theirs = sums + index_t{first} * channels;
    for (int unit = 0; unit < (end - first) * channels; ++unit) theirs[unit] += Sign * inside[unit];
  }

  APERTURE_INLINE void write_row(const int* sums, int width, int* __restrict__ windows,
                                 channel_of<Out>* __restrict__ target) const {
    // Each window less the one before it, and then their running sum: the only loop that is not vectorised.
    const int span = (size.column - 1) * channels;
    for (int channel = 0; channel < channels; ++channel) {
      int total = 0;
      for (int unit = channel; unit <= span + channel; unit += channels) total += sums[unit];
      windows[channel] = total;
    }
    for (int unit = channels; unit < width * channels; ++unit)
      windows[unit] = sums[unit + span] - sums[unit - channels];
    for (int unit = 0; unit < group; ++unit) windows[width * channels + unit] = 0;
    int totals[channels]{};
    for (int* next = windows; next < windows + index_t{width} * channels; next += group) {
      for (int unit = 0; unit < group; ++unit) next[unit] = totals[unit % channels] += next[unit];
    }
    const Finish own = finish;  // A store of bytes could alias the member.
    for (int unit = 0; unit < width * channels; ++unit) target[unit] = static_cast<channel_of<Out>>(own(windows[unit]));
  }
};

/// A window's sum must fit in an `int`.
template <class Out, executor Executor, class In, class Finish>
APERTURE_HIDDEN void launch_running_box(const Executor& where, const image_view<const In, host_memory>& input,
                                        const chain_job& job, cell size, const In& outside, const Finish& finish) {
  using program = running_box<In, Out, Finish>;
  const extent output{job.region.width, job.region.height};
  const auto width =
      static_cast<int>(std::min<index_t>(output.width, std::max(4096 / program::channels, 8 * size.column)));
  const tile_grid grid(output, job.frames, width, std::max(128, 2 * size.row));
  launch_tiles(where, grid.count(), program::scratch_bytes(width, size),
               4. * static_cast<double>(output.area() * job.frames), program{input, job, size, outside, finish, grid});
}

}  // namespace aperture::detail
