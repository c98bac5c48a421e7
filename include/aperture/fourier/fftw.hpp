// Fourier transforms on the CPU, through FFTW 3. Link `aperture::fftw`. FFTW is under the GPL; a program that
// transforms only on the GPU needs neither this header nor that library.
#pragma once

#include <fftw3.h>

#include <memory>
#include <mutex>

#include "aperture/core/cpu.hpp"
#include "aperture/fourier/fft.hpp"

namespace aperture::detail {

/// FFTW can run plans on many threads at once, but can make or destroy only one at a time.
__attribute__((visibility("default"))) inline std::mutex& fftw_planner_mutex() {
  static std::mutex mutex;
  return mutex;
}

template <real T>
struct fftw_api;

template <>
struct fftw_api<float> {
  using plan = fftwf_plan_s;
  using element = fftwf_complex;
  static constexpr auto make = fftwf_plan_guru64_dft;
  static constexpr auto execute = fftwf_execute_dft;
  static constexpr auto destroy = fftwf_destroy_plan;
  static constexpr auto alignment_of = fftwf_alignment_of;
};

template <>
struct fftw_api<double> {
  using plan = fftw_plan_s;
  using element = fftw_complex;
  static constexpr auto make = fftw_plan_guru64_dft;
  static constexpr auto execute = fftw_execute_dft;
  static constexpr auto destroy = fftw_destroy_plan;
  static constexpr auto alignment_of = fftw_alignment_of;
};

/// One row's plan, run on the executor's threads. Plans are estimated, never timed, so a run repeats bit for bit.
template <real T>
class fft_backend<T, host_memory> {
  using api = fftw_api<T>;

 public:
  fft_backend(const cpu& where, extent size, fft_direction direction)
      : where_(where),
        size_(size),
        aligned_(make_plan(size.width, direction, 0)),
        unaligned_(make_plan(size.width, direction, FFTW_UNALIGNED)) {}

  void transform(complex<T>* rows) const {
    backend<host_memory>::for_each_row(where_, size_.height, 4 * size_.width, [&](index_t y) {
      auto* row = reinterpret_cast<typename api::element*>(rows + y * size_.width);
      api::execute(api::alignment_of(*row) == 0 ? aligned_.get() : unaligned_.get(), row, row);
    });
  }

  [[nodiscard]] index_t bytes() const { return 0; }

 private:
  struct destroyer {
    void operator()(typename api::plan* plan) const noexcept {
      const std::scoped_lock lock(fftw_planner_mutex());
      api::destroy(plan);
    }
  };
  using owned_plan = std::unique_ptr<typename api::plan, destroyer>;

  static owned_plan make_plan(index_t length, fft_direction direction, unsigned flags) {
    host_image<complex<T>> example({length, 1});
    auto* row = reinterpret_cast<typename api::element*>(example.data());
    const fftw_iodim64 dimension{length, 1, 1};
    const std::scoped_lock lock(fftw_planner_mutex());
    auto* plan = api::make(1, &dimension, 0, nullptr, row, row, static_cast<int>(direction), FFTW_ESTIMATE | flags);
    require<error>(plan != nullptr, "FFTW cannot plan a transform of length ", length);
    return owned_plan(plan);
  }

  cpu where_;
  extent size_;
  owned_plan aligned_;
  owned_plan unaligned_;
};

}  // namespace aperture::detail
