// Filtering in the frequency domain, of any number of frames:
//
//     output = store(crop(IFFT(transfer x FFT(pad(load(input))))))
//
// `load` and `store` are function objects, and cost no pass of their own. For the GPU their calls must be `__device__`
// or APERTURE_HOST_DEVICE.
#pragma once

#include <algorithm>
#include <variant>

#include "aperture/fourier/detail/filter/canvas.hpp"
#include "aperture/fourier/detail/filter/launch.hpp"
#include "aperture/fourier/detail/filter/library_fft.hpp"
#include "aperture/fourier/frequencies.hpp"

namespace aperture {
namespace detail {
struct library_fft_kind;
}  // namespace detail

namespace tune {
/// A `frequency_filter` leaves its transforms to cuFFT, where it would use its own kernels. Those take `tune::block`
/// and `tune::resident_blocks`.
struct library_fft : detail::policy<detail::library_fft_kind, true> {};
}  // namespace tune

/// The smallest canvas of at least `size` on which a filter is fastest: each side is 16 times a `next_fast_size`.
inline extent next_fast_canvas(extent size) {
  detail::require(size.width > 0 && size.height > 0, "next_fast_canvas: the size ", size, " is empty");
  const auto side = [](index_t count) {
    return detail::inner_radix * next_fast_size((count - 1) / detail::inner_radix + 1);
  };
  return {side(size.width), side(size.height)};
}

struct frequency_filter_options {
  /// The size that is transformed, with the image at its centre. By default the image's own, which makes it periodic.
  std::optional<extent> canvas = std::nullopt;
  border_mode border = border_mode::replicate;
  /// For `border_mode::constant`: the field there, which does not go through `load`.
  complex<double> border_value{};
  /// The most frames that are worked on at once, up to 65,535. Each holds a canvas of memory.
  index_t frames = 1;
  /// Allows `analyze` and `synthesize`, for a second canvas for each frame.
  bool keeps_spectrum = false;
};

APERTURE_BEGIN_PLAN

/// It allocates only when it is made; after that every call only enqueues. Move-only; it serves one thread at a time.
template <real T, executor Executor>
class frequency_filter {
  using space = memory_space_of<Executor>;
  using tuned = typename Executor::tuning_type;
  static_assert(tuned::template has_only<detail::block_shape, detail::resident_blocks_kind, detail::library_fft_kind,
                                         detail::rehearsal_kind>,
                "this tuning has a policy that does not apply to a frequency_filter");

 public:
  /// `size` is that of the input and the output. Throws `argument_error` if it is empty or larger than the canvas, and
  /// `memory_error` if the plan does not fit.
  APERTURE_HIDDEN frequency_filter(const Executor& where, extent size, const frequency_filter_options& options = {})
      : size_(size),
        options_(checked(size, options)),
        spectra_(where, canvas(), options.frames),
        work_(where, canvas(), options.keeps_spectrum ? options.frames : 0),
        transfer_(where, canvas()),
        engine_(make_engine(where)) {}

  /// `transfer(frequency)` gives a real or complex gain. It is called for every bin of the canvas, with the frequency
  /// in cycles per pixel.
  template <class Transfer>
    requires(!image_like<const Transfer>)
  APERTURE_HIDDEN void set_transfer(const Transfer& transfer) {
    write_transfer(transfer);
  }

  /// The gains as a real or complex image, in FFT order unless `order` says otherwise. The masks of frequencies.hpp are
  /// centred by default. Throws `argument_error` unless it has the canvas's size.
  template <image_like Image>
  APERTURE_HIDDEN void set_transfer(const Image& gains, frequency_order order = frequency_order::fft) {
    detail::assert_memory<Executor, Image, image<T, space>>();
    detail::require_shape("frequency_filter: the transfer function", as_view(gains), canvas());
    write_transfer(detail::readable(gains), order);
  }

  /// `load(pixel)` returns a `complex<T>`. `store(value)` returns a pixel, or `store(value, &pixel)` changes one. By
  /// default a real input is the real part, and a real output is the real part through `saturate_cast`. The output may
  /// be the input. Throws `argument_error` for a wrong shape, any other overlap, or if there is no transfer function.
  template <image_like In, image_like Out, class Load = detail::plain_load<T>, class Store = detail::plain_store>
  APERTURE_HIDDEN void apply(const In& input, Out&& output, const Load& load = {}, const Store& store = {}) {
    detail::assert_memory<Executor, In, Out>();
    const auto from = detail::readable(input);
    const auto to = as_view(output);
    detail::require_batches("frequency_filter", from, to, size_);
    require_transfer();
    analyzed_frames_ = 0;
    detail::in_batches(from.frames(), frames(), [&](index_t first, index_t count) {
      forward(detail::frames_of(from, first, count), load);
      back(spectra_, detail::frames_of(to, first, count), store);
    });
  }

