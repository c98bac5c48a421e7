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
#include "aperture/sar/detail/general_run.hpp"
#include "aperture/sar/detail/profile_readers.hpp"
#include "aperture/sar/detail/recurrence_run.hpp"

namespace aperture::sar::detail {

inline constexpr int pulses_per_batch = 128;

/// Every run has `sums`, and `begin`, `add` (once for each pulse) and `finish`.
template <class V, range_model Model, int Pixels>
using run_for =
    std::conditional_t<Model == range_model::recurrence, recurrence_run<V, Pixels>,
                       std::conditional_t<Model == range_model::polynomial, polynomial_run<V, Pixels>,
                                          std::conditional_t<Model == range_model::general, general_run<V, Pixels>,
                                                             compact_run<V, Model, Pixels>>>>;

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
  static_assert(Shape.run % 2 == 0 && Shape.run <= 32, "backprojection's pixels per thread are even, and at most 32");

  const tile_bounds* measured_tiles;  // null on a plane
  staging layout;
  Job job;
  std::uint32_t index_bias = rounded<T>::bias;  // see shared_entry

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* shared) const {
    using V = lanes_of<T, VectorBytes>;
    using run_type = run_for<V, Shape.model, Shape.run>;
    constexpr bool on_gpu = VectorBytes == 0;
    constexpr int players = threads / lane_count<V>;
    constexpr tile_shape shape = Shape;

    const index_t own_tile = job.tile_of(id.x, id.y);
    if (own_tile < 0) return;
    const shared_memory memory(shared, *this);
    thread_block<run_type, players, on_gpu> block;

    block.each_thread([&](run_type& /*run*/, int player) APERTURE_INLINE_LAMBDA {
      if (player == 0) *memory.facts = facts_of(own_tile);
    });
    block.barrier();
    const pulse_range pulses = general ? lighting(memory.facts->bounds, id.y) : job.pulses_of(id.y);
    if (general && pulses.first >= pulses.end && job.accumulate) return;
    block.each_thread([&](run_type& run, int player) APERTURE_INLINE_LAMBDA {
      const tile_facts& tile = *memory.facts;
      run.begin(job.grid, shape, tile.corner, tile.bounds, tile.lattice, player * lane_count<V>);
      if constexpr (general) run.take_dwells(job.grid, shape, tile.corner, player * lane_count<V>, job.general);
    });

    for (int batch = pulses.first; batch < pulses.end; batch += pulses_per_batch) {
      const int batch_size = smaller(int{pulses_per_batch}, pulses.end - batch);
      block.barrier();
      block.each_thread([&](run_type& /*run*/, int player) APERTURE_INLINE_LAMBDA {
        for (int slot = player; slot < batch_size; slot += players) {
          prepare(id, batch + slot, slot, memory);
          if (players >= pulses_per_batch) break;
        }
      });
      block.barrier();

      for (int stage = 0; stage < batch_size; stage += layout.pulses_per_stage) {
        const int stage_end = smaller(stage + layout.pulses_per_stage, batch_size);
        if constexpr (Staged) {
          block.each_thread([&](run_type& /*run*/, int player) APERTURE_INLINE_LAMBDA {
            stage_windows<on_gpu ? 32 : 1, players>(batch, {stage, stage_end}, player, memory);
          });
          block.barrier();
        }
        block.each_thread([&](run_type& run, int /*player*/)
                              APERTURE_INLINE_LAMBDA { add(run, batch, {stage, stage_end}, memory); });
      }
    }

    block.each_thread([&](run_type& run, int player) APERTURE_INLINE_LAMBDA {
      store<V>(run, memory.facts->corner, id.y, player * lane_count<V>);
    });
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

  /// A block's pulses, less those that light none of its tile.
  [[nodiscard]] APERTURE_INLINE pulse_range lighting(const tile_bounds& tile, int split) const {
    const pulse_range all = job.pulses_of(split);
    const auto within = [&](index_t number) {
      return static_cast<int>(smaller<index_t>(larger<index_t>(number - job.general.first_pulse, all.first), all.end));
    };
    return {within(tile.first_pulse), within(tile.end_pulse)};
  }

  APERTURE_INLINE void prepare(block_id id, int pulse, int slot, const shared_memory& memory) const {
    const tile_facts& tile = *memory.facts;
    const vec3* receiver = general && job.general.receivers != nullptr ? job.general.receivers + pulse : nullptr;
    tile_pulse<T>* legs = nullptr;
    if constexpr (general) {
      legs = memory.prepared[slot].legs;
      memory.prepared[slot].number = pulse;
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

  /// Each window is filled by a team of warps. A CPU's warp is one thread.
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

  template <class Run>
  APERTURE_INLINE void add(Run& run, [[maybe_unused]] int batch, pulse_range slots, const shared_memory& memory) const {
    // One vote for the whole stage keeps a load and its latency out of each pulse's test.
    std::uint32_t waiting = mask_where(slots.end - slots.first, [&](int i) APERTURE_INLINE_LAMBDA {
      return memory.windows[slots.first + i].length() > 0;
    });
    const prepared_pulse* prepared = memory.prepared + slots.first;
    staged_profile<T, Degree> profile = memory.staged(slots.first);
    APERTURE_UNROLL_BY(1)
    for (int slot = slots.first; waiting != 0; waiting >>= 1U, ++slot, ++prepared) {
      if ((waiting & 1U) != 0) {
        if constexpr (Staged) {
          add_pulse(run, *prepared, profile);
        } else {
          add_pulse(
              run, *prepared,
              unstaged_profile<T, Degree, decltype(job.bins)>{job.bins, batch + slot, memory.windows[slot].middle});
        }
      }
      profile.middle += layout.window_capacity;
    }
  }

  template <class Run, class Profile>
  APERTURE_INLINE void add_pulse(Run& run, const prepared_pulse& pulse, const Profile& profile) const {
    if constexpr (general) {
      run.add(pulse, profile, job.general);
    } else {
      run.add(tile_pulse<T>(pulse), profile);
    }
  }

  template <class V, class Run>
  APERTURE_INLINE void store(Run& run, pixel_index corner, int split, int first_thread) const {
    constexpr tile_shape shape = Shape;
    run.finish();
    APERTURE_UNROLL
    for (int member = 0; member < shape.run; ++member) {
      for (int lane = 0; lane < lane_count<V>; ++lane) {
        const complex<T> sum{get_lane(run.sums[member].re, lane), get_lane(run.sums[member].im, lane)};
        job.store(corner + shape.place(first_thread + lane, member), split, sum);
      }
    }
  }
};

}  // namespace aperture::sar::detail
