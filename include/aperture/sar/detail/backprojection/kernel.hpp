// The tiled backprojection kernel. A block owns a tile of the image, and each thread a *thread tile* of a few pixels,
// whose sums stay in registers over all the pulses. The phases are:
//
//   prepare      each pulse's range to the tile's centre, in `double`, one pulse to a thread
//   stage        the range bins that the tile can touch, for a few pulses, in shared memory
//   accumulate   those pulses into every thread tile, by one of the models in range_models/
//   store        the sums
//
// On the CPU a block is a core, shared memory is its cache, and each lane of a SIMD register does one thread's work.
#pragma once

#include <type_traits>

#include "aperture/core/detail/launch/thread_block.hpp"
#include "aperture/sar/detail/backprojection/profile_readers.hpp"
#include "aperture/sar/detail/backprojection/range_models/general.hpp"
#include "aperture/sar/detail/backprojection/range_models/recurrence.hpp"

namespace aperture::sar::detail {

inline constexpr int pulses_per_batch = 128;

/// The class that holds a thread tile under a range model. Each has `sums`, `begin`, `add` (once for each pulse) and
/// `finish`.
template <class V, range_model Model, int Pixels>
using thread_tile_for =
    std::conditional_t<Model == range_model::recurrence, recurrence_model<V, Pixels>,
                       std::conditional_t<Model == range_model::polynomial, polynomial_model<V, Pixels>,
                                          std::conditional_t<Model == range_model::general, general_model<V, Pixels>,
                                                             offset_model<V, Model, Pixels>>>>;

/// Kept in shared memory, where they take no registers from the sums.
struct alignas(16) tile_facts {
  tile_bounds bounds;
  tile_lattice lattice;
  pixel_index corner;
};

/// How shared memory is divided: the tile's facts, a batch of prepared pulses, their windows, then the staged bins.
struct staging {
  int window_capacity;   // intervals for each pulse
  int pulses_per_stage;  // a power of two
  int buffers;           // With two, one stage is filled while the other is read, and one barrier serves both.
  int team_bits;         // 2^team_bits warps share a window, where there are more warps than windows

  [[nodiscard]] APERTURE_INLINE int plane_stride() const { return window_capacity * pulses_per_stage * buffers; }

  template <real T>
  static constexpr index_t batch_bytes(range_model model) {
    const index_t pulse = model == range_model::general ? sizeof(general_pulse<T>) : sizeof(tile_pulse<T>);
    return index_t{sizeof(tile_facts)} + pulses_per_batch * (pulse + index_t{sizeof(profile_window)});
  }

  template <real T>
  [[nodiscard]] index_t shared_bytes(range_model model, int degree) const {
    return batch_bytes<T>(model) + index_t{plane_stride()} * (degree + 1) * index_t{sizeof(complex<T>)};
  }
};

template <class Job, tile_shape Shape, int Degree, bool Staged>
struct tiled_program {
  using T = typename Job::value_type;
  static constexpr int threads = Shape.threads();
  static constexpr int resident_blocks = Shape.resident_blocks;
  static constexpr bool general = Shape.model == range_model::general;
  static_assert(Shape.block_x % 4 == 0 && Shape.block_y % 2 == 0, "backprojection's block is a multiple of 4 x 2");
  static_assert(Shape.pixels % 2 == 0 && Shape.pixels <= 32,
                "backprojection's pixels per thread are even, and at most 32");

