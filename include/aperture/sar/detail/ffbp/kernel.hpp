// One level of fast factorised backprojection (FFBP). For each subimage, it merges the pulses of each subaperture into
// the few that the subimage needs. A block owns one subaperture, and some of one subimage's range bins:
//
//   prepare      each pulse's range to the subimage's centre, in `double`, one pulse to a thread
//   accumulate   each pulse, shifted in range and in phase to that centre, into all the kept pulses
//   store        those sums, and their geometry, so that the next level reads them as ordinary profiles
#pragma once

#include "aperture/core/detail/launch/thread_block.hpp"
#include "aperture/core/detail/simd/gather.hpp"
#include "aperture/sar/detail/backprojection/job.hpp"
#include "aperture/sar/detail/ffbp/range_shift.hpp"
#include "aperture/sar/detail/ffbp/subaperture_decimation.hpp"

namespace aperture::sar::detail {

/// The profiles of some rows of subimages, one subimage after another. The collection itself is a single subimage.
template <real T>
struct subimage_profiles {
  global_bins<T> bins;
  const projection_pulse* pulses;
  int bin_count;
  int per_subimage;
  index_t subimages_across;
  index_t first_row;
};

template <real T>
struct merge_job {
  subimage_profiles<T> parents;
  index_t ratio;  // subimages along a parent's side

  const subaperture* subapertures;
  const merge_weights<T>* weights;
  const int* sources;
  const vec3* receivers;  // likewise for each pulse that is merged, or null
  const int* kept;
  range_shift<T> shift;
  const vec3* centers;       // of all the level's subimages
  const pulse_range* cores;  // for a stripmap, the pulses that each of them merges; or null
  index_t first_pulse;       // the number of the parent's first, as those count

  /// What is written. Its bins are centred on the subimage.
  complex<T>* bins;
  projection_pulse* pulses;
  int window;
  int per_subimage;
  index_t subimages_across;
  index_t first_row;
  double bins_per_metre;
  double cycles_per_metre;

  [[nodiscard]] subimage_profiles<T> result() const {
    return {{bins, window}, pulses, window, per_subimage, subimages_across, first_row};
  }
};

/// `Even` says that every pulse has the spacing and the carrier of the result.
template <real T, class Space, bool Even>
struct merge_program {
  static constexpr bool on_gpu = std::same_as<Space, device_memory>;
  static constexpr int threads = on_gpu ? 64 : 16;
  static constexpr int resident_blocks = sizeof(T) == 8 && Even ? 6 : 8;  // as many as spill no registers
  /// Neighbouring bins for each thread. The CPU's loops over them become SIMD instructions.
  static constexpr int bins_per_thread = on_gpu ? 8 / sizeof(T) : 16;
  static constexpr int bins_per_block = threads * bins_per_thread;
  /// Pulses prepared at a time. A CPU's prefetcher follows only a few rows at once.
  static constexpr int batch = on_gpu ? 64 : 8;
  /// These pulses' loads overlap on the GPU. On the CPU they share one load and store of each sum.
  static constexpr int together = on_gpu ? (Even ? 2 : 1) : 4;

  /// A GPU thread loads two `float` bins at once, from an even address. A seventh tap, at one end or the other, is 0.
  static constexpr bool paired = on_gpu && Even && bins_per_thread == 2;
  static constexpr int taps = shift_taps + (paired ? 1 : 0);

  /// Where the block's first bin is in a parent's pulse.
  struct alignas(16) prepared_pulse {
    merge_weights<T> weights;
    complex<T> rotation;
    index_t inner_start;  // of the block's taps among all the bins, or -1 if some are beyond the profile
    T tap[taps];
    int row;
    int first_tap;
    // If not `Even`, these replace the taps and the rotation.
    T distance;
    T distance_per_bin;
    T phase;
    T phase_per_bin;
  };
  static constexpr index_t shared_bytes = batch * sizeof(prepared_pulse);

