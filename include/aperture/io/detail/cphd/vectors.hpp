// A CPHD channel's per-vector parameters, as pulses.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "aperture/core/detail/math.hpp"
#include "aperture/io/detail/cphd/header.hpp"
#include "aperture/sar/collection.hpp"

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

/// One parameter's place in each vector's record, and its `Format`.
class vector_field {
 public:
  /// A file that states no format has the standard's, `usual`.
  vector_field(const xml_element& element, index_t words, index_t record_bytes, bool required,
               const char* usual = "F8") {
    if (!element && !required) return;
    // A format such as "X=F8;Y=F8;Z=F8;" names each part. They follow each other with no gap.
    const xml_element format = element / "Format";
    const std::string text = format.optional_text().empty() ? usual : format.optional_text();
    const std::string_view first = trimmed(std::string_view(text).substr(0, text.find(';')).substr(text.find('=') + 1));
    kind_ = first.empty() ? '?' : first[0];
    bytes_ = first.size() == 2 ? first[1] - '0' : 0;
    format.require((kind_ == 'F' ? bytes_ >= 4 : kind_ == 'I' || kind_ == 'U') && bytes_ <= 8 &&
                       std::has_single_bit(static_cast<unsigned>(bytes_)),
                   "is '", text, "', which is no format for a number");
    for (std::size_t part = text.find('='); part != std::string::npos; part = text.find('=', part + 1))
      format.require(trimmed(std::string_view(text).substr(part + 1)).starts_with(first), "is '", text,
                     "', but its parts must all be alike");

    const index_t word = (element / "Offset").count();
    const index_t size = (element / "Size").count();
    element.require(size >= divide_up(words * bytes_, 8) && size <= words, "has a Size of ", size, " words, but needs ",
                    words);
    element.require(word + size <= record_bytes / 8, "has an Offset of ", word, " words, which is beyond the ",
                    record_bytes, " bytes of Data/NumBytesPVP");
    offset_ = 8 * word;
  }

  explicit operator bool() const { return offset_ >= 0; }

  [[nodiscard]] double in(const std::byte* record, double if_absent = 0) const {
    if (!*this) return if_absent;
    const std::byte* bytes = record + offset_;
    if (kind_ == 'F') return bytes_ == 8 ? from_big_endian<double>(bytes) : from_big_endian<float>(bytes);
    std::uint64_t bits = kind_ == 'I' && bytes[0] >= std::byte{128} ? UINT64_MAX : 0;
    for (int i = 0; i < bytes_; ++i) bits = bits << 8U | std::to_integer<std::uint64_t>(bytes[i]);
    return kind_ == 'I' ? static_cast<double>(static_cast<std::int64_t>(bits)) : static_cast<double>(bits);
  }

  [[nodiscard]] vec3 position_in(const std::byte* record) const {
    return {in(record), in(record + bytes_), in(record + 2 * bytes_)};
  }

 private:
  index_t offset_ = -1;
  char kind_ = 'F';
  index_t bytes_ = 8;
};

/// One vector's parameters. The pulse has both legs.
struct cphd_vector {
  sar::pulse pulse;
  vec3 receiver;
  sar::sample_band band;
  double scale;
  double midpoint_range;  // from between the two antennas to the scene's reference point
  double time;            // at which the pulse reached the scene; NaN if the file does not say
  double troposphere;     // its two-way delay, in seconds
  bool is_valid;

  /// A satellite moves while its pulse is away. One antenna midway between the two places is faster to work with, and
  /// may stand in if no phase would change by a hundredth of a radian within `reach` metres of the reference point.
  [[nodiscard]] bool legs_are_close(index_t samples, double reach) const {
    const vec3 baseline = receiver - pulse.position;
    // The mean of the legs exceeds the midpoint's range r by up to b^2 / 8 r, which changes by under 1.5 b^2 / 8 r^2 a
    // metre.
    const double metres =
        1.5 * dot(baseline, baseline) / (8 * pulse.reference_range) * std::min(reach / pulse.reference_range, 1.);
    return std::abs(4 * pi * sar::detail::carrier_of(pulse, samples) / sar::speed_of_light * metres) <= 0.01;
  }
};

