#include <png.h>
#include <zlib.h>

#include <bit>
#include <numeric>

#include "examples/support/codecs/codecs.hpp"
#include "examples/support/program.hpp"

namespace support {
namespace {

/// Owns libpng's two structs, for reading or for writing.
class png_session {
 public:
  png_session(const std::filesystem::path& path, bool writing)
      : blame_(path.string() + (writing ? ": cannot be written as PNG: " : ": is a damaged PNG: ")), writing_(writing) {
    const auto fail = [](png_structp failed, png_const_charp cause) {
      throw ap::file_error(*static_cast<std::string*>(png_get_error_ptr(failed)) + cause);
    };
    const auto ignore = [](png_structp /*png*/, png_const_charp /*warning*/) {};
    png = (writing ? png_create_write_struct : png_create_read_struct)(PNG_LIBPNG_VER_STRING, &blame_, fail, ignore);
    if (png == nullptr) throw std::bad_alloc();
    info = png_create_info_struct(png);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);  // It would reject a widespread one.
  }
  png_session(const png_session&) = delete;
  png_session& operator=(const png_session&) = delete;
  ~png_session() {
    if (writing_) png_destroy_write_struct(&png, &info);
    if (!writing_) png_destroy_read_struct(&png, &info, nullptr);
  }

  png_structp png = nullptr;
  png_infop info = nullptr;

 private:
  std::string blame_;
  bool writing_;
};

struct read_place {
  input_file& file;
  ap::index_t offset = 0;
};

void begin_png(const png_session& session, output_file& file, const raster_shape& shape) {
  const auto write = [](png_structp to, png_bytep bytes, std::size_t count) {
    static_cast<output_file*>(png_get_io_ptr(to))->write(bytes, static_cast<ap::index_t>(count));
  };
  png_set_write_fn(session.png, &file, write, [](png_structp /*png*/) {});
  const int colour =
      (shape.channels >= 3 ? PNG_COLOR_MASK_COLOR : 0) | (shape.channels % 2 == 0 ? PNG_COLOR_MASK_ALPHA : 0);
  png_set_IHDR(session.png, session.info, static_cast<png_uint_32>(shape.size.width),
               static_cast<png_uint_32>(shape.size.height), shape.type == sample_type::uint8 ? 8 : 16, colour,
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_compression_level(session.png, 2);  // Higher levels take several times as long, and save little.
}

/// libpng hands these over as they are: the count of an animation's frames, and then those of the colour space.
constexpr std::string_view raw_chunks{"acTL\0cHRM\0cICP\0gAMA\0sRGB\0", 25};

void read_annotations(const png_session& session, const input_file& file, annotations& stored) {
  png_charp name = nullptr;
  int compression = 0;
  png_bytep profile = nullptr;
  png_uint_32 length = 0;
  png_get_iCCP(session.png, session.info, &name, &compression, &profile, &length);
  stored.icc_profile.assign(profile, profile + length);

  png_unknown_chunkp chunks = nullptr;
  const int count = png_get_unknown_chunks(session.png, session.info, &chunks);
  for (const png_unknown_chunk& chunk : std::span(chunks, static_cast<std::size_t>(count))) {
    const png_chunk copy{{chunk.name, chunk.name + 4}, {chunk.data, chunk.data + chunk.size}};
    if (copy.name != "acTL") {
      stored.colour_chunks.push_back(copy);
    } else if (chunk.size >= 4 && png_get_uint_32(chunk.data) > 1) {
      warn(message(file.path().string(), " is an animation of ", png_get_uint_32(chunk.data),
                   " frames, and only its still image is read; save the frames as a TIFF's pages"));
    }
  }
}

/// Writes all that comes before the pixels.
void write_header(const png_session& session, const output_file& file, const raster& image) {
  if (const std::string_view profile = fitting_profile(image); !profile.empty()) {
    png_set_benign_errors(session.png, 1);
    png_set_iCCP(session.png, session.info, "ICC profile", PNG_COMPRESSION_TYPE_BASE,
                 reinterpret_cast<png_const_bytep>(profile.data()), static_cast<png_uint_32>(profile.size()));
    if (png_get_valid(session.png, session.info, PNG_INFO_iCCP) == 0)
      warn(file.path().string() + " cannot keep the colour profile, which is not valid");
  }
  png_write_info(session.png, session.info);
  for (const png_chunk& chunk : image.stored().colour_chunks) {
    png_write_chunk(session.png, reinterpret_cast<png_const_bytep>(chunk.name.data()),
                    reinterpret_cast<png_const_bytep>(chunk.bytes.data()), chunk.bytes.size());
  }
}

/// Part of a zlib stream, which ends on a whole byte so that the next part can follow it.
struct deflated_rows {
  std::vector<png_byte> bytes;
  uLong checksum = 0;  // of the bytes before compression
  z_off_t length = 0;
};

/// Each line has room for its filter's number before its pixels. Speckle has no repeats, so only runs are looked for.
deflated_rows deflate_rows(ap::host_image<png_byte>& lines, bool is_last) {
  for (ap::index_t y = 0; y < lines.height(); ++y) {
    png_byte* line = &lines(0, y);
    std::adjacent_difference(line + 1, line + lines.width(), line + 1);
    line[0] = PNG_FILTER_VALUE_SUB;
  }
  const auto length = static_cast<uInt>(lines.bytes());
  deflated_rows result{std::vector<png_byte>(compressBound(length) + length / 8 + 64), adler32(1, lines.data(), length),
                       length};
  z_stream stream{};
  if (deflateInit2(&stream, 1, Z_DEFLATED, -MAX_WBITS, 8, Z_RLE) != Z_OK) throw std::bad_alloc();
  stream.next_in = lines.data();
  stream.avail_in = length;
  stream.next_out = result.bytes.data();
  stream.avail_out = static_cast<uInt>(result.bytes.size());
  deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
  result.bytes.resize(stream.total_out);
  deflateEnd(&stream);
  return result;
}

}  // namespace

raster read_png(input_file& file) {
  const png_session session(file.path(), false);
  png_structp png = session.png;
  png_infop info = session.info;
  read_place place{file};
  png_set_read_fn(png, &place, [](png_structp from, png_bytep to, std::size_t bytes) {
    read_place& now = *static_cast<read_place*>(png_get_io_ptr(from));
    now.file.read(now.offset, static_cast<ap::index_t>(bytes), to);
    now.offset += static_cast<ap::index_t>(bytes);
  });
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, reinterpret_cast<png_const_bytep>(raw_chunks.data()),
                              static_cast<int>(raw_chunks.size() / 5));
  png_read_info(png, info);
  const ap::extent size{png_get_image_width(png, info), png_get_image_height(png, info)};
  constexpr double best_deflate_ratio = 1032;
  require_plausible(file, size, static_cast<double>(png_get_rowbytes(png, info)) * static_cast<double>(size.height),
                    best_deflate_ratio);

