// resize_image: crops an image, and resizes it.
#include "examples/resize_image/resizer.hpp"
#include "examples/support/coverage.hpp"
#include "examples/support/flags.hpp"
#include "examples/support/program.hpp"

namespace {

namespace ap = aperture;
using support::message;
using support::raster;
using support::require;

struct geometry {
  std::optional<ap::extent> size;
  std::optional<double> scale;
  std::optional<ap::rectangle> crop;

  [[nodiscard]] ap::rectangle part_of(ap::extent whole) const {
    const ap::rectangle part = crop.value_or(ap::rectangle{0, 0, whole.width, whole.height});
    require(std::min({part.x, part.y, part.width, part.height}) >= 0 && part.width <= whole.width - part.x &&
                part.height <= whole.height - part.y,
            "--crop: ", ap::extent{part.width, part.height}, " at (", part.x, ", ", part.y,
            ") is not inside an image of ", whole);
    return part;
  }

  /// Throws, naming the flag, if the result would be empty or too large.
  [[nodiscard]] support::raster_shape result_for(support::raster_shape shape) const {
    const ap::rectangle part = part_of(shape.size);
    const double width = size ? static_cast<double>(size->width) : std::rint(*scale * static_cast<double>(part.width));
    const double height =
        size ? static_cast<double>(size->height) : std::rint(*scale * static_cast<double>(part.height));
    const std::string cause = message(size ? "--size" : "--scale", ": a result of ", width, " x ", height, " pixels");
    require(width >= 1 && height >= 1, cause, " would be empty");
    require(std::max(width * shape.channels, height) <= ap::longest_resize_side, cause, " is too large");
    shape.size = {static_cast<ap::index_t>(width), static_cast<ap::index_t>(height)};
    support::require_host_memory(2 * shape.bytes(), cause);
    return shape;
  }

  [[nodiscard]] support::job_plan plan_for(const raster& image) const {
    const support::raster_shape shape = result_for(image.shape());
    const ap::rectangle part = part_of(image.shape().size);
    const auto axis = [](ap::index_t start, ap::index_t from, ap::index_t to) {
      return support::axis_mapping{static_cast<double>(start), static_cast<double>(from) / static_cast<double>(to)};
    };
    return {shape, axis(part.x, part.width, shape.size.width), axis(part.y, part.height, shape.size.height)};
  }
};

raster resized(const support::device& device, const raster& image, const geometry& asked,
               const ap::resize_options& options) {
  if (const int bands = image.shape().channels; bands > 4)
    return join_channels(resized(device, split_channels(image), asked, options), bands);
  raster result(asked.result_for(image.shape()));
  auto* resize_on = resizing::resize_on_cpu;
#if APERTURE_HAS_CUDA
  if (device.is_gpu) resize_on = resizing::resize_on_gpu;
#endif
  resize_on(image, asked.part_of(image.shape().size), result, options);
  return result;
}

ap::rectangle parse_crop(const std::string& text) {
  const auto numbers = support::parse_numbers<ap::index_t>(text, ",");
  require(numbers && numbers->size() == 4 && (*numbers)[2] > 0 && (*numbers)[3] > 0, "--crop: '", text,
          "' is not X,Y,W,H in whole pixels, with W and H above 0");
  return {(*numbers)[0], (*numbers)[1], (*numbers)[2], (*numbers)[3]};
}

int run(int argc, char** argv) {
  CLI::App app("Resizes an image. The output keeps the input's type.", "resize_image");
  support::image_job job;
  geometry asked;
  std::optional<std::string> size;
  std::optional<std::string> crop;
  const std::vector<std::string> filters{"nearest", "linear", "cubic", "lanczos", "area"};  // as in `interpolation`
  std::string filter = "linear";
  bool antialias = false;
  bool premultiply = false;
  support::add_job_flags(app, job);
  app.add_option("--size", size, "The result's width and height")->type_name("WxH");
  app.add_option("--scale", asked.scale, "Multiplies both sides, to the nearest pixel")->type_name("S");
  support::add_choice(app, "--filter", filter, "How to interpolate", filters);
  app.add_flag("--antialias", antialias, "Widens the filter where the image shrinks, as Pillow does");
  app.add_flag("--premultiply", premultiply, "Weighs colours by their alpha, so that hidden ones leave no fringe");
  app.add_option("--crop", crop, "Takes only this part of the input")->type_name("X,Y,W,H");
  if (!support::parse(app, argc, argv)) return 0;

  require(size.has_value() != asked.scale.has_value(), "give one of --size and --scale");
  if (size) asked.size = support::parse_size(*size);
  if (asked.scale) require(*asked.scale > 0, "--scale is ", *asked.scale, ", but must be above 0");
  if (crop) asked.crop = parse_crop(*crop);
  const ap::resize_options options{static_cast<ap::interpolation>(std::ranges::find(filters, filter) - filters.begin()),
                                   antialias};

  const auto resize = [&](const support::device& device, const raster& image) {
    const auto plainly = [&](const raster& from) { return resized(device, from, asked, options); };
    const auto around_gaps = [&](const raster& from) {
      return from.stored().no_data ? resample_around_gaps(from, plainly) : plainly(from);
    };
    return premultiply ? resample_by_alpha(image, around_gaps) : around_gaps(image);
  };
  job.run(std::bind_front(&geometry::plan_for, &asked), resize);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return support::run_program("resize_image", [&] { return run(argc, argv); });
}
