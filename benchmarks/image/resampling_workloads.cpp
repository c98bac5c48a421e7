#include "benchmarks/image/resampling_workloads.hpp"

#include <algorithm>

#include "tests/reference/interpolation.hpp"

namespace benchmarks {
namespace {

using reference::picture;
using reference::storage;

ap::point centre_of(ap::extent size) {
  return {static_cast<double>(size.width - 1) / 2, static_cast<double>(size.height - 1) / 2};
}

/// The corners move a tenth of the way to the centre.
picture lens_points(ap::extent size, ap::rectangle part) {
  const ap::point centre = centre_of(size);
  picture points{{part.width, part.height}, 2};
  for (ap::index_t i = 0; i < points.size.area(); ++i) {
    const ap::index_t row = i / part.width;
    const double x = static_cast<double>(part.x + i % part.width) - centre.x;
    const double y = static_cast<double>(part.y + row) - centre.y;
    const double shrink = 1 - 0.1 * (x * x + y * y) / (centre.x * centre.x + centre.y * centre.y);
    points(i, 0, 0) = static_cast<float>(centre.x + shrink * x);
    points(i, 0, 1) = static_cast<float>(centre.y + shrink * y);
  }
  return points;
}

picture expected_part(const resampling& task, const host_frames& input, ap::rectangle part, ap::index_t frame) {
  const reference::source image{task.from, task.type.channels, [&](ap::index_t x, ap::index_t y, int channel) {
                                  return input.read({x, y, 1, 1}, frame)(0, 0, channel);
                                }};
  if (task.kind == geometry::resize) {
    reference::resizing how{task.to, task.filter, task.antialias};
    how.weight_bits = weight_bits_of(how, task.type.type, task.type.type);
    return resize(image, how, part);
  }
  const ap::warp_matrix back = ap::rotation(-30, centre_of(task.from));
  const picture points = task.kind == geometry::remap
                             ? lens_points(task.to, part)
                             : reference::projected_points(
                                   {back.x[0], back.x[1], back.x[2], back.y[0], back.y[1], back.y[2], 0, 0, 1}, part);
  return sample(image, points, task.filter, {ap::border_mode::constant});
}

}  // namespace

ap::warp_matrix resampling::matrix() const { return ap::rotation(30, centre_of(from)); }

ap::host_image<float> resampling::points() const {
  ap::host_image<float> maps(to, 2);
  ap::detail::parallel_for(ap::cpu{}.thread_count(), to.height, [&](ap::index_t y, int /*worker*/) {
    const picture row = lens_points(to, {0, y, to.width, 1});
    for (int axis = 0; axis < 2; ++axis) encode(row.channel(axis), maps.view().row(y, axis), 0, storage::f32);
  });
  return maps;
}

workload resampling::work() const {
  const auto expected = [task = *this](const host_frames& input, ap::rectangle part, ap::index_t frame) {
    return each_value(expected_part(task, input, part, frame),
                      [&](double x) { return task.type.is_integer() ? std::max(x, 0.) : x; });
  };
  // The result is rounded once. A result that is exact to the bit is a whole number, and so must be equal.
  const double tolerance = type.is_integer()           ? 0.501
                           : type.type == storage::f16 ? 2.5e-4
                           : type.type == storage::f32 ? 1e-6
                                                       : 1e-12;
  const bool many_taps = antialias || filter == ap::interpolation::area;
  return {{type, from, frames},
          {type, to, frames},
          expected,
          tolerance,
          many_taps ? 4 : 20,
          kind == geometry::remap ? 8. * static_cast<double>(to.area()) : 0};
}

const std::vector<resampling>& resampling_tasks() {
  using enum geometry;
  using enum ap::interpolation;
  constexpr reference::format u8{storage::u8};
  constexpr reference::format rgb8{storage::u8, 3};
  constexpr reference::format f32{storage::f32};
  constexpr ap::extent small{4096, 4096};
  constexpr ap::extent middle{5120, 5120};
  constexpr ap::extent large{8192, 8192};
  static const std::vector<resampling> tasks{
      {"headline/resize_up_u8", resize, u8, small, large},
      {"headline/resize_up_rgb8", resize, rgb8, small, large},
      {"headline/resize_up_f16", resize, {storage::f16}, small, large},
      {"headline/resize_up_f32", resize, f32, small, large},
      {"headline/resize_down_rgb8", resize, rgb8, large, middle},
      {"headline/resize_down_f32", resize, f32, large, middle},
      {"more/resize_up_odd_rgb8", resize, rgb8, {4095, 4096}, {8191, 8192}},
      {"more/resize_down_odd_rgb8", resize, rgb8, {8191, 8192}, {5119, 5120}},
      {"more/resize_720p_rgb8", resize, rgb8, {1920, 1080}, {1280, 720}},
      {"more/resize_up_nearest_rgb8", resize, rgb8, small, large, nearest},
      {"more/resize_up_cubic_rgb8", resize, rgb8, small, large, cubic},
      {"more/resize_down_lanczos_rgb8", resize, rgb8, large, middle, lanczos},
      {"more/resize_down_area_f32", resize, f32, large, middle, area},
      {"more/resize_down_antialias_rgb8", resize, rgb8, large, middle, linear, true},
      {"more/resize_one_thumbnail_rgb8", resize, rgb8, large, {256, 256}, lanczos, true},
      {"more/thumbnails_rgb8", resize, rgb8, {3840, 2160}, {224, 224}, linear, true, 32},
      {"more/thumbnails_area_rgb8", resize, rgb8, {3840, 2160}, {224, 224}, area, false, 32},
      {"more/rotate_u8", rotate, u8, large, large},
      {"more/rotate_rgb8", rotate, rgb8, large, large},
      {"more/rotate_f32", rotate, f32, large, large},
      {"more/rotate_cubic_rgb8", rotate, rgb8, large, large, cubic},
      {"more/remap_rgb8", remap, rgb8, large, large}};
  return tasks;
}

const resampling& resampling_named(const std::string& name) {
  const auto found = std::ranges::find(resampling_tasks(), name, &resampling::name);
  ap::detail::require(found != resampling_tasks().end(), "there is no workload ", name);
  return *found;
}

}  // namespace benchmarks
