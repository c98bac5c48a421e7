// Fills a `resampler_rig` for any executor.
#pragma once

#include "aperture/image/resize.hpp"
#include "aperture/image/sampler.hpp"
#include "aperture/image/warp.hpp"
#include "tests/image/resamplers.hpp"

namespace testing {

template <class Sampler, class Out, class Space>
struct sample_points {
  Sampler sampler;
  ap::image_view<const ap::pixel<float, 2>, Space> points;
  ap::image_view<Out, Space> output;

  APERTURE_HOST_DEVICE void operator()(ap::index_t x, ap::index_t y) const {
    for (ap::index_t frame = 0; frame < output.frames(); ++frame) {
      output(x, y, frame) = ap::saturate_cast<Out>(sampler(points(x, y)[0], points(x, y)[1], frame));
    }
  }
};

/// Passes the input on as it is. A test of textures has its own.
struct plain_input {
  template <class Executor, class In, class Out, class Call>
  static void with(const Executor& /*where*/, const In& in, const Out& out, const Call& call) {
    call(in, out);
  }
};

template <class Executor, class Feed = plain_input>
class resampler_builder {
  using space = ap::memory_space_of<Executor>;
  using enum ap::interpolation;

 public:
  resampler_builder(const Executor& where, resampler_rig& rig, std::string tuning = "")
      : where_(where), rig_(rig), tuning_(std::move(tuning)) {
    rig.reach(where);
  }

  template <class In, class Out = In>
  void resize() {
    add<In, Out>(method::resize, {nearest, linear, cubic, lanczos, area},
                 [](const Executor& where, const auto& in, auto out, const resampling& asked) {
                   ap::resize(where, in, out, {asked.filter, asked.antialias});
                 });
  }

  /// The public call, which compiles a kernel for each filter.
  template <class In, class Out = In>
  void warp() {
    add<In, Out>(method::warp, {nearest, linear, cubic, lanczos},
                 [](const Executor& where, const auto& in, auto out, const resampling& asked) {
                   ap::warp(where, in, out, asked.matrix,
                            {asked.filter, asked.edge.mode, asked.edge.value, asked.inverse});
                 });
  }

  template <ap::interpolation Filter, class In, class Out = In>
  void warp_with() {
    add<In, Out>(method::warp, {Filter}, [](const Executor& where, const auto& in, auto out, const resampling& asked) {
      ap::detail::run_warp<Filter>("warp", where, in, out, ap::detail::matrix_map{asked.matrix}, options_of(asked));
    });
  }

  /// Both public calls, which share their kernels.
  template <class In>
  void remap() {
    add<In, In>(method::remap, {nearest, linear, cubic, lanczos},
                [](const Executor& where, const auto& in, auto out, const resampling& asked) {
                  ap::remap(where, in, out, stored<float>(where, asked.points.channel(0)),
                            stored<float>(where, asked.points.channel(1)), options_of(asked));
                });
    add<In, In>(method::remap_pairs, {nearest, linear, cubic, lanczos},
                [](const Executor& where, const auto& in, auto out, const resampling& asked) {
                  ap::remap(where, in, out, stored<ap::pixel<float, 2>>(where, asked.points), options_of(asked));
                });
  }

  template <ap::interpolation Filter, class Coordinate, class In>
  void remap_with() {
    const method kind = std::same_as<Coordinate, float> ? method::remap : method::remap_double;
    add<In, In>(kind, {Filter}, [](const Executor& where, const auto& in, auto out, const resampling& asked) {
      const auto x = stored<Coordinate>(where, asked.points.channel(0));
      const auto y = stored<Coordinate>(where, asked.points.channel(1));
      const ap::detail::table_map<Coordinate, space> map{x.view(), y.view(), 1};
      ap::detail::run_warp<Filter>("remap", where, in, out, map, options_of(asked));
    });
  }

  template <ap::interpolation Filter, class In>
  void sampler() {
    add<In, In>(method::sampler, {Filter},
                [](const Executor& where, const auto& in, auto out, const resampling& asked) {
                  if (out.empty()) return;
                  const auto points = stored<ap::pixel<float, 2>>(where, asked.points);
                  const auto sampler = ap::make_sampler<Filter>(in, {asked.edge.mode, asked.edge.value});
                  ap::detail::backend<space>::for_each(
                      where, out.size(), sample_points<decltype(sampler), In, space>{sampler, points.view(), out});
                });
  }

  /// One resize kernel serves every count, and each sampler is small.
  template <class T>
  void each_channel_count() {
    const auto both = [&]<class... Pixels>(Pixels... /*types*/) {
      (resize<Pixels>(), ...);
      (sampler<linear, Pixels>(), ...);
    };
    both(T{}, ap::pixel<T, 2>{}, ap::pixel<T, 3>{}, ap::pixel<T, 4>{});
  }

 private:
  static ap::remap_options options_of(const resampling& asked) {
    return {asked.filter, asked.edge.mode, asked.edge.value};
  }

  template <class Pixel>
  static ap::image<Pixel, space> stored(const Executor& where, const picture& values) {
    ap::host_image<Pixel> image(values.size);
    encode(values, image.data(), image.view().pitch(), reference::format_of<Pixel>().type);
    auto copied = ap::make_copy(where, image);
    where.wait();
    return copied;
  }

  template <class In, class Out, class Call>
  void add(method kind, std::vector<ap::interpolation> filters, const Call& call) {
    const auto run = [call, where = where_](const buffer& in, const buffer& out, const resampling& asked) {
      Feed::with(where, in.as<const In, space>(), out.as<Out, space>(),
                 [&](const auto& input, const auto& output) { call(where, input, output, asked); });
    };
    rig_.all.push_back(
        {kind, reference::format_of<In>(), reference::format_of<Out>(), std::move(filters), run, tuning_});
  }

  Executor where_;
  resampler_rig& rig_;
  std::string tuning_;
};

template <class Executor>
resampler_rig all_resamplers(const Executor& where) {
  using enum ap::interpolation;
  resampler_rig rig;
  resampler_builder add(where, rig);
  add.template each_channel_count<u8>();
  add.template each_channel_count<u16>();
  add.template each_channel_count<i16>();
  add.template each_channel_count<ap::half>();
  add.template each_channel_count<float>();
  add.template each_channel_count<double>();
  add.template resize<ap::half, float>();
  add.template resize<ap::rgb8, ap::rgb32f>();
  add.template sampler<nearest, double>();
  add.template sampler<cubic, ap::rgb8>();
  add.template sampler<lanczos, float>();

  add.template warp<ap::rgb8>();
  add.template remap<float>();
  add.template warp_with<linear, float>();
  add.template warp_with<cubic, u16>();
  add.template warp_with<nearest, ap::pixel<i16, 2>, ap::pixel<u8, 2>>();
  add.template warp_with<linear, ap::pixel<ap::half, 4>, ap::rgba32f>();
  add.template warp_with<lanczos, double>();
  add.template remap_with<linear, double, ap::pixel<double, 4>>();
  return rig;
}

}  // namespace testing
