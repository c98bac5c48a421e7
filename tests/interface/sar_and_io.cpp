#include <aperture/io/npy.hpp>
#include <aperture/io/pulse_arrays.hpp>
#include <aperture/sar.hpp>
#if __has_include(<pugixml.hpp>) && __has_include(<matio.h>)
#include <aperture/io/cphd.hpp>
#include <aperture/io/gotcha.hpp>
#endif

#include "uses.hpp"

namespace sar = ap::sar;
namespace io = ap::io;
constexpr ap::cpu cpu;
constexpr auto cubic = ap::interpolation::cubic;
constexpr auto negative = sar::phase_sign::negative;
constexpr sar::factorization_options factorization{
    .accuracy_db = -50, .scratch_bytes = 1 << 30, .even_if_slower = false};
constexpr sar::plane level{.size = {4, 4}, .origin = {}, .column_step = {}, .row_step = {}};
const sar::compression_options compression{.pulses = 1,
                                           .samples_per_pulse = 1,
                                           .sign = negative,
                                           .range_window = {},
                                           .pulse_window = {},
                                           .upsample = 4,
                                           .bins = 0,
                                           .interpolation = cubic,
                                           .compensate = true,
                                           .real_samples = false,
                                           .range_offset = 0,
                                           .chirp_rate = 0};

void use_pulses(ap::host_view<ap::complex<float>> samples) {
  std::vector<sar::pulse> pulses = sar::make_pulses(sar::spotlight{.pulses = 1,
                                                                   .samples_per_pulse = 1,
                                                                   .carrier = 1,
                                                                   .bandwidth = 1,
                                                                   .range = 1,
                                                                   .grazing = 1,
                                                                   .first_azimuth = 0,
                                                                   .last_azimuth = 1,
                                                                   .center = {}});
  pulses[0] = {.position = {},
               .reference_range = 0,
               .first_frequency = 1,
               .frequency_step = 1,
               .reference_shift = 0,
               .phase_correction = 0};
  sar::simulate(cpu, pulses, std::vector{sar::point_target{.position = {}, .amplitude = {}}}, samples,
                sar::phase_sign::positive);
  const sar::sample_band bands[] = {{.first = 0, .count = 1}};
  const sar::pulse_block<float, ap::host_memory> block{
      .samples = samples, .pulses = pulses, .receivers = {}, .bands = bands};
  const sar::phase_history<float> history{.samples = {}, .pulses = pulses, .real_samples = false};
  const sar::ground_coverage seen = sar::find_coverage(pulses, 1, ap::vec3{});
  const sar::frequency_ramp ramp = sar::fit_frequencies(std::vector{1., 2.});
  use(block.part(0, 1), history.block(), seen.center, seen.spacing, seen.side, ramp.first, ramp.step,
      sar::speed_of_light, sar::share_outside_profiles(pulses, level),
      sar::find_dwells(cpu, pulses, level, sar::beam{.width = 1, .squint = 0}), sar::profile_length(compression));

  sar::range_compressor<float, ap::cpu> compressor = sar::make_range_compressor<float>(cpu, compression);
  use(compressor.compress(block), compressor.pulses_left_out(), compressor.bytes());

  sar::image_former<float, ap::cpu> former = sar::make_image_former<float>(
      cpu, level, compression,
      sar::streaming_options{
          .on_progress = [](const sar::progress& now) { return now.pulses_done < now.pulses_expected; },
          .block_pulses = 0,
          .split_bytes = 0,
          .method = sar::projection_method::direct,
          .factorization = factorization});
  const bool goes_on = former.add(sar::pulse_block{samples, pulses});
  const sar::formation_report report = former.finish(samples);
  use(goes_on, former.size(), former.bytes(), report.pulses, report.pulses_left_out, report.cancelled,
      report.pulses_factorized, report.fallback);

  const sar::pulse_reader<float> read = [&](ap::index_t first, ap::index_t count) { return block.part(first, count); };
  use(sar::autofocus<float>(cpu, read, compression, level, {}));
}

