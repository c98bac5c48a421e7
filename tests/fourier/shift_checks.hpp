// Shifts against NumPy's roll, for any executor and element type.
#pragma once

#include "aperture/core.hpp"
#include "aperture/fourier/shift.hpp"
#include "tests/support/testing.hpp"

namespace testing {

/// A stack inside a larger block of bytes.
struct shift_trial {
  ap::extent size;
  ap::index_t frames;
  ap::index_t element_bytes;
  ap::index_t offset;
  ap::index_t pitch;
  ap::shift_axes axes;
  bool inverse;
  bool in_place;

  [[nodiscard]] ap::index_t frame_stride() const { return pitch * size.height + offset; }
  [[nodiscard]] ap::index_t bytes() const { return offset + frames * frame_stride(); }
};

/// `shift(trial, input, output)` works on two blocks in host memory, or on `output` alone. Every byte around the stack
/// must stay as it was.
void check_shifts(
    ap::index_t element_bytes, ap::index_t alignment, int trials, bool also_in_place,
    const std::function<void(const shift_trial&, ap::host_view<std::byte>, ap::host_view<std::byte>)>& shift);

template <class T, bool AlsoInPlace = true, class Executor>
void check_shifts(const Executor& where, int trials) {
  check_shifts(sizeof(T), alignof(T), trials, AlsoInPlace, [&](const shift_trial& trial, auto input, auto output) {
    auto from = ap::make_copy(where, input);
    auto to = ap::make_copy(where, output);
    const auto stack_in = [&](auto& block) {
      return ap::image_view<T, ap::memory_space_of<Executor>>{reinterpret_cast<T*>(block.data() + trial.offset),
                                                              trial.size,
                                                              trial.pitch,
                                                              {trial.frames, trial.frame_stride()}};
    };
    if (!trial.in_place) {
      trial.inverse ? ap::ifftshift(where, stack_in(from), stack_in(to), trial.axes)
                    : ap::fftshift(where, stack_in(from), stack_in(to), trial.axes);
    } else if constexpr (AlsoInPlace) {
      trial.inverse ? ap::ifftshift(where, stack_in(to), trial.axes) : ap::fftshift(where, stack_in(to), trial.axes);
    }
    ap::copy(where, to, output);
    where.wait();
  });
}

template <class Executor>
void check_shifts_of_each_type(const Executor& where, int trials) {
  check_shifts<std::uint8_t>(where, trials);
  check_shifts<ap::rgb8>(where, trials);
  check_shifts<ap::half>(where, trials);
  check_shifts<ap::complex<float>>(where, trials);
  check_shifts<ap::vec3>(where, trials);
}

}  // namespace testing