  /// The first half of `apply`, for up to `frames()` frames. Throws `argument_error` without `keeps_spectrum`.
  template <image_like In, class Load = detail::plain_load<T>>
  APERTURE_HIDDEN void analyze(const In& input, const Load& load = {}) {
    detail::assert_memory<Executor, In, image<T, space>>();
    const auto from = detail::readable(input);
    detail::require(options_.keeps_spectrum, "frequency_filter: analyze needs the option keeps_spectrum");
    detail::require_shape("frequency_filter: the input", from, size_, std::clamp(from.frames(), index_t{1}, frames()));
    analyzed_frames_ = 0;  // in case `load` throws
    forward(from, load);
    analyzed_frames_ = from.frames();
  }

  /// The second half, with the present transfer function. It may follow one `analyze` any number of times.
  template <image_like Out, class Store = detail::plain_store>
  APERTURE_HIDDEN void synthesize(Out&& output, const Store& store = {}) {
    detail::assert_memory<Executor, image<T, space>, Out>();
    detail::require(analyzed_frames_ > 0, "frequency_filter: synthesize must follow analyze");
    detail::require_shape("frequency_filter: the output", as_view(output), size_, analyzed_frames_);
    require_transfer();
    back(work_, as_view(output), store);
  }

  [[nodiscard]] extent size() const { return size_; }
  [[nodiscard]] extent canvas() const { return options_.canvas.value_or(size_); }
  [[nodiscard]] index_t frames() const { return options_.frames; }
  /// Whether it runs as three kernels of its own, and not through cuFFT or FFTW.
  [[nodiscard]] bool is_fused() const { return engine_.index() > 0; }

  /// The working memory that the plan holds.
  [[nodiscard]] index_t bytes() const {
    return spectra_.bytes() + work_.bytes() + transfer_.bytes() +
           std::visit([](const auto& one) { return one.bytes(); }, engine_);
  }

 private:
  static constexpr bool may_fuse = detail::runs_gpu_tiles<Executor> && !tuned::template has<detail::library_fft_kind>;
  using library = detail::library_filter<T, Executor>;
  using fused = detail::fused_filter<T, Executor>;
  using engine = std::conditional_t<may_fuse, std::variant<library, fused>, std::variant<library>>;

  static frequency_filter_options checked(extent size, const frequency_filter_options& options) {
    using detail::require;
    const extent canvas = options.canvas.value_or(size);
    require(size.width > 0 && size.height > 0, "frequency_filter: the size ", size, " is empty");
    require(canvas.width >= size.width && canvas.height >= size.height, "frequency_filter: the canvas of ", canvas,
            " is smaller than the image of ", size);
    require(options.frames >= 1 && options.frames <= 65535, "frequency_filter: frames is ", options.frames,
            ", but must be from 1 to 65535");
    detail::require_border("frequency_filter", options.border);
    return options;
  }

  [[nodiscard]] APERTURE_HIDDEN engine make_engine(const Executor& where) const {
    if constexpr (may_fuse) {
      if (const auto plan = fused::plan_for(where, canvas())) return fused(where, *plan);
    }
    return library(where, canvas(), frames());
  }

  void require_transfer() const {
    detail::require(has_transfer_, "frequency_filter: set_transfer has not been called, or has failed");
  }

  template <class Transfer>
  APERTURE_HIDDEN void write_transfer(const Transfer& transfer, frequency_order order = frequency_order::fft) {
    const detail::scaled_gain<T, Transfer> gain{transfer, canvas(), order};
    has_transfer_ = false;  // in case `transfer` throws
    std::visit([&](auto& one) { one.write_transfer(gain, transfer_.data()); }, engine_);
    has_transfer_ = true;
  }

  template <class Pixel, class Load>
  APERTURE_HIDDEN void forward(const image_view<const Pixel, space>& input, const Load& load) {
    const detail::field_source<T, Pixel, space, Load> source{
        {input, canvas(), options_.border}, load, complex_cast<T>(options_.border_value)};
    std::visit([&](auto& one) { one.forward(source, detail::frames_of(spectra_.view(), 0, input.frames())); }, engine_);
  }

  template <class Pixel, class Store>
  APERTURE_HIDDEN void back(image<complex<T>, space>& work, const image_view<Pixel, space>& output,
                            const Store& store) {
    const detail::field_target<T, Pixel, space, Store> target{output, canvas(), store};
    const auto used = [&](auto& stack) { return detail::frames_of(stack.view(), 0, output.frames()); };
    std::visit([&](auto& one) { one.back(used(spectra_), transfer_.data(), used(work), target); }, engine_);
  }

  extent size_;
  frequency_filter_options options_;
  image<complex<T>, space> spectra_;
  image<complex<T>, space> work_;
  image<complex<T>, space> transfer_;
  engine engine_;
  bool has_transfer_ = false;
  index_t analyzed_frames_ = 0;
};

APERTURE_END_PLAN

template <real T, executor Executor>
APERTURE_HIDDEN frequency_filter<T, Executor> make_frequency_filter(const Executor& where, extent size,
                                                                    const frequency_filter_options& options = {}) {
  return {where, size, options};
}

}  // namespace aperture
