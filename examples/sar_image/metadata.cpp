#include "examples/sar_image/metadata.hpp"

#include "examples/sar_image/maps.hpp"

namespace sar_image {
namespace {

json triple(const ap::vec3& point) { return json::array({point.x, point.y, point.z}); }

void describe_grid(json& about, const findings& found, const std::filesystem::path& output) {
  const grid& pixels = found.pixels;
  about["frame"] = pixels.epsg != 0 ? message("EPSG:", pixels.epsg) : pixels.area ? "image-area" : "data";
  about["size"] = json::array({pixels.size().width, pixels.size().height});
  about["spacing"] = pixels.spacing();
  about["center"] = triple(pixels.center());
  about["origin"] = triple(pixels.level.origin);
  about["column_step"] = triple(pixels.level.column_step);
  about["row_step"] = triple(pixels.level.row_step);
  about["normal"] = triple(pixels.normal);
  if (!pixels.layers.empty()) about["layers"] = pixels.layers;
  about["heights"] = pixels.heights ? json(pixels.heights->string()) : json();
  about["dem"] = pixels.dem ? json(pixels.dem->string()) : json();
  if (const auto& file = pixels.dem ? pixels.dem : pixels.heights)
    about["heights_from_here"] =
        std::filesystem::proximate(*file, std::filesystem::absolute(output).parent_path()).string();
  if (pixels.geoid != 0) about["geoid"] = pixels.geoid;
  if (pixels.epsg != 0) about["clipped"] = pixels.clipped;
  if (const auto& area = pixels.area)
    about["area"] = json{{"origin", triple(area->origin)},
                         {"planar", area->planar},
                         {"x_axis", triple(area->x_axis)},
                         {"y_axis", triple(area->y_axis)}};
  if (!found.input.area) return;
  const ap::io::geodetic middle = pixels.area ? ap::io::to_geodetic(pixels.area->position(pixels.center()))
                                              : place_on_map(pixels.epsg, pixels.center());
  about["center_latlon"] = json::array({middle.latitude, middle.longitude});
}

void describe_work(json& about, const findings& found) {
  using enum ap::sar::aperture_shape;
  const flags& given = found.given;
  const ap::sar::job_report& report = found.report;
  const bool has_ends = found.input.data.dwell_at || report.aperture == even || report.aperture == uneven;
  about["window"] = given.window.empty() ? "taylor" : given.window;
  about["range_window"] = given.range_window.empty() ? "taylor" : given.range_window;
  about["pulse_window"] = !given.pulse_window.empty() ? given.pulse_window : has_ends ? "taylor" : "none";
  about["upsample"] = given.upsample;
  about["interpolation"] = given.interpolation;
  about["sign"] = static_cast<int>(found.input.data.sign);
  about["first_pulse"] = found.input.first_pulse;
  about["pulses"] = found.input.data.pulses;
  about["pulses_left_out"] = report.pulses_left_out;
  about["method"] = given.method != "auto" ? given.method : report.share_factorized > 0 ? "factorized" : "direct";
  about["stored_autofocus"] = given.stored_autofocus;
  about["wave_speed"] = found.input.data.wave_speed;
  about["scale"] = given.scale;
  about["baseband"] = given.job().baseband;
  if (given.job().baseband)
    about["carrier"] = report.carrier.terms, about["carrier_per_height"] = report.carrier_per_height.terms;
  about["looks"] = json::array({found.looks.width, found.looks.height});
  if (about["method"] == "factorized") {
    about["accuracy_db"] = report.accuracy_db;
    about["share_factorized"] = report.share_factorized;
  }
  if (report.error_db) about["error_db"] = *report.error_db;
  if (found.focus)
    about["autofocus"] = json{{"sharpness_before", found.focus->sharpness_before},
                              {"sharpness_after", found.focus->sharpness_after},
                              {"phases", found.focus->phases}};
}

json facts_seen(const findings& found) {
  json facts;
  for (const auto& [name, value] : found.input.provenance) facts[name] = value;
  facts["wavelength"] = found.view.wavelength();
  facts["range_resolution"] = found.view.range_resolution();
  facts["azimuth_resolution"] = found.view.azimuth_resolution();
  facts["grazing_angle"] = found.view.grazing_angle();
  if (!found.input.area) return facts;
  facts["look_direction"] = found.view.look_direction();
  facts["look_side"] = found.view.looks_right() ? "right" : "left";
  return facts;
}

}  // namespace

std::string findings::description(const std::filesystem::path& output) const {
  json about = {{"format", grid_format}, {"version", 1}};
  describe_grid(about, *this, output);
  about.update(facts_seen(*this));
  describe_work(about, *this);
  return about.dump(2, ' ', true, json::error_handler_t::replace) + '\n';
}

named_texts findings::metadata() const {
  named_texts all;
  const json facts = facts_seen(*this);
  for (const auto& [name, value] : facts.items())
    all.emplace_back(name, value.is_string() ? value.get<std::string>() : message(value.get<double>()));
  return all;
}

json parse_description(const std::string& text) {
  json about = json::parse(text, nullptr, false);
  return about.is_object() && about.contains("format") && about["format"] == grid_format ? about : json();
}

}  // namespace sar_image
