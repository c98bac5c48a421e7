#include "examples/support/image_job.hpp"

#include <iostream>

#include "examples/support/image_files.hpp"
#include "examples/support/program.hpp"

namespace support {

void image_job::run(const std::function<raster_shape(const raster_shape&)>& plan,
                    const std::function<raster(const device&, const raster&)>& work,
                    const std::string& also_read) const {
  require_writable_as(output, {});
  check_outputs({output}, {input, also_read.empty() ? input : also_read});

  const raster image = read_image(input);
  require_writable_as(output, plan(image.shape()));

  const device chosen = choose_device(device_name);
  raster result = blaming(input, [&] { return work(chosen, image); });
  result.stored().has_frame_axis = image.stored().has_frame_axis;
  ap::io::output_file file(output);
  write_image(file, result);
  file.commit();
  std::cout << "Wrote " << output << ": " << describe(result.shape()) << ", on " << chosen.name << '\n';
}

}  // namespace support
