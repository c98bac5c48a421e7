#include "examples/sar_image/cphd_input.hpp"

#if APERTURE_HAS_CPHD

#include "aperture/io/sicd.hpp"
#include "examples/support/program.hpp"

namespace sar_image {
namespace {

double metres_of_troposphere(const ap::io::cphd_file& file) {
  return file.description().troposphere * ap::sar::speed_of_light / 2;
}

named_texts facts_of(const ap::io::cphd_file& file) {
  const ap::io::cphd_description& about = file.description();
  named_texts facts{{"format", message("CPHD ", about.version, ", ", about.format)},
                    {"collector", about.collector},
                    {"collection", about.collection},
                    {"mode", about.mode},
                    {"start", about.start_time}};
  for (const ap::io::cphd_channel& one : about.channels) {
    facts.emplace_back(
        "channel", message("'", one.name, "': ", one.polarization, one.polarization.empty() ? "" : ", ", one.vectors,
                           " vectors of ", one.samples, " samples", &one == &file.channel() ? " (chosen)" : ""));
  }
  const ap::io::image_area& area = file.area();
  const auto to = [](double parts, double value) { return std::round(value * parts) / parts + 0; };
  facts.emplace_back(
      "origin", message("latitude ", to(1e7, area.place.latitude), ", longitude ", to(1e7, area.place.longitude), ", ",
                        to(100, area.place.height), " m above the ellipsoid"));
  facts.emplace_back("image area", message("x from ", to(100, area.low.x), " to ", to(100, area.high.x), " m, y from ",
                                           to(100, area.low.y), " to ", to(100, area.high.y), " m, ",
                                           area.planar ? "on a plane" : "at a constant height"));
  facts.emplace_back("pixel spacing", area.spacing ? message(*area.spacing, " m") : "");
  facts.emplace_back("troposphere", about.troposphere == 0
                                        ? ""
                                        : message("TDTropoSRP is ", to(100, about.troposphere * 1e9), " ns, or ",
                                                  to(100, metres_of_troposphere(file)), " m of range"));
  return facts;
}

void warn_of_quirks(const ap::io::cphd_file& file, const flags& given) {
  const ap::io::cphd_description& about = file.description();
  const auto is_from = [&](const char* vendor) {
    return support::lower_case(about.collector).find(vendor) != std::string::npos;
  };
  if (!about.area_note.empty()) support::warn(message(file.path().string(), ": ", about.area_note));
  if (!given.sign && about.sign == ap::sar::phase_sign::positive && is_from("capella"))
    support::warn(
        "Capella's files that declare SGN +1 are reported to behave as -1; if the image is turned by 180 degrees, give "
        "--sign -1");
  if (given.troposphere == "none" && about.troposphere != 0 && (is_from("capella") || is_from("umbra")))
    support::warn(
        message("this vendor's signal is reported to still hold the troposphere's delay, which moves the image by ",
                std::round(100 * metres_of_troposphere(file)) / 100, " m in range; --troposphere file removes it"));
  if (given.troposphere == "file" && about.troposphere == 0)
    support::warn("--troposphere file changes nothing, because the file has no TDTropoSRP");
}

/// A spotlight's dwell is the same everywhere, so to apply it is to drop the other vectors.
void apply_dwell(recording& opened, const ap::io::cphd_file& file, const flags& given) {
  if (given.dwell == "all") opened.data.dwell_at = nullptr, opened.data.lit_during = nullptr;
  if (given.dwell == "all" || file.is_stripmap()) return;
  const ap::vec3 middle = (file.area().low + file.area().high) * 0.5;
  const ap::sar::dwell stated = file.stated_dwell(middle.x, middle.y);
  const ap::index_t count = opened.data.pulses;
  const auto kept = [&](ap::index_t vector) { return std::clamp<ap::index_t>(vector - opened.first_pulse, 0, count); };
  const pulses_flag within{kept(stated.first), kept(stated.first + stated.count)};
  const double left_out = 1 - static_cast<double>(*within.end - within.first) / static_cast<double>(count);
  if (given.dwell == "file") {
    require(left_out < 1, "--dwell file: the file's dwell holds none of the vectors");
    opened.keep(within);
  } else if (left_out > 0.1) {
    support::warn(message("the file's dwell leaves out ", std::round(100 * left_out),
                          "% of the vectors, but all are used, which may dim the image; --dwell file applies it, and "
                          "--dwell all confirms this"));
  }
}

}  // namespace

recording open_cphd(const std::filesystem::path& path, const flags& given) {
  const auto own = std::make_shared<const ap::io::cphd_file>(path, given.channel);
  const ap::io::cphd_file& file = *own;
  const ap::io::cphd_description& about = file.description();
  warn_of_quirks(file, given);
  recording opened{.name = path.string(),
                   .data = file.collection({.remove_troposphere = given.troposphere == "file"}),
                   .area = file.area(),
                   .facts = facts_of(file),
                   .provenance = {{"collector", about.collector},
                                  {"collection", about.collection},
                                  {"start_time", about.start_time},
                                  {"polarization", file.channel().polarization}},
                   .bytes = 8 * static_cast<double>(file.channel().vectors)};
  opened.begin_sicd = [own](ap::io::output_file& to, const ap::sar::collection& data, const ap::sar::plane& pixels) {
    const auto writer = std::make_shared<ap::io::sicd_writer>(to, *own, data, pixels);
    const auto write = [writer](const auto& tile) { writer->write(tile); };
    return sicd_file{write, write, [writer](const auto&... job) { writer->finish(job...); }};
  };
  opened.keep(given.pulses);
  apply_dwell(opened, file, given);
  return opened;
}

}  // namespace sar_image

#else

sar_image::recording sar_image::open_cphd(const std::filesystem::path& path, const flags& /*given*/) {
  throw ap::file_error(path.string() + ": this program was built without pugixml, which reads CPHD files");
}

#endif
