#include <nppi_color_conversion.h>
#include <nppi_filtering_functions.h>
#include <nppi_geometry_transforms.h>
#include <nppi_morphological_operations.h>

#include <memory>

#include "aperture/core.cuh"
#include "aperture/image/detail/stencil/ops/gaussian_taps.hpp"
#include "benchmarks/image/peers.hpp"
#include "benchmarks/support/gpu_timer.cuh"

namespace benchmarks {
namespace {

void check(NppStatus status) { ap::detail::require<ap::device_error>(status == NPP_SUCCESS, "NPP returned ", status); }

NppStreamContext stream_context() {
  using ap::detail::device_attribute;
  NppStreamContext context{};
  context.hStream = timed_stream();
  context.nCudaDeviceId = ap::detail::current_device();
  context.nMultiProcessorCount = device_attribute(cudaDevAttrMultiProcessorCount);
  context.nMaxThreadsPerMultiProcessor = device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  context.nMaxThreadsPerBlock = device_attribute(cudaDevAttrMaxThreadsPerBlock);
  context.nSharedMemPerBlock = static_cast<std::size_t>(device_attribute(cudaDevAttrMaxSharedMemoryPerBlock));
  context.nCudaDevAttrComputeCapabilityMajor = device_attribute(cudaDevAttrComputeCapabilityMajor);
  context.nCudaDevAttrComputeCapabilityMinor = device_attribute(cudaDevAttrComputeCapabilityMinor);
  ap::detail::check(cudaStreamGetFlags(context.hStream, &context.nStreamFlags), "read a stream's flags");
  return context;
}

class npp_calls {
 public:
  explicit npp_calls(std::string name) : name_(std::move(name)) {
    if (parts_.kind == "convolve") taps_ = ap::make_copy(where_, convolution_taps(parts_.number));
    if (parts_.kind == "gaussian" || parts_.kind == "sigma") {
      std::vector<double> exact = ap::detail::gaussian_taps<float>(parts_.taps(), parts_.sigma());
      const std::vector<float> taps(exact.begin(), exact.end());
      taps_ = ap::make_copy(where_, ap::make_host_view(taps.data(), {parts_.taps(), 1}));
      ap::detail::quantise_taps(exact, 256);
      const std::vector<int> whole(exact.begin(), exact.end());
      whole_taps_ = ap::make_copy(where_, ap::make_host_view(whole.data(), {parts_.taps(), 1}));
    }
    where_.wait();
  }

  void operator()(const frame& input, const frame& output) {
    size_ = {static_cast<int>(input.size.width), static_cast<int>(input.size.height)};
    if (between_.size() != input.size) between_ = {where_, input.size};
    if (name_.ends_with("f32")) return on_floats(static_cast<float*>(input.pixels), static_cast<float*>(output.pixels));
    on_bytes(static_cast<Npp8u*>(input.pixels), static_cast<Npp8u*>(output.pixels));
  }

 private:
  static constexpr auto border = NPP_BORDER_REPLICATE;

  void on_bytes(const Npp8u* in, Npp8u* out) {
    const int pitch = size_.width;
    const auto gray = [&](Npp8u* to) { check(nppiRGBToGray_8u_C3C1R_Ctx(in, 3 * pitch, to, pitch, size_, context_)); };
    const auto gaussian = [&](const Npp8u* from, Npp8u* to, NppiMaskSize mask) {
      check(nppiFilterGaussBorder_8u_C1R_Ctx(from, pitch, size_, {}, to, pitch, size_, mask, border, context_));
    };
    // NPP's magnitude has 16 bits, so it goes to the first half of `between_`.
    const auto sobel = [&](const Npp8u* from) {
      check(nppiGradientVectorSobelBorder_8u16s_C1R_Ctx(from, pitch, size_, {}, nullptr, 0, nullptr, 0,
                                                        reinterpret_cast<Npp16s*>(between_.data()), 2 * pitch, nullptr,
                                                        0, size_, NPP_MASK_SIZE_3_X_3, nppiNormL1, border, context_));
    };
    if (name_ == "gray_u8") gray(out);
    if (name_ == "sobel_u8") sobel(in);
    if (name_ == "gaussian3_u8") gaussian(in, out, NPP_MASK_SIZE_3_X_3);
    if (name_ == "gaussian5_u8") gaussian(in, out, NPP_MASK_SIZE_5_X_5);
    if (name_ == "gaussian5_rgb8") {
      check(nppiFilterGaussBorder_8u_C3R_Ctx(in, 3 * pitch, size_, {}, out, 3 * pitch, size_, NPP_MASK_SIZE_5_X_5,
                                             border, context_));
    }
    if (name_ == "edges_rgb8") {
      Npp8u* grey = reinterpret_cast<Npp8u*>(between_.data()) + between_.bytes() / 2;
      gray(grey);
      gaussian(grey, out, NPP_MASK_SIZE_3_X_3);
      sobel(out);
    }
    if (parts_.kind == "sigma") in_two_passes(in, out);
    over_window(in, out);
  }

  void in_two_passes(const Npp8u* in, Npp8u* out) {
    const bool grey = parts_.type.channels == 1;
    const int pitch = size_.width * parts_.type.channels;
    auto* rows = reinterpret_cast<Npp8u*>(between_.data());
    const auto pass = [&](auto call, const Npp8u* from, Npp8u* to) {
      check(call(from, pitch, size_, {}, to, pitch, size_, whole_taps_.data(), parts_.taps(), parts_.taps() / 2, 256,
                 border, context_));
    };
    pass(grey ? nppiFilterRowBorder_8u_C1R_Ctx : nppiFilterRowBorder_8u_C3R_Ctx, in, rows);
    pass(grey ? nppiFilterColumnBorder_8u_C1R_Ctx : nppiFilterColumnBorder_8u_C3R_Ctx, rows, out);
  }

