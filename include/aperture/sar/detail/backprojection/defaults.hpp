// The shapes that backprojection uses unless a tuning says otherwise. They are measured, and may change.
#pragma once

#include "aperture/core/view.hpp"
#include "aperture/sar/detail/backprojection/tile_shape.hpp"
#include "aperture/sar/pulses.hpp"
#include "aperture/sar/tuning.hpp"

namespace aperture::sar::detail {

template <real T, class Space>
constexpr tile_shape default_shape(range_model model, int degree) {
  using enum range_model;
  constexpr bool on_gpu = std::same_as<Space, device_memory>;
  constexpr bool single = std::same_as<T, float>;
  // clang-format off
  //                              block  pixels  resident  loads     tile
  constexpr tile_shape gpu_float[]{
      {recurrence,                 64, 4,   24,  2,        7},    // 64 x 96
      {polynomial,                 64, 4,   16,  3,        4},    // 64 x 64
      {raised,                     16, 8,   24,  3,        6},    // 64 x 48
      {series,                     32, 8,   12,  2,        6},    // 64 x 48
      {exact,                      16, 8,    8,  4,        4},    // 32 x 32
      {general,                    16, 8,    8,  3,        4},    // 32 x 32
      {direct,                     32, 8,    1,  4}};
  constexpr tile_shape gpu_cubic[]{                               // It has twice as much to stage.
      {recurrence,                 64, 4,   32,  2,        8},    // 64 x 128, in float
      {recurrence,                 32, 4,   16,  3,        8}};   // 32 x 64, in double
  constexpr tile_shape gpu_double[]{
      {recurrence,                 64, 8,   16,  1,        8},    // 64 x 128
      {polynomial,                 32, 4,    8,  4,        4},    // 32 x 32
      {raised,                     16, 8,    8,  3,        4},    // 32 x 32
      {series,                     16, 8,    8,  3,        4},    // 32 x 32
      {exact,                      16, 8,    8,  3,        4},    // 32 x 32
      {general,                    16, 8,    4,  3,        4},    // 32 x 16
      {direct,                     32, 8,    1,  4}};
  constexpr tile_shape cpu_any[]{
      {recurrence,                 64, 4,   single ? 32 : 16,  1},
      {polynomial,                 64, 4,   single ? 16 : 8,   1},
      {raised,                     16, 16,  16,  1},
      {series,                     16, 16,  16,  1},
      {exact,                      16, 8,    8,  1},
      {general,                    16, 16,   4,  1},
      {direct,                     32, 8,    1,  1}};
  // clang-format on
  const auto row = static_cast<int>(model);
  if (!on_gpu) return cpu_any[row];
  if (model == recurrence && degree == 3) return gpu_cubic[single ? 0 : 1];
  return single ? gpu_float[row] : gpu_double[row];
}

/// A tuning, read as backprojection's choices.
template <class Tuning>
struct projection_policies {
  static_assert(Tuning::template has_only<block_shape, pixels_per_thread_kind, resident_blocks_kind, profile_memory,
                                          pulse_memory, range_model, launch_per_pulse_kind>,
                "this tuning holds a policy that backprojection does not have");

  static constexpr bool per_pulse = Tuning::template has<launch_per_pulse_kind>;
  static constexpr bool in_constant =
      per_pulse || Tuning::template value_or<pulse_memory>(pulse_memory::global) == pulse_memory::constant;
  static constexpr auto profiles = Tuning::template value_or<profile_memory>(profile_memory::shared);
  static constexpr int pulses_per_launch = per_pulse ? 1 : (in_constant ? 512 : 32768);

  static constexpr bool allows(range_model model) {
    return !per_pulse && Tuning::template value_or<range_model>(model) == model;
  }
  static constexpr bool untiled = per_pulse || (Tuning::template has<range_model> && allows(range_model::direct));

  // NOLINTNEXTLINE(misc-redundant-expression): it overlooks the template arguments
  static_assert(!per_pulse || !(Tuning::template has<range_model> || Tuning::template has<pulse_memory>),
                "tune::launch_per_pulse already decides the model and the pulses' memory");
  static_assert(!untiled || !(Tuning::template has<pixels_per_thread_kind> ||
                              (Tuning::template has<profile_memory> && profiles == profile_memory::shared)),
                "without tiles there is one pixel to a thread, and nothing is staged in shared memory");
};

/// The default shape, overridden by whatever the tuning sets.
template <real T, class Space, class Tuning>
constexpr tile_shape tuned_shape(range_model model, int degree) {
  const tile_shape standard = default_shape<T, Space>(model, degree);
  tile_shape shape = standard;
  const auto block = Tuning::template value_or<block_shape>(block_shape{standard.block_x, standard.block_y});
  shape.block_x = block.x;
  shape.block_y = block.y;
  if (model != range_model::direct) shape.pixels = Tuning::template value_or<pixels_per_thread_kind>(standard.pixels);
  // Unless told, keep as many threads on a multiprocessor as the default has, or fewer if their thread tiles are
  // longer.
  const int threads =
      standard.threads() * standard.resident_blocks * standard.pixels / larger(shape.pixels, standard.pixels);
  shape.resident_blocks =
      Tuning::template value_or<resident_blocks_kind>(smaller(16, larger(1, threads / shape.threads())));
  return shape;
}

/// A second shape for the recurrence, in `float` on the GPU with linear interpolation. Its short thread tiles cost a
/// little more for each pixel, but its 32 x 128 tiles waste less of a small image.
inline constexpr tile_shape small_image_shape{
    .model = range_model::recurrence, .block_x = 32, .block_y = 8, .pixels = 16, .resident_blocks = 2, .loads = 7};
inline constexpr double small_image_cost = 1.06;

/// Rough times for one backprojection, in any unit. The planner compares them to choose a model.
struct model_costs {
  double per_pixel[7];  // by range_model
  double per_staged_bin;
  double per_reframe;  // for each pixel; see recurrence.hpp
};

template <real T, class Space>
constexpr model_costs default_costs() {
  if (std::same_as<Space, host_memory>)
    return {.per_pixel = {1, 2, 2.3, 2.5, 3.5, 6, 14}, .per_staged_bin = 5, .per_reframe = 0.4};
  if (std::same_as<T, float>)
    return {.per_pixel = {1, 1.3, 1.35, 1.6, 2.2, 3.5, 9}, .per_staged_bin = 2, .per_reframe = 0.5};
  return {.per_pixel = {1, 1.6, 1.8, 1.9, 2.8, 4, 5}, .per_staged_bin = 2, .per_reframe = 0.3};
}

}  // namespace aperture::sar::detail
