// The fast path. A block owns a tile and sums it in registers over all its pulses, in four phases:
//
//   prepare   a batch of pulses, one to a thread, in `double`
//   stage     the windows of a few pulses, in shared memory
//   add       those pulses to every run
//   store     the sums
//
// On the CPU a block is a core, shared memory is its cache, and a vector register plays 2 to 8 threads.
#pragma once

#include <type_traits>

#include "aperture/core/detail/thread_block.hpp"
#include "aperture/sar/detail/compact_run.hpp"
#include "aperture/sar/detail/line_run.hpp"
#include "aperture/sar/detail/profile_readers.hpp"

namespace aperture::sar::detail {

inline constexpr int pulses_per_batch = 128;
#ifndef STAGE_LOADS
#define STAGE_LOADS 4
#endif

/// How shared memory is divided: a batch of prepared pulses, their windows' limits, then the staged windows.
struct staging {
  int window_capacity;   // intervals for each pulse
  int pulses_per_stage;  // a power of two
  int buffers;           // With two, one stage is filled while the other is read, and one barrier serves both.
  int team_bits;         // 2^team_bits warps share a window, where there are more warps than windows

  [[nodiscard]] APERTURE_INLINE int plane_stride() const { return window_capacity * pulses_per_stage * buffers; }

  template <real T>
  static constexpr int batch_bytes = pulses_per_batch * (sizeof(tile_pulse<T>) + sizeof(profile_window));

  template <real T>
  [[nodiscard]] index_t shared_bytes(int degree) const {
    return batch_bytes<T> + index_t{plane_stride()} * (degree + 1) * index_t{sizeof(complex<T>)};
  }
};

template <class Job, tile_shape Shape, int Degree, bool Staged>
struct tiled_program {
  using T = typename Job::value_type;
  static constexpr int threads = Shape.threads();
  static constexpr int resident_blocks = Shape.resident_blocks;
  static_assert(Shape.block.x % 4 == 0 && Shape.block.y % 2 == 0, "backprojection's block is a multiple of 4 x 2");
  static_assert(Shape.run % 2 == 0 && Shape.run <= 32, "backprojection's pixels per thread are even, and at most 32");

  const tile_bounds* measured_tiles;  // null on a plane
  staging layout;
  Job job;

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* shared) const {
    using V = lanes_of<T, VectorBytes>;
    using run_type = std::conditional_t<follows_lines(Shape.model), line_run<V, Shape.model, Shape.run>,
                                        compact_run<V, Shape.model, Shape.run>>;
    constexpr bool on_gpu = VectorBytes == 0;
    constexpr int players = threads / lane_count<V>;
    constexpr tile_shape shape = Shape;

    const shared_memory memory(shared, layout);
    const pulse_range pulses = job.pulses_of(id.y);
    thread_block<run_type, players, on_gpu> block;

    block.each_thread([&](run_type& run, int player) {
      const tile_bounds tile = bounds_of(id.x);
      run.begin(job.grid, shape, corner_of(id.x), tile, lattice_of(tile), player * lane_count<V>);
    });

    for (int batch = pulses.first; batch < pulses.end; batch += pulses_per_batch) {
      const int batch_size = smaller(int{pulses_per_batch}, pulses.end - batch);
      block.barrier();
      block.each_thread([&](run_type& /*run*/, int player) {
        for (int slot = player; slot < batch_size; slot += players) prepare(id, batch + slot, slot, memory);
      });
      block.barrier();

      for (int stage = 0; stage < batch_size; stage += layout.pulses_per_stage) {
        const int stage_end = smaller(stage + layout.pulses_per_stage, batch_size);
        if constexpr (Staged) {
          block.each_thread([&](run_type& /*run*/, int player) {
            stage_windows<on_gpu ? 32 : 1, players>(batch, {stage, stage_end}, player, memory);
          });
          block.barrier();
        }
        block.each_thread([&](run_type& run, int /*player*/) {
          APERTURE_UNROLL_BY(1)
          for (int slot = stage; slot < stage_end; ++slot) add(run, batch + slot, slot, memory);
        });
      }
    }

    block.each_thread([&](run_type& run, int player) { store<V>(run, id, player * lane_count<V>); });
  }

 private:
  struct shared_memory {
    tile_pulse<T>* prepared;
    profile_window* windows;
    chunk<T>* intervals;
    staging layout;

