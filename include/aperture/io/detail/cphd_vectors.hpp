// A CPHD channel's per-vector parameters, as pulses.
#pragma once

#include <bit>
#include <cstring>
#include <limits>

#include "aperture/core/detail/math.hpp"
#include "aperture/io/detail/cphd_header.hpp"
#include "aperture/sar/pulses.hpp"

namespace aperture::io::detail {

template <class T>
T from_big_endian(const std::byte* bytes) {
  using word = std::conditional_t<sizeof(T) == 8, std::uint64_t,
                                  std::conditional_t<sizeof(T) == 4, std::uint32_t,
                                                     std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint8_t>>>;
  word bits{};
  std::memcpy(&bits, bytes, sizeof bits);
  if constexpr (std::endian::native == std::endian::little) {
    if constexpr (sizeof(T) == 8) bits = __builtin_bswap64(bits);
    if constexpr (sizeof(T) == 4) bits = __builtin_bswap32(bits);
    if constexpr (sizeof(T) == 2) bits = __builtin_bswap16(bits);
  }
  return bits_as<T>(bits);
}

/// One parameter's place in each vector's record.
class vector_field {
 public:
  vector_field(const xml_element& element, index_t words, index_t record_bytes, bool required) {
    if (!element && !required) return;
    const index_t word = (element / "Offset").count();
    element.require((element / "Size").count() == words, "has a Size of ", (element / "Size").count(),
                    " words, but needs ", words);
    element.require(word + words <= record_bytes / 8, "has an Offset of ", word, " words, which is beyond the ",
                    record_bytes, " bytes of Data/NumBytesPVP");
    offset_ = 8 * word;
  }

  explicit operator bool() const { return offset_ >= 0; }

  template <class T = double>
  [[nodiscard]] T in(const std::byte* record, std::type_identity_t<T> if_absent = 0) const {
    return *this ? from_big_endian<T>(record + offset_) : if_absent;
  }

  [[nodiscard]] vec3 position_in(const std::byte* record) const {
    return {in(record), in(record + 8), in(record + 16)};
  }

 private:
  index_t offset_ = -1;
};

struct cphd_vectors {
  std::vector<sar::pulse> pulses;
  std::vector<vec3> receivers;
  std::vector<sar::sample_band> bands;
  std::vector<double> midpoint_ranges;  // from between the two antennas to the scene's reference point
  std::vector<double> scales;
  std::vector<double> times;  // at which each pulse reached the scene; an invalid one repeats the one before
  index_t invalid = 0;
};

class vector_reader {
 public:
  vector_reader(xml_element layout, index_t record_bytes, index_t samples, bool needs_times)
      : layout_(std::move(layout)), record_bytes_(record_bytes), samples_(samples), needs_times_(needs_times) {}

  /// The pulses have both legs. `file` holds all `count` records.
  [[nodiscard]] cphd_vectors read(const input_file& file, index_t offset, index_t count) const {
    cphd_vectors all;
    const auto reserve = [&](auto&... each) { (each.reserve(static_cast<std::size_t>(count)), ...); };
    reserve(all.pulses, all.receivers, all.bands, all.midpoint_ranges, all.scales, all.times);
    const index_t at_once = std::min(count, divide_up(index_t{1} << 16, record_bytes_));
    std::vector<std::byte> records(static_cast<std::size_t>(at_once * record_bytes_));
    for (index_t n = 0; n < count; ++n) {
      if (n % at_once == 0)
        file.read(offset + n * record_bytes_, std::min(at_once, count - n) * record_bytes_, records.data());
      append(records.data() + n % at_once * record_bytes_, all);
    }
    return all;
  }

 private:
  /// The samples that are within half a step of [FX1, FX2].
  [[nodiscard]] sar::sample_band band_of(const std::byte* record, const sar::pulse& one) const {
    if (!low_ || !high_) return {0, samples_};
    const double from = (low_.in(record)-one.first_frequency) / one.frequency_step;
    const double to = (high_.in(record)-one.first_frequency) / one.frequency_step;
    if (!is_finite(from) || !is_finite(to) || low_.in(record) > high_.in(record)) return {};
    const auto within = [&](double sample) {
      return static_cast<index_t>(std::clamp<double>(sample, 0, static_cast<double>(samples_)));
    };
    const index_t first = within(std::ceil(std::min(from, to) - 0.499));
    return {first, std::max<index_t>(within(std::floor(std::max(from, to) + 1.499)) - first, 0)};
  }

