// The shapes that backprojection uses unless a tuning says otherwise. They are measured, and may change.
#pragma once

#include "aperture/core/view.hpp"
#include "aperture/sar/detail/tile_shape.hpp"

namespace aperture::sar::detail {

template <real T, class Space>
constexpr tile_shape default_shape(range_model model, int degree) {
  using enum range_model;
  constexpr bool on_gpu = std::same_as<Space, device_memory>;
  constexpr bool single = std::same_as<T, float>;
  // clang-format off
  //                              block     run  resident  loads     tile
  constexpr tile_shape gpu_float[]{
      {recurrence,                 64, 4,   24,  2,        7},    // 64 x 96
      {polynomial,                 64, 4,   16,  3,        4},    // 64 x 64
      {raised,                     16, 8,   24,  3,        6},    // 64 x 48
      {series,                     32, 8,   12,  2,        6},    // 64 x 48
      {exact,                      16, 8,    8,  4,        4},    // 32 x 32
      {general,                    16, 8,    8,  3,        4},    // 32 x 32
      {direct,                     32, 8,    1,  4}};
  constexpr tile_shape gpu_cubic[]{                               // It has twice as much to stage.
      {recurrence,                 64, 4,   32,  2,        6},    // 64 x 128, in float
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

/// The default, with a tuning's choices laid over it.
template <real T, class Space, class Tuning>
constexpr tile_shape tuned_shape(range_model model, int degree) {
  const tile_shape standard = default_shape<T, Space>(model, degree);
  tile_shape shape = standard;
  const auto block = Tuning::template value_or<block_shape>(block_shape{standard.block_x, standard.block_y});
  shape.block_x = block.x;
  shape.block_y = block.y;
  if (model != range_model::direct) shape.run = Tuning::template value_or<pixels_per_thread_kind>(standard.run);
  // Unless told, keep as many threads on a multiprocessor as the default has, or fewer if their runs are longer.
  const int threads = standard.threads() * standard.resident_blocks * standard.run / larger(shape.run, standard.run);
  shape.resident_blocks =
      Tuning::template value_or<resident_blocks_kind>(smaller(16, larger(1, threads / shape.threads())));
  return shape;
}

/// A second shape for the recurrence, in `float` on the GPU with linear interpolation. Its short runs cost a little
/// more for each pixel, but its 32 x 128 tiles waste less of a small image.
inline constexpr tile_shape small_image_shape{range_model::recurrence, 32, 8, 16, 2, 7};
inline constexpr double small_image_cost = 1.06;

/// Rough times for one backprojection, in any unit. The planner compares them to choose a model.
struct model_costs {
  double per_pixel[7];  // by range_model
  double per_staged_bin;
  double per_reframe;  // for each pixel; see recurrence_run.hpp
};

template <real T, class Space>
constexpr model_costs default_costs() {
  if (std::same_as<Space, host_memory>) return {{1, 2, 2.3, 2.5, 3.5, 6, 14}, 5, 0.4};
  if (std::same_as<T, float>) return {{1, 1.3, 1.35, 1.6, 2.2, 3.5, 9}, 2, 0.5};
  return {{1, 1.6, 1.8, 1.9, 2.8, 4, 5}, 2, 0.3};
}

}  // namespace aperture::sar::detail