  merge_job<T> job;

  [[nodiscard]] APERTURE_INLINE int blocks_per_subimage() const { return divide_up(job.window, bins_per_block); }

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* shared) const {
    auto* prepared = reinterpret_cast<prepared_pulse*>(shared);
    const subaperture own = job.subapertures[id.y];
    const auto subimage = static_cast<int>(id.x) / blocks_per_subimage();
    const int first_bin = static_cast<int>(id.x) % blocks_per_subimage() * bins_per_block;

    using block_type = thread_block<threads, on_gpu>;
    const block_type block;
    if (!is_needed(own, subimage)) {
      for (const int thread : block) {
        if (first_bin == 0 && thread < own.kept)
          job.pulses[index_t{subimage} * job.per_subimage + own.first_kept + thread] = projection_pulse::left_out();
      }
      return;
    }
    typename block_type::template registers<thread_sums> sums{};
    for (int done = 0; done < own.count; done += batch) {
      // Prepare. A short last batch is padded with pulses of weight 0.
      const int count = smaller(int{batch}, own.count - done);
      block.barrier();  // Slower warps may still be reading the last batch.
      for (const int thread : block) {
        for (int slot = thread; slot < round_up(count, together); slot += threads) {
          prepare(own.first + done + smaller(slot, count - 1), subimage, first_bin, prepared[slot]);
          if (slot >= count) prepared[slot].weights = {};
        }
      }
      block.barrier();  // Every thread reads every prepared pulse.

      // Accumulate. Pulses whose taps all lie within their profiles take the path with no bounds checks.
      for (const int thread : block) {
        if (first_bin + thread * bins_per_thread >= job.window) break;
        APERTURE_UNROLL_BY(1)
        for (int slot = 0; slot < count; slot += together) {
          index_t any_outside = 0;
          for (int pulse = 0; pulse < together; ++pulse) any_outside |= prepared[slot + pulse].inner_start;
          if (any_outside >= 0) {
            add<true>(prepared + slot, thread * bins_per_thread, sums[thread]);
          } else {
            add<false>(prepared + slot, thread * bins_per_thread, sums[thread]);
          }
        }
      }
    }
    for (const int thread : block) {
      store(sums[thread], own, subimage, first_bin + thread * bins_per_thread);
      if (first_bin == 0 && thread < own.kept) describe(own.first_kept + thread, subimage);
    }
  }

 private:
  static_assert(threads >= most_kept && batch % together == 0);
  static constexpr int thread_taps = bins_per_thread + taps - 1;

  /// Real and imaginary parts are interleaved. The taps and the weights are real, so both parts are treated alike.
  struct thread_sums {
    T of_kept[most_kept][2 * bins_per_thread];
  };

  [[nodiscard]] APERTURE_INLINE const vec3& center_of(int subimage) const {
    return job.centers[job.first_row * job.subimages_across + subimage];
  }

  /// Whether the subimage merges any pulse from `first` to `last`.
  [[nodiscard]] APERTURE_INLINE bool takes_any(int subimage, int first, int last) const {
    if (job.cores == nullptr) return true;
    const pulse_range core = job.cores[job.first_row * job.subimages_across + subimage];
    return job.first_pulse + job.sources[first] < core.end && job.first_pulse + job.sources[last] >= core.first;
  }

  [[nodiscard]] APERTURE_INLINE bool is_needed(const subaperture& own, int subimage) const {
    return is_finite(center_of(subimage).x) && takes_any(subimage, own.first, own.first + own.count - 1);
  }

  [[nodiscard]] APERTURE_INLINE double range_of(const projection_pulse& parent, int pulse, int subimage) const {
    return parent.range_to(center_of(subimage), job.receivers == nullptr ? nullptr : job.receivers + pulse);
  }

