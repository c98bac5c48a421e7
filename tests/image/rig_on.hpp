// Fills a `filter_rig` for any executor.
#pragma once

#include "aperture/image/derivatives.hpp"
#include "aperture/image/median.hpp"
#include "aperture/image/morphology.hpp"
#include "aperture/image/pointwise.hpp"
#include "aperture/image/pyramid.hpp"
#include "aperture/image/smoothing.hpp"
#include "aperture/image/stencil.hpp"
#include "tests/image/rig.hpp"

namespace testing {

struct negative {
  template <class Number>
  APERTURE_HOST_DEVICE auto operator()(Number x) const {
    return 200 - x;
  }
};

struct difference {
  APERTURE_HOST_DEVICE int operator()(u8 x, u8 y) const { return x - 2 * y; }
};

struct skew {
  template <class Around>
  APERTURE_HOST_DEVICE float operator()(const Around& around) const {
    const auto one = around(-2, 1);
    const auto other = around(1, -1);
    constexpr int last = ap::channel_count<typename Around::value_type> - 1;
    return static_cast<float>(ap::channel_at(one, 0)) - static_cast<float>(ap::channel_at(other, last));
  }
};

inline ap::kernel_options kernel_options_of(const request& asked) {
  if (asked.anchor_x < 0) return {asked.scale, asked.offset};
  return {asked.scale, asked.offset, ap::anchor_point{asked.anchor_x, asked.anchor_y}};
}

template <family Kind>
auto element_of(const request& asked) {
  if constexpr (Kind == family::masked) {
    return ap::make_host_view(asked.taps.values.data(), asked.taps.size);
  } else {
    return asked.taps.size;
  }
}

template <family Kind, int Size>
auto stage_for([[maybe_unused]] const request& asked) {
  namespace stage = ap::stage;
  if constexpr (Kind == family::gaussian && Size == 0) {
    return stage::gaussian_blur{asked.sigma, asked.size};
  } else if constexpr (Kind == family::gaussian) {
    return stage::gaussian<Size>::with_sigma(asked.sigma);
  } else if constexpr (Kind == family::sized_gaussian) {
    return stage::gaussian<Size>{};
  } else if constexpr (Kind == family::dense && Size == 0) {
    return stage::convolve(ap::make_host_view(asked.taps.values.data(), asked.taps.size), kernel_options_of(asked));
  } else if constexpr (Kind == family::dense) {
    double taps[Size][Size];
    std::memcpy(taps, asked.taps.values.data(), sizeof taps);
    return stage::convolve(taps, kernel_options_of(asked));
  } else if constexpr (Kind == family::separable && Size == 0) {
    return stage::convolve_separable(asked.row, asked.column, kernel_options_of(asked));
  } else if constexpr (Kind == family::separable) {
    std::array<double, Size> row{};
    double column[Size];
    std::ranges::copy(asked.row, row.begin());
    std::ranges::copy(asked.column, column);
    return stage::convolve_separable(row, column, kernel_options_of(asked));
  } else if constexpr (Kind == family::sobel_l1) {
    return stage::sobel_magnitude<Size>{};
  } else if constexpr (Kind == family::sobel_l2) {
    return stage::sobel_magnitude<Size, ap::gradient_norm::l2>{};
  } else if constexpr (Kind == family::box) {
    return stage::box(asked.taps.size);
  } else if constexpr (Kind == family::extreme || Kind == family::masked) {
    const auto anchor = kernel_options_of(asked).anchor;
    return asked.erodes ? stage::erode(element_of<Kind>(asked), anchor)
                        : stage::dilate(element_of<Kind>(asked), anchor);
  } else if constexpr (Kind == family::byte_chain) {
    return stage::gray{} | stage::gaussian_blur{asked.sigma, asked.size} | stage::dilate(asked.taps.size) |
           stage::box(asked.taps.size);
  } else if constexpr (Kind == family::skew) {
    return stage::stencil<4, 3>(skew{});
  } else if constexpr (Kind == family::edges) {
    return stage::gray{} | stage::gaussian<3>{} | stage::sobel_magnitude{};
  } else {
    static_assert(Kind == family::long_chain);
    return stage::convert<float>{} | stage_for<family::dense, 0>(asked) | stage::transform{negative{}} |
           stage::gaussian<3>{} | stage::stencil<4, 3>(skew{});
  }
}

/// Through the family's own function, which for a size of 0 compiles several kernels.
template <family Kind, int Size, class Executor, class In, class Out>
void call_function(const Executor& where, const In& in, const Out& out, const request& asked) {
  const auto& [border, value, region] = asked.options;
  const ap::convolution_options all{border, value, region, asked.scale, asked.offset, kernel_options_of(asked).anchor};
  const auto order = asked.blue_first ? ap::channel_order::bgr : ap::channel_order::rgb;
  const auto norm = Kind == family::sobel_l1 ? ap::gradient_norm::l1 : ap::gradient_norm::l2;
  if constexpr (Kind == family::gaussian || Kind == family::sized_gaussian) {
    ap::gaussian_blur(where, in, out, {asked.sigma, asked.size, border, value, region});
  }
  if constexpr (Kind == family::dense)
    ap::convolve(where, in, out, ap::make_host_view(asked.taps.values.data(), asked.taps.size), all);
  if constexpr (Kind == family::separable) ap::convolve_separable(where, in, out, asked.row, asked.column, all);
  if constexpr (Kind == family::box) ap::box_blur(where, in, out, asked.taps.size, asked.options);
  if constexpr (Kind == family::sobel_x) ap::sobel_x<Size>(where, in, out, asked.options);
  if constexpr (Kind == family::sobel_y) ap::sobel_y<Size>(where, in, out, asked.options);
  if constexpr (Kind == family::sobel_l1 || Kind == family::sobel_l2)
    ap::sobel_magnitude<Size>(where, in, out, {norm, border, value, region});
  if constexpr (Kind == family::laplacian) ap::laplacian<Size>(where, in, out, asked.options);
  if constexpr (Kind == family::gray) ap::to_gray(where, in, out, {order});
  if constexpr (Kind == family::convert) ap::convert(where, in, out, {asked.scale, asked.offset});
  if constexpr (Kind == family::negative) ap::transform(where, in, out, negative{});
  if constexpr (Kind == family::difference) ap::transform(where, in, in, out, difference{});
  const ap::morphology_options shaped{border, asked.has_border_value ? std::optional(value) : std::nullopt, region,
                                      all.anchor};
  const auto element = element_of<Kind>(asked);
  if constexpr (Kind == family::extreme || Kind == family::masked)
    asked.erodes ? ap::erode(where, in, out, element, shaped) : ap::dilate(where, in, out, element, shaped);
  if constexpr (Kind == family::opening)
    asked.erodes ? ap::open(where, in, out, element, shaped) : ap::close(where, in, out, element, shaped);
  if constexpr (Kind == family::median) ap::median_blur<Size>(where, in, out, {border, value, region});
  if constexpr (Kind == family::pyramid_down) ap::pyramid_down(where, in, out, border);
  if constexpr (Kind == family::pyramid_up) ap::pyramid_up(where, in, out);
  static_cast<void>(std::tuple{all, order, norm, shaped, element});
}

template <class Executor>
class rig_builder {
  using space = ap::memory_space_of<Executor>;