void use_profiles(ap::host_view<ap::complex<float>> image, ap::host_view<float> heights,
                  ap::host_view<sar::dwell> dwells, ap::host_view<std::uint8_t> picture) {
  const sar::profile_geometry geometry[] = {
      {.position = {}, .reference_range = 0, .start_range = 0, .bin_spacing = 1, .carrier = 1, .phase_correction = 0}};
  const sar::range_profiles<float, ap::host_memory> profiles{.bins = image,
                                                             .geometry = geometry,
                                                             .sign = negative,
                                                             .periodic = false,
                                                             .compensated_for = cubic,
                                                             .receivers = {},
                                                             .upsample = 4};
  using relief = sar::terrain<ap::host_view<float>>;
  use(level.position(0, 0), sar::ground_plane({1, 1}, 1, {}), sar::dwell{.first = 0, .count = 1},
      sar::make_backprojector<float>(cpu, sar::points<ap::host_view<float>>{.x = heights, .y = heights, .z = heights}));
  sar::backprojector<float, ap::cpu> plan = sar::make_backprojector<float>(
      cpu, sar::stripmap<relief, decltype(dwells)>{.pixels = {.base = level, .heights = heights, .up = {}},
                                                   .dwells = dwells});
  const sar::backprojection_report report =
      plan.project(profiles, image,
                   sar::backprojection_options{.interpolation = cubic,
                                               .accumulate = false,
                                               .first_pulse = 0,
                                               .dwell_window = {},
                                               .split_bytes = 0,
                                               .method = sar::projection_method::factorized,
                                               .factorization = factorization});
  use(plan.size(), plan.bytes(), report.pulses_left_out, sar::name_of(report.model), report.direct_share,
      report.pulses_factorized, sar::describe(report.fallback), report.levels);
  using model = sar::range_model;
  use(model::recurrence, model::polynomial, model::raised, model::series, model::exact, model::general, model::direct);
  using reason = sar::fallback_reason;
  use(reason::none, reason::direct_is_faster, reason::accuracy, reason::memory, reason::antenna_too_near,
      reason::uneven_bins, reason::bistatic, reason::stripmap, reason::tuning);

  const sar::autofocus_result focus = sar::autofocus(
      cpu, profiles, level,
      sar::autofocus_options{
          .scatterers = 1, .rounds = 1, .method = {}, .factorization = factorization, .block_pulses = 0});
  const sar::display_range levels = sar::to_decibels(
      cpu, image, picture, sar::display_options{.dynamic_range_db = 40, .saturated_share = 0, .white_db = 0});
  use(focus.phases[0], focus.sharpness_before, focus.sharpness_after, focus.rounds, levels.black_db, levels.white_db);
}

void use_files(const std::filesystem::path& path, ap::host_view<ap::complex<float>> samples, float* values) {
  const io::npy_file array(path);
  array.read_rows(0, 1, values);
  use(array.path(), array.shape()[0], array.is_complex(), array.type_name(), array.read_image<float>(),
      array.read_vector<float>(), array.read_values<float>());
  io::output_file file(path);
  file.write("text");
  file.write(values, 4);
  io::write_npy(file, samples);
  file.flush();
  use(file.path(), file.descriptor());
  file.close();
  file.commit();
  io::write_npy(path, samples);
  const io::pulse_arrays arrays(path);
  use(arrays.pulses(), arrays.samples_per_pulse(), arrays.real_samples(), arrays.read(0, samples),
      io::read_pulse_arrays<float>(path));

#if __has_include(<pugixml.hpp>) && __has_include(<matio.h>)
  use(io::read_gotcha<float>(path, io::gotcha_options{.stored_autofocus = true}),
      io::read_gotcha<float>(std::vector{path, path}));
  const io::cphd_file cphd(path, "VV");
  const io::cphd_description& about = cphd.description();
  const io::cphd_channel& channel = cphd.channel();
  const io::image_area& area = cphd.area();
  use(cphd.path(), cphd.pulses(), cphd.receivers(), cphd.bands(), cphd.invalid_vectors(), cphd.is_stripmap(),
      cphd.dwell_at(0, 0), cphd.read(cpu, 0, samples), cphd.read(0, samples));
  use(about.version, about.collector, about.collection, about.mode, about.start_time, about.format, about.sign,
      about.channels[0], channel.name, channel.vectors, channel.samples, channel.polarization);
  use(area.origin, area.planar, area.x_axis, area.y_axis, area.low, area.high, area.spacing, area.place, area.up(),
      area.coordinates(area.position({})));
  use(io::to_geodetic(io::to_earth_centered(io::geodetic{.latitude = 0, .longitude = 0, .height = 0})));
#endif
}
