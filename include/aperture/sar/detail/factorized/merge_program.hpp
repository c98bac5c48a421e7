// One level of the factorised method. A block owns a stretch of one part's window, and one group of pulses:
//
//   prepare   a batch of the pulses, one to a thread: where the part's centre is in each, in `double`
//   add       each pulse, shifted and turned to that centre, to the sums of all the kept pulses
//   store     those sums, and the geometry that makes them profiles in their own right
#pragma once

#include "aperture/core/detail/gather.hpp"
#include "aperture/core/detail/thread_block.hpp"
#include "aperture/sar/detail/factorized/range_shift.hpp"
#include "aperture/sar/detail/factorized/skeleton.hpp"
#include "aperture/sar/detail/job.hpp"

namespace aperture::sar::detail {

/// The profiles of some rows of parts, one part after another. The collection itself is a single part.
template <real T>
struct part_profiles {
  global_bins<T> bins;
  const projection_pulse* pulses;
  int bin_count;
  int per_part;
  index_t parts_across;
  index_t first_row;
};

template <real T>
struct merge_job {
  part_profiles<T> parents;
  index_t ratio;  // parts along a parent's side

  const merge_group* groups;
  const merge_weights<T>* weights;
  const int* sources;
  const int* kept;
  range_shift<T> shift;
  const vec3* centers;  // of all the level's parts

  /// What is written. Its bins are centred on the part.
  complex<T>* bins;
  projection_pulse* pulses;
  int window;
  int per_part;
  index_t parts_across;
  index_t first_row;
  double bins_per_metre;
  double turns_per_metre;

  [[nodiscard]] part_profiles<T> result() const {
    return {{bins, window}, pulses, window, per_part, parts_across, first_row};
  }
};

/// `Even` says that every pulse has the spacing and the carrier of the result.
template <real T, class Space, bool Even>
struct merge_program {
  static constexpr bool on_gpu = std::same_as<Space, device_memory>;
  static constexpr int threads = on_gpu ? 64 : 16;
  static constexpr int resident_blocks = 8;
  /// Neighbouring bins for each thread. The CPU's loops over them become vector instructions.
  static constexpr int run_bins = on_gpu ? 8 / sizeof(T) : 16;
  static constexpr int bins_per_block = threads * run_bins;
  /// A core can fetch ahead in only a few rows at once.
  static constexpr int batch = on_gpu ? 64 : 8;
  /// These pulses' loads overlap on the GPU. On the CPU they share one load and store of each sum.
  static constexpr int together = on_gpu ? (Even ? 2 : 1) : 4;

  /// A GPU thread loads two `float` bins at once, from an even address. A seventh tap, at one end or the other, is 0.
  static constexpr bool paired = on_gpu && Even && run_bins == 2;
  static constexpr int taps = shift_taps + (paired ? 1 : 0);

  /// Where the block's first bin is in a parent's pulse.
  struct alignas(16) prepared_pulse {
    merge_weights<T> weights;
    complex<T> turn;
    index_t inner_start;  // of the block's taps among all the bins, or -1 if some are beyond the profile
    T tap[taps];
    int row;
    int first_tap;
    // If not `Even`, these replace the taps and the turn.
    T distance;
    T distance_per_bin;
    T phase;
    T phase_per_bin;
  };
  static constexpr index_t shared_bytes = batch * sizeof(prepared_pulse);

  merge_job<T> job;

  [[nodiscard]] APERTURE_INLINE int blocks_per_part() const { return divide_up(job.window, bins_per_block); }

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* shared) const {
    auto* prepared = reinterpret_cast<prepared_pulse*>(shared);
    const merge_group group = job.groups[id.y];
    const auto part = static_cast<int>(id.x) / blocks_per_part();
    const int first_bin = static_cast<int>(id.x) % blocks_per_part() * bins_per_block;

    thread_block<run_sums, threads, on_gpu> block;
    block.each_thread([&](run_sums& sums, int /*thread*/) APERTURE_INLINE_LAMBDA { sums = {}; });
    for (int done = 0; done < group.count; done += batch) {
      const int count = smaller(int{batch}, group.count - done);
      block.barrier();
      block.each_thread([&](run_sums& /*sums*/, int thread) APERTURE_INLINE_LAMBDA {
        for (int slot = thread; slot < round_up(count, together); slot += threads) {
          prepare(group.first + done + smaller(slot, count - 1), part, first_bin, prepared[slot]);
          if (slot >= count) prepared[slot].weights = {};
        }
      });
      block.barrier();
      block.each_thread([&](run_sums& sums, int thread) APERTURE_INLINE_LAMBDA {
        if (first_bin + thread * run_bins >= job.window) return;
        APERTURE_UNROLL_BY(1)
        for (int slot = 0; slot < count; slot += together) {
          index_t any_outside = 0;
          for (int pulse = 0; pulse < together; ++pulse) any_outside |= prepared[slot + pulse].inner_start;
          if (any_outside >= 0) {
            add<true>(prepared + slot, thread * run_bins, sums);
          } else {
            add<false>(prepared + slot, thread * run_bins, sums);
          }
        }
      });
    }
    block.each_thread([&](const run_sums& sums, int thread) APERTURE_INLINE_LAMBDA {
      store(sums, group, part, first_bin + thread * run_bins);
      if (first_bin == 0 && thread < group.kept) describe(group.first_kept + thread, part);
    });
  }