 public:
  rig_builder(const Executor& where, filter_rig& rig) : where_(where), rig_(rig) { rig.reach(where); }

  /// `call(input, output, request)` is given views.
  template <class In, class Out, class Call>
  void add(family kind, int size, const Call& call, const std::string& tuning = "") {
    const auto run = [call](const buffer& in, const buffer& out, const request& asked) {
      call(in.as<const In, space>(), out.as<Out, space>(), asked);
    };
    rig_.filters.push_back({kind, reference::format_of<In>(), reference::format_of<Out>(), size, run, tuning});
  }

  template <family Kind, int Size, class In, class Out = In>
  void function() {
    add<In, Out>(Kind, Size, [where = where_](auto in, auto out, const request& asked) {
      call_function<Kind, Size>(where, in, out, asked);
    });
    rig_.filters.back().is_call = true;
  }

  template <family Kind, int Size, class In, class Out = In>
  void stage(const std::string& tuning = "") {
    add<In, Out>(
        Kind, Size,
        [where = where_](auto in, auto out, const request& asked) {
          ap::apply(where, in, out, stage_for<Kind, Size>(asked), asked.options);
        },
        tuning);
  }

  template <class T>
  void each_channel_count() {
    stage<family::dense, 3, T>();
    stage<family::dense, 3, ap::pixel<T, 2>>();
    stage<family::dense, 3, ap::pixel<T, 3>>();
    stage<family::dense, 3, ap::pixel<T, 4>>();
  }

