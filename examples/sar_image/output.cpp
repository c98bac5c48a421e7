#include "examples/sar_image/output.hpp"

#include <nlohmann/json.hpp>

#include "examples/support/program.hpp"

namespace sar_image {
namespace {

namespace fs = std::filesystem;
using support::extension_of;

void require_room(const fs::path& output, ap::extent size, ap::index_t pixel_bytes) {
  std::error_code failure;
  const auto free = static_cast<double>(fs::space(output.parent_path() / ".", failure).available);
  const double bytes =
      static_cast<double>(size.width) * static_cast<double>(size.height) * static_cast<double>(pixel_bytes);
  ap::detail::require<ap::file_error>(failure || bytes <= free, "--size: a grid of ", size, " needs ",
                                      std::ceil(bytes / 1e8) / 10, " GB for ", output.string(),
                                      ", but its disk has only ", std::floor(free / 1e8) / 10, " GB free");
}

template <ap::real T>
void write_rows(geotiff_writer& writer, ap::host_view<ap::complex<T>> rows, bool complex) {
  std::vector<T> amplitudes(complex ? 0 : static_cast<std::size_t>(rows.width()));
  for (ap::index_t y = 0; y < rows.height(); ++y) {
    std::transform(rows.row(y), rows.row(y) + amplitudes.size(), amplitudes.begin(), [](const ap::complex<T>& pixel) {
      return static_cast<T>(std::sqrt(norm(ap::complex_cast<double>(pixel))));
    });
    writer.write_row(complex ? static_cast<const void*>(rows.row(y)) : amplitudes.data());
  }
}

}  // namespace

std::vector<fs::path> output_files(const flags& given) {
  std::vector<fs::path> files;
  for (const fs::path& output : given.outputs) {
    const std::string extension = extension_of(output);
    ap::detail::require(extension == ".npy" || extension == ".png" || is_tiff(output), "-o ", output.string(),
                        ": the name must end in .npy, .png or .tif");
    files.push_back(output);
    if (extension == ".npy") files.push_back(fs::path(output).replace_extension(".json"));
  }
  return files;
}

outputs::outputs(const flags& given, const collection& data, const grid& pixels)
    : given_(given), data_(data), pixels_(pixels) {
  const ap::extent size = pixels.size();
  const ap::index_t pixel_bytes = given.pixel_bytes();
  for (const fs::path& path : output_files(given)) {
    ap::io::output_file& file = files_.emplace_back(path);
    if (extension_of(path) == ".npy") {
      require_room(path, size, pixel_bytes);
      file.write(
          ap::io::detail::npy_header_text('c', static_cast<std::size_t>(pixel_bytes), {size.height, size.width}));
    } else if (is_tiff(path)) {
      require_room(path, size, pixel_bytes / (given.complex ? 1 : 2));
      geotiffs_.push_back(begin_geotiff(file, {size, pixels.map->epsg(), pixels.level.origin, pixels.spacing,
                                               given.complex, static_cast<int>(pixel_bytes / 2)}));
    } else if (extension_of(path) == ".png" && !picture_) {
      require_room(path, size, sizeof(float) + 1);
      picture_.emplace(path, size);
    }
  }
}

void outputs::add(const complex_rows& rows) {
  const auto write = [&](const auto& image) {
    for (ap::io::output_file& file : files_) {
      if (extension_of(file.path()) != ".npy") continue;
      for (ap::index_t y = 0; y < image.height(); ++y) file.write(image.row(y), image.width() * given_.pixel_bytes());
    }
    for (const auto& writer : geotiffs_) write_rows(*writer, image, given_.complex);
  };
  std::visit(write, rows);
  if (picture_) picture_->add(rows);
}

void outputs::commit(const findings& found) {
  for (const auto& writer : geotiffs_) writer->finish();
  geotiffs_.clear();
  for (ap::io::output_file& file : files_) {
    if (extension_of(file.path()) == ".json") file.write(describe(found));
    if (extension_of(file.path()) == ".png") picture_->write_png(file, !pixels_.map);
  }
  for (ap::io::output_file& file : files_) file.close();
  for (ap::io::output_file& file : files_) file.commit();
}

std::string outputs::describe(const findings& found) const {
  using json = nlohmann::ordered_json;
  const auto triple = [](const ap::vec3& point) { return json::array({point.x, point.y, point.z}); };
  const auto name = [](const std::optional<fs::path>& path) { return path ? json(path->string()) : json(); };
  const ap::sar::plane& level = pixels_.level;
  json description = {{"format", "aperture-grid"},
                      {"version", 1},
                      {"frame", pixels_.map  ? ap::detail::message("EPSG:", pixels_.map->epsg())
                                : data_.area ? "image-area"
                                             : "data"},
                      {"size", json::array({level.size.width, level.size.height})},
                      {"spacing", pixels_.spacing},
                      {"center", triple(pixels_.center())},
                      {"origin", triple(level.origin)},
                      {"column_step", triple(level.column_step)},
                      {"row_step", triple(level.row_step)},
                      {"heights", name(given_.heights)},
                      {"dem", name(given_.dem)},
                      {"window", given_.window},
                      {"upsample", given_.upsample},
                      {"interpolation", given_.interpolation},
                      {"sign", static_cast<int>(given_.sign.value_or(data_.sign))},
                      {"first_pulse", given_.pulses.first},
                      {"pulses", data_.count()},
                      {"pulses_left_out", found.pulses_left_out},
                      {"method", given_.method},
                      {"stored_autofocus", given_.stored_autofocus}};
  if (given_.method == "factorized") {
    description["accuracy_db"] = given_.accuracy_db();
    description["share_factorized"] = found.share_factorized;
  }
  if (data_.area) {
    const ap::io::geodetic middle = pixels_.map ? pixels_.map->to_place(pixels_.center())
                                                : ap::io::to_geodetic(data_.area->position(pixels_.center()));
    description["center_latlon"] = json::array({middle.latitude, middle.longitude});
  }
  if (found.focus) {
    description["autofocus"] = {{"sharpness_before", found.focus->sharpness_before},
                                {"sharpness_after", found.focus->sharpness_after},
                                {"phases", found.focus->phases}};
  }
  return description.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

}  // namespace sar_image
