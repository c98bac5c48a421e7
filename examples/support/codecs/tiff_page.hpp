// Decodes the pixels of one TIFF directory, whatever their layout, depth and colour model.
#pragma once

#include <cstring>
#include <vector>

#include "examples/support/codecs/codecs.hpp"
#include "examples/support/codecs/tiff_tags.hpp"

namespace support {

using ap::index_t;

/// The current directory of a TIFF.
class tiff_page {
 public:
  tiff_page(const tiff_session& session, input_file& file) : session_(session), file_(file) {
    file.require(size_.width > 0 && size_.height > 0, "has no pixels");
    file.require(channels_ >= 1, "has no channels");
    file.require(depth_ == 1 || (tiled_ && photometric_ != PHOTOMETRIC_YCBCR), "is a volume of ", depth_,
                 " slices, which can be read only from tiles of grey or RGB; save them as pages");
    const auto compression = session_.field<std::uint16_t>(TIFFTAG_COMPRESSION);
    require_plausible(file, size_, samples() * static_cast<double>(depth_) * bits_ / 8,
                      compression == COMPRESSION_NONE && !is_sparse() ? 1 : 1e6);
    if (photometric_ == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG && !planar_) {
      TIFFSetField(tiff_, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
      photometric_ = PHOTOMETRIC_RGB;
    }
  }

  /// Its own slices. With `is_alone`, also the frames that have no directory.
  [[nodiscard]] index_t frames(bool is_alone) const {
    const double declared = is_alone && depth_ == 1 ? declared_frames(session_, samples()) : 1;
    if (declared <= 1) return depth_;
    file_.require(session_.field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE && !tiled_ &&
                      photometric_ != PHOTOMETRIC_YCBCR,
                  "says that it has ", declared, " frames, but has a directory for only one");
    file_.require(declared * samples() * bits_ / 8 <= static_cast<double>(file_.size()), "is truncated: it declares ",
                  declared, " frames, which ", file_.size(), " bytes cannot hold");
    return static_cast<index_t>(declared);
  }

  [[nodiscard]] raster read(index_t frame) const {
    return upright(read_colours(frame), session_.field<std::uint16_t>(TIFFTAG_ORIENTATION));
  }

  void annotate(raster& image) const {
    read_annotations(session_, image);
    if (bits_ < 32 || kind_ == SAMPLEFORMAT_IEEEFP) return;
    image.stored().widened_from = message(kind_ == SAMPLEFORMAT_INT ? "int" : "uint", bits_);
  }

 private:
  [[nodiscard]] double samples() const {
    return static_cast<double>(size_.width) * static_cast<double>(size_.height) * channels_;
  }

  [[nodiscard]] std::uint32_t block_count() const {
    return tiled_ ? TIFFNumberOfTiles(tiff_) : TIFFNumberOfStrips(tiff_);
  }

  /// A writer may leave out a block that holds nothing but zeros, or no data.
  [[nodiscard]] bool is_left_out(std::uint32_t block) const {
    int failed = 0;
    return TIFFGetStrileOffsetWithErr(tiff_, block, &failed) == 0 && failed == 0 &&
           TIFFGetStrileByteCount(tiff_, block) == 0;
  }

  [[nodiscard]] bool is_sparse() const {
    for (std::uint32_t block = 0; block < std::min<index_t>(block_count(), file_.size()); ++block) {
      if (is_left_out(block)) return true;
    }
    return false;
  }

  [[nodiscard]] raster read_colours(index_t frame) const {
    const bool is_unsigned = kind_ != SAMPLEFORMAT_INT && kind_ != SAMPLEFORMAT_IEEEFP && bits_ <= 16;
    switch (photometric_) {
      case PHOTOMETRIC_MINISBLACK:
      case PHOTOMETRIC_RGB: return read_samples(frame);
      case PHOTOMETRIC_MINISWHITE: return is_unsigned ? inverted(read_samples(frame)) : read_samples(frame);
      case PHOTOMETRIC_YCBCR: return read_through_rgba();
      case PHOTOMETRIC_PALETTE:
        if (is_unsigned && channels_ == 1) return looked_up(read_samples(frame));
        break;
      case PHOTOMETRIC_SEPARATED:
        if (is_unsigned && channels_ == 4) return rgb_of_cmyk(read_samples(frame), false);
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
    file_.require(
        whole && bits_ > 0 && (bits_ == 8 || bits_ == 16 || bits_ == 32 || bits_ == 64 || (!is_signed && bits_ < 16)),
        "its samples (format ", kind_, ", of ", bits_, " bits) cannot be read");
    if (bits_ >= 32) return sample_type::float64;
    if (is_signed) return sample_type::int16;
    return bits_ <= 8 ? sample_type::uint8 : sample_type::uint16;
  }

  /// The `which`th sample of a row that is not stored as a `Sample`.
  template <class Sample>
  [[nodiscard]] Sample unpack(const std::uint8_t* row, index_t which) const {
    const auto whole = [&]<class Word>(Word word) {
      std::memcpy(&word, row + index_t{sizeof word} * which, sizeof word);
      return ap::saturate_cast<Sample>(kind_ == SAMPLEFORMAT_INT
                                           ? static_cast<double>(static_cast<std::make_signed_t<Word>>(word))
                                           : static_cast<double>(word));
    };
    if (bits_ >= 32) return bits_ == 32 ? whole(std::uint32_t{}) : whole(std::uint64_t{});
    if (bits_ == 8) return ap::saturate_cast<Sample>(row[which] - (row[which] >= 128 ? 256 : 0));
    int value = 0;
    for (index_t bit = which * bits_; bit < (which + 1) * bits_; ++bit)
      value = 2 * value + (row[bit / 8] >> (7 - bit % 8) & 1);
    // Fewer than 8 bits are spread over a byte's range, as in PNG.
    return ap::saturate_cast<Sample>(bits_ < 8 && photometric_ != PHOTOMETRIC_PALETTE ? value * 255 / ((1 << bits_) - 1)
                                                                                      : value);
  }

  /// A strip is a tile as wide as the image.
  [[nodiscard]] raster read_samples(index_t frame) const {
    raster image({size_, channels_, type()});
    const ap::extent block =
        tiled_ ? ap::extent{session_.field<std::uint32_t>(TIFFTAG_TILEWIDTH),
                            session_.field<std::uint32_t>(TIFFTAG_TILELENGTH)}
               : ap::extent{size_.width,
                            std::min<index_t>(session_.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), size_.height)};
    const index_t slices = tiled_ ? session_.field<std::uint32_t>(TIFFTAG_TILEDEPTH, 1) : 1;
    file_.require(block.width > 0 && block.height > 0 && slices > 0, "is a damaged TIFF: its blocks are ", block);
    const int interleaved = planar_ ? 1 : channels_;
    raster decoded({{(block.width * interleaved * bits_ + 7) / 8, block.height}, 1, sample_type::uint8, slices});
    const double blank = no_data_of(session_).value_or(0);

    for (int plane = 0; plane < channels_; plane += interleaved) {
      for (index_t y = 0; y < size_.height; y += block.height) {
        for (index_t x = 0; x < size_.width; x += block.width) {
          const ap::rectangle part{x, y, std::min(block.width, size_.width - x),
                                   std::min(block.height, size_.height - y)};
          const bool present = decode(part, plane, frame, decoded);
          with_type(image.shape().type, [&]<class Sample>(Sample) {
            if (!present)
              return place<Sample>(part, plane, image,
                                   [&](index_t, index_t) { return ap::saturate_cast<Sample>(blank); });
            const bool as_stored = bits_ == 8 * sizeof(Sample) && (bits_ < 32 || kind_ == SAMPLEFORMAT_IEEEFP);
            place<Sample>(part, plane, image, [&](index_t row, index_t i) {
              const auto* from = reinterpret_cast<const std::uint8_t*>(decoded.row(row, frame % slices));
              return as_stored ? reinterpret_cast<const Sample*>(from)[i] : unpack<Sample>(from, i);
            });
          });
        }
      }
    }
    return image;
  }

  /// Returns false for a block that was left out.
  bool decode(ap::rectangle part, int plane, index_t frame, raster& decoded) const {
    const auto word = [](index_t value) { return static_cast<std::uint32_t>(value); };
    const auto sample = static_cast<std::uint16_t>(plane);
    const std::uint32_t block = tiled_ ? TIFFComputeTile(tiff_, word(part.x), word(part.y), word(frame), sample)
                                       : TIFFComputeStrip(tiff_, word(part.y), sample);
    if (is_left_out(block)) return false;
    std::byte* to = decoded.row(0);
    const index_t row_bytes = decoded.shape().row_bytes();
    const index_t bytes = tiled_ ? static_cast<index_t>(decoded.shape().bytes()) : row_bytes * part.height;
    session_.check_quiet([&] {
      if (tiled_ && decoded.shape().frames == 1) return TIFFReadEncodedTile(tiff_, block, to, bytes) == bytes;
      if (!tiled_ && frame == 0) return TIFFReadEncodedStrip(tiff_, block, to, bytes) == bytes;
      // libtiff knows of neither a tile's later slices nor the frames after a directory's, but it can decode them.
      const index_t skipped = tiled_ ? 0 : frame * row_bytes * size_.height * (planar_ ? channels_ : 1);
      const auto within_file = [&](std::uint64_t count) {
        return static_cast<index_t>(std::min(count, static_cast<std::uint64_t>(file_.size())));
      };
      std::vector<std::byte> stored(
          static_cast<std::size_t>(tiled_ ? within_file(TIFFGetStrileByteCount(tiff_, block)) : bytes));
      file_.read(within_file(TIFFGetStrileOffset(tiff_, block)) + skipped, std::ssize(stored), stored.data());
      return TIFFReadFromUserBuffer(tiff_, block, stored.data(), std::ssize(stored), to, bytes) != 0;
    });
    return true;
  }

  /// `sample_at(row, which)` counts from the block's corner.
  template <class Sample, class Source>
  void place(ap::rectangle part, int plane, raster& image, const Source& sample_at) const {
    const index_t count = part.width * (planar_ ? 1 : channels_);
    const index_t step = planar_ ? channels_ : 1;
    for (index_t y = 0; y < part.height; ++y) {
      Sample* to = reinterpret_cast<Sample*>(image.row(part.y + y)) + part.x * channels_ + plane;
      for (index_t i = 0; i < count; ++i) to[i * step] = sample_at(y, i);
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
  input_file& file_;
  TIFF* tiff_ = session_.get();
  ap::extent size_{session_.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                   session_.field<std::uint32_t>(TIFFTAG_IMAGELENGTH)};
  int channels_ = session_.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  int bits_ = session_.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  int kind_ = session_.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  int photometric_ = session_.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  index_t depth_ = std::max(session_.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1), 1U);
  bool tiled_ = TIFFIsTiled(tiff_) != 0;
  bool planar_ = session_.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
};

}  // namespace support
