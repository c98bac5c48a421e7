// Compensated Phase History Data, versions 1.0.1 and 1.1.0. Needs pugixml: link `aperture::cphd`.
#pragma once

#include <array>

#include "aperture/core/cpu.hpp"
#include "aperture/io/detail/cphd_scene.hpp"
#include "aperture/io/detail/cphd_vectors.hpp"
#include "aperture/sar/grids.hpp"

namespace aperture::io {

struct cphd_channel {
  std::string name;
  index_t vectors = 0;
  index_t samples = 0;
  /// Such as "VH", or empty.
  std::string polarization;
};

/// Text is as the file has it, with control characters replaced, and empty where it has none.
struct cphd_description {
  std::string version;
  std::string collector;
  std::string collection;
  std::string mode;
  std::string start_time;
  /// "CI2", "CI4" or "CF8".
  std::string format;
  sar::phase_sign sign = sar::phase_sign::negative;
  std::vector<cphd_channel> channels;
};

/// One channel of an open file. It holds every vector's geometry, about 120 bytes each, and reads samples when asked.
/// Positions are Earth-centred. Every member throws `file_error`, naming the file and the field.
class cphd_file {
 public:
  /// `channel` is an identifier; with none it is the file's reference channel. Compressed signal and the TOA domain are
  /// refused.
  explicit cphd_file(std::filesystem::path path, const std::optional<std::string>& channel = std::nullopt)
      : file_(std::move(path)) {
    const detail::cphd_header header = detail::read_cphd_header(file_);
    constexpr index_t longest_xml = index_t{1} << 28;
    file_.require(header.xml.size <= longest_xml, "XML_BLOCK_SIZE is ", header.xml.size, ", but the most is ",
                  longest_xml);
    std::string text = file_.read_text(header.xml.offset, header.xml.size);
    pugi::xml_document document;
    const pugi::xml_parse_result parsed = document.load_buffer_inplace(text.data(), text.size());
    file_.require(static_cast<bool>(parsed), "its XML is damaged at byte ", parsed.offset, ": ", parsed.description());

    const detail::xml_element root(file_, document.document_element());
    describe(root, header.version);
    open_channel(root, header, channel);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return file_.path(); }
  [[nodiscard]] const cphd_description& description() const { return description_; }
  [[nodiscard]] const cphd_channel& channel() const { return description_.channels[channel_]; }
  [[nodiscard]] const image_area& area() const { return area_; }

  /// One for each vector. An invalid vector's has a reference range of NaN, so it is left out of an image.
  [[nodiscard]] std::span<const sar::pulse> pulses() const { return vectors_.pulses; }
  /// Empty unless the two legs differ enough to matter over the image area.
  [[nodiscard]] std::span<const vec3> receivers() const { return vectors_.receivers; }
  [[nodiscard]] std::span<const sar::sample_band> bands() const { return vectors_.bands; }
  /// Those with a parameter that is not finite, no band, no scale, or a `SIGNAL` that is not 1.
  [[nodiscard]] index_t invalid_vectors() const { return vectors_.invalid; }

  /// Whether each point has a dwell of its own, so that its image needs a `sar::stripmap`.
  [[nodiscard]] bool is_stripmap() const { return dwell_.vary(); }

  /// The vectors that light a point of the image area.
  [[nodiscard]] sar::dwell dwell_at(double x, double y) const {
    if (!is_stripmap()) return {0, static_cast<int>(channel().vectors)};
    const double center = dwell_.center(x, y);
    const double half = dwell_.length(x, y) / 2;
    if (!detail::is_finite(center + half) || half < 0) return {};
    const auto first = std::ranges::lower_bound(vectors_.times, center - half);
    const auto end = std::upper_bound(first, vectors_.times.end(), center + half);
    return {static_cast<int>(first - vectors_.times.begin()), static_cast<int>(end - first)};
  }

