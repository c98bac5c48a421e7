#include "examples/filters/job.hpp"

#include <iostream>

#include "examples/support/device.hpp"
#include "examples/support/image_files.hpp"
#include "examples/support/program.hpp"

namespace filters {
namespace {

std::unique_ptr<processor> make_processor([[maybe_unused]] const support::device& device) {
#if APERTURE_HAS_CUDA
  if (device.is_gpu) return make_gpu_processor();
#endif
  return make_cpu_processor();
}

}  // namespace

void job::run(bool to_gray,
              const std::function<raster(const processor&, const raster&, const ap::stencil_options&)>& filter,
              const std::string& also_read) const {
  ap::detail::require(!border_value_ || border_ == "constant", "--border-value needs --border constant");
  const std::vector<std::string> names = border_names();
  const ap::stencil_options options{static_cast<ap::border_mode>(std::ranges::find(names, border_) - names.begin()),
                                    border_value_.value_or(0)};
  support::require_writable_as(output_, {});
  support::check_outputs({output_}, {input_, also_read.empty() ? input_ : also_read});

  const raster image = support::read_image(input_);
  support::raster_shape shape = image.shape();
  if (to_gray) shape.channels = 1;
  support::require_writable_as(output_, shape);

  const support::device device = support::choose_device(device_);
  const raster result =
      ap::io::detail::blaming(input_, [&] { return filter(*make_processor(device), image, options); });
  ap::io::output_file file(output_);
  support::write_image(file, result);
  file.commit();
  std::cout << "Wrote " << output_ << ": " << describe(result.shape()) << ", on " << device.name << '\n';
}

void require_tap_count(const char* flag, int taps) {
  ap::detail::require(taps > 0 && taps % 2 == 1 && taps <= most_taps, flag, " is ", taps,
                      ", but must be an odd number from 1 to ", most_taps);
}

}  // namespace filters
