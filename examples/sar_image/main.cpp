// sar_image: phase history in, a focused image out.
#include <iostream>

#include "examples/sar_image/focusing.hpp"
#include "examples/sar_image/formation.hpp"
#include "examples/sar_image/input.hpp"
#include "examples/support/device.hpp"
#include "examples/support/program.hpp"

namespace sar_image {
namespace {

using ap::detail::message;
using ap::detail::require;

/// Each step runs on every rank.
class session {
 public:
  explicit session(const team& ranks) : ranks_(ranks) {}

  void run(int argc, char** argv) {
    ranks_.together([&] { open(argc, argv); });
    if (!given_ || given_->info) return;
    clock_.spent_on("opening the input");
    ranks_.together([&] { prepare(); });
    if (given_->autofocus) focus();

    const double before = clock_.total();
    const job_report report =
        form_image({*given_, *data_, pixels_, ranks_, device_.is_gpu, plan_, files_ ? &*files_ : nullptr, clock_});
    const double seconds = clock_.total() - before;
    ranks_.together([&] {
      check(report);
      if (files_)
        files_->commit({report.pulses_left_out, report.factorized / std::max(report.backprojections, 1.), focus_});
    });
    clock_.spent_on("writing");
    summarise(report, seconds);
  }

 private:
  void open(int argc, char** argv) {
    given_ = parse_flags(argc, argv);
    if (!given_) return;
    const input source = find_input(given_->inputs);
    std::vector<std::filesystem::path> files_read = source.files();
    for (const auto& path : {given_->heights, given_->dem}) {
      if (path) files_read.push_back(*path);
    }
    if (ranks_.leads()) support::check_outputs(output_files(*given_), files_read);
    data_ = open_input(source, *given_);
    if (given_->info) data_->describe(std::cout);
  }

  void prepare() {
    require(std::ranges::any_of(data_->pulses, [](const auto& one) { return ap::sar::detail::is_usable(one); }),
            data_->name,
            data_->area ? ": every vector is invalid"
                        : ": every pulse has a position or a reference range that is not finite");
    require(data_->count() <= INT32_MAX, data_->name, ": has more than ", INT32_MAX,
            " pulses; take some with --pulses");
    pixels_ = choose_grid(*given_, *data_);
    if (ranks_.leads()) files_.emplace(*given_, *data_, pixels_);
    clock_.spent_on("opening the input");

    device_ = support::choose_device(given_->device, ranks_.local_rank());
    const double host_bytes = 0.8 * support::free_host_bytes() / ranks_.local_size() + data_->bytes;
    const double device_bytes = 0.9 * device_.free_bytes / ap::detail::divide_up(ranks_.local_size(), device_.count);
    free_bytes_ = device_.is_gpu ? std::min(host_bytes, device_bytes) : host_bytes;
    plan_ = plan_work(*given_, *data_, pixels_, device_.is_gpu, free_bytes_);
    clock_.spent_on("starting the device");
  }

  /// The leader finds the correction alone, so that every strip has the very same.
  void focus() {
    focus_ = {std::vector<double>(data_->pulses.size())};
    ranks_.together([&] {
      if (ranks_.leads()) focus_ = find_correction(*given_, *data_, pixels_, device_.is_gpu, free_bytes_);
    });
    ranks_.share(std::as_writable_bytes(std::span(focus_->phases)));
    data_->correct(focus_->phases);
    std::cout << std::setprecision(4) << "Autofocus: the sharpness was " << focus_->sharpness_before;
    if (focus_->rounds > 0) std::cout << ", and is now " << focus_->sharpness_after << '\n';
    if (focus_->rounds == 0) std::cout << ". No correction raised it, so the pulses are as they were\n";
    std::cout << std::setprecision(6);
    clock_.spent_on("autofocus");
  }

  void check(const job_report& report) const {
    require(report.pulses_left_out < data_->count(), data_->name, ": every pulse holds a NaN or an infinity");
    if (report.pulses_left_out > 0) {
      support::warn(message("left out ", report.pulses_left_out, " of ", data_->count(),
                            " pulses, for a NaN or an infinity", data_->area ? ", or as invalid vectors" : ""));
    }
    if (report.fallback != ap::sar::fallback_reason::none) {
      const double share = std::ceil(100 * (1 - report.factorized / report.backprojections));
      support::warn(message("used the direct method",
                            report.factorized > 0 ? message(" for ", share, "% of the work") : "", ", because ",
                            describe(report.fallback)));
    }
    if (report.pixels_with_no_height == 0) return;
    const double share = report.pixels_with_no_height / static_cast<double>(pixels_.size().area());
    require(share < 1, given_->dem->string(), ": has no height anywhere in the image");
    support::warn(message(given_->dem->string(), " has no height for ", std::ceil(100 * share),
                          "% of the pixels, which are NaN"));
  }

  void summarise(const job_report& report, double seconds) const {
    for (const auto& file : output_files(*given_)) std::cout << "Wrote " << file.string() << '\n';
    std::cout << pixels_.size() << " pixels of " << pixels_.spacing << " m"
              << (pixels_.map ? message(" in EPSG:", pixels_.map->epsg()) : "") << " from " << data_->count()
              << " pulses, " << (report.strips > 1 ? message("as ", report.strips, " strips ") : "") << "on "
              << (ranks_.size() > 1 ? message(ranks_.size(), " ranks, the first with ") : "") << device_.name
              << std::setprecision(3) << ", in " << seconds << " s: " << report.backprojections / seconds
              << " backprojections per second\n";
    if (!given_->timings) return;
    clock_.show(std::cout);
    const auto mebibytes = [](double bytes) { return static_cast<ap::index_t>(std::ceil(bytes / (1 << 20))); };
    std::cout << "Blocks of " << plan_.block_pulses
              << " pulses. The most memory held: " << mebibytes(support::peak_host_bytes()) << " MiB by the process"
              << (device_.is_gpu
                      ? message(", and ", mebibytes(static_cast<double>(report.device_bytes)), " MiB on the GPU")
                      : "")
              << ".\n";
  }

  const team& ranks_;
  timings clock_;
  std::optional<flags> given_;
  std::optional<collection> data_;
  grid pixels_;
  std::optional<outputs> files_;
  support::device device_;
  double free_bytes_ = 0;
  work_plan plan_{};
  std::optional<ap::sar::autofocus_result> focus_;
};

}  // namespace
}  // namespace sar_image

int main(int argc, char** argv) {
  const sar_image::team ranks;
  if (!ranks.leads()) support::keep_quiet();
  return support::run_program("sar_image", [&] {
    try {
      sar_image::session(ranks).run(argc, argv);
      return 0;
    } catch (const sar_image::team_failure&) {
      return 1;
    }
  });
}
