// What a microscope shows of a thin specimen with the phase phi, where a positive phase is a delay:
//
//     I = sum over the source's plane waves of |IFFT(T FFT(exp(j phi)))|^2
//
// The light that falls on the specimen has the intensity 1.
#pragma once

#include "aperture/optics/detail/classic.hpp"
#include "aperture/optics/detail/pupil.hpp"

namespace aperture::optics {

/// The size that a microscope transforms. Throws `argument_error` as its constructor does.
inline extent canvas_for(extent size, const microscope_options& options) {
  return detail::physical_model(options).canvas(size);
}
inline extent canvas_for(extent size, const classic_options& options) { return detail::classic_canvas(size, options); }

/// It allocates only when it is made; after that every call only enqueues. Move-only; it serves one thread at a time.
template <real T, executor Executor>
class microscope {
  using space = memory_space_of<Executor>;

 public:
  /// Throws `argument_error` for an empty size, a bad option, or optics that the pixels cannot sample, and
  /// `memory_error` if the plan does not fit.
  APERTURE_HIDDEN microscope(const Executor& where, extent size, const microscope_options& options) APERTURE_HIDDEN
      : microscope(where, size, options, detail::physical_model(options)) {}

  /// The classic preset. It waits for the executor.
  APERTURE_HIDDEN microscope(const Executor& where, extent size, const classic_options& options)
      : load_{static_cast<T>(options.phase_scale)},
        filter_(where, size, {.canvas = canvas_for(size, options), .frames = options.frames}) {
    detail::set_classic_transfer(where, filter_, options);
  }

  /// The specimen is any number of frames: a phase of any one channel type, within 10^5 radians of 0, or a complex
  /// field. A pixel that is not finite spoils its whole frame. The output may be the input. Throws `argument_error` for
  /// a wrong shape, or any other overlap.
  template <image_like In, image_of<T, space> Out>
  APERTURE_HIDDEN void observe(const In& specimen, Out&& intensity) {
    const auto from = detail::readable(specimen);
    const auto to = as_view(intensity);
    detail::require_batches("observe", from, to, filter_.size());
    if (sources_.size() <= 1) return filter_.apply(from, to, load_, detail::store_light{});

    detail::in_batches(from.frames(), filter_.frames(), [&](index_t first, index_t count) {
      filter_.analyze(detail::frames_of(from, first, count), load_);
      for (const detail::source_point& source : sources_) {
        light_from(source);
        filter_.synthesize(detail::frames_of(to, first, count),
                           detail::store_light{.adds = &source != sources_.data()});
      }
    });
  }

  [[nodiscard]] extent size() const { return filter_.size(); }
  [[nodiscard]] extent canvas() const { return filter_.canvas(); }
  [[nodiscard]] index_t bytes() const { return filter_.bytes(); }

 private:
  APERTURE_HIDDEN microscope(const Executor& where, extent size, const microscope_options& options,
                             const detail::physical_model& model)
      : load_{static_cast<T>(options.phase_scale)},
        pupil_(model.pupil()),
        sources_(model.sources()),
        filter_(where, size,
                {.canvas = model.canvas(size), .frames = options.frames, .keeps_spectrum = sources_.size() > 1}) {
    if (sources_.size() == 1) light_from(sources_[0]);
  }

  /// A ring's transfer functions are built as they are needed, so its memory does not grow with its points.
  APERTURE_HIDDEN void light_from(const detail::source_point& source) {
    filter_.set_transfer(detail::pupil_gain<T>{pupil_, source});
  }

  detail::load_specimen<T> load_;
  detail::pupil_model pupil_{};
  std::vector<detail::source_point> sources_;
  frequency_filter<T, Executor> filter_;
};

template <real T, executor Executor, class Options = microscope_options>
APERTURE_HIDDEN microscope<T, Executor> make_microscope(const Executor& where, extent size, const Options& options) {
  return {where, size, options};
}

}  // namespace aperture::optics