  [[nodiscard]] APERTURE_INLINE int parent_row(int subimage, int pulse) const {
    const auto across = static_cast<int>(job.subimages_across);
    const auto ratio = static_cast<int>(job.ratio);
    const index_t row = (static_cast<int>(job.first_row) + subimage / across) / ratio - job.parents.first_row;
    const index_t parent = row * job.parents.subimages_across + subimage % across / ratio;
    return static_cast<int>(parent) * job.parents.per_subimage + job.sources[pulse];
  }

  APERTURE_INLINE void prepare(int pulse, int subimage, int first_bin, prepared_pulse& prepared) const {
    prepared.weights = job.weights[pulse];
    if (!takes_any(subimage, pulse, pulse)) prepared.weights = {};
    prepared.row = parent_row(subimage, pulse);
    const projection_pulse& parent = job.parents.pulses[prepared.row];
    const double spacing = 1 / job.bins_per_metre;
    const double center = range_of(parent, pulse, subimage) - parent.reference_range;
    const int from_center = first_bin - job.window / 2;
    const double offset = from_center * spacing;
    const double detuning = parent.cycles_per_metre - job.cycles_per_metre;

    const double bin = smaller(larger(parent.bin_at(center + offset), -1e6), 1e9);
    const double interval = ::floor(bin);
    const auto distance = static_cast<T>(bin - interval - 0.5);
    const T phase = wrapped_radians<T>(center * parent.cycles_per_metre + offset * detuning);
    prepared.first_tap = static_cast<int>(interval) - shift_taps_before;
    if constexpr (Even) {
      const complex<T>* row = job.parents.bins.address(0, prepared.row);
      const auto place = static_cast<int>(reinterpret_cast<std::uintptr_t>(row) / sizeof(complex<T>) % 2);
      const int lead = paired ? (place + prepared.first_tap) & 1 : 0;
      prepared.first_tap -= lead;
      if (paired) prepared.tap[lead == 1 ? 0 : taps - 1] = 0;
      job.shift.find_taps(distance, prepared.tap + lead);
      prepared.rotation = phasor(phase);
    } else {
      prepared.distance = distance;
      prepared.distance_per_bin = static_cast<T>(parent.bins_per_metre * spacing - 1);
      prepared.phase = phase;
      prepared.phase_per_bin = static_cast<T>(2 * pi * detuning * spacing);
    }
    const int bins = round_up(smaller(int{bins_per_block}, job.window - first_bin), bins_per_thread);
    const int slip = Even ? 0 : 1 + bins_per_block / 50;
    const bool inside = prepared.first_tap >= slip && prepared.first_tap + bins + taps + slip <= job.parents.bin_count;
    prepared.inner_start = inside ? prepared.row * job.parents.bins.row_stride + prepared.first_tap : -1;
  }

