// Echoes, volumes, baseband and SICD, as of 1.1. Lines here are only ever added.
#include "aperture/io/pulse_arrays.hpp"
#include "aperture/sar/echoes.hpp"
#include "aperture/sar/job_options.hpp"
#include "aperture/sar/surface.hpp"
#include "tests/interface/uses.hpp"

#if __has_include(<pugixml.hpp>) && __has_include(<zip.h>)
#include "aperture/io/npz.hpp"
#include "aperture/io/sicd.hpp"
#endif

namespace sar = ap::sar;
namespace io = ap::io;

void use_recordings(const io::pulse_arrays& arrays) {
  const sar::echo_options options{.sample_rate = 1,
                                  .carrier = 0,
                                  .first_delay = 0,
                                  .delays = {},
                                  .chirp_rate = 0,
                                  .pulse_length = 0,
                                  .replica = {},
                                  .band = sar::frequency_band{.low = 0, .high = 1},
                                  .remove_mean = false};
  const sar::collection data = sar::from_echoes(arrays.collection(), arrays.echoes().value_or(options));
  use(data.wave_speed, data.matched_filter, data.is_tapered, arrays.receivers(), sar::phase_history<float>{}.receivers);
  use(sar::surface{.base = {}, .layers = {0, 1}}, sar::image_tile<float>{}.layer);
}

void use_products([[maybe_unused]] const std::filesystem::path& path, const sar::job_report& report) {
  const sar::job_options options{.scale = sar::image_scale::area, .baseband = true};
  use(options, sar::image_scale::point, report.carrier(0, 0),
      report.carrier_per_height.terms[sar::polynomial::degree][0]);

#if __has_include(<pugixml.hpp>) && __has_include(<zip.h>)
  const io::cphd_file cphd(path);
  use(io::open_npz(path), cphd.description().classification, cphd.description().illuminator);
  io::output_file file(path);
  io::sicd_writer writer(file, cphd, cphd.collection(), sar::plane{});
  writer.write(sar::image_tile<double>{});
  writer.finish(options, report, true);
#endif
}
