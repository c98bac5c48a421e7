#include "examples/sar_image/output.hpp"

#include <list>
#include <nlohmann/json.hpp>

#include "aperture/io/npy.hpp"
#include "examples/support/image_files.hpp"
#include "examples/support/program.hpp"

namespace sar_image {
namespace {

namespace fs = std::filesystem;

std::string describe(const flags& given, const grid& pixels, const ap::sar::formation_report& report) {
  using json = nlohmann::ordered_json;
  const auto triple = [](const ap::vec3& point) { return json::array({point.x, point.y, point.z}); };
  const ap::sar::plane level = ap::sar::ground_plane(pixels.size, pixels.spacing, pixels.center);
  const json description = {{"format", "aperture-grid"},
                            {"version", 1},
                            {"size", json::array({pixels.size.width, pixels.size.height})},
                            {"spacing", pixels.spacing},
                            {"center", triple(pixels.center)},
                            {"origin", triple(level.origin)},
                            {"column_step", triple(level.column_step)},
                            {"row_step", triple(level.row_step)},
                            {"heights", given.heights ? json(given.heights->string()) : json()},
                            {"window", given.window},
                            {"upsample", given.upsample},
                            {"interpolation", given.interpolation},
                            {"sign", static_cast<int>(given.sign)},
                            {"pulses", report.pulses},
                            {"pulses_left_out", report.pulses_left_out}};
  return description.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

support::raster with_y_upwards(const ap::host_image<std::uint8_t>& picture) {
  constexpr int last_row_on_top = 4;
  support::raster image({picture.size()});
  ap::copy(ap::cpu{}, picture, image.as<std::uint8_t>());
  return upright(std::move(image), last_row_on_top);
}

}  // namespace

std::vector<fs::path> output_files(const flags& given) {
  std::vector<fs::path> files;
  for (const fs::path& output : given.outputs) {
    const std::string extension = support::extension_of(output);
    ap::detail::require(extension == ".npy" || extension == ".png", "-o ", output.string(),
                        ": the name must end in .npy or .png");
    files.push_back(output);
    if (extension == ".npy") files.push_back(fs::path(output).replace_extension(".json"));
  }
  return files;
}

template <ap::real T>
void write_outputs(const flags& given, const grid& pixels, const product<T>& made) {
  std::list<ap::io::output_file> files;
  for (const fs::path& path : output_files(given)) {
    ap::io::output_file& file = files.emplace_back(path);
    const std::string extension = support::extension_of(path);
    if (extension == ".npy") ap::io::write_npy(file, made.image);
    if (extension == ".json") file.write(describe(given, pixels, made.report));
    if (extension == ".png") support::write_image(file, with_y_upwards(made.picture));
    file.close();
  }
  for (ap::io::output_file& file : files) file.commit();
}

template void write_outputs(const flags&, const grid&, const product<float>&);
template void write_outputs(const flags&, const grid&, const product<double>&);

}  // namespace sar_image
