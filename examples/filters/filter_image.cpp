// filter_image: grey, a blur, the user's own kernel, a median, morphology, or a level of a pyramid.
#include "aperture/image/morphology.hpp"
#include "aperture/io/npy.hpp"
#include "examples/filters/job.hpp"
#include "examples/support/coverage.hpp"
#include "examples/support/program.hpp"

namespace {

namespace ap = aperture;
using support::raster;
using support::require;

/// A vector is one row.
ap::host_image<double> read_kernel(const std::filesystem::path& path) {
  ap::io::npy_file file(path);
  const std::size_t axes = file.shape().size();
  support::require_of(path, axes == 1 || axes == 2, "has the shape ", support::shape_text(file.shape()),
                      ", but a kernel is rows x columns");
  return axes == 1 ? file.read_values<double>() : file.read_image<double>();
}

/// N or WxH.
ap::extent parse_window(const std::string& flag, const std::string& text) {
  const auto sides = support::parse_numbers<ap::index_t>(text, "xX");
  const auto is_side = [](ap::index_t side) { return side > 0 && side <= filters::most_taps; };
  require(sides && (sides->size() == 1 || sides->size() == 2) && std::ranges::all_of(*sides, is_side), flag, ": '",
          text, "' is not a size such as 5 or 9x3, with sides from 1 to ", filters::most_taps);
  return {sides->front(), sides->back()};
}

/// The one filter that the flags name.
class choice {
 public:
  explicit choice(CLI::App& app) {
    const auto add = [&](const char* flag, auto& value, const char* name, const char* help) {
      return filters_.emplace_back(app.add_option(flag, value, help)->type_name(name));
    };
    filters_.push_back(app.add_flag("--gray", gray_, "Colour to grey"));
    CLI::Option* gaussian = add("--gaussian", sigma_, "SIGMA", "A Gaussian, with SIGMA in pixels");
    app.add_option("--taps", taps_, "The Gaussian's size, an odd number; by default it follows from SIGMA")
        ->type_name("N")
        ->needs(gaussian);
    add("--kernel", argument_, "K.npy", "Taps of rows x columns, centred and not flipped");
    add("--box", argument_, "N|WxH", "The mean of a rectangle");
    add("--median", median_, "N", "The median of N x N pixels")->check(CLI::IsMember({3, 5}));
    add("--erode", argument_, "N|WxH|MASK.npy", "The least value in a rectangle, or where a mask is not 0");
    add("--dilate", argument_, "N|WxH|MASK.npy", "The largest value");
    add("--open", argument_, "N|WxH|MASK.npy", "Erodes and then dilates, which removes bright specks");
    add("--close", argument_, "N|WxH|MASK.npy", "Dilates and then erodes, which fills dark ones");
    add("--pyramid", argument_, "", "Halves or doubles the size, with a Gaussian")
        ->transform(CLI::IsMember({"down", "up"}, CLI::ignore_case));
  }

  /// Checks the flags, and reads any file that they name.
  void prepare(bool names_border) {
    const auto is_given = [](const CLI::Option* option) { return option->count() > 0; };
    require(
        std::ranges::count_if(filters_, is_given) == 1,
        "give one of --gray, --gaussian, --kernel, --box, --median, --erode, --dilate, --open, --close and --pyramid");
    flag_ = (*std::ranges::find_if(filters_, is_given))->get_name();
    names_border_ = names_border;
    require(!names_border || flag_ != "--pyramid" || argument_ != "up", "--pyramid up takes no --border");
    if (taps_) filters::require_tap_count("--taps", *taps_);
    if (flag_ == "--gaussian") {
      require((sigma_ > 0 || (sigma_ == 0 && taps_)) && sigma_ <= 1e5, "--gaussian is ", sigma_,
              ", but must be above 0 (or 0, with --taps) and at most 100000");
    }
    if (!file().empty()) {
      kernel_ = read_kernel(argument_);
      support::blaming(argument_, [&] {
        is_morphology() ? static_cast<void>(ap::stage::dilate(kernel_))
                        : static_cast<void>(ap::stage::convolve(kernel_));
      });
    } else if (is_morphology() || flag_ == "--box") {
      window_ = parse_window(flag_, argument_);
    }
  }