  void over_window(const Npp8u* in, Npp8u* out) {
    const auto with = [&](auto call, auto... more) {
      check(call(in, size_.width, size_, {}, out, size_.width, size_, more..., border, context_));
    };
    const NppiSize window{parts_.number, parts_.number};
    const NppiPoint centre{parts_.number / 2, parts_.number / 2};
    if (parts_.kind == "box") with(nppiFilterBoxBorder_8u_C1R_Ctx, window, centre);
    if (parts_.kind == "convolve") with(nppiFilterBorder32f_8u_C1R_Ctx, taps_.data(), window, centre);
    if (name_ == "dilate3_u8" || name_ == "own_stencil_u8") with(nppiDilate3x3Border_8u_C1R_Ctx);
    if (name_ == "dilate15_u8") with(nppiFilterMaxBorder_8u_C1R_Ctx, window, centre);
    if (parts_.kind == "median")
      with(nppiFilterMedianBorder_8u_C1R_Ctx, window, centre, reinterpret_cast<Npp8u*>(between_.data()));
  }

  void on_floats(const float* in, float* out) {
    const int pitch = 4 * size_.width;
    const int taps = parts_.taps();
    if (name_ == "gaussian5_f32") {
      check(nppiFilterGaussBorder_32f_C1R_Ctx(in, pitch, size_, {}, out, pitch, size_, NPP_MASK_SIZE_5_X_5, border,
                                              context_));
    } else if (parts_.kind != "convolve") {
      check(nppiFilterRowBorder_32f_C1R_Ctx(in, pitch, size_, {}, between_.data(), pitch, size_, taps_.data(), taps,
                                            taps / 2, border, context_));
      check(nppiFilterColumnBorder_32f_C1R_Ctx(between_.data(), pitch, size_, {}, out, pitch, size_, taps_.data(), taps,
                                               taps / 2, border, context_));
    } else {
      check(nppiFilterBorder_32f_C1R_Ctx(in, pitch, size_, {}, out, pitch, size_, taps_.data(), {taps, taps},
                                         {taps / 2, taps / 2}, border, context_));
    }
  }

  std::string name_;
  filter_name parts_{name_};
  ap::gpu where_{timed_stream()};
  NppStreamContext context_ = stream_context();
  NppiSize size_{};
  ap::device_image<float> taps_;
  ap::device_image<int> whole_taps_;
  ap::device_image<float> between_;
};

}  // namespace

/// Its windows cost their area, so the widest would take minutes.
bool npp_has(const std::string& name) {
  const filter_name parts(name);
  return parts.number < 100 && !name.ends_with("u16") && !name.starts_with("pyramid") && name != "box51_f32";
}

filter npp_filter(const std::string& name) {
  return
      [calls = std::make_shared<npp_calls>(name)](const frame& input, const frame& output) { (*calls)(input, output); };
}

/// A stack goes as one tall image, which for `area` gives the same pixels.
filter npp_resampler(const resampling& task) {
  const auto points = std::make_shared<ap::device_image<float>>();
  if (task.kind == geometry::remap) *points = ap::make_copy(ap::gpu{timed_stream()}, task.points());
  return [=, context = stream_context()](const frame& input, const frame& output) {
    constexpr int filters[] = {NPPI_INTER_NN, NPPI_INTER_LINEAR, NPPI_INTER_CUBIC, NPPI_INTER_LANCZOS,
                               NPPI_INTER_SUPER};
    const int how = filters[static_cast<int>(task.filter)];
    const NppiSize from{static_cast<int>(input.size.width), static_cast<int>(input.size.height * input.count)};
    const NppiSize to{static_cast<int>(output.size.width), static_cast<int>(output.size.height * output.count)};
    const NppiRect all_from{0, 0, from.width, from.height};
    const NppiRect all_to{0, 0, to.width, to.height};
    const int bytes = task.type.bytes();
    const auto with = [&]<class T>(T /*type*/, auto resize, auto warp, auto remap) {
      const auto* in = static_cast<const T*>(input.pixels);
      auto* out = static_cast<T*>(output.pixels);
      const ap::warp_matrix m = task.matrix();
      const double rows[2][3] = {{m.x[0], m.x[1], m.x[2]}, {m.y[0], m.y[1], m.y[2]}};
      if (task.kind == geometry::resize) {
        check(resize(in, from.width * bytes, from, all_from, out, to.width * bytes, to, all_to, how, context));
      } else if (task.kind == geometry::rotate) {
        check(warp(in, from, from.width * bytes, all_from, out, to.width * bytes, all_to, rows, how, context));
      } else {
        check(remap(in, from, from.width * bytes, all_from, points->data(), 4 * to.width, points->view().row(0, 1),
                    4 * to.width, out, to.width * bytes, to, how, context));
      }
    };
    if (bytes == 1) with(Npp8u{}, nppiResize_8u_C1R_Ctx, nppiWarpAffine_8u_C1R_Ctx, nppiRemap_8u_C1R_Ctx);
    if (bytes == 3) with(Npp8u{}, nppiResize_8u_C3R_Ctx, nppiWarpAffine_8u_C3R_Ctx, nppiRemap_8u_C3R_Ctx);
    if (bytes == 4) with(Npp32f{}, nppiResize_32f_C1R_Ctx, nppiWarpAffine_32f_C1R_Ctx, nppiRemap_32f_C1R_Ctx);
    if (bytes == 2) {
      check(nppiResize_16f_C1R_Ctx(static_cast<const Npp16f*>(input.pixels), from.width * bytes, from, all_from,
                                   static_cast<Npp16f*>(output.pixels), to.width * bytes, to, all_to, how, context));
    }
  };
}

}  // namespace benchmarks
