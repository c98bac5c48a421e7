// edge_detect: grey, a Gaussian, and the magnitude of Sobel's gradient.
#include "examples/filters/job.hpp"
#include "examples/support/coverage.hpp"
#include "examples/support/program.hpp"

namespace {

namespace ap = aperture;

int run(int argc, char** argv) {
  CLI::App app("Finds edges: grey, a Gaussian, and Sobel's magnitude. The output keeps the input's depth.",
               "edge_detect");
  filters::job job(app);
  int blur = 3;
  std::string norm = "l1";
  app.add_option("--blur", blur, "The Gaussian's taps: an odd number, or 0 for none")
      ->type_name("N")
      ->capture_default_str();
  support::add_choice(app, "--norm", norm, "|gx| + |gy|, or the root of their squares", {"l1", "l2"});
  if (!support::parse(app, argc, argv)) return 0;
  if (blur != 0) filters::require_tap_count("--blur", blur);

  job.run([](const support::raster& image) { return support::job_plan{filters::in_grey(image)}; },
          [&](const filters::processor& worker, const support::raster& image, const ap::stencil_options& options) {
            support::raster edges =
                worker.edges(image, blur, norm == "l1" ? ap::gradient_norm::l1 : ap::gradient_norm::l2, options);
            if (image.stored().no_data) copy_gaps(worker.gray(image), edges);  // Sobel does not read its centre.
            return edges;
          });
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return support::run_program("edge_detect", [&] { return run(argc, argv); });
}
