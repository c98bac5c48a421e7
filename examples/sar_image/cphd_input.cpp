#include "examples/sar_image/cphd_input.hpp"

#if APERTURE_HAS_CPHD

#include <strings.h>

#include "aperture/io/cphd.hpp"
#include "examples/support/program.hpp"

namespace sar_image {
namespace {

using ap::detail::message;

std::vector<std::pair<std::string, std::string>> facts_of(const ap::io::cphd_file& file) {
  const ap::io::cphd_description& about = file.description();
  std::vector<std::pair<std::string, std::string>> facts{
      {"format", message("CPHD ", about.version, ", ", about.format)},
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
  return facts;
}

}  // namespace

collection open_cphd(const std::filesystem::path& path, const flags& given) {
  const auto own = std::make_shared<ap::io::cphd_file>(path, given.channel);
  const ap::io::cphd_description& about = own->description();
  if (!given.sign && about.sign == ap::sar::phase_sign::positive &&
      ::strcasestr(about.collector.c_str(), "capella") != nullptr)
    support::warn(
        "Capella's files that declare SGN +1 are reported to behave as -1; if the image is turned by 180 degrees, give "
        "--sign -1");

  const auto read = [own](ap::index_t first, const complex_rows& rows) {
    std::visit([&](auto to) { static_cast<void>(own->read(ap::cpu{}, first, to)); }, rows);
  };
  collection opened{.name = path.string(),
                    .facts = facts_of(*own),
                    .pulses = own->pulses(),
                    .receivers = own->receivers(),
                    .bands = own->bands(),
                    .samples_per_pulse = own->channel().samples,
                    .sign = about.sign,
                    .read = read,
                    .area = own->area(),
                    .bytes = 120 * static_cast<double>(own->channel().vectors)};
  if (own->is_stripmap()) opened.dwell_at = [own](double x, double y) { return own->dwell_at(x, y); };
  return opened;
}

}  // namespace sar_image

#else

sar_image::collection sar_image::open_cphd(const std::filesystem::path& path, const flags& /*given*/) {
  throw ap::file_error(path.string() + ": this program was built without pugixml, which reads CPHD files");
}

#endif
