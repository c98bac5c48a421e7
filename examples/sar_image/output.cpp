#include "examples/sar_image/output.hpp"

#include "aperture/io/npy.hpp"
#include "examples/support/input_file.hpp"
#include "examples/support/program.hpp"

namespace sar_image {
namespace {

void require_room(const std::filesystem::path& output, const std::string& cause, ap::extent size, double pixel_bytes) {
  std::error_code failure;
  const auto free = static_cast<double>(std::filesystem::space(output.parent_path() / ".", failure).available);
  const double bytes = static_cast<double>(size.width) * static_cast<double>(size.height) * pixel_bytes;
  require<ap::file_error>(failure || bytes <= free, cause, ": a grid of ", size, " needs ", std::ceil(bytes / 1e8) / 10,
                          " GB for ", output.string(), ", but its disk has only ", std::floor(free / 1e8) / 10,
                          " GB free");
}

/// The share of a map that takes room.
double share_filled(const grid& pixels, const recording& input) {
  if (!pixels.clipped) return 1;
  const ap::vec3 sides = input.area->high - input.area->low;
  return std::min(1., sides.x * sides.y / (pixels.spacing() * length(pixels.level.row_step)) /
                          static_cast<double>(pixels.size().area()));
}

}  // namespace

std::vector<std::filesystem::path> output_files(const flags& given) {
  std::vector<std::filesystem::path> files;
  for (const std::filesystem::path& output : given.outputs) {
    const std::string format = format_of(output);
    require(format == ".npy" || format == ".png" || format == ".tif" || format == ".nitf", "-o ", output.string(),
            ": the name must end in .npy, .png, .tif or .nitf");
    files.push_back(output);
    if (format == ".npy") files.push_back(std::filesystem::path(output).replace_extension(".json"));
  }
  return files;
}

void check_outputs(const flags& given, const std::vector<std::filesystem::path>& inputs) {
  support::check_outputs(output_files(given), inputs);
  for (const std::filesystem::path& path : output_files(given)) {
    if (std::error_code ignored; format_of(path) != ".json" || !exists(path, ignored)) continue;
    support::input_file file(path);
    file.require(file.size() == 0 || !parse_description(file.start(1 << 28)).is_null(),
                 "is not one of this program's, and the array's description would overwrite it; choose another name");
  }
}

template <ap::real T>
outputs<T>::outputs(const flags& given, const recording& input, const grid& pixels, const ap::sar::surface& surface,
                    ap::extent looks)
    : size_(pixels.size()), arrays_are_complex_(looks.area() == 1) {
  const std::string cause = given.grid_flags().empty() ? input.name : given.grid_flags();
  for (const std::filesystem::path& path : output_files(given)) {
    ap::io::output_file& file = files_.emplace_back(path);
    if (format_of(path) == ".npy") {
      require_room(path, cause, size_,
                   (arrays_are_complex_ ? 2 : 1) * sizeof(T) * std::max(static_cast<double>(pixels.layers.size()), 1.));
      std::vector shape{size_.height, size_.width};
      if (!pixels.layers.empty()) shape.insert(shape.begin(), std::ssize(pixels.layers));
      arrays_.push_back({&file, arrays_are_complex_ ? ap::io::write_npy_header<ap::complex<T>>(file, shape)
                                                    : ap::io::write_npy_header<T>(file, shape)});
      file.flush();
    } else if (format_of(path) == ".tif") {
      require_room(path, cause, size_, (given.complex ? 2 : 1) * sizeof(T) * share_filled(pixels, input) * 4 / 3);
      maps_.push_back(begin_map<T>(file, pixels, given.complex));
    } else if (format_of(path) == ".nitf") {
      require_room(path, cause, size_, 2 * sizeof(float));
      sicds_.push_back(input.begin_sicd(file, input.data, surface.base));
    } else if (format_of(path) == ".png" && !picture_) {
      require_room(path, cause, size_, 3);
      picture_.emplace(path, size_, !pixels.layers.empty());
    }
  }
}

template <ap::real T>
ap::sar::tile_contents outputs<T>::contents(const image_pass& pass) const {
  ap::sar::tile_contents wanted =
      pass.for_others && !maps_.empty() ? maps_[0].contents : ap::sar::tile_contents{.values = false};
  if (pass.for_others && !arrays_.empty()) (arrays_are_complex_ ? wanted.values : wanted.amplitudes) = true;
  if (pass.for_others && !sicds_.empty()) wanted.values = true;
  wanted.levels = pass.for_picture;
  return wanted;
}

template <ap::real T>
template <class Pixel>
void outputs<T>::write_rows(const ap::rectangle& place, ap::index_t layer, ap::host_view<const Pixel> pixels) const {
  constexpr ap::index_t each = sizeof(Pixel);
  const ap::index_t rows_each = place.width == size_.width ? 1 + (1 << 22) / (each * place.width) : 1;
  for (const array_file& array : arrays_) {
    support::in_parallel(1 + (place.height - 1) / rows_each, [&](ap::index_t part) {
      const ap::index_t row = part * rows_each;
      array.file->write_at(array.header_bytes + each * ((layer * size_.height + place.y + row) * size_.width + place.x),
                           pixels.row(row), each * place.width * std::min(rows_each, place.height - row));
    });
  }
}

template <ap::real T>
void outputs<T>::add(const ap::sar::image_tile<T>& tile, const image_pass& pass) {
  if (pass.for_picture) picture_->add(tile.place, tile.levels);
  if (!pass.for_others) return;
  arrays_are_complex_ ? write_rows(tile.place, tile.layer, tile.values)
                      : write_rows(tile.place, tile.layer, tile.amplitudes);
  for (const sicd_file& sicd : sicds_) sicd.write(tile);
  for (const map_file<T>& map : maps_) map.write(tile);
}

template <ap::real T>
void outputs<T>::commit(const findings& found) {
  for (const sicd_file& sicd : sicds_)
    sicd.finish(found.given.job(), found.report, found.focus && found.focus->rounds > 0);
  // Seen from above, a map's rows and a SICD's run downwards.
  const std::optional<ap::io::image_area>& area = found.pixels.area;
  const bool faces_down = area && area->planar && dot(cross(area->x_axis, area->y_axis), area->origin) < 0;
  const bool rows_rise = found.pixels.epsg == 0 && !faces_down;
  auto map = maps_.begin();
  for (ap::io::output_file& file : files_) {
    const std::string format = format_of(file.path());
    if (format == ".tif") map++->finish(found.metadata(), found.description(file.path()));
    if (format == ".json") file.write(found.description(file.path()));
    if (format == ".png") picture_->write_png(file, rows_rise, found.given.decibels);
  }
  for (ap::io::output_file& file : files_) file.close();
  for (ap::io::output_file& file : files_) file.commit();
}

template class outputs<float>;
template class outputs<double>;

}  // namespace sar_image
