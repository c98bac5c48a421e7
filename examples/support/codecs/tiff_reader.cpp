#include <cstring>
#include <vector>

#include "examples/support/codecs/codecs.hpp"
#include "examples/support/codecs/tiff_session.hpp"

namespace support {
namespace {

using ap::index_t;

/// The current directory of a TIFF.
class tiff_page {
 public:
  tiff_page(const tiff_session& session, const input_file& file) : session_(session), file_(file) {
    file.require(size_.width > 0 && size_.height > 0, "has no pixels");
    file.require(channels_ >= 1 && channels_ <= 4, "has ", channels_, " channels, but at most 4 can be read");
    const auto compression = session_.field<std::uint16_t>(TIFFTAG_COMPRESSION);
    require_plausible(file, size_,
                      static_cast<double>(size_.width) * static_cast<double>(size_.height) * channels_ * bits_ / 8,
                      compression == COMPRESSION_NONE ? 1 : 1e6);
    if (photometric_ == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG && !planar_) {
      TIFFSetField(tiff_, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
      photometric_ = PHOTOMETRIC_RGB;
    }
  }

  [[nodiscard]] raster read() const {
    raster image = upright(read_colours(), session_.field<std::uint16_t>(TIFFTAG_ORIENTATION));
    if (bits_ == 32 && kind_ != SAMPLEFORMAT_IEEEFP)
      image.stored().widened_from = kind_ == SAMPLEFORMAT_INT ? "int32" : "uint32";
    return image;
  }

 private:
  [[nodiscard]] raster read_colours() const {
    const bool is_unsigned = kind_ != SAMPLEFORMAT_INT && kind_ != SAMPLEFORMAT_IEEEFP && bits_ <= 16;
    switch (photometric_) {
      case PHOTOMETRIC_MINISBLACK:
      case PHOTOMETRIC_RGB: return read_samples();
      case PHOTOMETRIC_MINISWHITE: return is_unsigned ? inverted(read_samples()) : read_samples();
      case PHOTOMETRIC_YCBCR: return read_through_rgba();
      case PHOTOMETRIC_PALETTE:
        if (is_unsigned && channels_ == 1) return looked_up(read_samples());
        break;
      case PHOTOMETRIC_SEPARATED:
        if (is_unsigned && channels_ == 4) return rgb_of_cmyk(read_samples(), false);
        break;
      default: break;
    }
    throw ap::argument_error(message("its colour model (photometric interpretation ", photometric_, ", with ",
                                     channels_, " channels) cannot be read"));
  }

  [[nodiscard]] sample_type type() const {
    if (kind_ == SAMPLEFORMAT_IEEEFP && bits_ == 16) return sample_type::float16;
    if (kind_ == SAMPLEFORMAT_IEEEFP && bits_ == 32) return sample_type::float32;
    if (kind_ == SAMPLEFORMAT_IEEEFP && bits_ == 64) return sample_type::float64;
    const bool is_signed = kind_ == SAMPLEFORMAT_INT;
    const bool whole = is_signed || kind_ == SAMPLEFORMAT_UINT || kind_ == SAMPLEFORMAT_VOID;
    file_.require(whole && bits_ > 0 && (bits_ == 8 || bits_ == 16 || bits_ == 32 || (!is_signed && bits_ < 16)),
                  "its samples (format ", kind_, ", of ", bits_, " bits) cannot be read");
    if (bits_ == 32) return sample_type::float64;
    if (is_signed) return sample_type::int16;
    return bits_ <= 8 ? sample_type::uint8 : sample_type::uint16;
  }

  /// The `which`th sample of a row that is not stored as a `Sample`.
  template <class Sample>
  [[nodiscard]] Sample unpack(const std::uint8_t* row, index_t which) const {
    if (bits_ == 32) {
      std::uint32_t word = 0;
      std::memcpy(&word, row + 4 * which, 4);
      return ap::saturate_cast<Sample>(kind_ == SAMPLEFORMAT_INT ? static_cast<double>(static_cast<std::int32_t>(word))
                                                                 : word);
    }
    if (bits_ == 8) return ap::saturate_cast<Sample>(row[which] - (row[which] >= 128 ? 256 : 0));
    int value = 0;
    for (index_t bit = which * bits_; bit < (which + 1) * bits_; ++bit)
      value = 2 * value + (row[bit / 8] >> (7 - bit % 8) & 1);
    // Fewer than 8 bits are spread over a byte's range, as in PNG.
    return ap::saturate_cast<Sample>(bits_ < 8 && photometric_ != PHOTOMETRIC_PALETTE ? value * 255 / ((1 << bits_) - 1)
                                                                                      : value);
  }

  /// A strip is a tile as wide as the image.
  [[nodiscard]] raster read_samples() const {
    raster image({size_, channels_, type()});
    const bool tiled = TIFFIsTiled(tiff_) != 0;
    const ap::extent block =
        tiled ? ap::extent{session_.field<std::uint32_t>(TIFFTAG_TILEWIDTH),
                           session_.field<std::uint32_t>(TIFFTAG_TILELENGTH)}
              : ap::extent{size_.width,
                           std::min<index_t>(session_.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), size_.height)};
    file_.require(block.width > 0 && block.height > 0, "is a damaged TIFF: its blocks are ", block);
    const int interleaved = planar_ ? 1 : channels_;
    raster decoded(raster_shape{{(block.width * interleaved * bits_ + 7) / 8, block.height}});

    std::uint32_t number = 0;
    for (int plane = 0; plane < channels_; plane += interleaved) {
      for (index_t y = 0; y < size_.height; y += block.height) {
        for (index_t x = 0; x < size_.width; x += block.width, ++number) {
          const ap::rectangle part{x, y, std::min(block.width, size_.width - x),
                                   std::min(block.height, size_.height - y)};
          const index_t bytes = decoded.shape().row_bytes() * (tiled ? block.height : part.height);
          session_.check_quiet([&] {
            return (tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff_, number, decoded.row(0), bytes) == bytes;
          });
          with_type(image.shape().type, [&]<class Sample>(Sample) { place<Sample>(decoded, part, plane, image); });
        }
      }
    }
    return image;
  }

