// sar_image: phase history in, a focused image out.
#include <cstdlib>
#include <future>
#include <iostream>

#include "examples/sar_image/formation.hpp"
#include "examples/sar_image/input.hpp"
#include "examples/sar_image/output.hpp"
#include "examples/sar_image/timings.hpp"
#include "examples/support/device.hpp"
#include "examples/support/program.hpp"
#include "examples/support/progress.hpp"

namespace sar_image {
namespace {

/// Each step runs on every rank.
class session {
 public:
  explicit session(const team& ranks) : ranks_(ranks) {}

  void run(int argc, char** argv) {
    ranks_.together([&] { open(argc, argv); });
    if (!given_ || given_->info) return;
    given_->precision == "float" ? form_and_write<float>() : form_and_write<double>();
  }

 private:
  void open(int argc, char** argv) {
    given_ = parse_flags(argc, argv);
    if (!given_) return;
#if APERTURE_HAS_CUDA
    // A GPU takes a third of a second to start, in which the input is opened.
    if (!given_->info && given_->device != "cpu") gpu_starts_ = std::async(support::select_gpu, ranks_.local_rank());
#endif
    const input source = find_input(given_->inputs);
    std::vector<std::filesystem::path> files_read = source.files();
    for (const auto& path : {given_->heights, given_->dem, given_->like}) {
      if (path) files_read.push_back(*path);
    }
    if (ranks_.leads()) check_outputs(*given_, files_read);
    input_ = open_input(source, *given_,
                        given_->like && source.cphd_file.empty() ? earlier_place(*given_) : given_->center_place);
    if (given_->range_window.empty() && input_->data.is_tapered) given_->range_window = "none";
    if (given_->info) return describe(*input_, std::cout);

    require(!sample_pulses(input_->data, 1).empty(), input_->name,
            input_->is_cphd() ? ": every vector is invalid"
                              : ": every pulse has a position or a reference range that is not finite");
    pixels_ = choose_grid(*given_, *input_);
    if (given_->like && ranks_.leads())
      check_outputs(*given_, {pixels_.dem.value_or(pixels_.heights.value_or(*given_->like))});
    surface_ = surface_of(*given_, *input_, pixels_);
    view_.emplace(input_->data, surface_);
    plan_passes();
  }

  /// A picture is for looking at, so by default it shows every target, however coarse its pixels.
  void plan_passes() {
    const ap::extent needed = view_->looks_needed();
    const ap::extent for_picture = given_->looks && given_->looks->area() > 0 ? *given_->looks : needed;
    const ap::extent for_others = given_->looks ? for_picture : ap::extent{1, 1};
    const bool picture = given_->writes(".png");
    const bool others = given_->writes(".npy") || given_->writes(".tif") || given_->writes(".nitf");
    require(!given_->job().baseband || for_others.area() == 1,
            "--looks averages the power, so it leaves no complex values");
    if (others) passes_.push_back({for_others, picture && for_picture == for_others, true});
    if (picture && (!others || for_picture != for_others)) passes_.push_back({for_picture, true, false});
    if (others && for_picture != for_others)
      support::warn(message("pixels of ", pixels_.spacing_text(),
                            " m are coarser than the resolution, so they are point samples and may miss a target; ",
                            needed, " looks would show all"));
  }

  template <ap::real T>
  void form_and_write() {
    std::optional<outputs<T>> files;
    ranks_.together([&] {
      if (ranks_.leads()) files.emplace(*given_, *input_, pixels_, surface_, passes_[0].looks);
      clock_.spent_on("opening the input");
      device_ = support::choose_device(given_->device, ranks_.local_rank());
    });
    processor<T> device = processor<T>::on_cpu();
#if APERTURE_HAS_CUDA
    if (device_.is_gpu) device = processor<T>::on_gpu();
#endif
    ap::sar::job_options options = given_->job();
    options.memory_bytes = ranks_.least(memory_for_work());
    clock_.spent_on("starting the device");
    if (given_->autofocus) focus(device, options);

    const double before = clock_.total();
    std::vector<ap::sar::job_report> reports;
    for (const image_pass& pass : passes_) {
      options.looks = pass.looks;
      options.contents = files ? files->contents(pass) : ap::sar::tile_contents{};
      ranks_.share(std::as_writable_bytes(std::span(&options.contents, 1)));
      within_memory([&] {
        reports.push_back(form_image(device, ranks_, input_->data, surface_, options,
                                     [&](const auto& tile) { files->add(tile, pass); }));
      });
      clock_.spent_on("reading and compressing", reports.back().seconds_reading);
      clock_.spent_on("forming", reports.back().seconds_forming);
      clock_.spent_on("writing", reports.back().seconds_writing);
      clock_.spent_on("planning, and freeing memory");
    }
    const double seconds = clock_.total() - before;
    ranks_.together([&] {
      check(reports[0]);
      if (files) files->commit({*given_, *input_, pixels_, *view_, passes_[0].looks, reports[0], focus_});
    });
    clock_.spent_on("writing");
    summarise(reports, seconds);
  }

  ap::index_t memory_for_work() {
    const double host_bytes = 0.8 * support::free_host_bytes() / ranks_.local_size();
    const double device_bytes =
        0.9 * device_.free_bytes / std::ceil(static_cast<double>(ranks_.local_size()) / device_.count);
    const double free_bytes = std::min({host_bytes, device_.is_gpu ? device_bytes : host_bytes, 1e15});
    // Autofocus keeps a phase for each pulse, and its text in the .json.
    const double held = input_->bytes + (given_->autofocus ? 72 * static_cast<double>(input_->data.pulses) : 0);
    is_capped_ = given_->memory && *given_->memory - held < free_bytes;
    return static_cast<ap::index_t>(std::max(is_capped_ ? *given_->memory - held : free_bytes, 1.));
  }

