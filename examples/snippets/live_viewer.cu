// The manual's example of a live viewer: phase frames from a camera in, pictures out.
#include <aperture/optics.cuh>
#include <iostream>

namespace ap = aperture;

namespace {

/// These two stand for a camera and a screen.
void capture(ap::host_view<float> phase) { ap::fill(ap::cpu{}, phase, 1); }
void show(ap::host_view<const float> picture) { std::cout << std::round(picture(640, 480) * 100) / 100 << ' '; }

}  // namespace

int main() {
  const ap::gpu gpu;
  const ap::extent size{1280, 960};
  auto microscope = ap::optics::make_microscope<float>(
      gpu, size, {.pixel_size = 0.25, .wavelength = 0.55, .numerical_aperture = 0.4});
  ap::frame_pipeline<float, float> pipeline(gpu, size, size);
  ap::pinned_image<float> phases(size, 3);
  ap::pinned_image<float> pictures(size, 3);

  constexpr int frames = 4;
  for (int frame = 0; frame < frames + 2; ++frame) {
    if (frame < frames) {
      capture(phases.view().frame(frame % 3));
      pipeline.submit(phases.view().frame(frame % 3), pictures.view().frame(frame % 3),
                      [&](auto in, auto out) { microscope.observe(in, out); });
    }
    if (frame >= 2) {  // The two later frames keep the GPU busy meanwhile.
      pipeline.wait(frame - 2);
      show(pictures.view().frame((frame - 2) % 3));
    }
  }
}
