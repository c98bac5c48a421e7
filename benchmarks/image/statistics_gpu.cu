// Statistics that stay on the GPU, beside a copy that moves as many bytes.
#include "aperture/image/statistics.hpp"
#include "benchmarks/image/gpu_rows.cuh"
#include "benchmarks/support/rows.hpp"

namespace benchmarks {
namespace {

/// Of the first channel.
template <class Pixel>
void require_moments(const ap::channel_statistics& found, ap::host_view<const Pixel> image) {
  long double sum = 0;
  long double squares = 0;
  for (const Pixel& pixel : std::span(image.data(), static_cast<std::size_t>(image.size().area()))) {
    const long double value = ap::channel_at(pixel, 0);
    sum += value;
    squares += value * value;
  }
  const long double mean = sum / image.size().area();
  const long double variance = squares / image.size().area() - mean * mean;
  ap::detail::require(std::abs(found.mean / mean - 1) < 1e-12 && std::abs(found.variance / variance - 1) < 1e-6,
                      "the mean is ", found.mean, " and the variance ", found.variance, ", which are wrong");
}

template <class Pixel>
void add_rows(const std::string& name) {
  constexpr frame_shape shape{reference::format_of<Pixel>(), {8192, 8192}};
  const auto bytes = static_cast<double>(shape.in_bytes().area());
  add("more/" + name, processor::gpu, benchmark::kMicrosecond, [=](benchmark::State& state) {
    constexpr int turns = 4;
    const ap::gpu where{timed_stream()};
    const ap::host_view<const Pixel> pixels{reinterpret_cast<const Pixel*>(noise(shape).data()), shape.size};
    ap::device_image<Pixel> inputs(where, shape.size, turns);
    ap::device_image<ap::channel_statistics> found(where, {ap::channel_count<Pixel>, 1});
    for (int turn = 0; turn < turns; ++turn) ap::copy(where, pixels, inputs.view().frame(turn));
    const auto call = [&](int turn) { ap::statistics(where, inputs.view().frame(turn), found); };
    call(0);
    require_moments(ap::copy_to_host(where, found)(0, 0), pixels);
    state.counters["bytes_per_second"] = bytes / time_as_graph(state, turns, call);
  });
  add_copy_row("ceiling/" + name, bytes);
}

}  // namespace

void add_statistics_on_gpu() {
  add_rows<std::uint8_t>("statistics_u8");
  add_rows<ap::rgb8>("statistics_rgb8");
  add_rows<float>("statistics_f32");
}

}  // namespace benchmarks
