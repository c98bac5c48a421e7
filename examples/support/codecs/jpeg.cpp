#include <cstdio>
// jpeglib.h needs FILE, and jerror.h needs jpeglib.h.
#include <jpeglib.h>
//
#include <jerror.h>

#include <array>

#include "examples/support/codecs/codecs.hpp"
#include "examples/support/program.hpp"

namespace support {
namespace {

struct error_handler : jpeg_error_mgr {
  std::string path;
  const char* blame;

  error_handler(const std::filesystem::path& file, const char* words)
      : jpeg_error_mgr{}, path(file.string()), blame(words) {
    jpeg_std_error(this);
    error_exit = [](j_common_ptr jpeg) { throw ap::file_error(of(jpeg).path + of(jpeg).blame + text_of(jpeg)); };
    // libjpeg only warns of data that is damaged or missing, and fills the gap with grey.
    emit_message = [](j_common_ptr jpeg, int level) {
      const int code = jpeg->err->msg_code;
      if (level >= 0 || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL) return;
      if (code == JWRN_BOGUS_ICC) return warn(of(jpeg).path + ": its colour profile is damaged, and is not kept");
      // Some cameras leave spare bytes between headers or before the end.
      const bool in_header = reinterpret_cast<j_decompress_ptr>(jpeg)->input_scan_number == 0;
      if (code != JWRN_EXTRANEOUS_DATA || (!in_header && jpeg->err->msg_parm.i[1] != JPEG_EOI))
        jpeg->err->error_exit(jpeg);
      if (!in_header) warn(of(jpeg).path + " may be damaged: " + text_of(jpeg));
    };
  }

  static error_handler& of(j_common_ptr jpeg) { return *static_cast<error_handler*>(jpeg->err); }
  static std::string text_of(j_common_ptr jpeg) {
    std::array<char, JMSG_LENGTH_MAX> text{};
    jpeg->err->format_message(jpeg, text.data());
    return text.data();
  }
};

int orientation_of(const jpeg_decompress_struct& jpeg) {
  constexpr std::string_view label{"Exif\0\0", 6};
  for (jpeg_saved_marker_ptr marker = jpeg.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view block{reinterpret_cast<const char*>(marker->data), marker->data_length};
    if (block.starts_with(label)) return exif_orientation(block.substr(label.size()));
  }
  return 1;
}

std::string profile_of(jpeg_decompress_struct& jpeg) {
  JOCTET* bytes = nullptr;
  unsigned count = 0;
  jpeg_read_icc_profile(&jpeg, &bytes, &count);
  const std::unique_ptr<JOCTET, decltype(&std::free)> owner(bytes, &std::free);
  return {bytes, bytes + count};
}

/// Hands libjpeg's output to a file, a buffer at a time.
struct file_destination : jpeg_destination_mgr {
  output_file& file;
  std::array<JOCTET, 65536> buffer{};

  explicit file_destination(output_file& to) : jpeg_destination_mgr{}, file(to) {
    init_destination = [](j_compress_ptr jpeg) { of(jpeg).flush(0); };
    empty_output_buffer = [](j_compress_ptr jpeg) { return of(jpeg).flush(of(jpeg).buffer.size()); };
    term_destination = [](j_compress_ptr jpeg) { of(jpeg).flush(of(jpeg).buffer.size() - jpeg->dest->free_in_buffer); };
  }

  static file_destination& of(j_compress_ptr jpeg) { return *static_cast<file_destination*>(jpeg->dest); }
  boolean flush(std::size_t bytes) {
    file.write(buffer.data(), static_cast<ap::index_t>(bytes));
    next_output_byte = buffer.data();
    free_in_buffer = buffer.size();
    return TRUE;
  }
};

}  // namespace

raster read_jpeg(input_file& file) {
  const std::string bytes = file.start(file.size());
  error_handler errors(file.path(), ": cannot be read as JPEG: ");
  jpeg_decompress_struct jpeg{};
  jpeg.err = &errors;
  const std::unique_ptr<jpeg_decompress_struct, decltype(&jpeg_destroy_decompress)> owner(&jpeg,
                                                                                          &jpeg_destroy_decompress);
  jpeg_create_decompress(&jpeg);
  jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_save_markers(&jpeg, JPEG_APP0 + 1, 0xffff);
  jpeg_save_markers(&jpeg, JPEG_APP0 + 2, 0xffff);
  jpeg_read_header(&jpeg, TRUE);
  const int orientation = orientation_of(jpeg);
  const std::string profile = profile_of(jpeg);
  const ap::extent size{jpeg.image_width, jpeg.image_height};
  // A Huffman code spends at least a bit on each block of 8 x 8.
  require_plausible(file, size, static_cast<double>(size.area()), jpeg.arith_code != FALSE ? 1e6 : 64 * 8);
  file.require(jpeg.num_components <= 4, "has ", jpeg.num_components, " channels, but at most 4 can be read");

  raster image({size, jpeg.num_components});
  jpeg_start_decompress(&jpeg);
  while (jpeg.output_scanline < jpeg.output_height) {
    auto* row = reinterpret_cast<JSAMPROW>(image.row(jpeg.output_scanline));
    jpeg_read_scanlines(&jpeg, &row, 1);
  }
  if (jpeg.out_color_space == JCS_CMYK) image = rgb_of_cmyk(image, jpeg.saw_Adobe_marker != FALSE);
  jpeg_finish_decompress(&jpeg);
  image = upright(std::move(image), orientation);
  image.stored().icc_profile = profile;
  return image;
}

void write_jpeg(output_file& file, const raster& image) {
  error_handler errors(file.path(), ": cannot be written as JPEG: ");
  file_destination destination(file);
  jpeg_compress_struct jpeg{};
  jpeg.err = &errors;
  const std::unique_ptr<jpeg_compress_struct, decltype(&jpeg_destroy_compress)> owner(&jpeg, &jpeg_destroy_compress);
  jpeg_create_compress(&jpeg);
  jpeg.dest = &destination;
  jpeg.image_width = static_cast<JDIMENSION>(image.shape().size.width);
  jpeg.image_height = static_cast<JDIMENSION>(image.shape().size.height);
  jpeg.input_components = image.shape().channels;
  jpeg.in_color_space = jpeg.input_components == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 95, TRUE);
  jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;  // colour at full resolution
  jpeg_start_compress(&jpeg, TRUE);
  if (const std::string_view profile = fitting_profile(image); !profile.empty())
    jpeg_write_icc_profile(&jpeg, reinterpret_cast<const JOCTET*>(profile.data()),
                           static_cast<unsigned>(profile.size()));
  while (jpeg.next_scanline < jpeg.image_height) {
    auto* row = reinterpret_cast<JSAMPROW>(const_cast<std::byte*>(image.row(jpeg.next_scanline)));
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
}

}  // namespace support
