// Backprojection as it is defined: a thread for each pixel, and every range in `double`. It is right for any
// geometry, so it takes whatever the tiled program leaves. With one pulse to a launch it is the textbook kernel.
#pragma once

#include "aperture/core/detail/spline.hpp"
#include "aperture/core/detail/thread_block.hpp"
#include "aperture/sar/detail/job.hpp"

namespace aperture::sar::detail {

/// Adds interpolate(profile, d) exp(j 4 pi carrier d / c) to `sum`, with d = `range` - reference range.
template <int Degree, class Job, real T>
APERTURE_INLINE void add_contribution(const Job& job, int pulse, double range, complex<T>& sum) {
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
  sum = multiply_add(value, phasor(wrapped_radians<T>(beyond_reference * geometry.turns_per_metre)), sum);
}

/// The same with a second leg, or a weight from the pixel's dwell.
template <int Degree, class Job, real T>
APERTURE_INLINE void add_in_general(const Job& job, int pulse, const vec3& pixel, dwell lit, complex<T>& sum) {
  const general_terms<T>& terms = job.general;
  const index_t in_dwell = terms.first_pulse + pulse - lit.first;
  if (job.grid.dwells != nullptr && (in_dwell < 0 || in_dwell >= lit.count)) return;
  double range = length(pixel - job.pulses[pulse].position);
  if (terms.receivers != nullptr) range = (range + length(pixel - terms.receivers[pulse])) / 2;
  complex<T> term{};
  add_contribution<Degree>(job, pulse, range, term);
  sum = multiply_add(term, job.grid.dwells == nullptr ? T{1} : terms.window.weight(in_dwell, lit.count), sum);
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

    thread_block<pixel_state, Threads, VectorBytes == 0> block;
    block.each_thread([&](pixel_state& pixel, int thread) APERTURE_INLINE_LAMBDA {
      const auto width = static_cast<unsigned>(tiles.tile.width);
      const unsigned place = first_in_tile + static_cast<unsigned>(thread);
      pixel.index = tiles.corner(tile) + pixel_index{place % width, place / width};
      pixel.inside =
          place < tiles.tile.area() && pixel.index.column < tiles.image.width && pixel.index.row < tiles.image.height;
      pixel.position = job.grid.clamped_position(pixel.index.column, pixel.index.row);
      pixel.has_position = pixel.inside && is_finite(pixel.position);
      pixel.sum = {initial_sum<T>(pixel.position), initial_sum<T>(pixel.position)};
    });

    const auto add_pulses = [&](const auto& add) APERTURE_INLINE_LAMBDA {
      const pulse_range pulses = job.pulses_of(id.y);
      for (int pulse = pulses.first; pulse < pulses.end; ++pulse) {
        const auto bit = static_cast<unsigned>(pulse - pulses.first);
        if (marks != nullptr && (marks[1 + bit / 32] >> bit % 32 & 1U) == 0) continue;
        block.each_thread([&](pixel_state& pixel, int /*thread*/) APERTURE_INLINE_LAMBDA {
          if (pixel.has_position) add(pulse, pixel);
        });
      }
    };
    if (job.general.receivers == nullptr && job.grid.dwells == nullptr) {
      add_pulses([&](int pulse, pixel_state& pixel) APERTURE_INLINE_LAMBDA {
        add_contribution<Degree>(job, pulse, length(pixel.position - job.pulses[pulse].position), pixel.sum);
      });
    } else {
      add_pulses([&](int pulse, pixel_state& pixel) APERTURE_INLINE_LAMBDA {
        const dwell lit =
            job.grid.dwells == nullptr ? dwell{} : job.grid.clamped_dwell(pixel.index.column, pixel.index.row);
        add_in_general<Degree>(job, pulse, pixel.position, lit, pixel.sum);
      });
    }

    block.each_thread([&](const pixel_state& pixel, int /*thread*/) APERTURE_INLINE_LAMBDA {
      if (pixel.inside) job.store(pixel.index, id.y, pixel.sum);
    });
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