  void append(const std::byte* record, cphd_vectors& all) const {
    const vec3 transmitter = transmitter_.position_in(record);
    const vec3 receiver = receiver_.position_in(record);
    const vec3 scene = scene_.position_in(record);
    const double out = length(transmitter - scene);
    const double both = out + length(receiver - scene);
    const sar::pulse one{transmitter, both / 2, first_frequency_.in(record), step_.in(record)};
    const sar::sample_band band = band_of(record, one);
    const double scale = scale_.in(record, 1);
    const double time = std::lerp(sent_.in(record), received_.in(record), out / both);
    const double time_before = all.times.empty() ? std::numeric_limits<double>::lowest() : all.times.back();

    const bool valid = sar::detail::is_usable(one) && one.reference_range > 0 && one.frequency_step != 0 &&
                       band.count > 0 && is_finite(scale) && scale != 0 && signal_.in<std::int64_t>(record, 1) == 1 &&
                       (!needs_times_ || is_finite(time));
    if (valid && needs_times_ && time < time_before)
      (layout_ / "TxTime").require(false, "goes backwards at vector ", all.times.size());
    all.pulses.push_back(valid ? one : sar::pulse{{}, not_a_number<double>()});
    all.receivers.push_back(valid ? receiver : vec3{});
    all.bands.push_back(valid ? band : sar::sample_band{});
    all.midpoint_ranges.push_back(valid ? length((transmitter + receiver) * 0.5 - scene) : not_a_number<double>());
    all.scales.push_back(valid ? scale : 0);
    all.times.push_back(valid ? time : time_before);
    if (!valid) ++all.invalid;
  }

  [[nodiscard]] vector_field field(const char* name, index_t words, bool required = true) const {
    return {layout_ / name, words, record_bytes_, required};
  }

  xml_element layout_;
  index_t record_bytes_;
  index_t samples_;
  bool needs_times_;
  vector_field transmitter_ = field("TxPos", 3);
  vector_field receiver_ = field("RcvPos", 3);
  vector_field scene_ = field("SRPPos", 3);
  vector_field first_frequency_ = field("SC0", 1);
  vector_field step_ = field("SCSS", 1);
  vector_field low_ = field("FX1", 1, false);
  vector_field high_ = field("FX2", 1, false);
  vector_field scale_ = field("AmpSF", 1, false);
  vector_field signal_ = field("SIGNAL", 1, false);
  vector_field sent_ = field("TxTime", 1, needs_times_);
  vector_field received_ = field("RcvTime", 1, needs_times_);
};

/// A satellite moves while its pulse is away. One antenna midway between the two places is faster to work with, and
/// stands in if no phase would change by a hundredth of a radian within `reach` metres of the scene's reference point.
inline void merge_close_legs(cphd_vectors& all, index_t samples, double reach) {
  for (std::size_t n = 0; n < all.pulses.size(); ++n) {
    const sar::pulse& one = all.pulses[n];
    const vec3 baseline = all.receivers[n] - one.position;
    // The mean of the legs exceeds the midpoint's range r by up to b^2 / 8 r, which changes by under 1.5 b^2 / 8 r^2 a
    // metre.
    const double metres =
        1.5 * dot(baseline, baseline) / (8 * one.reference_range) * std::min(reach / one.reference_range, 1.);
    if (std::abs(4 * pi * sar::detail::carrier_of(one, samples) / sar::speed_of_light * metres) > 0.01) return;
  }
  for (std::size_t n = 0; n < all.pulses.size(); ++n) {
    all.pulses[n].position = (all.pulses[n].position + all.receivers[n]) * 0.5;
    all.pulses[n].reference_range = all.midpoint_ranges[n];
  }
  all.receivers = std::vector<vec3>();
}

}  // namespace aperture::io::detail