  const tile_bounds* measured_tiles;  // null on a plane
  staging layout;
  Job job;
  std::uint32_t index_bias = rounded<T>::bias;  // see shared_entry

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* shared) const {
    using V = lanes_of<T, VectorBytes>;
    constexpr bool on_gpu = VectorBytes == 0;
    constexpr int simd_groups = threads / lane_count<V>;  // On the GPU each is one thread.
    constexpr tile_shape shape = Shape;
    using block_type = thread_block<simd_groups, on_gpu>;
    const block_type block;
    typename block_type::template registers<thread_tile_for<V, Shape.model, Shape.pixels>> own;

    // Set up: one thread finds the tile's bounding box, and then each places its own pixels within it.
    const index_t own_tile = job.tile_of(id.x, id.y);
    if (own_tile < 0) return;
    const shared_memory memory(shared, *this);
    for (const int thread : block) {
      if (thread == 0) *memory.facts = facts_of(own_tile);
    }
    block.barrier();  // Every thread reads that box.
    const tile_facts& tile = *memory.facts;
    const pulse_range pulses = general ? lighting(tile, id.y) : job.pulses_of(id.y);
    if (general && pulses.first >= pulses.end && job.accumulate) return;
    const auto first_lane = [&](int thread) APERTURE_INLINE_LAMBDA {
      // A shear of 0 needs no case of its own, but the branch steers ptxas. In `float` it leaves registers for the
      // look-ups to run ahead, which is worth 6% with cubic interpolation. In `double` it would cause a spill.
      const bool is_sheared = on_gpu && follows_lines(Shape.model) && (sizeof(T) == 8 || job.layout.shear != 0);
      return is_sheared ? job.layout.sheared(thread, Shape.block_x) : thread * lane_count<V>;
    };
    for (const int thread : block) {
      own[thread].begin(job.grid, shape, tile.corner, tile.bounds, tile.lattice, first_lane(thread));
      if constexpr (general) own[thread].take_dwells(job.grid, shape, tile.corner, first_lane(thread), job.general);
    }

    for (int batch = pulses.first; batch < pulses.end; batch += pulses_per_batch) {
      // Prepare: the range from each pulse's antenna to the tile's centre.
      const int batch_size = smaller(int{pulses_per_batch}, pulses.end - batch);
      block.barrier();  // Slower warps may still be reading the last batch.
      for (const int thread : block) {
        for (int slot = thread; slot < batch_size; slot += simd_groups) {
          prepare(id, batch + slot, slot, memory);
          if (simd_groups >= pulses_per_batch) break;
        }
      }
      block.barrier();  // Every thread reads every prepared pulse.

      for (int stage = 0; stage < batch_size; stage += layout.pulses_per_stage) {
        const pulse_range slots{stage, smaller(stage + layout.pulses_per_stage, batch_size)};
        // Stage: copy the bins that the tile can touch.
        if constexpr (Staged) {
          for (const int thread : block) stage_windows<on_gpu ? 32 : 1, simd_groups>(batch, slots, thread, memory);
          block.barrier();  // Any thread may read any bin. The next stage fills the other buffer, so one barrier does.
        }
        // Accumulate.
        for (const int thread : block) add(own[thread], batch, slots, memory);
      }
    }

    for (const int thread : block) store<V>(own[thread], tile.corner, id.y, first_lane(thread));
  }

 private:
  using prepared_pulse = std::conditional_t<general, general_pulse<T>, tile_pulse<T>>;

  struct shared_memory {
    tile_facts* facts;
    prepared_pulse* prepared;
    profile_window* windows;
    chunk<T>* intervals;
    staging layout;
    std::uint32_t index_bias;

    APERTURE_INLINE shared_memory(std::byte* start, const tiled_program& program)
        : facts(reinterpret_cast<tile_facts*>(start)),
          prepared(reinterpret_cast<prepared_pulse*>(facts + 1)),
          windows(reinterpret_cast<profile_window*>(prepared + pulses_per_batch)),
          intervals(reinterpret_cast<chunk<T>*>(windows + pulses_per_batch)),
          layout(program.layout),
          index_bias(program.index_bias) {}

    [[nodiscard]] APERTURE_INLINE staged_profile<T, Degree> staged(int slot) const {
      const int place = slot & (layout.pulses_per_stage * layout.buffers - 1);
      return {intervals + place * layout.window_capacity + layout.window_capacity / 2, layout.plane_stride(),
              index_bias};
    }
  };

  [[nodiscard]] APERTURE_INLINE tile_facts facts_of(index_t tile) const {
    constexpr tile_shape shape = Shape;
    const pixel_index corner = tiling{job.grid.size(), shape.tile()}.corner(tile);
    const bool measured = !follows_lines(shape.model) && measured_tiles != nullptr;
    const tile_bounds bounds = measured ? measured_tiles[tile] : plane_bounds(job.grid.base, shape, corner);
    return {bounds, tile_lattice::of(shape.model, job.grid, bounds), corner};
  }

