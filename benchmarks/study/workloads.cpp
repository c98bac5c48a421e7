#include "benchmarks/study/workloads.hpp"

#include "benchmarks/image/filter_workloads.hpp"
#include "benchmarks/image/resampling_workloads.hpp"

namespace benchmarks::study {
namespace {

constexpr ap::extent sizes[] = {{640, 480}, {1920, 1080}, {8192, 8192}};

}  // namespace

workload stencil_work(const std::string& name, int size) { return filter_workload(name, sizes[size]); }

workload resize_work(reference::format type, int size) {
  return resampling{"", geometry::resize, type, {sizes[size].width / 2, sizes[size].height / 2}, sizes[size]}.work();
}

workload shift_work(reference::format type, int size) {
  const ap::index_t side = (ap::index_t{512} << (2 * size)) - 1;
  const auto expected = [=](const host_frames& input, ap::rectangle part, ap::index_t frame) {
    reference::picture result{{part.width, part.height}, type.channels};
    for (ap::index_t i = 0; i < result.size.area(); ++i) {
      const ap::index_t x = (part.x + i % part.width + side - side / 2) % side;
      const ap::index_t y = (part.y + i / part.width + side - side / 2) % side;
      std::ranges::copy(input.read({x, y, 1, 1}, frame).values, result.values.begin() + i * type.channels);
    }
    return result;
  };
  return {{type, {side, side}}, {type, {side, side}}, expected, 0, 16};
}

}  // namespace benchmarks::study
