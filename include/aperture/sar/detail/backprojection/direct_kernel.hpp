// Backprojection as it is defined: a thread for each pixel, and every range in `double`. It is right for any
// geometry, so it takes whatever the tiled kernel leaves. With one pulse to a launch it is the textbook kernel.
#pragma once

#include "aperture/core/detail/launch/thread_block.hpp"
#include "aperture/core/detail/spline.hpp"
#include "aperture/sar/detail/backprojection/job.hpp"

namespace aperture::sar::detail {

/// Adds interpolate(profile, d) exp(j 4 pi carrier d / c) to `sum`, with d = `range` - reference range.
template <int Degree, class Job, real T>
APERTURE_INLINE void accumulate_pulse(const Job& job, int pulse, double range, complex<T>& sum) {
  const projection_pulse& geometry = job.pulses[pulse];
  const double beyond_reference = range - geometry.reference_range;
  const double bin = geometry.bin_at(beyond_reference);
  const int count = job.bin_count;
  if (!(bin >= 0 && (job.periodic ? bin < count : bin <= count - 1))) return;

  using piece = spline_piece<T, Degree>;
  const auto interval = static_cast<int>(bin);
  const auto inner_tap = [&](int which) APERTURE_INLINE_LAMBDA { return job.bins(interval + which, pulse); };
  const auto edge_tap = [&](int which) APERTURE_INLINE_LAMBDA {
    const int index = interval + which;
    return job.bins(job.periodic ? wrap_index(index, count) : mirror_index(index, count), pulse);
  };
  const bool inner = interval >= piece::taps_before && interval + piece::taps - piece::taps_before <= count;
  const complex<T> value =
      (inner ? piece::through(inner_tap) : piece::through(edge_tap)).at(static_cast<T>(bin - interval - 0.5));
  sum = multiply_add(value, phasor(wrapped_radians<T>(beyond_reference * geometry.cycles_per_metre)), sum);
}

/// The same for a bistatic pulse, whose range is the mean of two legs, or a stripmap pixel, which weights the pulse by
/// its place in the dwell.
template <int Degree, class Job, real T>
APERTURE_INLINE void accumulate_bistatic_or_stripmap(const Job& job, int pulse, const vec3& pixel, dwell lit,
                                                     complex<T>& sum) {
  const T weight = job.grid.dwells == nullptr ? T{1} : job.general.weight(pulse, lit);
  if (weight == 0) return;
  complex<T> term{};
  accumulate_pulse<Degree>(job, pulse, job.pulses[pulse].range_to(pixel, job.general.receiver_of(pulse)), term);
  sum = multiply_add(term, weight, sum);
}

/// Each tile is covered by as many blocks as it needs. With leftover marks it adds only the marked pulses.
template <class Job, int Threads, int ResidentBlocks, int Degree>
struct direct_program {
  using T = typename Job::value_type;
  static constexpr int threads = Threads;
  static constexpr int resident_blocks = ResidentBlocks;

  tiling tiles;
  Job job;

  [[nodiscard]] APERTURE_INLINE index_t blocks_per_tile() const { return divide_up(tiles.tile.area(), Threads); }

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* /*shared*/) const {
    // A launch has fewer than 2^31 blocks, and a 32-bit division is much the cheaper.
    const auto per_tile = static_cast<unsigned>(blocks_per_tile());
    const unsigned tile_block = static_cast<unsigned>(id.x) / per_tile;
    const unsigned first_in_tile = static_cast<unsigned>(id.x) % per_tile * Threads;
    const std::uint32_t* marks = job.leftovers.words == nullptr ? nullptr : job.leftovers.of_block(tile_block, id.y);
    if (marks != nullptr && marks[0] == 0) return;
    const index_t tile = job.tile_of(tile_block, id.y);
    if (tile < 0) return;

    // Find each thread's pixel.
    using block_type = thread_block<Threads, VectorBytes == 0>;
    const block_type block;
    typename block_type::template registers<pixel_state> pixels;
    for (const int thread : block) {
      pixel_state& pixel = pixels[thread];
      const auto width = static_cast<unsigned>(tiles.tile.width);
      const unsigned place = first_in_tile + static_cast<unsigned>(thread);
      pixel.index = tiles.corner(tile) + pixel_index{place % width, place / width};
      pixel.inside =
          place < tiles.tile.area() && pixel.index.column < tiles.image.width && pixel.index.row < tiles.image.height;
      pixel.position = job.grid.clamped_position(pixel.index.column, pixel.index.row);
      pixel.has_position = pixel.inside && is_finite(pixel.position);
      pixel.sum = {initial_sum<T>(pixel.position), initial_sum<T>(pixel.position)};
    }

    // Accumulate. The threads share nothing, so there is no barrier.
    const auto add_pulses = [&](const auto& add) APERTURE_INLINE_LAMBDA {
      const pulse_range pulses = job.pulses_of(id.y);
      for (int pulse = pulses.first; pulse < pulses.end; ++pulse) {
        const auto bit = static_cast<unsigned>(pulse - pulses.first);
        if (marks != nullptr && (marks[1 + bit / 32] >> bit % 32 & 1U) == 0) continue;
        for (const int thread : block) {
          if (pixels[thread].has_position) add(pulse, pixels[thread]);
        }
      }
    };
    if (job.general.receivers == nullptr && job.grid.dwells == nullptr) {
      add_pulses([&](int pulse, pixel_state& pixel) APERTURE_INLINE_LAMBDA {
        accumulate_pulse<Degree>(job, pulse, length(pixel.position - job.pulses[pulse].position), pixel.sum);
      });
    } else {
      add_pulses([&](int pulse, pixel_state& pixel) APERTURE_INLINE_LAMBDA {
        const dwell lit =
            job.grid.dwells == nullptr ? dwell{} : job.grid.clamped_dwell(pixel.index.column, pixel.index.row);
        accumulate_bistatic_or_stripmap<Degree>(job, pulse, pixel.position, lit, pixel.sum);
      });
    }

    for (const int thread : block) {
      if (pixels[thread].inside) job.store(pixels[thread].index, id.y, pixels[thread].sum);
    }
  }

 private:
  struct pixel_state {
    vec3 position;
    complex<T> sum;
    pixel_index index;
    bool inside;
    bool has_position;
  };
};

}  // namespace aperture::sar::detail
