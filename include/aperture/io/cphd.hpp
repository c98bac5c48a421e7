// Compensated Phase History Data, versions 1.0.1 and 1.1.0. Needs pugixml: link `aperture::cphd`.
#pragma once

#include "aperture/io/detail/cphd/contents.hpp"
#include "aperture/io/detail/whole_geometry.hpp"
#include "aperture/sar/detail/job/decode.hpp"

namespace aperture::io {

struct cphd_options {
  /// By the standard the signal is already compensated for `TDTropoSRP`, but some vendors' is not.
  bool remove_troposphere = false;
};

/// One channel of an open file. Positions are Earth-centred. Every member throws `file_error`, naming the file and the
/// field.
class cphd_file {
 public:
  /// `channel` is an identifier; with none it is the file's reference channel. Compressed signal and the TOA domain are
  /// refused.
  explicit cphd_file(std::filesystem::path path, const std::optional<std::string>& channel = std::nullopt)
      : own_(std::make_shared<detail::cphd_contents>(std::move(path), channel)), whole_(collection()) {}

  [[nodiscard]] const std::filesystem::path& path() const { return own_->file.path(); }
  [[nodiscard]] const cphd_description& description() const { return own_->description; }
  [[nodiscard]] const cphd_channel& channel() const { return own_->channel(); }
  [[nodiscard]] const image_area& area() const { return own_->area; }

  /// For `sar::form_tiles`. It holds 8 bytes for each vector. Only a stripmap's has dwells.
  [[nodiscard]] sar::collection collection(cphd_options options = {}) const {
    using enum sar::sample_format;
    sar::collection data{.pulses = channel().vectors,
                         .samples_per_pulse = channel().samples,
                         .sign = description().sign,
                         .geometry =
                             [own = own_, options](index_t first, index_t count) {
                               return own->geometry(first, count, options.remove_troposphere);
                             },
                         .format = own_->sample_bytes == 2   ? int8
                                   : own_->sample_bytes == 4 ? int16
                                                             : float32,
                         .big_endian = true,
                         .read = [own = own_](index_t first, index_t count,
                                              std::byte* to) { own->read_signal(cpu{}, first, count, to); }};
    data.times = own_->times;
    if (!is_stripmap()) return data;
    data.dwell_at = [own = own_](const vec3& position) {
      const vec3 at = own->area.coordinates(position);
      return own->stated_dwell(at.x, at.y);
    };
    if (!own_->dwells.are_smooth()) return data;
    data.lit_during = [own = own_](const vec3& position) {
      const vec3 at = own->area.coordinates(position);
      return own->dwells(at.x, at.y);
    };
    return data;
  }

  /// One for each vector. An invalid vector's has a reference range of NaN, so it is left out of an image. The first
  /// call of these three, or of `read`, loads them all, at about 130 bytes each.
  [[nodiscard]] std::span<const sar::pulse> pulses() const { return whole_.get().pulses; }
  /// Empty unless the two legs differ enough to matter over the image area.
  [[nodiscard]] std::span<const vec3> receivers() const { return whole_.get().receivers; }
  [[nodiscard]] std::span<const sar::sample_band> bands() const { return whole_.get().bands; }
  /// Those with a parameter that is not finite, no band, no scale, or a `SIGNAL` that is not 1.
  [[nodiscard]] index_t invalid_vectors() const { return own_->invalid; }

  /// Whether the dwells differ over the image area, so that its image needs a `sar::stripmap`.
  [[nodiscard]] bool is_stripmap() const { return own_->is_stripmap; }

  /// The vectors that light a point of the image area. In a spotlight they are all.
  [[nodiscard]] sar::dwell dwell_at(double x, double y) const {
    return is_stripmap() ? stated_dwell(x, y) : sar::dwell{0, static_cast<int>(channel().vectors)};
  }
  /// Those within the dwell that the file states there, in a spotlight too.
  [[nodiscard]] sar::dwell stated_dwell(double x, double y) const { return own_->stated_dwell(x, y); }

  /// Fills each row of `samples` with a vector from `first` on, scaled by its `AmpSF`, and returns them with their
  /// geometry. Several threads may call it at once. Throws `argument_error` if the channel has no such vectors.
  template <real T>
  [[nodiscard]] sar::pulse_block<T, host_memory> read(const cpu& where, index_t first,
                                                      host_view<complex<T>> samples) const {
    const index_t count = samples.height();
    detail::require_shape("cphd: the array of samples (samples x pulses)", samples, {channel().samples, count});
    own_->require_vectors(first, count);
    const sar::collection data = collection();
    const double* scales = whole_.get().scales.data() + first;
    detail::backend<host_memory>::for_each_row(where, count, samples.width(), [&](index_t row) {
      host_image<std::byte> stored({samples.width() * own_->sample_bytes, 1});
      own_->read_signal(cpu{1}, first + row, 1, stored.data());
      const auto decode =
          sar::detail::decoder_of<T, host_memory>(data, stored.view(), scales + row, samples.rows(row, 1));
      for (index_t sample = 0; sample < samples.width(); ++sample) decode(sample, 0);
    });
    using sar::detail::part_of;
    return {samples, part_of(pulses(), first, count), part_of(receivers(), first, count),
            part_of(bands(), first, count)};
  }

  /// The same on all the CPU's threads, as `pulse_arrays` is read.
  template <real T>
  [[nodiscard]] sar::pulse_block<T, host_memory> read(index_t first, host_view<complex<T>> samples) const {
    return read(cpu{}, first, samples);
  }

 private:
  std::shared_ptr<const detail::cphd_contents> own_;
  detail::whole_geometry whole_;
};

}  // namespace aperture::io
