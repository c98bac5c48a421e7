#include "examples/support/image_files.hpp"

#include "examples/support/codecs/codecs.hpp"
#include "examples/support/program.hpp"

namespace support {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

enum class format : unsigned char { png, jpeg, tiff, npy };

format format_named_by(const fs::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".png") return format::png;
  if (extension == ".jpg" || extension == ".jpeg") return format::jpeg;
  if (extension == ".npy") return format::npy;
  require_of(path, extension == ".tif" || extension == ".tiff", "the name must end in .png, .jpg, .tif or .npy");
  return format::tiff;
}

[[maybe_unused]] [[noreturn]] void refuse_without(const fs::path& path, std::string_view package) {
  throw ap::file_error(message(path.string(), ": this program was built without ", package));
}

raster read_any(input_file& file) {
  file.require(file.size() > 0, "is empty");
  const std::string start = file.start(8);
  const auto is = [&](auto... magic) { return (start.starts_with(magic) || ...); };
  if (is("\x89PNG")) return read_png(file);
  if (is("\xff\xd8\xff")) return read_jpeg(file);
  if (is("\x93NUMPY")) return read_npy(file.path());
  file.require(is("II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv), "is not a PNG, JPEG, TIFF or .npy file");
#if APERTURE_HAS_TIFF
  return read_tiff(file);
#else
  refuse_without(file.path(), "libtiff");
#endif
}

}  // namespace

raster read_image(const fs::path& path) {
  input_file file(path);
  return blaming(path, [&] { return read_any(file); });
}

void require_writable_as(const fs::path& path, const raster_shape& shape) {
  const format chosen = format_named_by(path);
  const auto refuse_unless = [&](bool fits, std::string_view holds) {
    require_of(path, fits, holds, ", but the result is ", describe(shape), "; write .tif or .npy instead");
  };
  const bool is_bytes = shape.type == sample_type::uint8;
  const ap::index_t side = std::max(shape.size.width, shape.size.height);
  if (chosen == format::png) {
    refuse_unless(shape.frames == 1 && (is_bytes || shape.type == sample_type::uint16) && side <= INT32_MAX,
                  "PNG holds one frame of uint8 or uint16");
  }
  if (chosen == format::jpeg) {
    refuse_unless(shape.frames == 1 && is_bytes && shape.channels % 2 == 1 && side <= 65500,
                  "JPEG holds one frame of uint8, with no alpha and sides of up to 65500");
  }
  if (chosen == format::tiff) require_of(path, side <= UINT32_MAX, "TIFF cannot hold ", describe(shape));
#if !APERTURE_HAS_TIFF
  if (chosen == format::tiff) refuse_without(path, "libtiff");
#endif
}

void write_image(ap::io::output_file& file, const raster& image) {
  require_writable_as(file.path(), image.shape());
  const format chosen = format_named_by(file.path());
  if (chosen == format::png) write_png(file, image);
  if (chosen == format::jpeg) write_jpeg(file, image);
  if (chosen == format::npy) write_npy(file, image);
#if APERTURE_HAS_TIFF
  if (chosen == format::tiff) write_tiff(file, image);
#endif
}

}  // namespace support
