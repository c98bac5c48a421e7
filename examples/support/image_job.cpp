#include "examples/support/image_job.hpp"

#include <iostream>

#include "examples/support/coverage.hpp"
#include "examples/support/image_files.hpp"
#include "examples/support/program.hpp"

namespace support {
namespace {

annotations inherited(const raster& image, const job_plan& plan) {
  annotations kept = image.stored();
  if (plan.shape.channels != image.shape().channels) kept.bands.reset();
  kept.place = kept.place.resampled(plan.x, plan.y);
  return kept;
}

raster result_of(raster image, const job_plan& plan, const raster_function& work) {
  const annotations kept = inherited(image, plan);
  const bool gaps = has_gaps(image);
  if (!gaps) image.stored().no_data.reset();
  const bool widens = gaps || plan.shape.type != image.shape().type;
  if (widens) image = widened(image, plan.shape.type);

  raster result = work(image);
  result.stored() = kept;
  if (widens) result = narrowed(result, plan.shape.type, gaps ? kept.no_data : std::nullopt);
  if (!gaps && has_gaps(result)) result.stored().no_data.reset();  // Nothing is missing, so those are data.
  return result;
}

}  // namespace

void image_job::run(const std::function<job_plan(const raster&)>& plan,
                    const std::function<raster(const device&, const raster&)>& work,
                    const std::string& also_read) const {
  require_writable_as(output, {});
  check_outputs({output}, {input, also_read.empty() ? input : also_read});

  raster image = read_image(input);
  const job_plan planned = plan(image);
  require_writable_as(output, planned.shape);

  const device chosen = choose_device(device_name);
  const raster result = blaming(input, [&] {
    return result_of(std::move(image), planned, [&](const raster& from) { return work(chosen, from); });
  });
  ap::io::output_file file(output);
  write_image(file, result);
  file.commit();
  std::cout << "Wrote " << output << ": " << describe(result.shape()) << ", on " << chosen.name << '\n';
}

}  // namespace support
