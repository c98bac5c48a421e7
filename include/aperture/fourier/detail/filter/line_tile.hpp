// A block's lines in shared memory, and the passes over them. plan.hpp explains the method.
#pragma once

#include "aperture/core/detail/launch/thread_block.hpp"
#include "aperture/fourier/detail/filter/plan.hpp"

namespace aperture::detail {

/// All of a block's threads call each of the phases, and each ends in a barrier.
template <real T, int Threads, bool OnGpu>
class line_tile {
 public:
  APERTURE_INLINE line_tile(const line_plan& plan, const twiddle_pair<T>* twiddles, std::byte* shared)
      : plan_(plan), twiddles_(twiddles), points_(reinterpret_cast<complex<T>*>(shared)) {}

  /// Calls `visit(line, first, step)` for each thread. It stays on one line, and takes every `step`th item from
  /// `first`.
  template <class Visit>
  APERTURE_INLINE void for_each_thread(const Visit& visit) const {
    const thread_block<Threads, OnGpu> block;
    for (const int thread : block) {
      const auto number = static_cast<unsigned>(thread);
      visit(number & (plan_.lines() - 1), number >> plan_.line_bits, unsigned{Threads} >> plan_.line_bits);
    }
    block.barrier();  // The next phase divides a line's points among the threads in another way.
  }

  [[nodiscard]] APERTURE_INLINE complex<T>* at(unsigned point, unsigned line) const {
    return points_ + (plan_.place_of(point) + line);
  }

  /// Calls `visit(place)` for the points `start + i` of a line, for i = first, first + step, ... below `count`. A step
  /// is a multiple of 16, so the places are evenly spaced.
  template <class Visit>
  APERTURE_INLINE void walk(unsigned line, unsigned start, unsigned first, unsigned step, unsigned count,
                            const Visit& visit) const {
    constexpr unsigned batch = 4;
    unsigned place = plan_.place_of(start + first) + line;
    const auto next = [&, stride = plan_.place_of(step)]() {
      visit(points_ + place);
      place += stride;
    };
    APERTURE_UNROLL_BY(1)
    for (; first + (batch - 1) * step < count; first += batch * step) {
      APERTURE_UNROLL
      for (unsigned i = 0; i < batch; ++i) next();
    }
    APERTURE_UNROLL_BY(1)
    for (; first < count; first += step) next();
  }

  /// Copies every point from `source[offset_of(point, line)]` in global memory, with all the loads in flight at once.
  template <class Offset>
  APERTURE_INLINE void load(const complex<T>* source, const Offset& offset_of) const {
    each_point(source, offset_of, [](complex<T>* own, const complex<T>* other) { start_complex_copy(own, other); });
  }

  template <class Offset>
  APERTURE_INLINE void store(complex<T>* target, const Offset& offset_of) const {
    each_point(target, offset_of,
               [](const complex<T>* own, complex<T>* other) { store_aligned(other, read_aligned(own)); });
  }

  /// Every pass but the inner one, from the widest to the narrowest, or back.
  template <bool Inverse>
  APERTURE_INLINE void outer_passes() const {
    APERTURE_UNROLL_BY(1)
    for (int i = 0; i < plan_.pass_count; ++i) {
      const outer_pass& pass = plan_.passes[Inverse ? plan_.pass_count - 1 - i : i];
      switch (pass.radix) {
        case 2: outer_butterflies<2, Inverse>(pass); break;
        case 3: outer_butterflies<3, Inverse>(pass); break;
        case 4: outer_butterflies<4, Inverse>(pass); break;
        case 5: outer_butterflies<5, Inverse>(pass); break;
        case 7: outer_butterflies<7, Inverse>(pass); break;
        case 8: outer_butterflies<8, Inverse>(pass); break;
        default: outer_butterflies<16, Inverse>(pass); break;
      }
    }
  }

  /// Calls `work(values, group)` on every 16 neighbouring points. Groups are numbered across the tile's lines first.
  template <class Work>
  APERTURE_INLINE void inner_pass(const Work& work) const {
    for_each_thread([&](unsigned line, unsigned first, unsigned step) {
      APERTURE_UNROLL_BY(1)
      for (unsigned group = first; group < length() / inner_radix; group += step) {
        in_registers<inner_radix>(at(group * inner_radix, line), plan_.lines(),
                                  [&](auto& values) { work(values, (group << plan_.line_bits) + line); });
      }
    });
  }

 private:
  [[nodiscard]] APERTURE_INLINE unsigned length() const { return static_cast<unsigned>(plan_.length); }

  template <class Point, class Offset, class Move>
  APERTURE_INLINE void each_point(Point* others, const Offset& offset_of, const Move& move) const {
    for_each_thread([&](unsigned line, unsigned first, unsigned step) {
      unsigned offset = offset_of(first, line);
      walk(line, 0, first, step, length(), [&, stride = offset_of(step, 0U)](complex<T>* own) {
        move(own, others + offset);
        offset += stride;
      });
      if constexpr (std::is_const_v<Point>) finish_copies();
    });
  }

  template <int Count, class Work>
  APERTURE_INLINE static void in_registers(complex<T>* first, unsigned stride, const Work& work) {
    complex<T> values[Count];
    APERTURE_UNROLL
    for (unsigned k = 0; k < Count; ++k) values[k] = read_aligned(first + k * stride);
    work(values);
    APERTURE_UNROLL
    for (unsigned k = 0; k < Count; ++k) store_aligned(first + k * stride, values[k]);
  }

  template <int Radix, bool Inverse>
  APERTURE_INLINE void outer_butterflies(const outer_pass& pass) const {
    const auto part = static_cast<unsigned>(pass.part);
    for_each_thread([&](unsigned line, unsigned first, unsigned step) {
      APERTURE_UNROLL_BY(1)
      for (unsigned which = first; which < length() / Radix; which += step) {
        const unsigned span = pass.by_part.quotient_of(which);
        const unsigned within = which - span * part;
        const twiddle_pair<T> twiddles = (twiddles_ + pass.first_twiddle)[within];
        in_registers<Radix>(at(span * Radix * part + within, line), plan_.place_of(part), [&](auto& values) {
          if constexpr (Inverse) twiddle(values, twiddles.w, twiddles.fourth);
          butterfly(values);
          if constexpr (!Inverse) twiddle(values, twiddles.w, twiddles.fourth);
        });
      }
    });
  }

  const line_plan& plan_;
  const twiddle_pair<T>* twiddles_;
  complex<T>* points_;
};

}  // namespace aperture::detail
