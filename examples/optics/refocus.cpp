// refocus: moves a complex field along the optical axis.
#include <iostream>

#include "aperture/fourier/elementwise.hpp"
#include "aperture/io/npy.hpp"
#include "examples/optics/instruments.hpp"
#include "examples/optics/light.hpp"
#include "examples/support/flags.hpp"
#include "examples/support/image_files.hpp"

namespace {

namespace ap = aperture;
using support::raster;
using support::require;

struct request {
  support::image_job job;
  ap::optics::propagation_options options;
  std::vector<double> distances;
};

/// Beyond this distance the band limit is under two bins of a periodic field.
void warn_if_too_far(const ap::optics::propagation_options& options, ap::extent size) {
  const double side = options.pixel_size * static_cast<double>(std::max(size.width, size.height));
  const double farthest = side * side / (4 * options.wavelength);
  if (options.padding == 1 && options.band_limit && options.farthest > farthest) {
    support::warn(support::message("beyond ", std::round(farthest),
                                   " um the canvas cannot sample the spread of the light, ",
                                   "and the result is nearly flat; raise --padding"));
  }
}

/// On the canvas that the distances need or, if that does not fit, on the one that was asked for.
template <class T>
void propagate(const request& asked, const support::device& device, const raster& field, raster& planes) {
  const auto run = [&](const ap::optics::propagation_options& options) {
    instruments::bench_on<T>(device).refocus(field.as<ap::complex<T>>(), planes.as<ap::complex<T>>(), options,
                                             asked.distances);
  };
  try {
    run(asked.options);
  } catch (const ap::memory_error& failure) {
    ap::optics::propagation_options smaller = asked.options;
    smaller.farthest = 0;
    const ap::extent size = field.shape().size;
    if (ap::optics::canvas_for(size, smaller) == ap::optics::canvas_for(size, asked.options)) throw;
    support::warn(support::message(failure.what(), "; on a smaller canvas the error may be over 1%"));
    run(smaller);
  }
}

/// The input's axes, and one for the distances if there are several.
template <class T>
std::string write_field(const request& asked, std::vector<ap::index_t> axes, const raster& planes) {
  if (asked.distances.size() > 1) axes.insert(axes.end() - 2, std::ssize(asked.distances));
  ap::io::output_file file(asked.job.output);
  ap::io::write_npy_header<ap::complex<T>>(file, axes);
  file.write(planes.row(0), static_cast<ap::index_t>(planes.shape().bytes()));
  file.commit();
  return "a complex field of the shape " + support::shape_text(axes);
}

/// A raster of two channels holds a complex image.
template <class T>
void refocus(const request& asked, ap::io::npy_file& file) {
  using number = ap::complex<T>;
  const auto stored = file.read_image<number>();
  support::require_of(file.path(), stored.bytes() > 0, "has no pixels");
  support::raster_shape shape{stored.size(), 2,
                              sizeof(T) == 4 ? support::sample_type::float32 : support::sample_type::float64,
                              stored.frames()};
  raster field(shape);
  ap::copy(ap::cpu{}, stored, field.as<number>());
  support::blaming(file.path(),
                   [&] { instruments::require_bounded(field, "the field", sizeof(T) == 4 ? 1e15 : 1e140); });

  instruments::require_detail(asked.options.wavelength / asked.options.pixel_size, shape.size);
  warn_if_too_far(asked.options, shape.size);

  shape.frames *= std::ssize(asked.distances);
  const bool wants_field = support::extension_of(asked.job.output) == ".npy";
  if (!wants_field) instruments::require_intensity_file(asked.job.output, shape);
  raster planes(shape);
  const support::device device = support::choose_device(asked.job.device_name);
  propagate<T>(asked, device, field, planes);

  std::string written;
  if (wants_field) {
    written = write_field<T>(asked, file.shape(), planes);
  } else {
    raster intensity({shape.size, 1, shape.type, shape.frames});
    ap::intensity(ap::cpu{}, planes.as<number>(), intensity.as<T>());
    written = instruments::write_intensity(asked.job.output, intensity);
  }
  std::cout << "Wrote " << asked.job.output << ": " << written << ", on " << device.name << '\n';
}

int run(int argc, char** argv) {
  CLI::App app("Moves a complex field along the optical axis, by its angular spectrum.", "refocus");
  request asked;
  std::string distances;
  std::string border = "replicate";
  bool unlimited = false;
  app.add_option("FIELD", asked.job.input, "A .npy of rows x columns, or of frames x rows x columns")
      ->required()
      ->type_name("");
  app.add_option("-o,--output", asked.job.output,
                 "A .npy of the field, a .tif of its intensity, or a .png or .jpg of that")
      ->required()
      ->type_name("OUT");
  app.add_option("--pixel-size", asked.options.pixel_size, "At the field")->required()->type_name("UM");
  app.add_option("--wavelength", asked.options.wavelength, "In the medium")->required()->type_name("UM");
  app.add_option("--distance", distances, "Positive is the way the light goes; several give a stack")
      ->required()
      ->type_name("UM[,UM...]");
  app.add_option("--padding", asked.options.padding, "The least canvas over the field; 1 makes the field periodic")
      ->type_name("FACTOR")
      ->capture_default_str();
  support::add_choice(app, "--border", border, "What lies around the field", {"replicate", "dark"});
  app.add_flag("--no-band-limit", unlimited, "Keeps the waves that would wrap round the canvas");
  support::add_device_flag(app, asked.job.device_name);
  if (!support::parse(app, argc, argv)) return 0;

  const auto numbers = support::parse_numbers<double>(distances, ",");
  require(numbers.has_value(), "--distance: '", distances, "' is not a list of numbers, such as -5,0,2.5");
  asked.distances = *numbers;
  asked.options.border = border == "dark" ? ap::border_mode::constant : ap::border_mode::replicate;
  asked.options.band_limit = !unlimited;
  for (const double distance : *numbers) asked.options.farthest = std::max(asked.options.farthest, std::abs(distance));
  ap::optics::canvas_for({1, 1}, asked.options);
  support::require_writable_as(asked.job.output, {});
  support::check_outputs({asked.job.output}, {asked.job.input});

  ap::io::npy_file file(asked.job.input);
  if (!file.is_complex())
    support::warn(asked.job.input + " holds real numbers, which are taken as amplitudes with no phase");
  file.type_name() == "complex128" || file.type_name() == "float64" ? refocus<double>(asked, file)
                                                                    : refocus<float>(asked, file);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return support::run_program("refocus", [&] { return run(argc, argv); });
}
