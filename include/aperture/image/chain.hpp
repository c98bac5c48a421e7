// Chains of stages, and `apply`, which runs them. Every filter in this module is a chain of one.
#pragma once

#include <string>
#include <string_view>
#include <tuple>

#include "aperture/image/border.hpp"
#include "aperture/image/detail/arguments.hpp"
#include "aperture/image/detail/stencil/launch.hpp"
#include "aperture/image/tuning.hpp"

namespace aperture {

/// One step of a chain: anything that the namespace `stage` offers.
template <class Stage>
concept stage_like = requires { typename Stage::is_stage; };

/// Stages joined by `|`, to run from left to right. It owns their taps.
template <stage_like... Stages>
struct chain {
  std::tuple<Stages...> stages;
};

namespace detail {

template <stage_like Stage>
chain<Stage> as_chain(const Stage& stage) {
  return {{stage}};
}

template <class... Stages>
chain<Stages...> as_chain(const chain<Stages...>& stages) {
  return stages;
}

}  // namespace detail

template <class Stages>
concept chain_like = requires(const Stages& stages) { detail::as_chain(stages); };

template <chain_like First, chain_like Second>
auto operator|(const First& first, const Second& second) {
  return std::apply([](const auto&... each) { return chain<std::remove_cvref_t<decltype(each)>...>{{each...}}; },
                    std::tuple_cat(detail::as_chain(first).stages, detail::as_chain(second).stages));
}

namespace detail {

using aperture::operator|;

/// Chains with such a stage run through resampling_stages.hpp.
template <class Stage>
concept resamples = Stage::resamples;

template <class Stages>
inline constexpr int resamplers_in = resamples<Stages> ? 1 : 0;
template <class... Stages>
inline constexpr int resamplers_in<chain<Stages...>> = (resamplers_in<Stages> + ... + 0);

template <class Executor, class In, class Out>
constexpr void assert_filterable() {
  assert_memory<Executor, In, Out>();
  static_assert(has_tile_policies_and<Executor, tap_memory, no_tensor_cores_kind> &&
                    tap_memory_of<Executor> != tap_memory::computed,
                "the tuning holds a policy that does not apply to filters");
}

/// Checks what all filters have in common, and returns the region.
template <class In, class Out, class Space>
APERTURE_OUT_OF_LINE rectangle checked_region(std::string_view name, const image_view<In, Space>& input,
                                              const image_view<Out, Space>& output, const stencil_options& options) {
  require_border(name, options.border);
  const rectangle region = options.region.value_or(rectangle{0, 0, input.width(), input.height()});
  const extent size{region.width, region.height};
  require(is_inside(region, input.size()), name, ": the region of ", size, " at (", region.x, ", ", region.y,
          ") is not inside an input of ", input.size());
  require_shape((std::string(name) + ": the output").c_str(), output, size, input.frames());
  return region;
}

/// Checks a filter's images, and chooses how its kernel reads the input. A `per_pixel` chain may work in place.
template <pixel_rule Rule = pixel_rule::same_channels, executor Executor, class In, class Out, chain_like Stages>
APERTURE_HIDDEN void run_chain(std::string_view name, const Executor& where, const In& input, Out& output,
                               const Stages& given, const stencil_options& options, bool per_pixel = false) {
  constexpr pixel_rule rule = Rule == pixel_rule::same_channels && linear_stage<Stages> ? pixel_rule::linear : Rule;
  if constexpr (passes_checks<Executor, In, Out, rule>) {
    assert_filterable<Executor, In, Out>();
    using in = typename view_of<const In>::value_type;
    using out = typename view_of<Out>::value_type;
    const auto source = readable(input);
    const auto target = as_view(output);
    const auto job =
        chain_job::of(source.size(), options.border, checked_region(name, source, target, options), target);
    const auto all = as_chain(given).stages;
    if constexpr (pixel_memory_of<Executor> == pixel_memory::texture) {
      const auto reader = texture_reader_of(name, input, target);
      launch_stages<in, out>(where, [&](index_t /*left*/) { return reader; }, job, options.border_value, all);
    } else {
      const safe_input<in, Executor> safe(where, source, target, per_pixel);
      const auto reader_at = [&](index_t left) { return reader_of(safe.view(), left); };
      launch_stages<in, out>(where, reader_at, job, options.border_value, all);
    }
  }
}

/// What a user's function returns. nvcc shows the host nothing of a lambda that is only `__device__`.
template <class Function, class Argument>
struct user_result {
  static constexpr bool known = std::is_invocable_v<const Function&, const Argument&>;
  static_assert(known,
                "the function cannot be called with this stage's input; a lambda that is not a chain's last "
                "stage must be `__host__ __device__`, so that the host sees what it returns");
  using type =
      std::remove_cvref_t<typename std::conditional_t<known, std::invoke_result<const Function&, const Argument&>,
                                                      std::type_identity<float>>::type>;
};

/// See `stage::as`.
template <class Channel, class Stage>
struct retyped_stage : Stage {
  template <class In>
  using result = with_channel<typename Stage::template result<In>, Channel>;
};

}  // namespace detail

namespace stage {

using aperture::operator|;

/// The same stage, handing the next one channels of another type: `as<float>(gaussian<3>{})`. The last stage of a
/// chain always gives the output's type.
template <channel_type Channel, stage_like Stage>
detail::retyped_stage<Channel, Stage> as(const Stage& given) {
  return {given};
}

}  // namespace stage

/// Runs a stage or a chain on every frame, and gives the bits that separate calls would: each stencil applies the
/// border to its own input. It is one launch with no intermediate image, unless a kernel is too large for a tile in
/// shared memory. An output that overlaps the input is right too, and costs a copy.
///
/// Throws `argument_error` if the shapes disagree, the region is not inside the input, or an option is out of range.
template <executor Executor, image_like In, image_like Out, chain_like Stages>
  requires(detail::resamplers_in<Stages> == 0)
APERTURE_HIDDEN void apply(const Executor& where, const In& input, Out&& output, const Stages& stages,
                           const stencil_options& options = {}) {
  detail::run_chain<detail::pixel_rule::any>("apply", where, input, output, stages, options);
}

}  // namespace aperture
