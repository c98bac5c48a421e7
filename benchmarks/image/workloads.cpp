#include "benchmarks/image/workloads.hpp"

#include <algorithm>
#include <array>
#include <random>

#include "benchmarks/support/suite.hpp"

namespace benchmarks {

using reference::picture;
using reference::storage;

picture host_frames::read(ap::rectangle part, ap::index_t which) const {
  return decode(&bytes(part.x * shape.type.bytes(), which * shape.size.height + part.y), bytes.width(),
                {part.width, part.height}, shape.type);
}

const ap::host_image<std::byte>& noise(const frame_shape& shape) {
  static frame_shape kept{};
  static ap::host_image<std::byte> bytes;
  if (shape == kept) return bytes;
  bytes = ap::host_image<std::byte>(shape.in_bytes());
  kept = shape;
  ap::detail::parallel_for(ap::cpu{}.thread_count(), bytes.height(), [&](ap::index_t y, int /*worker*/) {
    // Bytes under 96 leave most of Sobel's magnitudes unsaturated, and so checked.
    std::minstd_rand random(static_cast<unsigned>(y * 7919 + 1));
    const auto fraction = [&] { return static_cast<float>(random()) * 0x1p-31F; };
    std::byte* row = bytes.view().row(y);
    if (shape.type.is_integer()) {
      std::generate_n(row, bytes.width(), [&] { return static_cast<std::byte>(random() % 96); });
    } else if (shape.type.type == storage::f16) {
      std::generate_n(reinterpret_cast<ap::half*>(row), bytes.width() / 2, [&] { return ap::half(fraction()); });
    } else if (shape.type.type == storage::f64) {
      std::generate_n(reinterpret_cast<double*>(row), bytes.width() / 8, fraction);
    } else {
      std::generate_n(reinterpret_cast<float*>(row), bytes.width() / 4, fraction);
    }
  });
  return bytes;
}

double require_right(const workload& work, const ap::host_image<std::byte>& output) {
  const ap::extent size = work.output.size;
  const ap::index_t side = work.window;
  const host_frames input{work.input, noise(work.input)};
  std::array<double, 25> errors{};
  ap::detail::parallel_for(ap::cpu{}.thread_count(), 25, [&](ap::index_t window, int /*worker*/) {
    const ap::rectangle part{window % 5 * (size.width - side) / 4, window / 5 * (size.height - side) / 4, side, side};
    const ap::index_t which = window * (work.output.count - 1) / 24;
    const double error =
        largest_difference(host_frames{work.output, output}.read(part, which), work.expected(input, part, which));
    ap::detail::require(error <= work.tolerance, "the result is wrong by ", error, " near (", part.x, ", ", part.y,
                        ")");
    errors[static_cast<std::size_t>(window)] = error;
  });
  return std::ranges::max(errors);
}

void add_cpu_row(const std::string& row, const workload& work, const filter& run, bool checked) {
  add(row, processor::cpu, benchmark::kMillisecond, [=](benchmark::State& state) {
    const frame input = work.input.at(noise(work.input).data());
    ap::host_image<std::byte> output(work.output.in_bytes());
    ap::fill(ap::cpu{}, output, std::byte{0xff});
    const auto call = [&] { run(input, work.output.at(output.data())); };
    call();
    if (checked) state.counters["error"] = require_right(work, output);
    const double seconds = time_on_cpu(state, call);
    state.counters["bytes_per_second"] = work.traffic() / seconds;
    state.counters["items_per_second"] = static_cast<double>(work.output.size.area() * work.output.count) / seconds;
  });
}

}  // namespace benchmarks
