#include "aperture/core.cuh"
#include "tests/image/rig_on.hpp"
#include "tests/support/variants.cuh"

namespace testing {
namespace {

namespace tune = ap::tune;
const ap::gpu plain{cudaStreamPerThread};

template <family Kind, int Size, class In, class Out, class... Policies>
void add(filter_rig& rig, const std::string& name) {
  const auto where = plain.with(ap::tuning<Policies...>{});
  rig_builder builder(where, rig);
  if constexpr ((std::same_as<Policies, tune::texture_pixels> || ...)) {
    const auto through_texture = [where](auto in, auto out, const request& asked) {
      for (ap::index_t frame = 0; frame < in.frames() && !in.empty(); ++frame) {
        ap::texture<In> pixels(where, in.size());
        ap::copy(where, in.frame(frame), pixels);
        ap::apply(where, pixels, out.frame(frame), stage_for<Kind, Size>(asked), asked.options);
        where.wait();
      }
    };
    builder.template add<In, Out>(Kind, Size, through_texture, name);
  } else {
    builder.template stage<Kind, Size, In, Out>(name);
  }
}

}  // namespace

filter_rig tuned_gpu_filters() {
  using enum family;
  using tune::pixels_per_thread;
  filter_rig rig;
  variants::for_each(variants::stencils::ladder{}, [&]<class... Policies>(ap::tuning<Policies...> rung) {
    add<sobel_l1, 3, u8, u8, Policies...>(rig, variants::spell(rung).code);
  });
  add<sobel_l1, 3, u8, u8, tune::global_pixels, tune::constant_taps, pixels_per_thread<32>>(rig, "global pixels");
  add<sobel_l1, 3, u8, u8, tune::texture_pixels, pixels_per_thread<4>>(rig, "texture");
  add<sobel_l1, 3, u8, u8, tune::shared_pixels, tune::block<8, 4>, pixels_per_thread<6>>(rig, "one warp");
  add<sized_gaussian, 5, ap::rgb8, ap::rgb8, tune::texture_pixels, tune::global_taps, pixels_per_thread<2>>(rig,
                                                                                                            "texture");
  add<sized_gaussian, 5, ap::rgb8, ap::rgb8, tune::constant_taps, tune::columns_per_thread<4>>(rig, "narrow");
  add<dense, 3, float, float, tune::global_taps, tune::block<32, 32>, tune::resident_blocks<1>>(rig, "1,024 threads");
  add<dense, 3, ap::pixel<double, 4>, ap::pixel<double, 4>, tune::texture_pixels, pixels_per_thread<1>>(rig, "texture");
  add<separable, 0, float, float, tune::texture_pixels, tune::global_taps, pixels_per_thread<2>>(rig, "texture");
  add<gaussian, 0, ap::rgb8, ap::rgb8, tune::no_tensor_cores>(rig, "no tensor cores");
  add<box, 0, u8, u8, tune::block<32, 3>>(rig, "three warps");
  add<extreme, 0, float, float, tune::columns_per_thread<2>, pixels_per_thread<6>>(rig, "2 x 3");
  add<edges, 3, ap::rgb8, u8, tune::texture_pixels, tune::block<64, 2>, pixels_per_thread<8>>(rig, "texture");
  return rig;
}

}  // namespace testing
