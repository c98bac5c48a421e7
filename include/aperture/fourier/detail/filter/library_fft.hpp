// A frequency-domain filter as three passes around two transforms by cuFFT or FFTW. It takes any canvas.
#pragma once

#include <optional>

#include "aperture/fourier/detail/filter/canvas.hpp"
#include "aperture/fourier/fft.hpp"

namespace aperture::detail {

template <real T, class Gain>
struct tabulate_transfer {
  Gain gain;
  index_t width;
  complex<T>* transfer;

  APERTURE_INLINE void operator()(index_t x, index_t y) const { store_aligned(transfer + (y * width + x), gain(x, y)); }
};

template <real T, class Space, class Source>
struct load_canvas {
  Source source;
  image_view<complex<T>, Space> canvas;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    const index_t column = source.padded.column(x);
    const index_t row = source.padded.row(y);
    APERTURE_UNROLL_BY(4)
    for (index_t frame = 0; frame < source.padded.image.frames(); ++frame) {
      store_aligned(&canvas(x, y, frame),
                    column < 0 || row < 0 ? source.beyond : source.field_of(source.padded.image(column, row, frame)));
    }
  }
};

/// Each thread keeps its gain for all the frames.
template <real T, class Space>
struct multiply_spectra {
  image_view<const complex<T>, Space> spectra;
  const complex<T>* transfer;
  image_view<complex<T>, Space> products;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    const complex<T> gain = load_aligned(transfer + (y * spectra.width() + x));
    for (index_t frame = 0; frame < spectra.frames(); ++frame) {
      store_aligned(&products(x, y, frame), read_aligned(&spectra(x, y, frame)) * gain);
    }
  }
};

template <real T, class Space, class Target>
struct store_canvas {
  image_view<const complex<T>, Space> canvas;
  Target target;

  APERTURE_INLINE void operator()(index_t x, index_t y) const {
    APERTURE_UNROLL_BY(4)
    for (index_t frame = 0; frame < target.image.frames(); ++frame) {
      target.put(load_aligned(&canvas(x + target.left(), y + target.top(), frame)), &target.image(x, y, frame));
    }
  }
};

/// It has the members of `fused_filter`. A batch that is not full is transformed a frame at a time.
template <real T, executor Executor>
class APERTURE_HIDDEN library_filter {
  using space = memory_space_of<Executor>;
  using stack = image_view<complex<T>, space>;

 public:
  library_filter(const Executor& where, extent canvas, index_t frames)
      : where_(where), canvas_(canvas), frames_(frames), single_(where, canvas, {.scale_inverse = false}) {
    if (frames > 1) batch_.emplace(where, canvas, fft_options{.frames = frames, .scale_inverse = false});
  }

  template <class Gain>
  void write_transfer(const Gain& gain, complex<T>* transfer) const {
    backend<space>::for_each(where_, canvas_, tabulate_transfer<T, Gain>{gain, canvas_.width, transfer}, 8);
  }

  template <class Source>
  void forward(const Source& source, const stack& spectra) {
    backend<space>::for_each(where_, canvas_, load_canvas<T, space, Source>{source, spectra}, 4);
    transform(spectra, [](auto& plan, const stack& frames) { plan.forward(frames); });
  }

  template <class Target>
  void back(const stack& spectra, const complex<T>* transfer, const stack& work, const Target& target) {
    backend<space>::for_each(where_, canvas_, multiply_spectra<T, space>{spectra, transfer, work});
    transform(work, [](auto& plan, const stack& frames) { plan.inverse(frames); });
    backend<space>::for_each(where_, target.image.size(), store_canvas<T, space, Target>{work, target});
  }

  [[nodiscard]] index_t bytes() const { return single_.bytes() + (batch_ ? batch_->bytes() : 0); }

 private:
  template <class Run>
  void transform(const stack& frames, const Run& run) {
    if (batch_ && frames.frames() == frames_) return run(*batch_, frames);
    for (index_t frame = 0; frame < frames.frames(); ++frame) run(single_, frames.frame(frame));
  }

  Executor where_;
  extent canvas_;
  index_t frames_;
  fft_plan<T, Executor> single_;
  std::optional<fft_plan<T, Executor>> batch_;
};

}  // namespace aperture::detail
