// A field in an executor's memory, as real or complex pixels.
#pragma once

#include "aperture/core.hpp"
#include "tests/fourier/rig.hpp"

namespace testing {

/// With gaps it lies among NaNs, which spoil any result that reads them and must still be there afterwards. Its
/// pointer is then as misaligned as its type allows.
template <class Pixel, class Executor>
class placed {
  using space = ap::memory_space_of<Executor>;
  using scalar = typename std::conditional_t<ap::real<Pixel>, ap::complex<Pixel>, Pixel>::value_type;
  static constexpr ap::index_t parts = sizeof(Pixel) / sizeof(scalar);

 public:
  placed(const Executor& where, ap::extent size, ap::index_t frames, layout places = layout::dense)
      : where_(where),
        size_(size),
        gap_(places == layout::gaps ? 1 : 0),
        host_({parts * size.width + 3 * gap_, size.height + gap_}, frames),
        memory_(where, host_.size(), frames) {
    std::fill_n(host_.data(), host_.size().area() * frames, std::numeric_limits<scalar>::quiet_NaN());
    upload();
  }

  placed(const Executor& where, const field& values, layout places = layout::dense)
      : placed(where, values.size, values.frames, places) {
    each_pixel([&](scalar* part, ap::index_t which) {
      part[0] = static_cast<scalar>(values.values.data()[which].real());
      if (parts == 2) part[1] = static_cast<scalar>(values.values.data()[which].imag());
    });
    upload();
  }

  [[nodiscard]] ap::image_view<Pixel, space> view() {
    const auto whole = memory_.view();
    return {
        reinterpret_cast<Pixel*>(whole.data() + gap_), size_, whole.pitch(), {whole.frames(), whole.frame_stride()}};
  }

  [[nodiscard]] field fetch() {
    ap::copy(where_, memory_, host_);
    where_.wait();
    field values{size_, host_.frames()};
    each_pixel([&](scalar* part, ap::index_t which) {
      values.values.data()[which] = {part[0], parts == 2 ? part[1] : 0};
      std::fill_n(part, parts, std::numeric_limits<scalar>::quiet_NaN());
    });
    CHECK(std::all_of(host_.data(), host_.data() + host_.size().area() * host_.frames(),
                      [](scalar x) { return std::isnan(x); }));
    return values;
  }

 private:
  void upload() {
    ap::copy(where_, host_, memory_);
    where_.wait();
  }

  void each_pixel(const std::function<void(scalar*, ap::index_t)>& visit) {
    for (ap::index_t which = 0; which < size_.area() * host_.frames(); ++which) {
      visit(&host_(gap_ + parts * (which % size_.width), which / size_.width % size_.height, which / size_.area()),
            which);
    }
  }

  Executor where_;
  ap::extent size_;
  ap::index_t gap_;
  ap::host_image<scalar> host_;
  ap::image<scalar, space> memory_;
};

/// Through `analyze` and `synthesize` if the options allow them, with another transfer function in between.
template <class T, class Executor>
filtered filter_on(const Executor& where, const field& input, const field& gains, ap::frequency_filter_options options,
                   layout places) {
  using image = placed<ap::complex<T>, Executor>;
  options.canvas = gains.size;
  auto filter = ap::make_frequency_filter<T>(where, input.size, options);
  image transfer(where, gains, places);
  image from(where, input, places);
  image to(where, input.size, input.frames, places);
  image& result = places == layout::in_place ? from : to;
  if (options.keeps_spectrum) {
    image other(where, random_field(gains.size));
    filter.analyze(from.view());
    filter.set_transfer(other.view());
    filter.synthesize(result.view());
    field centred = gains;
    for (ap::index_t y = 0; y < gains.size.height; ++y) {
      for (ap::index_t x = 0; x < gains.size.width; ++x)
        centred((x + gains.size.width / 2) % gains.size.width, (y + gains.size.height / 2) % gains.size.height) =
            gains(x, y);
    }
    image shifted(where, centred, places);
    filter.set_transfer(shifted.view(), ap::frequency_order::centered);
    filter.synthesize(result.view());
    where.wait();
  } else {
    filter.set_transfer(transfer.view());
    filter.apply(from.view(), result.view());
  }
  return {result.fetch(), filter.is_fused()};
}

}  // namespace testing