  /// Fills each row of `samples` with a vector from `first` on, scaled by its `AmpSF`, and returns them with their
  /// geometry. Several threads may call it at once. Throws `argument_error` if the channel has no such vectors.
  template <real T>
  [[nodiscard]] sar::pulse_block<T, host_memory> read(const cpu& where, index_t first,
                                                      host_view<complex<T>> samples) const {
    const index_t count = samples.height();
    detail::require_shape("cphd: the array of samples (samples x pulses)", samples, {channel().samples, count});
    detail::require(first >= 0 && count <= channel().vectors - first, "cphd: ", count, " vectors from ", first,
                    " were asked for, but the channel has ", channel().vectors);
    detail::backend<host_memory>::for_each_row(where, count, samples.width(), [&](index_t row) {
      if (sample_bytes_ == 2) read_vector<std::int8_t>(first + row, samples.row(row));
      if (sample_bytes_ == 4) read_vector<std::int16_t>(first + row, samples.row(row));
      if (sample_bytes_ == 8) read_vector<float>(first + row, samples.row(row));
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
  using xml = detail::xml_element;

  static xml parameters_of(const xml& root, const std::string& channel) {
    for (const xml& one : (root / "Channel").all("Parameters")) {
      if ((one / "Identifier").optional_text() == channel) return one;
    }
    return root / "Channel" / "no parameters";
  }

  void describe(const xml& root, const std::string& version) {
    const xml domain = root / "Global" / "DomainType";
    domain.require(domain.text() == "FX", "is ", domain.text(), ", but only the FX domain can be read");
    const xml compression = root / "Data" / "SignalCompressionID";
    compression.require(!compression, "is '", compression.optional_text(), "', but compressed signal cannot be read");
    const xml format = root / "Data" / "SignalArrayFormat";
    sample_bytes_ = format.text() == "CI2" ? 2 : format.text() == "CI4" ? 4 : 8;
    format.require(sample_bytes_ < 8 || format.text() == "CF8", "is '", format.text(),
                   "', but must be CI2, CI4 or CF8");
    const xml sign = root / "Global" / "SGN";
    sign.require(std::abs(sign.number()) == 1, "is ", sign.text(), ", but must be -1 or +1");

    const xml identity = root / "CollectionID";
    description_ = {version,
                    (identity / "CollectorName").optional_text(),
                    (identity / "CoreName").optional_text(),
                    (identity / "RadarMode" / "ModeType").optional_text(),
                    (root / "Global" / "Timeline" / "CollectionStart").optional_text(),
                    format.text(),
                    sign.number() > 0 ? sar::phase_sign::positive : sar::phase_sign::negative,
                    {}};
    const std::vector<xml> channels = (root / "Data").all("Channel");
    constexpr std::size_t most_channels = 1024;
    (root / "Data")
        .require(!channels.empty() && channels.size() <= most_channels, "has ", channels.size(),
                 " channels, but must have from 1 to ", most_channels);
    for (const xml& one : channels) {
      const std::string name = (one / "Identifier").text();
      const xml pair = parameters_of(root, name) / "Polarization";
      description_.channels.push_back({name, (one / "NumVectors").count(), (one / "NumSamples").count(),
                                       (pair / "TxPol").optional_text() + (pair / "RcvPol").optional_text()});
    }
  }

  void choose_channel(const xml& reference, const std::optional<std::string>& wanted) {
    const auto& channels = description_.channels;
    const std::string name = wanted.value_or(reference ? reference.text() : channels[0].name);
    channel_ = static_cast<std::size_t>(std::ranges::find(channels, name, &cphd_channel::name) - channels.begin());
    if (channel_ < channels.size()) return;
    std::string names;
    for (const cphd_channel& one : channels) names += (names.empty() ? "'" : ", '") + one.name + "'";
    file_.require(false, wanted ? "has no channel '" : "Channel/RefChId names no channel: '", name, "'; it has ",
                  names);
  }

  /// The place in the file of an array with a row for each vector.
  index_t locate(const xml& offset, const char* row_field, index_t items, index_t item_bytes, detail::file_block block,
                 const char* block_name) const {
    const index_t room = block.size - offset.count();
    offset.require(room >= 0 && channel().vectors <= room / item_bytes / items, "is ", offset.count(),
                   ", NumVectors is ", channel().vectors, " and ", row_field, " is ", items, ", but ", block_name,
                   " is only ", block.size);
    return block.offset + offset.count();
  }

  void open_channel(const xml& root, const detail::cphd_header& header, const std::optional<std::string>& wanted) {
    choose_channel(root / "Channel" / "RefChId", wanted);
    const xml data = (root / "Data").all("Channel")[channel_];
    const auto count_up_to = [](const xml& field, index_t most) {
      field.require(field.count() >= 1 && field.count() <= most, "is ", field.count(), ", but must be from 1 to ",
                    most);
      return field.count();
    };
    const index_t vectors = count_up_to(data / "NumVectors", INT32_MAX);
    const index_t samples = count_up_to(data / "NumSamples", sar::detail::most_bins);
    const index_t record_bytes = count_up_to(root / "Data" / "NumBytesPVP", 1 << 20);
    signal_offset_ = locate(data / "SignalArrayByteOffset", "NumSamples", samples, sample_bytes_, header.signal,
                            "SIGNAL_BLOCK_SIZE");
    const index_t records =
        locate(data / "PVPArrayByteOffset", "NumBytesPVP", record_bytes, 1, header.vectors, "PVP_BLOCK_SIZE");

    const xml parameters = parameters_of(root, channel().name);
    area_ = detail::read_image_area(root / "SceneCoordinates", parameters);
    dwell_ = detail::read_dwell_times(root / "Dwell", parameters);
    vectors_ = detail::vector_reader(root / "PVP", record_bytes, samples, dwell_.vary()).read(file_, records, vectors);
    detail::merge_close_legs(vectors_, samples, length(area_.high - area_.low));
  }

  template <class Stored, real T>
  void read_vector(index_t vector, complex<T>* to) const {
    constexpr index_t at_once = 8192;
    std::array<std::byte, at_once * 2 * sizeof(Stored)> bytes;
    const index_t count = channel().samples;
    const auto scale = static_cast<T>(vectors_.scales[static_cast<std::size_t>(vector)]);
    for (index_t first = 0; first < count; first += at_once) {
      const index_t now = std::min(at_once, count - first);
      file_.read(signal_offset_ + (vector * count + first) * sample_bytes_, now * sample_bytes_, bytes.data());
      const auto part = [&](index_t which) {
        return scale * static_cast<T>(detail::from_big_endian<Stored>(bytes.data() + which * index_t{sizeof(Stored)}));
      };
      for (index_t k = 0; k < now; ++k) to[first + k] = {part(2 * k), part(2 * k + 1)};
    }
  }

  detail::input_file file_;
  cphd_description description_;
  std::size_t channel_ = 0;
  index_t sample_bytes_ = 0;
  index_t signal_offset_ = 0;
  image_area area_;
  detail::dwell_times dwell_;
  detail::cphd_vectors vectors_;
};

}  // namespace aperture::io
