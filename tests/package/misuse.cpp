// Calls that must not compile. The test builds each alone, and looks for the words of its comment in the one error.
#include <aperture/image.hpp>
#include <aperture/optics.hpp>
#include <aperture/sar.hpp>

namespace ap = aperture;

[[maybe_unused]] constexpr ap::cpu cpu;
[[maybe_unused]] const ap::host_view<float> plane;
[[maybe_unused]] const ap::host_view<const float> constant;
[[maybe_unused]] const ap::host_view<int> integers;
[[maybe_unused]] const ap::host_view<ap::rgb8> photo;
[[maybe_unused]] const ap::host_view<ap::complex<float>> field;
[[maybe_unused]] const ap::device_view<float> on_device;

int main() {
#if MISUSE == 1  // the input must be in the executor's memory
  ap::gaussian_blur(cpu, on_device, plane, {.sigma = 1});
#elif MISUSE == 2   // the output must be writable
  ap::sobel_x(cpu, plane, constant);
#elif MISUSE == 3   // a channel is uint8_t, uint16_t, int16_t, half, float or double
  ap::gaussian_blur(cpu, integers, integers, {.sigma = 1});
#elif MISUSE == 4   // as many channels
  ap::resize(cpu, photo, plane);
#elif MISUSE == 5   // the output must be writable and in the executor's memory
  ap::warp(cpu, plane, on_device, {});
#elif MISUSE == 6   // device memory needs the gpu executor
  ap::copy(cpu, on_device, plane);
#elif MISUSE == 7   // must be real or complex as the call's comment says
  ap::intensity(cpu, plane, plane);
#elif MISUSE == 8   // in the executor's memory
  ap::fftshift(cpu, on_device);
#elif MISUSE == 9   // no matching
  ap::sar::make_backprojector<float>(cpu, ap::sar::plane{}).project({}, plane);
#elif MISUSE == 10  // the image must be complex
  ap::sar::to_decibels(cpu, plane, ap::host_view<std::uint8_t>{});
#elif MISUSE == 11  // as many channels
  ap::box_blur(cpu, photo, plane, {3, 3});
#elif MISUSE == 12  // a channel is uint8_t, uint16_t, int16_t, half, float or double
  ap::erode(cpu, field, field, {3, 3});
#elif MISUSE == 13  // a chain has one resampling stage
  ap::apply(cpu, plane, plane, ap::stage::resize{} | ap::stage::warp({}));
#elif MISUSE == 14  // only pixels of two or four channels have alpha
  ap::apply(cpu, photo, photo, ap::stage::premultiplied(ap::stage::resize{}));
#elif MISUSE == 15  // the frame's fraction is dropped
#pragma GCC diagnostic error "-Wdeprecated-declarations"
  ap::make_sampler<ap::interpolation::linear>(plane)(0.5, 0.5, 0.5);
#endif
}