    APERTURE_INLINE shared_memory(std::byte* start, const staging& sizes)
        : prepared(reinterpret_cast<tile_pulse<T>*>(start)),
          windows(reinterpret_cast<profile_window*>(prepared + pulses_per_batch)),
          intervals(reinterpret_cast<chunk<T>*>(windows + pulses_per_batch)),
          layout(sizes) {}

    [[nodiscard]] APERTURE_INLINE staged_profile<T, Degree> staged(int slot) const {
      const int place = slot & (layout.pulses_per_stage * layout.buffers - 1);
      return {intervals + place * layout.window_capacity + layout.window_capacity / 2, layout.plane_stride()};
    }
  };

  [[nodiscard]] APERTURE_INLINE pixel_index corner_of(index_t tile) const {
    constexpr extent size = Shape.tile();
    return tiling{job.grid.size(), size}.corner(tile);
  }

  [[nodiscard]] APERTURE_INLINE tile_bounds bounds_of(index_t tile) const {
    constexpr tile_shape shape = Shape;
    if (!follows_lines(shape.model) && measured_tiles != nullptr) return measured_tiles[tile];
    return plane_bounds(job.grid.base, shape, corner_of(tile));
  }

  [[nodiscard]] APERTURE_INLINE tile_lattice lattice_of(const tile_bounds& tile) const {
    return tile_lattice::of(Shape.model, job.grid.base, tile);
  }

  APERTURE_INLINE void prepare(block_id id, int pulse, int slot, const shared_memory& memory) const {
    const tile_bounds tile = bounds_of(id.x);
    const verdict found = prepare_pulse(Shape.model, tile, lattice_of(tile), job.pulses[pulse],
                                        {Degree, job.bin_count, Staged ? layout.window_capacity : longest_window},
                                        memory.prepared[slot], memory.windows[slot]);
    if (found != verdict::leftover) return;
    std::uint32_t* marks = job.leftovers.of_block(id.x, id.y);
    const auto bit = static_cast<unsigned>(pulse - job.pulses_of(id.y).first);
    set_bits(marks, 1);
    set_bits(marks + 1 + bit / 32, 1U << bit % 32);
  }

  /// Each window is filled by a team of warps. A CPU's warp is one thread.
  template <int Warp, int Players>
  APERTURE_INLINE void stage_windows(int batch, pulse_range slots, int player, const shared_memory& memory) const {
    constexpr int loads = Warp == 1 ? 1 : larger(1, STAGE_LOADS / staged_profile<T, Degree>::planes);
    const int team_bits = Warp == 1 ? 0 : layout.team_bits;
    const int warp = player / Warp;
    const int place_in_team = warp & ((1 << team_bits) - 1);
    for (int slot = slots.first + (warp >> team_bits); slot < slots.end; slot += Players / Warp >> team_bits) {
      const profile_window window = memory.windows[slot];
      APERTURE_UNROLL_BY(1)
      for (int first = window.low + place_in_team * Warp * loads + player % Warp; first <= window.high;
           first += Warp * loads << team_bits) {
        memory.staged(slot).template stage<loads, Warp>(job.bins, batch + slot, window, first);
      }
    }
  }

  template <class Run>
  APERTURE_INLINE void add(Run& run, [[maybe_unused]] int pulse, int slot, const shared_memory& memory) const {
    const tile_pulse<T> prepared = memory.prepared[slot];
    if (prepared.range == 0) return;
    if constexpr (Staged) {
      run.add(prepared, memory.staged(slot));
    } else {
      run.add(prepared, unstaged_profile<T, Degree, decltype(job.bins)>{job.bins, pulse, memory.windows[slot].middle});
    }
  }

  template <class V, class Run>
  APERTURE_INLINE void store(Run& run, block_id id, int first_thread) const {
    constexpr tile_shape shape = Shape;
    const pixel_index corner = corner_of(id.x);
    run.finish();
    APERTURE_UNROLL
    for (int member = 0; member < shape.run; ++member) {
      for (int lane = 0; lane < lane_count<V>; ++lane) {
        const complex<T> sum{get_lane(run.sum(member).re, lane), get_lane(run.sum(member).im, lane)};
        job.store(corner + shape.place(first_thread + lane, member), id.y, sum);
      }
    }
  }
};

}  // namespace aperture::sar::detail