  png_set_expand(png);  // a palette to RGB, fewer than 8 bits to 8, and a transparent colour to alpha
  if (std::endian::native == std::endian::little) png_set_swap(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  raster image({size, png_get_channels(png, info),
                png_get_bit_depth(png, info) == 16 ? sample_type::uint16 : sample_type::uint8});
  for (ap::index_t row = 0; row < passes * size.height; ++row) {
    png_read_row(png, reinterpret_cast<png_bytep>(image.row(row % size.height)), nullptr);
  }
  png_read_end(png, info);

  png_uint_32 exif_bytes = 0;
  png_bytep exif = nullptr;
  png_get_eXIf_1(png, info, &exif_bytes, &exif);
  image = upright(std::move(image), exif_orientation({reinterpret_cast<const char*>(exif), exif_bytes}));
  read_annotations(session, file, image.stored());
  return image;
}

void write_png(output_file& file, const raster& image) {
  const png_session session(file.path(), true);
  begin_png(session, file, image.shape());
  write_header(session, file, image);
  if (std::endian::native == std::endian::little) png_set_swap(session.png);
  for (ap::index_t y = 0; y < image.shape().size.height; ++y)
    png_write_row(session.png, reinterpret_cast<png_const_bytep>(image.row(y)));
  png_write_end(session.png, nullptr);
}

void write_grey_png(output_file& file, ap::extent size,
                    const std::function<void(ap::index_t, ap::host_view<std::uint8_t>)>& read) {
  const png_session session(file.path(), true);
  begin_png(session, file, {size});
  png_write_info(session.png, session.info);
  const auto write_chunk = [&](const char* name, const std::vector<png_byte>& bytes) {
    png_write_chunk(session.png, reinterpret_cast<png_const_bytep>(name), bytes.data(), bytes.size());
  };
  write_chunk("IDAT", {0x78, 0x01});  // zlib's header
  const ap::index_t rows_each = 1 + (1 << 17) / size.width;
  const ap::index_t bands_at_once = ap::index_t{2} * ap::cpu{}.thread_count();
  uLong checksum = adler32(0, nullptr, 0);
  for (ap::index_t top = 0; top < size.height; top += bands_at_once * rows_each) {
    std::vector<deflated_rows> bands(
        static_cast<std::size_t>(std::min(bands_at_once, 1 + (size.height - top - 1) / rows_each)));
    in_parallel(std::ssize(bands), [&](ap::index_t band) {
      const ap::index_t first = top + band * rows_each;
      ap::host_image<png_byte> lines({1 + size.width, std::min(rows_each, size.height - first)});
      read(first, lines.crop({1, 0, size.width, lines.height()}));
      bands[static_cast<std::size_t>(band)] = deflate_rows(lines, first + lines.height() == size.height);
    });
    for (const deflated_rows& band : bands) {
      write_chunk("IDAT", band.bytes);
      checksum = adler32_combine(checksum, band.checksum, band.length);
    }
  }
  std::vector<png_byte> trailer(4);
  png_save_uint_32(trailer.data(), static_cast<png_uint_32>(checksum));
  write_chunk("IDAT", trailer);
  write_chunk("IEND", {});
}

}  // namespace support