  /// `offset` is the thread's first bin, counted from the block's.
  template <bool Inside>
  APERTURE_INLINE void add(const prepared_pulse* pulses, int offset, thread_sums& sums) const {
    T moved[together][2 * bins_per_thread];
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
      for (int i = 0; i < 2 * bins_per_thread; ++i) {
        T sum = sums.of_kept[kept][i];
        APERTURE_UNROLL
        for (int pulse = 0; pulse < together; ++pulse)
          sum = multiply_add(moved[pulse][i], pulses[pulse].weights.to_kept[kept], sum);
        sums.of_kept[kept][i] = sum;
      }
    }
  }

  /// The bins under the thread's taps, as real and imaginary parts. A profile is zero beyond its ends.
  template <bool Inside>
  APERTURE_INLINE const T* read(const prepared_pulse& pulse, int offset, T (&copy)[2 * thread_taps]) const {
    const complex<T>* first =
        (Inside ? job.parents.bins.first + pulse.inner_start : job.parents.bins.address(pulse.first_tap, pulse.row)) +
        offset;
    if constexpr (Inside && !on_gpu) {
      return &first->re;
    } else if constexpr (Inside && paired) {
      APERTURE_UNROLL
      for (int i = 0; i < thread_taps / 2; ++i) {
        const chunk<T> pair = reinterpret_cast<const chunk<T>*>(first)[i];
        for (int k = 0; k < 4; ++k) copy[4 * i + k] = pair.part[k];
      }
      return copy;
    } else {
      APERTURE_UNROLL
      for (int i = 0; i < thread_taps; ++i) {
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
  APERTURE_INLINE void move_evenly(const prepared_pulse& pulse, int offset, T (&moved)[2 * bins_per_thread]) const {
    T copy[2 * thread_taps];
    const T* values = read<Inside>(pulse, offset, copy);
    T shifted[2 * bins_per_thread];
    APERTURE_UNROLL
    for (int i = 0; i < 2 * bins_per_thread; ++i) {
      shifted[i] = values[i] * pulse.tap[0];
      APERTURE_UNROLL
      for (int tap = 1; tap < taps; ++tap) shifted[i] = multiply_add(values[i + 2 * tap], pulse.tap[tap], shifted[i]);
    }
    APERTURE_UNROLL
    for (int i = 0; i < 2 * bins_per_thread; i += 2) {
      moved[i] = shifted[i] * pulse.rotation.re - shifted[i + 1] * pulse.rotation.im;
      moved[i + 1] = shifted[i + 1] * pulse.rotation.re + shifted[i] * pulse.rotation.im;
    }
  }

  /// All of a thread's bins use the interval of its middle one. The taps' polynomials stay accurate slightly beyond it.
  template <bool Inside>
  APERTURE_INLINE void move_bin_by_bin(const prepared_pulse& pulse, int offset, T (&moved)[2 * bins_per_thread]) const {
    const int middle = offset + bins_per_thread / 2;
    const rounded<T> slip(multiply_add(pulse.distance_per_bin, static_cast<T>(middle), pulse.distance));
    T copy[2 * thread_taps];
    const T* values = read<Inside>(pulse, offset + slip.index(), copy);
    APERTURE_UNROLL
    for (int i = 0; i < bins_per_thread; ++i) {
      const auto bin = static_cast<T>(offset + i);
      T own_taps[shift_taps];
      job.shift.find_taps(multiply_add(pulse.distance_per_bin, bin, pulse.distance - slip.value()), own_taps);
      complex<T> shifted{};
      APERTURE_UNROLL
      for (int tap = 0; tap < shift_taps; ++tap)
        shifted =
            multiply_add(complex<T>{values[2 * i + 2 * tap], values[2 * i + 2 * tap + 1]}, own_taps[tap], shifted);
      const complex<T> rotated = shifted * phasor(multiply_add(pulse.phase_per_bin, bin, pulse.phase));
      moved[2 * i] = rotated.re;
      moved[2 * i + 1] = rotated.im;
    }
  }

  APERTURE_INLINE void store(const thread_sums& sums, const subaperture& own, int subimage, int first_bin) const {
    complex<T>* first = job.bins + (index_t{subimage} * job.per_subimage + own.first_kept) * job.window + first_bin;
    APERTURE_UNROLL
    for (int kept = 0; kept < most_kept; ++kept, first += job.window) {
      APERTURE_UNROLL
      for (int i = 0; i < bins_per_thread; ++i) {
        if (kept < own.kept && first_bin + i < job.window)
          store_aligned(first + i, {sums.of_kept[kept][2 * i], sums.of_kept[kept][2 * i + 1]});
      }
    }
  }

  APERTURE_INLINE void describe(int kept, int subimage) const {
    const projection_pulse& parent = job.parents.pulses[parent_row(subimage, job.kept[kept])];
    job.pulses[index_t{subimage} * job.per_subimage + kept] = {
        parent.position, range_of(parent, job.kept[kept], subimage), -0.5 * job.window / job.bins_per_metre,
        job.bins_per_metre, job.cycles_per_metre};
  }
};

}  // namespace aperture::sar::detail