  /// A block's pulses, without those that are outside the dwell of every pixel in its tile.
  [[nodiscard]] APERTURE_INLINE pulse_range lighting(const tile_facts& tile, int split) const {
    const pulse_range all = job.pulses_of(split);
    if (job.general.is_merged()) return all;
    const pulse_range fringe = job.fringe.at(tile.corner, job.grid.size());
    const auto within = [&](index_t number) {
      return static_cast<int>(smaller<index_t>(larger<index_t>(number - job.general.first_pulse, all.first), all.end));
    };
    return {
        within(larger<index_t>(tile.bounds.first_pulse, fringe.first)),
        within(fringe.end == INT32_MAX ? tile.bounds.end_pulse : smaller<index_t>(tile.bounds.end_pulse, fringe.end))};
  }

  APERTURE_INLINE void prepare(block_id id, int pulse, int slot, const shared_memory& memory) const {
    const tile_facts& tile = *memory.facts;
    const vec3* receiver = general ? job.general.receiver_of(pulse) : nullptr;
    tile_pulse<T>* legs = nullptr;
    if constexpr (general) {
      legs = memory.prepared[slot].legs;
      memory.prepared[slot].number = job.general.number_of(pulse);
    } else {
      legs = memory.prepared + slot;
    }
    const verdict found = prepare_pulse(Shape.model, tile.bounds, tile.lattice, job.pulses[pulse], receiver,
                                        {Degree, job.bin_count, Staged ? layout.window_capacity : longest_window}, legs,
                                        memory.windows[slot]);
    if (found != verdict::leftover) return;
    std::uint32_t* marks = job.leftovers.of_block(id.x, id.y);
    const auto bit = static_cast<unsigned>(pulse - job.pulses_of(id.y).first);
    set_bits(marks, 1);
    set_bits(marks + 1 + bit / 32, 1U << bit % 32);
  }

  /// Each pulse's window is loaded by a team of warps, in coalesced reads. On the CPU a warp is one thread.
  template <int Warp, int Players>
  APERTURE_INLINE void stage_windows(int batch, pulse_range slots, int player, const shared_memory& memory) const {
    constexpr int loads = Warp == 1 ? 1 : Shape.loads / staged_profile<T, Degree>::planes;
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

  template <class ThreadTile>
  APERTURE_INLINE void add(ThreadTile& own, [[maybe_unused]] int batch, pulse_range slots,
                           const shared_memory& memory) const {
    // One warp ballot finds which of the stage's pulses reach the tile, so no pulse's test waits for shared memory.
    std::uint32_t waiting = mask_where(slots.end - slots.first, [&](int i) APERTURE_INLINE_LAMBDA {
      return memory.windows[slots.first + i].length() > 0;
    });
    const prepared_pulse* prepared = memory.prepared + slots.first;
    staged_profile<T, Degree> profile = memory.staged(slots.first);
    APERTURE_UNROLL_BY(1)
    for (int slot = slots.first; waiting != 0; waiting >>= 1U, ++slot, ++prepared) {
      if ((waiting & 1U) != 0) {
        if constexpr (Staged) {
          add_pulse(own, *prepared, profile);
        } else {
          add_pulse(
              own, *prepared,
              unstaged_profile<T, Degree, decltype(job.bins)>{job.bins, batch + slot, memory.windows[slot].middle});
        }
      }
      profile.middle += layout.window_capacity;
    }
  }

  template <class ThreadTile, class Profile>
  APERTURE_INLINE void add_pulse(ThreadTile& own, const prepared_pulse& pulse, const Profile& profile) const {
    if constexpr (general) {
      own.add(pulse, profile, job.general);
    } else {
      own.add(tile_pulse<T>(pulse), profile);
    }
  }

  template <class V, class ThreadTile>
  APERTURE_INLINE void store(ThreadTile& own, pixel_index corner, int split, int first_thread) const {
    constexpr tile_shape shape = Shape;
    own.finish();
    APERTURE_UNROLL
    for (int member = 0; member < shape.pixels; ++member) {
      for (int lane = 0; lane < lane_count<V>; ++lane) {
        const complex<T> sum{get_lane(own.sums[member].re, lane), get_lane(own.sums[member].im, lane)};
        job.store(corner + shape.place(first_thread + lane, member), split, sum);
      }
    }
  }
};

}  // namespace aperture::sar::detail
