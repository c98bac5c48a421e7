#include "aperture/io/npy.hpp"

#include "examples/support/codecs/codecs.hpp"
#include "examples/support/program.hpp"

namespace support {
namespace {

using ap::index_t;

/// With three axes, a short last one is the channels, and otherwise the first is the frames.
bool ends_in_channels(const std::vector<index_t>& axes) {
  return axes.size() == 4 ||
         (axes.size() == 3 && axes[2] <= std::max<index_t>(4, std::min({axes[0] - 1, axes[1] - 1, index_t{16}})));
}

sample_type type_of(const ap::io::npy_file& file) {
  for (int number = 0; number <= static_cast<int>(sample_type::float64); ++number) {
    if (name_of(static_cast<sample_type>(number)) == file.type_name()) return static_cast<sample_type>(number);
  }
  require_of(file.path(), !file.is_complex(), "holds ", file.type_name(), " values, but an image must be real");
  warn(file.path().string() + " holds " + file.type_name() + ", and is taken as float64");
  return sample_type::float64;
}

}  // namespace

raster read_npy(const std::filesystem::path& path) {
  ap::io::npy_file file(path);
  std::vector<index_t> axes = file.shape();
  const auto refuse_unless = [&](bool sound, const char* cause) {
    require_of(path, sound, "has the shape ", shape_text(file.shape()), cause);
  };
  refuse_unless(axes.size() >= 2 && axes.size() <= 4, ", but an image is rows x columns, or rows x columns x channels");
  refuse_unless(std::ranges::min(axes) > 0, ", and so no pixels");
  if (!ends_in_channels(axes)) axes.push_back(1);
  const bool has_frame_axis = axes.size() == 4;
  if (!has_frame_axis) axes.insert(axes.begin(), 1);
  refuse_unless(axes[3] <= UINT16_MAX, ", but an image has at most 65535 channels");

  raster image({{axes[2], axes[1]}, static_cast<int>(axes[3]), type_of(file), axes[0]});
  image.stored().has_frame_axis = has_frame_axis;
  if (image.shape().type == sample_type::float64 && !file.type_name().starts_with("float"))
    image.stored().widened_from = file.type_name();
  with_type(image.shape().type, [&]<class Sample>(Sample) {
    const auto values = file.read_values<Sample>();
    std::memcpy(image.row(0), values.data(), static_cast<std::size_t>(values.bytes()));
  });
  return image;
}

void write_npy(output_file& file, const raster& image) {
  const raster_shape& shape = image.shape();
  std::vector<index_t> axes{shape.size.height, shape.size.width};
  if (shape.frames > 1 || image.stored().has_frame_axis) axes.insert(axes.begin(), shape.frames);
  if (shape.channels > 1 || ends_in_channels(axes)) axes.push_back(shape.channels);
  if (shape.channels > 1 && !ends_in_channels(axes)) axes.insert(axes.begin(), 1);
  with_type(shape.type, [&]<class Sample>(Sample) { ap::io::write_npy_header<Sample>(file, axes); });
  file.write(image.row(0), static_cast<index_t>(shape.bytes()));
}

}  // namespace support