  void within_memory(const std::function<void()>& work) const {
    ranks_.together([&] {
      try {
        work();
      } catch (const ap::memory_error& shortage) {
        throw ap::memory_error(message(is_capped_ ? "--memory: " : "", shortage.what()));
      }
    });
  }

  /// The leader finds the correction alone, so that every tile has the very same.
  template <ap::real T>
  void focus(const processor<T>& device, ap::sar::job_options options) {
    focus_ = {std::vector<double>(static_cast<std::size_t>(input_->data.pulses))};
    within_memory([&] {
      if (!ranks_.leads()) return;
      const support::progress_bar bar("Focusing");
      options.on_progress = [&](double share) {
        require<ap::error>(bar.show(share), "interrupted; nothing was written");
        return true;
      };
      focus_ = device.focus(input_->data, survey_grid(*given_, *input_), options);
    });
    ranks_.share(std::as_writable_bytes(std::span(focus_->phases)));
    input_->correct(focus_->phases);
    std::cout << std::setprecision(4) << "Autofocus: the sharpness was " << focus_->sharpness_before;
    if (focus_->rounds > 0) std::cout << ", and is now " << focus_->sharpness_after << '\n';
    if (focus_->rounds == 0)
      std::cout << ". It found no correction that the data confirms, so the pulses are as they were\n";
    std::cout << std::setprecision(6);
    clock_.spent_on("autofocus");
  }

  void check(const ap::sar::job_report& report) const {
    const ap::index_t pulses = input_->data.pulses;
    require(report.pulses_left_out < pulses, input_->name, ": every pulse holds a NaN or an infinity");
    if (report.pulses_left_out > 0)
      support::warn(message("left out ", report.pulses_left_out, " of ", pulses, " pulses, for a NaN or an infinity",
                            input_->is_cphd() ? ", or as invalid vectors" : ""));
    if (report.fallback != ap::sar::fallback_reason::none && given_->method == "factorized") {
      const std::string part = message(" for ", std::ceil(100 * (1 - report.share_factorized)), "% of the work");
      support::warn(message("used the direct method", report.share_factorized > 0 ? part : "", ", because ",
                            describe(report.fallback)));
    }
    if (view_->is_in_the_scan())
      support::warn("the image lies in the plane of the scan itself; give its depth with --center X,Y,Z or --layers");
    if (report.share_with_no_height == 0 || !pixels_.dem) return;
    require(report.share_with_no_height < 1, pixels_.dem->string(), ": has no height anywhere in the image");
    support::warn(message(pixels_.dem->string(), " has no height for ", std::ceil(100 * report.share_with_no_height),
                          "% of the pixels, which are NaN"));
  }

  void summarise(const std::vector<ap::sar::job_report>& reports, double seconds) const {
    for (const auto& file : output_files(*given_)) std::cout << "Wrote " << file.string() << '\n';
    const ap::sar::job_report& report = reports[0];
    const ap::extent size = pixels_.size();
    const ap::index_t tiles = (1 + (size.width - 1) / report.tile.width) * (1 + (size.height - 1) / report.tile.height);
    const double work = report.backprojections + (reports.size() > 1 ? reports[1].backprojections : 0);
    std::cout << size << " pixels of " << pixels_.spacing_text() << " m"
              << (pixels_.layers.empty() ? "" : message(" in ", pixels_.layers.size(), " layers"))
              << (pixels_.epsg != 0 ? message(" in EPSG:", pixels_.epsg) : "") << " from " << input_->data.pulses
              << " pulses, "
              << (tiles > 1 ? message("as ", tiles, report.tile.width == size.width ? " strips " : " tiles ") : "")
              << "on " << (ranks_.size() > 1 ? message(ranks_.size(), " ranks, the first with ") : "") << device_.name
              << std::setprecision(3) << ", in " << seconds << " s: " << work / seconds
              << " backprojections per second\n";
    if (report.error_db)
      std::cout << "Factorised, with an error of " << std::round(*report.error_db) << " dB against the direct method\n";
    if (passes_.back().looks.area() > 1)
      std::cout << "Each pixel" << (passes_.size() > 1 ? " of the picture" : "") << " has " << passes_.back().looks
                << " looks\n";
    if (!given_->timings) return;
    clock_.show(std::cout);
    const auto mebibytes = [](double bytes) { return static_cast<ap::index_t>(std::ceil(bytes / (1 << 20))); };
    std::cout << "Tiles of " << report.tile
              << " pixels. The most memory held: " << mebibytes(support::peak_host_bytes()) << " MiB by the process"
              << (device_.is_gpu
                      ? message(", and ", mebibytes(static_cast<double>(std::max(report.bytes, reports.back().bytes))),
                                " MiB on the GPU")
                      : "")
              << ".\n";
  }

  const team& ranks_;
  timings clock_;
  std::optional<flags> given_;
  std::future<void> gpu_starts_;
  std::optional<recording> input_;
  grid pixels_;
  ap::sar::surface surface_;
  std::optional<viewpoint> view_;
  std::vector<image_pass> passes_;
  support::device device_;
  bool is_capped_ = false;
  std::optional<ap::sar::autofocus_result> focus_;
};

}  // namespace
}  // namespace sar_image

int main(int argc, char** argv) {
  // CUDA sets up and takes down eight queues for streams. Two are enough here, and save a sixth of a small job's time.
  ::setenv("CUDA_DEVICE_MAX_CONNECTIONS", "2", 0);  // NOLINT(concurrency-mt-unsafe): there is one thread yet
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