  [[nodiscard]] std::string file() const {
    const bool is_mask = is_morphology() && argument_.find_first_not_of("-0123456789xX") != std::string::npos;
    return flag_ == "--kernel" || is_mask ? argument_ : "";
  }

  /// A pyramid's levels share the centre of their first pixel.
  [[nodiscard]] support::job_plan plan_for(const raster& image) const {
    support::raster_shape shape = gray_ ? filters::in_grey(image) : image.shape();
    if (flag_ != "--pyramid") return {shape};
    const bool up = argument_ == "up";
    const auto side = [&](ap::index_t length) { return up ? 2 * length : (length + 1) / 2; };
    shape.size = {side(shape.size.width), side(shape.size.height)};
    const support::axis_mapping axis = up ? support::axis_mapping{0.25, 0.5} : support::axis_mapping{-0.5, 2};
    return {shape, axis, axis};
  }

  [[nodiscard]] raster apply(const filters::processor& worker, const raster& image, ap::stencil_options options) const {
    if (gray_) return worker.gray(image);
    if (flag_ == "--gaussian") return worker.gaussian(image, {sigma_, taps_.value_or(0)}, options);
    if (flag_ == "--kernel") return worker.convolve(image, kernel_.view(), options);
    if (flag_ == "--box") return worker.box(image, window_, options);
    if (flag_ == "--pyramid") {
      require(options.border_value.channel[0] == 0, "--pyramid takes no --border-value but 0");
      return worker.pyramid(image, plan_for(image).shape.size, options.border);
    }
    if (flag_ == "--median") {
      if (!names_border_) options = {ap::border_mode::replicate};
      raster medians = worker.median(image, median_, options);
      // A median would rank NaN, where a dilation spreads it.
      if (image.stored().no_data) copy_gaps(worker.extreme(image, {{median_, median_}}, false, options), medians);
      return medians;
    }
    const auto step = [&](const raster& from, bool erodes) {
      if (!names_border_) options = {ap::border_mode::constant, erodes ? HUGE_VAL : -HUGE_VAL};
      return worker.extreme(from, {window_, kernel_.view()}, erodes, options);
    };
    if (flag_ == "--erode" || flag_ == "--dilate") return step(image, flag_ == "--erode");
    return step(step(image, flag_ == "--open"), flag_ != "--open");
  }

 private:
  [[nodiscard]] bool is_morphology() const {
    return flag_ == "--erode" || flag_ == "--dilate" || flag_ == "--open" || flag_ == "--close";
  }

  std::vector<CLI::Option*> filters_;
  std::string flag_;
  std::string argument_;
  bool gray_ = false;
  double sigma_ = 0;
  std::optional<int> taps_;
  int median_ = 0;
  bool names_border_ = false;
  ap::extent window_;
  ap::host_image<double> kernel_;
};

int run(int argc, char** argv) {
  using support::sample_type;
  CLI::App app("Filters an image.", "filter_image");
  filters::job job(app);
  choice chosen(app);
  std::vector<std::string> types;
  for (int type = 0; type <= static_cast<int>(sample_type::float64); ++type)
    types.push_back(name_of(static_cast<sample_type>(type)));
  std::string type;
  support::add_choice(app, "--type", type, "The output's samples, which are not rescaled; by default the input's",
                      types);
  if (!support::parse(app, argc, argv)) return 0;
  chosen.prepare(job.names_border());

  const auto plan = [&](const raster& image) {
    support::job_plan planned = chosen.plan_for(image);
    if (!type.empty()) planned.shape.type = static_cast<sample_type>(std::ranges::find(types, type) - types.begin());
    return planned;
  };
  job.run(plan, std::bind_front(&choice::apply, &chosen), chosen.file());
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return support::run_program("filter_image", [&] { return run(argc, argv); });
}
