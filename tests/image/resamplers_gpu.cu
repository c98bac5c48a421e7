#include "aperture/core.cuh"
#include "tests/image/resamplers_on.hpp"
#include "tests/support/stream.cuh"
#include "tests/support/variants.cuh"

namespace testing {
namespace {

namespace tune = ap::tune;
using enum ap::interpolation;

// Each thread that calls a rig has a stream of its own.
const ap::gpu plain{cudaStreamPerThread};

struct through_texture {
  template <class Executor, class In, class Out, class Call>
  static void with(const Executor& where, const In& in, const Out& out, const Call& call) {
    for (ap::index_t frame = 0; frame < in.frames() && !in.empty(); ++frame) {
      ap::texture<typename In::value_type> pixels(where, in.size());
      ap::copy(where, in.frame(frame), pixels);
      call(pixels, out.frame(frame));
      where.wait();
    }
  }
};

template <class Feed, class... Policies>
auto tuned(resampler_rig& rig, const std::string& name) {
  return resampler_builder<ap::tuned_gpu<ap::tuning<Policies...>>, Feed>({plain.stream}, rig, name);
}

}  // namespace

resampler_rig gpu_resamplers() { return all_resamplers(plain); }

resampler_rig tuned_gpu_resamplers() {
  using tune::columns_per_thread;
  using tune::pixels_per_thread;
  resampler_rig rig;
  variants::for_each(variants::resizes::ladder{}, [&]<class... Policies>(ap::tuning<Policies...> rung) {
    using feed = std::conditional_t<variants::reads_texture<decltype(rung)>, through_texture, plain_input>;
    tuned<feed, Policies...>(rig, variants::spell(rung).code).template resize<float>();
  });
  tuned<plain_input, tune::constant_taps, tune::block<8, 4>, columns_per_thread<16>>(rig, "constant taps")
      .resize<ap::rgb8>();
  tuned<through_texture, tune::texture_pixels, tune::global_taps>(rig, "texture").resize<ap::pixel<ap::half, 3>>();
  tuned<plain_input, tune::global_pixels, tune::block<32, 8>, pixels_per_thread<1>>(rig, "global pixels")
      .warp_with<linear, ap::rgb8>();
  tuned<through_texture, tune::texture_pixels>(rig, "texture").warp_with<cubic, ap::rgb8>();
  tuned<plain_input, tune::global_pixels, tune::block<16, 2>>(rig, "one warp").remap_with<cubic, float, float>();
  return rig;
}

resampler_rig hardware_resamplers() {
  resampler_rig rig;
  auto add = tuned<through_texture, tune::hardware_filtering>(rig, "hardware");
  add.resize<ap::rgba8>();
  add.resize<ap::pixel<i16, 2>>();
  add.resize<ap::half>();
  add.resize<float>();
  add.warp<float>();
  return rig;
}

TEST_CASE("resizes and warps run from a CUDA graph, with scratch too [gpu]") {
  if (!gpu_or_skip()) return;
  const ap::gpu where = own_stream();
  ap::device_image<float> image(where, {3000, 200});
  ap::device_image<float> small(where, {3, 100});
  run_as_graph([&] {
    ap::fill(where, image, 2);
    ap::resize(where, image.crop({0, 0, 100, 100}), image);
    ap::resize(where, image, small, {.filter = area});
  });
  CHECK(ap::copy_to_host(where, small)(2, 99) == 2);
}

}  // namespace testing
