// phase_contrast: shows what a microscope would show of a phase map.
#include <iostream>

#include "examples/optics/cells.hpp"
#include "examples/optics/light.hpp"
#include "examples/optics/microscope_flags.hpp"
#include "examples/support/image_files.hpp"

namespace {

namespace ap = aperture;
using support::raster;
using support::require;
using support::sample_type;

/// One channel of `T`, in radians. A grey picture that was saved as colour, or with alpha, is taken as grey.
template <class T>
raster radians_of(const raster& image, std::optional<double> scale) {
  const support::raster_shape& shape = image.shape();
  const std::string& widened_from = image.stored().widened_from;
  require(scale || (shape.type >= sample_type::float16 && widened_from.empty()), "it holds ",
          widened_from.empty() ? name_of(shape.type) : widened_from,
          " levels, so give --phase-scale in radians per level");
  raster phase({shape.size, 1, sizeof(T) == 4 ? sample_type::float32 : sample_type::float64, shape.frames});
  phase.stored().has_frame_axis = image.stored().has_frame_axis;
  T* radians = phase.as<T>().data();
  support::with_type(shape.type, [&]<class Sample>(Sample /*type*/) {
    const auto* pixel = reinterpret_cast<const Sample*>(image.row(0));
    for (ap::index_t i = 0; i < shape.size.area() * shape.frames; ++i, pixel += shape.channels) {
      const auto level = [&](int channel) { return ap::saturate_cast<double>(pixel[channel]); };
      require(shape.channels < 3 || std::isnan(level(0)) || (level(0) == level(1) && level(0) == level(2)),
              "it is in colour, but a phase map must be grey");
      radians[i] = static_cast<T>(level(0) * scale.value_or(1));
    }
  });
  instruments::require_bounded(phase, "the phase in radians", 1e5);
  return phase;
}

int run(int argc, char** argv) {
  CLI::App app("Shows what a microscope would show of a phase map. With no IN it images simulated cells.",
               "phase_contrast");
  support::image_job job;
  std::optional<double> scale;
  app.add_option("IN", job.input, "A phase in radians, or a stack: a .npy, TIFF, PNG or JPEG file")->type_name("");
  app.add_option("-o,--output", job.output, "A .npy or .tif of intensities, or a .png or .jpg scaled for display")
      ->required()
      ->type_name("OUT");
  support::add_device_flag(app, job.device_name);
  app.add_option("--phase-scale", scale, "Radians per level; an image of integers needs it")->type_name("RAD");
  instruments::microscope_flags flags(app);
  if (!support::parse(app, argc, argv)) return 0;

  const bool is_measured = app.count("IN") > 0;
  if (scale)
    require(std::isfinite(*scale) && *scale != 0, "--phase-scale is ", *scale, ", but must be finite and not 0");
  const instruments::microscope_setup setup = flags.setup(is_measured);
  support::require_writable_as(job.output, {});
  support::check_outputs(
      {job.output}, is_measured ? std::vector<std::filesystem::path>{job.input} : std::vector<std::filesystem::path>{});

  const raster image = is_measured ? support::read_image(job.input) : instruments::simulated_cells();
  if (const auto* optics = std::get_if<ap::optics::microscope_options>(&setup);
      optics != nullptr && optics->numerical_aperture > 0 && optics->pixel_size > 0) {
    instruments::require_detail(optics->wavelength / (optics->numerical_aperture * optics->pixel_size),
                                image.shape().size);
  }
  std::visit([&](const auto& options) { ap::optics::canvas_for(image.shape().size, options); }, setup);
  instruments::require_intensity_file(job.output, image.shape());

  const auto observe = [&]<class T>(T /*precision*/) {
    raster frames =
        support::blaming(is_measured ? job.input : "the cells", [&] { return radians_of<T>(image, scale); });
    const support::device device = support::choose_device(job.device_name);
    instruments::bench_on<T>(device).observe(frames.as<T>(), setup);
    const std::string written = instruments::write_intensity(job.output, frames);
    std::cout << "Wrote " << job.output << ": " << written << ", on " << device.name << '\n';
  };
  image.shape().type == sample_type::float64 ? observe(double{}) : observe(float{});
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return support::run_program("phase_contrast", [&] { return run(argc, argv); });
}