  template <class Sample>
  void place(const raster& decoded, ap::rectangle part, int plane, raster& image) const {
    const index_t count = part.width * (planar_ ? 1 : channels_);
    const index_t step = planar_ ? channels_ : 1;
    for (index_t y = 0; y < part.height; ++y) {
      const auto* from = reinterpret_cast<const std::uint8_t*>(decoded.row(y));
      Sample* to = reinterpret_cast<Sample*>(image.row(part.y + y)) + part.x * channels_ + plane;
      for (index_t i = 0; i < count; ++i) {
        to[i * step] = bits_ == 8 * sizeof(Sample) ? reinterpret_cast<const Sample*>(from)[i] : unpack<Sample>(from, i);
      }
    }
  }

  [[nodiscard]] raster inverted(raster image) const {
    const auto invert = [&]<class Sample>(Sample* samples) {
      const int white = bits_ < 8 ? 255 : (1 << bits_) - 1;
      for (index_t i = 0; i < size_.area(); ++i)
        samples[i * channels_] = static_cast<Sample>(white - samples[i * channels_]);
    };
    if (bits_ <= 8) invert(reinterpret_cast<std::uint8_t*>(image.row(0)));
    if (bits_ > 8) invert(reinterpret_cast<std::uint16_t*>(image.row(0)));
    return image;
  }

  [[nodiscard]] raster looked_up(const raster& indices) const {
    std::array<std::uint16_t*, 3> map{};
    file_.require(TIFFGetField(tiff_, TIFFTAG_COLORMAP, map.data(), &map[1], &map[2]) != 0,
                  "is a damaged TIFF: it has no palette");
    // A palette has 16 bits, though some old programs wrote 8.
    const auto is_deep = [&](const std::uint16_t* levels) {
      return *std::max_element(levels, levels + (1 << bits_)) > 255;
    };
    const int shift = std::ranges::any_of(map, is_deep) ? 8 : 0;
    raster image({size_, 3});
    const auto colours = image.as<ap::rgb8>();
    for (index_t i = 0; i < size_.area(); ++i) {
      const int entry = bits_ <= 8 ? reinterpret_cast<const std::uint8_t*>(indices.row(0))[i]
                                   : reinterpret_cast<const std::uint16_t*>(indices.row(0))[i];
      for (int c = 0; const std::uint16_t* levels : map)
        colours.data()[i][c++] = static_cast<std::uint8_t>(levels[entry] >> shift);
    }
    return image;
  }

  /// libtiff undoes subsampled colour only in this way. Asking for the stored orientation leaves the rows as they are.
  [[nodiscard]] raster read_through_rgba() const {
    raster image({size_, 4});
    session_.check_quiet([&] {
      return TIFFReadRGBAImageOriented(tiff_, static_cast<std::uint32_t>(size_.width),
                                       static_cast<std::uint32_t>(size_.height),
                                       reinterpret_cast<std::uint32_t*>(image.row(0)),
                                       session_.field<std::uint16_t>(TIFFTAG_ORIENTATION), 1) != 0;
    });
    return first_channels(image, 3);
  }

  const tiff_session& session_;
  const input_file& file_;
  TIFF* tiff_ = session_.get();
  ap::extent size_{session_.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                   session_.field<std::uint32_t>(TIFFTAG_IMAGELENGTH)};
  int channels_ = session_.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  int bits_ = session_.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  int kind_ = session_.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  int photometric_ = session_.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  bool planar_ = session_.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
};

bool is_thumbnail_or_mask(TIFF* tiff) {
  std::uint32_t kind = 0;
  TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind);
  return (kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
}

}  // namespace

raster read_tiff(input_file& file) {
  const tiff_session session(file.path(), ": is a damaged TIFF: ", [&] { return TIFFOpen(file.path().c_str(), "rm"); });
  TIFF* tiff = session.get();
  std::vector<raster> pages;
  for (bool first = true;; first = false) {
    const bool last = TIFFLastDirectory(tiff) != 0;
    if (!is_thumbnail_or_mask(tiff) || (first && last)) {
      const raster_shape shape = pages.emplace_back(tiff_page(session, file).read()).shape();
      file.require(shape == pages[0].shape(), "its pages differ: the first is ", describe(pages[0].shape()),
                   ", but page ", pages.size(), " is ", describe(shape));
    }
    if (last) break;
    session.check(TIFFReadDirectory(tiff) != 0);
  }
  file.require(!pages.empty(), "holds only thumbnails");
  if (pages.size() == 1) return std::move(pages[0]);

  raster_shape shape = pages[0].shape();
  const auto page_bytes = static_cast<std::size_t>(shape.bytes());
  shape.frames = std::ssize(pages);
  raster stack(shape);
  stack.stored() = pages[0].stored();
  for (index_t frame = 0; const raster& page : pages) std::memcpy(stack.row(0, frame++), page.row(0), page_bytes);
  return stack;
}

}  // namespace support
