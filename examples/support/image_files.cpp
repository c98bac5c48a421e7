#include "examples/support/image_files.hpp"

#include "examples/support/codecs/codecs.hpp"
#include "examples/support/coverage.hpp"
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

/// Whether a PNG's chunks say more than a reader assumes of a file without them.
bool names_other_than_srgb(const std::vector<png_chunk>& chunks) {
  const auto has = [&](std::string_view name) { return std::ranges::count(chunks, name, &png_chunk::name) > 0; };
  const auto is_usual_gamma = [](const png_chunk& chunk) { return chunk.bytes.starts_with("\0\0\xb1"sv); };  // 1 / 2.2
  return has("cICP") || (has("gAMA") && !has("sRGB") && std::ranges::none_of(chunks, is_usual_gamma));
}

void warn_of_losses(const fs::path& path, format chosen, const raster& image) {
  const annotations& stored = image.stored();
  const band_layout bands = image.bands();
  const auto loses = [&](bool lost, const auto&... what) {
    if (lost) warn(message(path.string(), " cannot keep ", what...));
  };
  const bool has_profile = !stored.icc_profile.empty();
  loses(has_profile && chosen == format::npy, "the colour profile");
  loses(has_profile && chosen != format::npy && fitting_profile(image).empty(),
        "the colour profile, which is for other channels than the result's");
  loses(!has_profile && chosen != format::png && names_other_than_srgb(stored.colour_chunks),
        "the PNG's gamma or colour space");
  if (chosen == format::tiff) return;
  loses(!stored.place.empty(), "the place on the map; a .tif can");
  loses(stored.no_data.has_value(), "the tag that makes ", stored.no_data.value_or(0), " mean no data; a .tif can");
  loses(chosen == format::npy && bands.channel_of(band_role::premultiplied_alpha), "the tag of premultiplied alpha");
  loses(chosen != format::npy && bands.channel_of(band_role::data), "bands of data, and shows them as ",
        image.shape().channels % 2 == 0 ? "alpha" : "colours", "; a .tif can");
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
    refuse_unless(shape.frames == 1 && (is_bytes || shape.type == sample_type::uint16) && shape.channels <= 4 &&
                      side <= INT32_MAX,
                  "PNG holds one frame of uint8 or uint16, with up to 4 channels");
  }
  if (chosen == format::jpeg) {
    refuse_unless(shape.frames == 1 && is_bytes && (shape.channels == 1 || shape.channels == 3) && side <= 65500,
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
  warn_of_losses(file.path(), chosen, image);
  if (chosen == format::png) {
    const bool is_premultiplied = image.bands().channel_of(band_role::premultiplied_alpha).has_value();
    is_premultiplied ? write_png(file, with_straight_alpha(image)) : write_png(file, image);
  }
  if (chosen == format::jpeg) write_jpeg(file, image);
  if (chosen == format::npy) write_npy(file, image);
#if APERTURE_HAS_TIFF
  if (chosen == format::tiff) write_tiff(file, image);
#endif
}

}  // namespace support
