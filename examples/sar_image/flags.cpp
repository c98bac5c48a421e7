#include "examples/sar_image/flags.hpp"

#include <map>

#include "examples/support/flags.hpp"
#include "examples/support/program.hpp"

namespace sar_image {
namespace {

using support::parse_numbers;
using text = const std::string&;

ap::vec3 parse_center(text value) {
  const auto metres = parse_numbers<double>(value, ",");
  require(metres && (metres->size() == 2 || metres->size() == 3), "--center: '", value,
          "' is not X,Y or X,Y,Z in metres");
  require(std::ranges::all_of(*metres, [](double one) { return std::abs(one) <= 1e15; }), "--center: '", value,
          "' is more than 10^15 m from the origin");
  return {(*metres)[0], (*metres)[1], metres->size() == 3 ? (*metres)[2] : 0};
}

place_flag parse_place(text value) {
  const auto parts = parse_numbers<double>(value, ",");
  require(parts && (parts->size() == 2 || parts->size() == 3) && std::abs((*parts)[0]) <= 90 &&
              std::abs((*parts)[1]) <= 360,
          "--center-latlon: '", value, "' is not LAT,LON or LAT,LON,HEIGHT, in degrees and metres");
  return {(*parts)[0], (*parts)[1], parts->size() == 3 ? std::optional((*parts)[2]) : std::nullopt};
}

ap::vec3 parse_extent(text value) {
  const auto metres = parse_numbers<double>(value, "xX");
  require(metres && metres->size() <= 2 && metres->front() > 0 && metres->back() > 0, "--extent: '", value,
          "' is not a side in metres, or two such as 500x300");
  return {metres->front(), metres->back(), 0};
}

ap::vec3 parse_spacing(text value) {
  const auto metres = parse_numbers<double>(value, "xX");
  require(metres && metres->size() <= 2 && std::ranges::min(*metres) >= 1e-9 && std::ranges::max(*metres) <= 1e6,
          "--spacing: '", value, "' is not a number from ", 1e-9, " to ", 1e6, ", or two such as 0.5x2");
  return {metres->front(), metres->back(), 0};
}

std::array<ap::vec3, 2> parse_axes(text value) {
  const std::size_t colon = std::min(value.find(':'), value.size());
  const auto axis = [&](text part) {
    const auto parts = parse_numbers<double>(part, ",");
    require(parts && parts->size() == 3, "--axes: '", value, "' is not UX,UY,UZ:VX,VY,VZ");
    const ap::vec3 along{(*parts)[0], (*parts)[1], (*parts)[2]};
    return along * (1 / length(along));
  };
  const std::array axes{axis(value.substr(0, colon)), axis(value.substr(std::min(colon + 1, value.size())))};
  require(length(cross(axes[0], axes[1])) > 1e-3, "--axes: '", value, "' are parallel or zero, so they span no plane");
  return axes;
}

std::vector<double> parse_layers(text value) {
  const auto parts = parse_numbers<double>(value, ":");
  require(parts && parts->size() == 3 && (*parts)[2] >= 1 && (*parts)[2] <= 65536 && std::fmod((*parts)[2], 1) == 0,
          "--layers: '", value, "' is not FIRST:LAST:COUNT, in metres and with a count from 1 to 65536");
  std::vector<double> offsets(static_cast<std::size_t>((*parts)[2]));
  require(offsets.size() > 1 || (*parts)[0] == (*parts)[1], "--layers: one layer cannot be at both ends of '", value,
          "'");
  for (double layer = 0; double& offset : offsets)
    offset = std::lerp((*parts)[0], (*parts)[1], layer++ / std::max((*parts)[2] - 1, 1.));
  return offsets;
}

ap::sar::frequency_band parse_band(text value) {
  const auto ends = parse_numbers<double>(value, ":");
  require(ends && ends->size() == 2 && (*ends)[0] < (*ends)[1], "--band: '", value,
          "' is not LOW:HIGH in hertz, such as 1e6:4e6");
  return {(*ends)[0], (*ends)[1]};
}

pulses_flag parse_pulses(text value) {
  const bool open_ended = value.ends_with(':');
  const auto ends =
      parse_numbers<ap::index_t>((value.starts_with(':') ? "0" : "") + value + (open_ended ? "0" : ""), ":");
  require(ends && ends->size() == 2 && (*ends)[0] >= 0 && (open_ended || (*ends)[1] > (*ends)[0]), "--pulses: '", value,
          "' is not A:B, for the pulses from A up to but not including B");
  return {(*ends)[0], open_ended ? std::nullopt : std::optional((*ends)[1])};
}

double parse_bytes(text value) {
  const std::map<std::string, double> units{
      {"", 1},     {"b", 1},      {"k", 0x1p10},   {"kib", 0x1p10}, {"kb", 1e3},   {"m", 0x1p20},   {"mib", 0x1p20},
      {"mb", 1e6}, {"g", 0x1p30}, {"gib", 0x1p30}, {"gb", 1e9},     {"t", 0x1p40}, {"tib", 0x1p40}, {"tb", 1e12}};
  const std::size_t unit = value.find_last_of("0123456789. ") + 1;
  const auto number = parse_numbers<double>(value.substr(0, unit), "");
  const auto scale = units.find(support::lower_case(value.substr(unit)));
  require(number && (*number)[0] > 0 && scale != units.end(), "--memory: '", value,
          "' is not a size such as 512MiB or 4GB");
  return (*number)[0] * scale->second;
}

ap::sar::phase_sign parse_sign(text value) {
  require(value == "-1" || value == "+1" || value == "1", "--sign: '", value, "' is not -1 or +1");
  return value == "-1" ? ap::sar::phase_sign::negative : ap::sar::phase_sign::positive;
}

ap::extent parse_looks(text value) {
  if (support::lower_case(value) == "auto") return {};
  const auto counts = parse_numbers<ap::index_t>(value, "xX");
  require(counts && counts->size() <= 2 && std::ranges::min(*counts) >= 1 && std::ranges::max(*counts) <= 4096,
          "--looks: '", value, "' is not auto, a count from 1 to 4096, or two such as 4x2");
  return {counts->front(), counts->back()};
}

std::pair<double, double> parse_decibels(text value) {
  const auto ends = parse_numbers<double>(value, ":");
  require(ends && ends->size() == 2 && (*ends)[0] < (*ends)[1], "--db: '", value, "' is not LOW:HIGH, such as -45:0");
  return {(*ends)[0], (*ends)[1]};
}

int parse_geoid(text value) {
  const std::map<std::string, int> names{{"egm96", 5773}, {"egm2008", 3855}, {"egm08", 3855},
                                         {"egm84", 5798}, {"navd88", 5703},  {"none", 4979}};
  const std::string word = support::lower_case(value);
  if (names.contains(word)) return names.at(word);
  const auto code = parse_numbers<int>(word.substr(word.starts_with("epsg:") ? 5 : 0), "");
  require(code && (*code)[0] > 0, "--geoid: '", value, "' is not egm96, egm2008, none or an EPSG code");
  return (*code)[0];
}

ap::window window_named(text name) {
  return {name == "none"      ? ap::window_shape::none
          : name == "hamming" ? ap::window_shape::hamming
                              : ap::window_shape::taylor};
}

CLI::Option* add_text(CLI::App& app, const char* name, const char* value, const char* help,
                      const std::function<void(text)>& take) {
  return app.add_option_function<std::string>(name, take, help)->type_name(value);
}

template <class Target>
CLI::Option* add_number(CLI::App& app, const char* name, const char* value, const char* help, Target& target,
                        double least, double most) {
  return add_text(app, name, value, help, [=, &target](text given) {
    const auto number = parse_numbers<double>(given, "");
    require(number && (*number)[0] >= least && (*number)[0] <= most, name, ": '", given, "' is not a number from ",
            least, " to ", most);
    target = (*number)[0];
  });
}

void add_data_flags(CLI::App& app, flags& found) {
  app.option_defaults()->group("The data");
  app.add_flag("--info", found.info, "Describes the collection, and forms no image");
  add_text(app, "--channel", "NAME", "Of a CPHD file; its reference channel by default",
           [&](text value) { found.channel = value; });
  add_text(app, "--pulses", "A:B", "From pulse A up to but not including B, counted from 0",
           [&](text value) { found.pulses = parse_pulses(value); });
  add_text(app, "--sign", "-1|+1", "Of the data's phase; a CPHD file's own, or else -1",
           [&](text value) { found.sign = parse_sign(value); });
  support::add_choice(app, "--dwell", found.dwell, "Whether a pixel takes the vectors in a CPHD file's dwell, or all",
                      {"auto", "file", "all"});
  support::add_choice(app, "--troposphere", found.troposphere, "With file, a CPHD file's TDTropoSRP is removed",
                      {"none", "file"});
  CLI::Option* width =
      add_number(app, "--beamwidth", "DEGREES", "Along the track, for stripmap", found.beamwidth, 1e-6, 180);
  add_number(app, "--squint", "DEGREES", "Of that beam, ahead of broadside", found.squint, -90, 90)->needs(width);
  add_number(app, "--range-offset", "METRES", "How much too far every echo seems", found.range_offset, -1e6, 1e6);
  add_number(app, "--chirp-rate", "HZ/S",
             "Of the echoes' pulse; or of an FMCW sweep, to remove its residual video phase", found.chirp_rate, -1e20,
             1e20);
  app.add_flag("--stored-autofocus", found.stored_autofocus, "Applies the correction that a Gotcha file carries");
  add_number(app, "--wave-speed", "M/S", "Of sound, or of a radar in the ground; that of light by default",
             found.wave_speed, 1e-3, 3e8);
  add_text(app, "--band", "LOW:HIGH", "The frequencies that are kept, in hertz",
           [&](text value) { found.band = parse_band(value); });

  app.option_defaults()->group("Echoes in time");
  add_number(app, "--sample-rate", "HZ", "Of echoes.npy", found.sample_rate, 1e-3, 1e16);
  add_number(app, "--first-delay", "SECONDS", "From the start of the transmitted pulse to the first sample",
             found.first_delay, -1e6, 1e6);
  add_number(app, "--carrier", "HZ", "Of complex echoes", found.carrier, 0, 1e16);
  add_number(app, "--pulse-length", "SECONDS", "Of a chirp, with --chirp-rate", found.pulse_length, 1e-18, 1e6);
}

void add_grid_flags(CLI::App& app, flags& found) {
  app.option_defaults()->group("The grid");
  CLI::Option* size = add_text(app, "--size", "NXxNY", "Columns and rows",
                               [&](text value) { found.size = support::parse_size(value); });
  CLI::Option* spacing = add_text(app, "--spacing", "METRES", "From one pixel to the next, or DXxDY",
                                  [&](text value) { found.spacing = parse_spacing(value); });
  CLI::Option* extent = add_text(app, "--extent", "METRES", "The image's side, or WIDTHxHEIGHT",
                                 [&](text value) { found.extent = parse_extent(value); });
  CLI::Option* center = add_text(app, "--center", "X,Y[,Z]", "The middle pixel, in metres; for CPHD, of its image area",
                                 [&](text value) { found.center = parse_center(value); });
  CLI::Option* place =
      add_text(app, "--center-latlon", "LAT,LON[,H]", "The same in degrees, for CPHD or Earth-centred positions",
               [&](text value) { found.center_place = parse_place(value); })
          ->excludes(center);
  CLI::Option* axes = add_text(app, "--axes", "UX,UY,UZ:VX,VY,VZ",
                               "The directions along a row and along a column, for an upright or slant plane",
                               [&](text value) { found.axes = parse_axes(value); });
  add_text(app, "--layers", "FIRST:LAST:COUNT", "Offsets along the plane's normal, in metres, for a volume",
           [&](text value) { found.layers = parse_layers(value); });
  CLI::Option* heights = add_text(app, "--heights", "H.npy", "NY x NX heights in metres, added to Z",
                                  [&](text value) { found.heights = value; });
  add_text(app, "--dem", "DEM.tif", "An elevation model, in any coordinate system", [&](text value) {
    found.dem = value;
  })->excludes(heights);
  add_text(app, "--geoid", "NAME",
           "What the model's heights are above, if it does not say: egm96, egm2008, an EPSG code, or none",
           [&](text value) { found.geoid = parse_geoid(value); });
  add_text(app, "--like", "MAP.tif", "Takes the grid and the heights of an earlier output, or of its .json",
           [&](text value) { found.like = value; })
      ->excludes(size, spacing, extent, center, place, axes);
}

void add_work_flags(CLI::App& app, flags& found) {
  app.option_defaults()->group("The work");
  const std::vector<std::string> windows{"taylor", "hamming", "none"};
  support::add_choice(app, "--window", found.window,
                      "In range and across the pulses; by default taylor, where the aperture has ends", windows);
  support::add_choice(app, "--range-window", found.range_window, "In range alone", windows);
  support::add_choice(app, "--pulse-window", found.pulse_window, "Across the pulses alone", windows);
  add_number(app, "--upsample", "N=4", "Range bins for each sample", found.upsample, 1, 1024);
  support::add_choice(app, "--interpolation", found.interpolation, "Between range bins", {"cubic", "linear"});
  support::add_choice(app, "--precision", found.precision, "Of the sums and the output", {"float", "double"});
  support::add_choice(app, "--method", found.method, "Auto takes the faster of the two, within -75 dB",
                      {"auto", "direct", "factorized", "factorised"});
  add_number(app, "--accuracy", "DB", "Of the factorized method, against the direct one; -50 for --method factorized",
             found.accuracy, -200, -10);
  app.add_flag("--autofocus", found.autofocus, "Finds a phase error for each pulse from the image, and removes it");
  support::add_device_flag(app, found.device);
  add_text(app, "--memory", "SIZE", "The most to use on the host and the device together, such as 512MiB",
           [&](text value) { found.memory = parse_bytes(value); });
  app.add_flag("--timings", found.timings, "Shows where the time went");
}

void check_output_flags(const flags& found) {
  require(!found.complex || found.writes(".tif"), "--complex needs an output that ends in .tif");
  require(!found.decibels || found.writes(".png"), "--db needs an output that ends in .png");
  require(!found.baseband || found.complex || found.writes(".npy") || found.writes(".nitf"),
          "--baseband needs a complex output: an .npy, or a GeoTIFF with --complex");
  const char* needs_values = found.complex           ? "--complex"
                             : found.baseband        ? "--baseband"
                             : found.writes(".nitf") ? "a SICD"
                                                     : nullptr;
  if (needs_values != nullptr)
    require(!found.looks || found.looks->area() == 1, "--looks averages the power, so it leaves no values for ",
            needs_values);
  require(!found.axes || !found.wants_map(), "--axes is not for ", found.dem ? "--dem" : "a GeoTIFF",
          ", whose map is north up");
  require(!found.writes(".nitf") || !(found.wants_map() || found.heights),
          "a SICD is a plane with axes of its own, so it cannot go with ",
          found.dem       ? "--dem"
          : found.heights ? "--heights"
                          : "a GeoTIFF");
}

}  // namespace

std::string format_of(const std::filesystem::path& output) {
  const std::string extension = support::extension_of(output);
  return extension == ".tiff" ? ".tif" : extension == ".ntf" ? ".nitf" : extension;
}

bool flags::writes(std::string_view extension) const {
  return std::ranges::any_of(outputs, [&](const auto& output) { return format_of(output) == extension; });
}

std::string flags::grid_flags() const {
  std::string names;
  const auto add = [&](const auto& given, const char* name) {
    names += !given ? "" : names.empty() ? name : std::string(" and ") + name;
  };
  add(center, "--center");
  add(center_place, "--center-latlon");
  add(size, "--size");
  add(extent, "--extent");
  add(spacing, "--spacing");
  add(axes, "--axes");
  add(!layers.empty(), "--layers");
  add(heights, "--heights");
  add(like, "--like");
  return names;
}

ap::sar::job_options flags::job() const {
  using enum ap::sar::projection_method;
  return {.range_window = window_named(range_window),
          .upsample = upsample,
          .interpolation = interpolation == "cubic" ? ap::interpolation::cubic : ap::interpolation::linear,
          .range_offset = range_offset,
          .chirp_rate = sample_rate ? 0 : chirp_rate,
          .pulse_window = pulse_window.empty() ? std::nullopt : std::optional(window_named(pulse_window)),
          .method = method == "auto"     ? automatic
                    : method == "direct" ? direct
                                         : factorized,
          .accuracy_db = accuracy,
          .scale = scale == "area" ? ap::sar::image_scale::area : ap::sar::image_scale::point,
          .baseband = baseband || writes(".nitf")};
}

std::optional<flags> parse_flags(int argc, char** argv) {
  flags found;
  CLI::App app("Forms a SAR image by backprojection. What the flags leave open follows from the data.", "sar_image");
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  app.add_option("INPUT", inputs,
                 "A CPHD file; Gotcha .mat files or a folder of them; or a folder or an .npz with positions.npy, and "
                 "either echoes.npy or samples.npy and frequencies.npy. With none, a simulated scene")
      ->type_name("");
  app.add_option("-o,--output", outputs,
                 "OUT.png for a picture in dB; OUT.npy for the complex image, with OUT.json; OUT.tif for a GeoTIFF; "
                 "OUT.nitf for a SICD")
      ->type_name("OUT")
      ->allow_extra_args(false);
  app.add_flag("--complex", found.complex, "The GeoTIFF holds complex values, and not amplitudes");
  app.add_flag("--baseband", found.baseband,
               "Removes the carrier from complex values, so that they can be interpolated");
  support::add_choice(app, "--scale", found.scale, "What keeps its level: a point target, or an area of clutter",
                      {"point", "area"});
  add_text(app, "--looks", "N", "Each pixel is the root mean power of N x N finer ones; or NXxNY, or auto",
           [&](text value) { found.looks = parse_looks(value); });
  add_text(app, "--db", "LOW:HIGH", "The levels that are black and white in a picture",
           [&](text value) { found.decibels = parse_decibels(value); });
  add_data_flags(app, found);
  add_grid_flags(app, found);
  add_work_flags(app, found);

  if (!support::parse(app, argc, argv)) return std::nullopt;
  found.inputs.assign(inputs.begin(), inputs.end());
  found.outputs.assign(outputs.begin(), outputs.end());
  require(found.info || !outputs.empty(), "--output is required (--help lists the flags)");
  require(!found.info || outputs.empty(), "--info forms no image, so it takes no --output");
  check_output_flags(found);
  require(found.geoid == 0 || found.dem || found.like, "--geoid needs --dem");
  require(!found.accuracy || found.method != "direct", "--accuracy is not for --method direct");
  if (found.method == "factorised") found.method = "factorized";
  if (found.range_window.empty()) found.range_window = found.window;
  if (found.pulse_window.empty()) found.pulse_window = found.window;
  require(!found.extent || !found.size || !found.spacing,
          "--extent follows from --size and --spacing; give two of the three");
  return found;
}

}  // namespace sar_image