 private:
  static_assert(threads >= most_kept && batch % together == 0);
  static constexpr int run_taps = run_bins + taps - 1;

  /// Real and imaginary parts take turns: the taps and the weights are real, and treat them alike.
  struct run_sums {
    T of_kept[most_kept][2 * run_bins];
  };

  [[nodiscard]] APERTURE_INLINE const vec3& center_of(int part) const {
    return job.centers[job.first_row * job.parts_across + part];
  }

  [[nodiscard]] APERTURE_INLINE int parent_row(int part, int pulse) const {
    const auto across = static_cast<int>(job.parts_across);
    const auto ratio = static_cast<int>(job.ratio);
    const index_t row = (static_cast<int>(job.first_row) + part / across) / ratio - job.parents.first_row;
    const index_t parent = row * job.parents.parts_across + part % across / ratio;
    return static_cast<int>(parent) * job.parents.per_part + job.sources[pulse];
  }

  APERTURE_INLINE void prepare(int pulse, int part, int first_bin, prepared_pulse& prepared) const {
    prepared.weights = job.weights[pulse];
    prepared.row = parent_row(part, pulse);
    const projection_pulse& parent = job.parents.pulses[prepared.row];
    const double spacing = 1 / job.bins_per_metre;
    const double center = length(center_of(part) - parent.position) - parent.reference_range;
    const int from_center = first_bin - job.window / 2;
    const double offset = from_center * spacing;
    const double detuning = parent.turns_per_metre - job.turns_per_metre;

    const double bin = smaller(larger(parent.bin_at(center + offset), -1e6), 1e9);
    const double interval = ::floor(bin);
    const auto distance = static_cast<T>(bin - interval - 0.5);
    const T phase = wrapped_radians<T>(center * parent.turns_per_metre + offset * detuning);
    prepared.first_tap = static_cast<int>(interval) - shift_taps_before;
    if constexpr (Even) {
      const complex<T>* row = job.parents.bins.address(0, prepared.row);
      const auto place = static_cast<int>(reinterpret_cast<std::uintptr_t>(row) / sizeof(complex<T>) % 2);
      const int lead = paired ? (place + prepared.first_tap) & 1 : 0;
      prepared.first_tap -= lead;
      if (paired) prepared.tap[lead == 1 ? 0 : taps - 1] = 0;
      job.shift.find_taps(distance, prepared.tap + lead);
      prepared.turn = phasor(phase);
    } else {
      prepared.distance = distance;
      prepared.distance_per_bin = static_cast<T>(parent.bins_per_metre * spacing - 1);
      prepared.phase = phase;
      prepared.phase_per_bin = static_cast<T>(2 * pi * detuning * spacing);
    }
    const int bins = round_up(smaller(int{bins_per_block}, job.window - first_bin), run_bins);
    const int slip = Even ? 0 : 1 + bins_per_block / 50;
    const bool inside = prepared.first_tap >= slip && prepared.first_tap + bins + taps + slip <= job.parents.bin_count;
    prepared.inner_start = inside ? prepared.row * job.parents.bins.row_stride + prepared.first_tap : -1;
  }

  /// `offset` is the run's first bin, in the block.
  template <bool Inside>
  APERTURE_INLINE void add(const prepared_pulse* pulses, int offset, run_sums& sums) const {
    T moved[together][2 * run_bins];
    APERTURE_UNROLL
    for (int pulse = 0; pulse < together; ++pulse) {
      if constexpr (Even) {
        move_evenly<Inside>(pulses[pulse], offset, moved[pulse]);
      } else {
        move_bin_by_bin<Inside>(pulses[pulse], offset, moved[pulse]);
      }
    }
    APERTURE_UNROLL
    for (int kept = 0; kept < most_kept; ++kept) {
      APERTURE_UNROLL
      for (int i = 0; i < 2 * run_bins; ++i) {
        T sum = sums.of_kept[kept][i];
        APERTURE_UNROLL
        for (int pulse = 0; pulse < together; ++pulse)
          sum = multiply_add(moved[pulse][i], pulses[pulse].weights.to_kept[kept], sum);
        sums.of_kept[kept][i] = sum;
      }
    }
  }