 private:
  Executor where_;
  filter_rig& rig_;
};

template <class Executor>
filter_rig all_filters(const Executor& where) {
  using enum family;
  filter_rig rig;
  rig_builder add(where, rig);
  add.template each_channel_count<u8>();
  add.template each_channel_count<u16>();
  add.template each_channel_count<i16>();
  add.template each_channel_count<ap::half>();
  add.template each_channel_count<float>();
  add.template each_channel_count<double>();

  add.template function<gaussian, 0, u8>();
  add.template function<sized_gaussian, 0, u8>();
  add.template function<gaussian, 0, float>();
  add.template stage<gaussian, 0, ap::rgb8>();
  add.template stage<gaussian, 0, i16>();
  add.template stage<gaussian, 5, u16>();
  add.template stage<gaussian, 3, u8, ap::half>();
  add.template stage<gaussian, 5, ap::rgba8>();
  add.template stage<sized_gaussian, 5, ap::rgb8>();
  add.template function<dense, 0, float>();
  add.template stage<dense, 0, u8, i16>();
  add.template stage<dense, 4, float>();
  add.template function<separable, 0, float>();
  add.template stage<separable, 0, ap::pixel<double, 2>>();
  add.template stage<separable, 6, u8>();
  add.template function<box, 0, float>();
  add.template stage<box, 0, u8>();
  add.template stage<box, 0, ap::rgba8>();

  add.template function<masked, 0, u8>();
  add.template function<opening, 0, u8>();
  add.template stage<extreme, 0, ap::rgb8>();
  add.template stage<extreme, 0, ap::pixel<i16, 2>>();
  add.template stage<extreme, 0, ap::half>();
  add.template stage<extreme, 0, float>();
  add.template stage<masked, 0, double>();
  add.template function<median, 3, u8>();
  add.template function<median, 5, ap::rgb8>();
  add.template function<median, 3, u16>();
  add.template function<median, 5, float>();
  add.template stage<byte_chain, 0, ap::rgb8, u8>();

  add.template function<pyramid_down, 0, u8>();
  add.template function<pyramid_down, 0, ap::pixel<i16, 3>>();
  add.template function<pyramid_down, 0, float>();
  add.template function<pyramid_up, 0, ap::rgb8>();
  add.template function<pyramid_up, 0, u16>();
  add.template function<pyramid_up, 0, ap::pixel<double, 2>>();

  add.template function<sobel_l1, 3, u8>();
  add.template function<sobel_l2, 3, u8>();
  add.template stage<sobel_l1, 5, u8, i16>();
  add.template stage<sobel_l1, 7, u8, float>();
  add.template stage<sobel_l1, ap::scharr, ap::rgb8>();
  add.template stage<sobel_l2, 3, u16>();
  add.template stage<sobel_l2, 3, float>();
  add.template function<sobel_x, 3, u8, i16>();
  add.template function<sobel_y, 5, u8, i16>();
  add.template function<laplacian, 1, u8>();
  add.template function<laplacian, 5, u8, i16>();
  add.template function<laplacian, 7, i16, double>();

  add.template function<gray, 1, ap::rgb8, u8>();
  add.template function<gray, 1, ap::rgba16, u16>();
  add.template function<gray, 1, ap::rgb32f, float>();
  add.template function<convert, 1, float, u8>();
  add.template function<convert, 1, ap::rgb8, ap::rgb32f>();
  add.template function<convert, 1, double, ap::half>();
  add.template function<family::negative, 1, u8>();
  add.template function<family::difference, 1, u8, i16>();
  add.template stage<family::skew, 4, ap::rgb8, float>();
  add.template stage<family::skew, 4, float>();
  add.template stage<edges, 3, ap::rgb8, u8>();
  add.template function<convert, 1, u8, float>();
  add.template function<family::negative, 1, float>();
  add.template stage<long_chain, 0, u8, float>();
  return rig;
}

}  // namespace testing
