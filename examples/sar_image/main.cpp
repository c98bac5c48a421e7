// sar_image: phase history in, a focused image out.
#include <iomanip>
#include <iostream>

#include "examples/sar_image/input.hpp"
#include "examples/sar_image/output.hpp"
#include "examples/sar_image/scene.hpp"
#include "examples/support/device.hpp"
#include "examples/support/program.hpp"
#include "examples/support/progress.hpp"

namespace sar_image {
namespace {

using ap::detail::message;
using ap::detail::require;

template <ap::real T>
std::unique_ptr<processor<T>> make_processor([[maybe_unused]] const support::device& device) {
#if APERTURE_HAS_CUDA
  if (device.is_gpu) return make_gpu_processor<T>();
#endif
  return make_cpu_processor<T>();
}

template <ap::real T>
ap::sar::phase_history<T> simulate_airfield(const processor<T>& worker, ap::sar::phase_sign sign) {
  const ap::sar::spotlight collection{.pulses = 448};
  std::vector<ap::sar::pulse> pulses = make_pulses(collection);
  auto samples = worker.simulate(pulses, collection.samples_per_pulse, airfield(), sign);
  return {std::move(samples), std::move(pulses)};
}

template <ap::real T>
product<T> form(const processor<T>& worker, const ap::sar::phase_history<T>& history, const grid& pixels,
                const flags& given) {
  const support::progress_bar bar("Forming");
  const auto show = [&](const ap::sar::progress& now) {
    return bar.show(static_cast<double>(now.pulses_done) / static_cast<double>(now.pulses_expected));
  };
  try {
    return worker.form(history, pixels, given.compression(history.samples.size()), {.on_progress = show});
  } catch (const ap::memory_error& cause) {
    throw ap::memory_error(message("--size: a grid of ", pixels.size, " does not fit: ", cause.what()));
  }
}

template <ap::real T>
void run(const flags& given, const input& source) {
  ap::sar::phase_history<T> history;
  if (!source.empty()) history = read_input<T>(source);
  const support::device device = support::choose_device(given.device);
  const auto worker = make_processor<T>(device);
  if (source.empty()) history = simulate_airfield(*worker, given.sign);

  const std::string input_name = source.empty() ? "the scene" : given.inputs[0].string();
  require(std::ranges::any_of(history.pulses, [](const auto& one) { return ap::sar::detail::is_usable(one); }),
          input_name, ": every pulse has a position or a reference range that is not finite");
  const grid pixels = choose_grid(given, history.pulses, history.samples.width());

  const product<T> made = form(*worker, history, pixels, given);
  const ap::sar::formation_report& report = made.report;
  require<ap::error>(!report.cancelled, "interrupted; nothing was written");
  require(report.pulses_left_out < report.pulses, input_name, ": every pulse holds a NaN or an infinity");
  if (report.pulses_left_out > 0) {
    support::warn(
        message("left out ", report.pulses_left_out, " of ", report.pulses, " pulses, for a NaN or an infinity"));
  }
  write_outputs(given, pixels, made);

  for (const auto& file : output_files(given)) std::cout << "Wrote " << file.string() << '\n';
  const double backprojections = static_cast<double>(pixels.size.area()) * static_cast<double>(report.pulses);
  std::cout << pixels.size << " pixels of " << pixels.spacing << " m from " << report.pulses << " pulses, on "
            << device.name << std::setprecision(3) << ", in " << made.seconds
            << " s: " << backprojections / made.seconds << " backprojections per second\n";
}

int run(int argc, char** argv) {
  const std::optional<flags> given = parse_flags(argc, argv);
  if (!given) return 0;
  const input source = find_input(given->inputs);
  std::vector<std::filesystem::path> files_read = source.files();
  if (given->heights) files_read.push_back(*given->heights);
  support::check_outputs(output_files(*given), files_read);
  if (given->precision == "float") {
    run<float>(*given, source);
  } else {
    run<double>(*given, source);
  }
  return 0;
}

}  // namespace
}  // namespace sar_image

int main(int argc, char** argv) {
  return support::run_program("sar_image", [&] { return sar_image::run(argc, argv); });
}