  /// The run's taps, as real and imaginary parts. Beyond its ends a profile is zero.
  template <bool Inside>
  APERTURE_INLINE const T* read(const prepared_pulse& pulse, int offset, T (&copy)[2 * run_taps]) const {
    const complex<T>* first =
        (Inside ? job.parents.bins.first + pulse.inner_start : job.parents.bins.address(pulse.first_tap, pulse.row)) +
        offset;
    if constexpr (Inside && !on_gpu) {
      return &first->re;
    } else if constexpr (Inside && paired) {
      APERTURE_UNROLL
      for (int i = 0; i < run_taps / 2; ++i) {
        const chunk<T> pair = reinterpret_cast<const chunk<T>*>(first)[i];
        for (int part = 0; part < 4; ++part) copy[4 * i + part] = pair.part[part];
      }
      return copy;
    } else {
      APERTURE_UNROLL
      for (int i = 0; i < run_taps; ++i) {
        const auto bin = static_cast<unsigned>(pulse.first_tap + offset + i);
        const bool there = Inside || bin < static_cast<unsigned>(job.parents.bin_count);
        const complex<T> value = there ? load_aligned(first + i) : complex<T>{};
        copy[2 * i] = value.re;
        copy[2 * i + 1] = value.im;
      }
      return copy;
    }
  }

  template <bool Inside>
  APERTURE_INLINE void move_evenly(const prepared_pulse& pulse, int offset, T (&moved)[2 * run_bins]) const {
    T copy[2 * run_taps];
    const T* values = read<Inside>(pulse, offset, copy);
    T shifted[2 * run_bins];
    APERTURE_UNROLL
    for (int i = 0; i < 2 * run_bins; ++i) {
      shifted[i] = values[i] * pulse.tap[0];
      APERTURE_UNROLL
      for (int tap = 1; tap < taps; ++tap) shifted[i] = multiply_add(values[i + 2 * tap], pulse.tap[tap], shifted[i]);
    }
    APERTURE_UNROLL
    for (int i = 0; i < 2 * run_bins; i += 2) {
      moved[i] = shifted[i] * pulse.turn.re - shifted[i + 1] * pulse.turn.im;
      moved[i + 1] = shifted[i + 1] * pulse.turn.re + shifted[i] * pulse.turn.im;
    }
  }

  /// The run's bins all step from the interval of its middle one. The taps stay good a little beyond an interval.
  template <bool Inside>
  APERTURE_INLINE void move_bin_by_bin(const prepared_pulse& pulse, int offset, T (&moved)[2 * run_bins]) const {
    const int middle = offset + run_bins / 2;
    const rounded<T> slip(multiply_add(pulse.distance_per_bin, static_cast<T>(middle), pulse.distance));
    T copy[2 * run_taps];
    const T* values = read<Inside>(pulse, offset + slip.index(), copy);
    APERTURE_UNROLL
    for (int i = 0; i < run_bins; ++i) {
      const auto bin = static_cast<T>(offset + i);
      T own_taps[shift_taps];
      job.shift.find_taps(multiply_add(pulse.distance_per_bin, bin, pulse.distance - slip.value()), own_taps);
      complex<T> shifted{};
      APERTURE_UNROLL
      for (int tap = 0; tap < shift_taps; ++tap)
        shifted =
            multiply_add(complex<T>{values[2 * i + 2 * tap], values[2 * i + 2 * tap + 1]}, own_taps[tap], shifted);
      const complex<T> turned = shifted * phasor(multiply_add(pulse.phase_per_bin, bin, pulse.phase));
      moved[2 * i] = turned.re;
      moved[2 * i + 1] = turned.im;
    }
  }

  APERTURE_INLINE void store(const run_sums& sums, const merge_group& group, int part, int first_bin) const {
    complex<T>* first = job.bins + (index_t{part} * job.per_part + group.first_kept) * job.window + first_bin;
    APERTURE_UNROLL
    for (int kept = 0; kept < most_kept; ++kept, first += job.window) {
      APERTURE_UNROLL
      for (int i = 0; i < run_bins; ++i) {
        if (kept < group.kept && first_bin + i < job.window)
          store_aligned(first + i, {sums.of_kept[kept][2 * i], sums.of_kept[kept][2 * i + 1]});
      }
    }
  }

  APERTURE_INLINE void describe(int kept, int part) const {
    const vec3 antenna = job.parents.pulses[parent_row(part, job.kept[kept])].position;
    job.pulses[index_t{part} * job.per_part + kept] = {antenna, length(center_of(part) - antenna),
                                                       -0.5 * job.window / job.bins_per_metre, job.bins_per_metre,
                                                       job.turns_per_metre};
  }
};

}  // namespace aperture::sar::detail
