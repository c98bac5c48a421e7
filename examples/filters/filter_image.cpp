// filter_image: grey, a Gaussian, or the user's own kernel.
#include "aperture/io/npy.hpp"
#include "examples/filters/job.hpp"
#include "examples/support/program.hpp"

namespace {

namespace ap = aperture;
using support::require;

/// A vector is one row.
ap::host_image<double> read_kernel(const std::filesystem::path& path) {
  ap::io::npy_file file(path);
  const std::size_t axes = file.shape().size();
  support::require_of(path, axes == 1 || axes == 2, "has the shape ", support::shape_text(file.shape()),
                      ", but a kernel is rows x columns");
  ap::host_image<double> taps = axes == 1 ? file.read_values<double>() : file.read_image<double>();
  support::blaming(path, [&] { return ap::stage::convolve(taps); });
  return taps;
}

int run(int argc, char** argv) {
  CLI::App app("Filters an image. The output keeps the input's type.", "filter_image");
  filters::job job(app);
  bool gray = false;
  std::optional<double> sigma;
  std::optional<int> taps;
  std::optional<std::string> kernel_path;
  app.add_flag("--gray", gray, "Colour to grey");
  CLI::Option* gaussian = app.add_option("--gaussian", sigma, "A Gaussian, with SIGMA in pixels")->type_name("SIGMA");
  app.add_option("--taps", taps, "The Gaussian's size, an odd number; by default it follows from SIGMA")
      ->type_name("N")
      ->needs(gaussian);
  app.add_option("--kernel", kernel_path, "Taps of rows x columns, centred and not flipped")->type_name("K.npy");
  if (!support::parse(app, argc, argv)) return 0;

  require(int{gray} + int{sigma.has_value()} + int{kernel_path.has_value()} == 1,
          "give one of --gray, --gaussian and --kernel");
  if (taps) filters::require_tap_count("--taps", *taps);
  if (sigma) {
    require((*sigma > 0 || (*sigma == 0 && taps)) && *sigma <= 1e5, "--gaussian is ", *sigma,
            ", but must be above 0 (or 0, with --taps) and at most 100000");
  }
  const ap::host_image<double> kernel = kernel_path ? read_kernel(*kernel_path) : ap::host_image<double>{};

  const auto filter = [&](const filters::processor& worker, const support::raster& image,
                          const ap::stencil_options& options) {
    if (gray) return worker.gray(image);
    if (sigma) return worker.gaussian(image, {*sigma, taps.value_or(0)}, options);
    return worker.convolve(image, kernel.view(), options);
  };
  job.run(gray, filter, kernel_path.value_or(""));
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return support::run_program("filter_image", [&] { return run(argc, argv); });
}
