// One FFTW plan for a line, run on many lines by many threads.
#pragma once

#include <fftw3.h>

#include <algorithm>
#include <memory>
#include <mutex>

#include "aperture/core/cpu.hpp"
#include "aperture/fourier/detail/fft/launch.hpp"

namespace aperture::detail {

/// FFTW can run plans on many threads at once, but can make or destroy only one at a time.
__attribute__((visibility("default"))) inline std::mutex& fftw_planner_mutex() {
  static std::mutex mutex;
  return mutex;
}

#if defined(APERTURE_FFTW_THREADS)
/// That mutex knows nothing of the program's own plans, so FFTW is told to lock its planner. This happens as the
/// program loads, because the lock cannot be added while another thread is planning.
inline const bool fftw_locks_its_planner = (fftwf_make_planner_thread_safe(), fftw_make_planner_thread_safe(), true);
#endif

template <real T>
struct fftw_api;

template <>
struct fftw_api<float> {
  using plan = fftwf_plan_s;
  using element = fftwf_complex;
  static constexpr auto plan_complex = fftwf_plan_guru64_dft;
  static constexpr auto plan_from_real = fftwf_plan_guru64_dft_r2c;
  static constexpr auto plan_to_real = fftwf_plan_guru64_dft_c2r;
  static constexpr auto run_complex = fftwf_execute_dft;
  static constexpr auto run_from_real = fftwf_execute_dft_r2c;
  static constexpr auto run_to_real = fftwf_execute_dft_c2r;
  static constexpr auto destroy = fftwf_destroy_plan;
};

template <>
struct fftw_api<double> {
  using plan = fftw_plan_s;
  using element = fftw_complex;
  static constexpr auto plan_complex = fftw_plan_guru64_dft;
  static constexpr auto plan_from_real = fftw_plan_guru64_dft_r2c;
  static constexpr auto plan_to_real = fftw_plan_guru64_dft_c2r;
  static constexpr auto run_complex = fftw_execute_dft;
  static constexpr auto run_from_real = fftw_execute_dft_r2c;
  static constexpr auto run_to_real = fftw_execute_dft_c2r;
  static constexpr auto destroy = fftw_destroy_plan;
};

/// Every line goes through a thread's own aligned buffers, and plans are estimated, never timed. So the bits of a
/// result depend on neither the address of the data nor the count of threads.
template <class In, class Out>
class fftw_lines {
  using scalar = typename std::conditional_t<real<In>, Out, In>::value_type;
  using api = fftw_api<scalar>;

 public:
  fftw_lines() = default;

  fftw_lines(index_t length, fft_direction direction)
      : input_length_(real<Out> ? length / 2 + 1 : length), output_length_(real<In> ? length / 2 + 1 : length) {
    buffers example = make_buffers(1);
    const auto input = cast(example.input.data());
    const auto output = cast(example.output.data());
    const fftw_iodim64 line{length, 1, 1};
    constexpr unsigned flags = FFTW_ESTIMATE | FFTW_DESTROY_INPUT;
    const std::scoped_lock lock(fftw_planner_mutex());
    if constexpr (real<In>) {
      plan_.reset(api::plan_from_real(1, &line, 0, nullptr, input, output, flags));
    } else if constexpr (real<Out>) {
      plan_.reset(api::plan_to_real(1, &line, 0, nullptr, input, output, flags));
    } else {
      plan_.reset(api::plan_complex(1, &line, 0, nullptr, input, output, static_cast<int>(direction), flags));
    }
    require<error>(plan_ != nullptr, "FFTW cannot plan a transform of length ", length);
  }

  void transform_rows(const cpu& where, const In* input, Out* output, index_t rows, scalar scale) const {
    distribute(where, rows, 1, [&](index_t row, buffers& own) {
      std::copy_n(input + row * input_length_, input_length_, own.input.data());
      run(own, 0);
      std::transform(own.output.data(), own.output.data() + output_length_, output + row * output_length_,
                     [scale](const Out& value) { return value * scale; });
    });
  }

  /// In place. A strip of columns is taken at once, so that whole cache lines are used.
  void transform_columns(const cpu& where, host_view<In> image) const {
    const index_t strip = std::min<index_t>(image.width(), 128 / sizeof(In));
    const index_t strips = divide_up(image.width(), strip);
    distribute(where, strips * image.frames(), strip, [&](index_t item, buffers& own) {
      const index_t left = item % strips * strip;
      const auto part =
          image.frame(item / strips).crop({left, 0, std::min(strip, image.width() - left), image.height()});
      const auto each_point = [part](const auto& move) {
        for (index_t y = 0; y < part.height(); ++y) {
          for (index_t x = 0; x < part.width(); ++x) move(part(x, y), x, y);
        }
      };
      each_point([lines = own.input.view()](const In& point, index_t x, index_t y) { lines(y, x) = point; });
      for (index_t x = 0; x < part.width(); ++x) run(own, x);
      each_point([lines = own.output.view()](In& point, index_t x, index_t y) { point = lines(y, x); });
    });
  }

 private:
  struct destroyer {
    void operator()(typename api::plan* plan) const noexcept {
      const std::scoped_lock lock(fftw_planner_mutex());
      api::destroy(plan);
    }
  };

  struct buffers {
    host_image<In> input;
    host_image<Out> output;
  };

  static scalar* cast(scalar* values) { return values; }
  static auto* cast(complex<scalar>* values) { return reinterpret_cast<typename api::element*>(values); }

  /// Lines are an odd multiple of 64 bytes apart, which keeps them aligned and in different sets of the cache.
  [[nodiscard]] buffers make_buffers(index_t lines) const {
    const auto room = [](index_t length, index_t bytes) { return (round_up(length * bytes, 64) | 64) / bytes; };
    return {host_image<In>({room(input_length_, sizeof(In)), lines}),
            host_image<Out>({room(output_length_, sizeof(Out)), lines})};
  }

  void run(buffers& own, index_t line) const {
    const auto input = cast(&own.input(0, line));
    const auto output = cast(&own.output(0, line));
    if constexpr (real<In>) {
      api::run_from_real(plan_.get(), input, output);
    } else if constexpr (real<Out>) {
      api::run_to_real(plan_.get(), input, output);
    } else {
      api::run_complex(plan_.get(), input, output);
    }
  }

  /// Items are handed out in bands that are large enough to be worth a thread.
  void distribute(const cpu& where, index_t items, index_t lines_each,
                  function_ref<void(index_t, buffers&)> work) const {
    const index_t band = divide_up(index_t{16384}, input_length_ * lines_each);
    std::vector<buffers> owned(static_cast<std::size_t>(where.thread_count()));
    parallel_for(static_cast<int>(owned.size()), divide_up(items, band), [&](index_t which, int worker) {
      buffers& own = owned[static_cast<std::size_t>(worker)];
      if (own.input.data() == nullptr) own = make_buffers(lines_each);
      for (index_t item = which * band; item < std::min(items, (which + 1) * band); ++item) work(item, own);
    });
  }

  index_t input_length_ = 0;
  index_t output_length_ = 0;
  std::unique_ptr<typename api::plan, destroyer> plan_;
};

}  // namespace aperture::detail