class vector_reader {
 public:
  /// The records start at `offset` in the file.
  vector_reader(const xml_element& layout, index_t offset, index_t record_bytes, index_t samples)
      : offset_(offset),
        record_bytes_(record_bytes),
        samples_(samples),
        transmitter_(layout / "TxPos", 3, record_bytes, true),
        receiver_(layout / "RcvPos", 3, record_bytes, true),
        scene_(layout / "SRPPos", 3, record_bytes, true),
        first_frequency_(layout / "SC0", 1, record_bytes, true),
        step_(layout / "SCSS", 1, record_bytes, true),
        low_(layout / "FX1", 1, record_bytes, false),
        high_(layout / "FX2", 1, record_bytes, false),
        nearest_(layout / "TOA1", 1, record_bytes, false),
        farthest_(layout / "TOA2", 1, record_bytes, false),
        troposphere_(layout / "TDTropoSRP", 1, record_bytes, false),
        scale_(layout / "AmpSF", 1, record_bytes, false),
        signal_(layout / "SIGNAL", 1, record_bytes, false, "I8"),
        sent_(layout / "TxTime", 1, record_bytes, false),
        received_(layout / "RcvTime", 1, record_bytes, false) {}

  void read(const input_file& file, index_t first, index_t count, function_ref<void(const cphd_vector&)> take) const {
    const index_t at_once = std::min(count, divide_up(index_t{1} << 18, record_bytes_));
    std::vector<std::byte> records(static_cast<std::size_t>(at_once * record_bytes_));
    for (index_t n = 0; n < count; ++n) {
      if (n % at_once == 0)
        file.read(offset_ + (first + n) * record_bytes_, std::min(at_once, count - n) * record_bytes_, records.data());
      take(parse(records.data() + n % at_once * record_bytes_));
    }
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

  [[nodiscard]] cphd_vector parse(const std::byte* record) const {
    const auto finite_or_0 = [](double value) { return is_finite(value) ? value : 0; };
    const vec3 transmitter = transmitter_.position_in(record);
    const vec3 receiver = receiver_.position_in(record);
    const vec3 scene = scene_.position_in(record);
    const double out = length(transmitter - scene);
    const double both = out + length(receiver - scene);
    // The profile is centred on the swath that was saved.
    const double swath_middle = nearest_ && farthest_ ? finite_or_0(nearest_.in(record) + farthest_.in(record)) / 2 : 0;
    const sar::pulse one{transmitter, both / 2, first_frequency_.in(record), step_.in(record),
                         sar::speed_of_light * swath_middle / 2};
    const sar::sample_band band = band_of(record, one);
    const double scale = scale_.in(record, 1);
    return {.pulse = one,
            .receiver = receiver,
            .band = band,
            .scale = scale,
            .midpoint_range = length((transmitter + receiver) * 0.5 - scene),
            .time = sent_ && received_ ? std::lerp(sent_.in(record), received_.in(record), out / both)
                                       : not_a_number<double>(),
            .troposphere = finite_or_0(troposphere_.in(record)),
            .is_valid = sar::detail::is_usable(one) && one.reference_range > 0 && one.frequency_step != 0 &&
                        band.count > 0 && is_finite(scale) && scale != 0 && signal_.in(record, 1) == 1};
  }

  index_t offset_;
  index_t record_bytes_;
  index_t samples_;
  vector_field transmitter_;
  vector_field receiver_;
  vector_field scene_;
  vector_field first_frequency_;
  vector_field step_;
  vector_field low_;
  vector_field high_;
  vector_field nearest_;
  vector_field farthest_;
  vector_field troposphere_;
  vector_field scale_;
  vector_field signal_;
  vector_field sent_;
  vector_field received_;
};

}  // namespace aperture::io::detail
