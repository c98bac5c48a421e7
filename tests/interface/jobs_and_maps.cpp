// Weights, whole jobs and maps, as of 1.1. Lines here are only ever added.
#include "aperture/io/pulse_arrays.hpp"
#include "aperture/sar.hpp"
#include "tests/interface/uses.hpp"

#if __has_include(<pugixml.hpp>) && __has_include(<matio.h>) && __has_include(<geotiffio.h>)
#include "aperture/io/cphd.hpp"
#include "aperture/io/elevation_model.hpp"
#include "aperture/io/geotiff.hpp"
#include "aperture/io/gotcha.hpp"
#endif

namespace sar = ap::sar;
namespace io = ap::io;

void use_weights(std::span<const sar::pulse> pulses, const sar::geometry_reader& read) {
  const sar::aperture_weights found = sar::find_weights(pulses, {}, ap::window{}, {});
  using shape = sar::aperture_shape;
  use(found.shape, found.weights, shape::even, shape::uneven, shape::closed, shape::two_dimensional,
      sar::find_weights(1, read, {}));
  use(sar::pulse{.position = {}, .weight = 1}, sar::profile_geometry{.position = {}, .weight = 1});
  use(sar::pulse_geometry{.pulses = {}, .receivers = {}, .bands = {}, .scales = {}});
  use(sar::projection_method::automatic, sar::factorization_options{.verify = false},
      sar::autofocus_options{.strip_rows = 16});
  use(sar::backprojection_report{}.error_db, sar::formation_report{}.error_db,
      sar::range_profiles<float, ap::host_memory>{}.range_window);
}

void use_jobs(const ap::cpu& cpu, const sar::plane& level) {
  using format = sar::sample_format;
  use(format::int8, format::int16, format::float64, sar::time_span{.first = 0, .last = 1},
      sar::make_collection(sar::phase_history<float>{}));
  const sar::collection data{.pulses = 1,
                             .samples_per_pulse = 1,
                             .sign = sar::phase_sign::negative,
                             .real_samples = false,
                             .geometry = {},
                             .format = format::float32,
                             .big_endian = false,
                             .read = {},
                             .dwell_at = {},
                             .lit_during = {},
                             .times = {}};
  const sar::surface grid{
      .base = level, .up = {}, .point_at = {}, .posts = {}, .read_heights = {}, .unreached_is_nan = false};
  use(data.part(0, 1), sar::with_beam(data, {}), grid.at(0, 0),
      sar::surface_point{.position = {}, .up = {}, .post = {}, .within = {}});
  const sar::job_options options{
      .range_window = {},
      .upsample = 4,
      .interpolation = {},
      .range_offset = 0,
      .chirp_rate = 0,
      .pulse_window = {},
      .method = {},
      .accuracy_db = {},
      .looks = {},
      .contents = sar::tile_contents{.values = true, .amplitudes = true, .overviews = 1, .levels = true},
      .memory_bytes = 0,
      .on_progress = {},
      .team = sar::job_team{.rank = 0, .size = 1, .add_up = {}}};
  const sar::job_report report =
      sar::form_tiles<float>(cpu, data, grid, options, [](const sar::image_tile<float>& tile) {
        use(tile.place, tile.values, tile.amplitudes, tile.overviews[0], tile.levels,
            sar::image_tile<float>::levels_per_db);
      });
  use(report.cancelled, report.tile, report.aperture, report.pulses_left_out, report.share_with_no_height,
      report.backprojections, report.share_factorized, report.fallback, report.accuracy_db, report.error_db,
      report.bytes, report.seconds_reading, report.seconds_forming, report.seconds_writing);
  use(sar::autofocus<float>(cpu, data, level, options));
}

void use_maps(const std::filesystem::path& path, [[maybe_unused]] const sar::image_tile<float>& tile) {
  io::output_file file(path);
  file.write_at(io::write_npy_header<float>(file, {1}), "1234", 4);
  use(io::pulse_arrays(path).collection());

#if __has_include(<pugixml.hpp>) && __has_include(<matio.h>) && __has_include(<geotiffio.h>)
  const io::cphd_file cphd(path);
  use(cphd.collection(io::cphd_options{.remove_troposphere = true}), cphd.stated_dwell(0, 0),
      cphd.description().troposphere, cphd.description().area_note);
  use(io::open_gotcha(std::vector{path}, {}), io::make_surface(cphd.area(), sar::plane{}));
  const io::map_grid map = io::map_around(cphd.area(), 1);
  const io::map_projection projection(map.epsg);
  use(map.pixels, map.clip, io::make_surface(map), projection.epsg(),
      projection.to_place(io::map_projection(io::geodetic{}).to_map({})));
  const io::elevation_model model(path, 5773);
  use(model.geoid(), model.height_at({}), model.drape(map), io::read_map_grid(path));
  io::geotiff_writer<float> writer(file, map, true);
  use(writer.contents());
  writer.write(tile);
  writer.finish(io::geotiff_notes{.metadata = {{"name", "value"}}, .description = "text"});
#endif
}
