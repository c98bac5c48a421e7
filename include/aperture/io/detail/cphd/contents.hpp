// One channel of an open CPHD file. It keeps only a time for each vector, and reads the rest when asked.
#pragma once

#include <algorithm>

#include "aperture/io/cphd_description.hpp"
#include "aperture/io/detail/cphd/dwell.hpp"
#include "aperture/io/detail/cphd/scene.hpp"

namespace aperture::io::detail {

class cphd_contents {
 public:
  cphd_contents(std::filesystem::path path, const std::optional<std::string>& wanted) : file(std::move(path)) {
    const cphd_header header = read_cphd_header(file);
    constexpr index_t longest_xml = index_t{1} << 28;
    file.require(header.xml.size <= longest_xml, "XML_BLOCK_SIZE is ", header.xml.size, ", but the most is ",
                 longest_xml);
    std::string text = file.read_text(header.xml.offset, header.xml.size);
    pugi::xml_document document;
    const pugi::xml_parse_result parsed = document.load_buffer_inplace(text.data(), text.size());
    file.require(static_cast<bool>(parsed), "its XML is damaged at byte ", parsed.offset, ": ", parsed.description());

    const xml_element root(file, document.document_element());
    describe(root, header.version);
    open_channel(root, header, wanted);
  }

  [[nodiscard]] const cphd_channel& channel() const { return description.channels[chosen]; }

  void require_vectors(index_t first, index_t count) const {
    require(first >= 0 && count >= 0 && count <= channel().vectors - first, "cphd: ", count, " vectors from ", first,
            " were asked for, but the channel has ", channel().vectors);
  }

  [[nodiscard]] sar::pulse_geometry geometry(index_t first, index_t count, bool remove_troposphere) const {
    require_vectors(first, count);
    sar::pulse_geometry all;
    vectors_->read(file, first, count, [&](cphd_vector one) {
      if (legs_merge_)
        one.pulse.position = (one.pulse.position + one.receiver) * 0.5, one.pulse.reference_range = one.midpoint_range;
      if (remove_troposphere) one.pulse.reference_range -= sar::speed_of_light * one.troposphere / 2;
      const bool valid = is_valid(one);
      all.pulses.push_back(valid ? one.pulse : sar::pulse{{}, not_a_number<double>()});
      if (!legs_merge_) all.receivers.push_back(valid ? one.receiver : vec3{});
      all.bands.push_back(valid ? one.band : sar::sample_band{});
      all.scales.push_back(valid ? one.scale : 0);
    });
    return all;
  }

  void read_signal(const cpu& where, index_t first, index_t count, std::byte* to) const {
    require_vectors(first, count);
    const index_t each = channel().samples * sample_bytes;
    file.read(where, signal_offset + first * each, count * each, to);
  }

  /// The vectors within the file's own dwell for a point. If it gives none, they are all.
  [[nodiscard]] sar::dwell stated_dwell(double x, double y) const {
    const auto count = static_cast<int>(channel().vectors);
    return times.empty() || !dwells.are_stated() ? sar::dwell{0, count}
                                                 : sar::detail::dwell_during(dwells(x, y), times.data(), count);
  }

  input_file file;
  cphd_description description;
  std::size_t chosen = 0;
  index_t sample_bytes = 0;
  index_t signal_offset = 0;
  image_area area;
  dwell_times dwells;
  /// At which each pulse reached the scene; an invalid one repeats the one before. It is empty unless they are in
  /// order.
  std::vector<double> times;
  index_t invalid = 0;
  bool is_stripmap = false;

 private:
  using xml = xml_element;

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
    sample_bytes = format.text() == "CI2" ? 2 : format.text() == "CI4" ? 4 : 8;
    format.require(sample_bytes < 8 || format.text() == "CF8", "is '", format.text(), "', but must be CI2, CI4 or CF8");
    const xml sign = root / "Global" / "SGN";
    sign.require(std::abs(sign.number()) == 1, "is ", sign.text(), ", but must be -1 or +1");

    const xml identity = root / "CollectionID";
    description = {version,
                   (identity / "CollectorName").optional_text(),
                   (identity / "CoreName").optional_text(),
                   (identity / "RadarMode" / "ModeType").optional_text(),
                   (root / "Global" / "Timeline" / "CollectionStart").optional_text(),
                   format.text(),
                   sign.number() > 0 ? sar::phase_sign::positive : sar::phase_sign::negative,
                   {}};
    description.classification = (identity / "Classification").optional_text();
    if ((identity / "CollectType").optional_text() == "BISTATIC") {
      const std::string name = (identity / "IlluminatorName").optional_text();
      description.illuminator = name.empty() ? "UNKNOWN" : name;
    }
    const std::vector<xml> channels = (root / "Data").all("Channel");
    constexpr std::size_t most_channels = 1024;
    (root / "Data")
        .require(!channels.empty() && channels.size() <= most_channels, "has ", channels.size(),
                 " channels, but must have from 1 to ", most_channels);
    for (const xml& one : channels) {
      const std::string name = (one / "Identifier").text();
      const xml pair = parameters_of(root, name) / "Polarization";
      description.channels.push_back({name, (one / "NumVectors").count(), (one / "NumSamples").count(),
                                      (pair / "TxPol").optional_text() + (pair / "RcvPol").optional_text()});
    }
  }

  void choose_channel(const xml& reference, const std::optional<std::string>& wanted) {
    const auto& channels = description.channels;
    const std::string name = wanted.value_or(reference ? reference.text() : channels[0].name);
    chosen = static_cast<std::size_t>(std::ranges::find(channels, name, &cphd_channel::name) - channels.begin());
    if (chosen < channels.size()) return;
    std::string names;
    for (const cphd_channel& one : channels) names += (names.empty() ? "'" : ", '") + one.name + "'";
    file.require(false, wanted ? "has no channel '" : "Channel/RefChId names no channel: '", name, "'; it has ", names);
  }

  /// The place in the file of an array with a row for each vector.
  index_t locate(const xml& offset, const char* row_field, index_t items, index_t item_bytes, file_block block,
                 const char* block_name) const {
    const index_t room = block.size - offset.count();
    offset.require(room >= 0 && channel().vectors <= room / item_bytes / items, "is ", offset.count(),
                   ", NumVectors is ", channel().vectors, " and ", row_field, " is ", items, ", but ", block_name,
                   " is only ", block.size);
    return block.offset + offset.count();
  }

  void open_channel(const xml& root, const cphd_header& header, const std::optional<std::string>& wanted) {
    choose_channel(root / "Channel" / "RefChId", wanted);
    const xml data = (root / "Data").all("Channel")[chosen];
    const auto count_up_to = [](const xml& field, index_t most) {
      field.require(field.count() >= 1 && field.count() <= most, "is ", field.count(), ", but must be from 1 to ",
                    most);
      return field.count();
    };
    const index_t vectors = count_up_to(data / "NumVectors", INT32_MAX);
    const index_t samples = count_up_to(data / "NumSamples", sar::detail::most_bins);
    const index_t record_bytes = count_up_to(root / "Data" / "NumBytesPVP", 1 << 20);
    signal_offset =
        locate(data / "SignalArrayByteOffset", "NumSamples", samples, sample_bytes, header.signal, "SIGNAL_BLOCK_SIZE");
    const index_t records =
        locate(data / "PVPArrayByteOffset", "NumBytesPVP", record_bytes, 1, header.vectors, "PVP_BLOCK_SIZE");

    const xml parameters = parameters_of(root, channel().name);
    area = read_image_area(root / "SceneCoordinates", parameters, description.area_note);
    dwells = dwell_times(root, parameters, file, header.support);
    vectors_.emplace(root / "PVP", records, record_bytes, samples);
    times.reserve(static_cast<std::size_t>(vectors));
    survey_vectors(root / "PVP" / "TxTime");
  }

  [[nodiscard]] bool is_valid(const cphd_vector& one) const {
    return one.is_valid && (!is_stripmap || is_finite(one.time));
  }

  void survey_vectors(const xml& time_field) {
    index_t untimed = 0;
    std::optional<std::size_t> goes_backwards;
    sar::time_span whole{HUGE_VAL, -HUGE_VAL};
    vectors_->read(file, 0, channel().vectors, [&](const cphd_vector& one) {
      const bool timed = one.is_valid && is_finite(one.time);
      const double before = times.empty() ? std::numeric_limits<double>::lowest() : times.back();
      if (timed && one.time < before && !goes_backwards) goes_backwards = times.size();
      times.push_back(timed ? one.time : before);
      if (timed) whole = {std::min(whole.first, one.time), std::max(whole.last, one.time)};
      (one.is_valid ? untimed : invalid) += timed ? 0 : 1;
      if (!one.is_valid) return;
      legs_merge_ = legs_merge_ && one.legs_are_close(channel().samples, length(area.high - area.low));
      description.troposphere += one.troposphere;
    });
    description.troposphere /= static_cast<double>(std::max<index_t>(channel().vectors - invalid, 1));

    const bool has_times = whole.first <= whole.last;
    const bool dwells_move = dwells.movement(area, {-HUGE_VAL, HUGE_VAL}) > 1e-4;
    time_field.require(has_times || untimed == 0 || !dwells_move, "or RcvTime is missing, but the dwells need both");
    is_stripmap = has_times && (goes_backwards ? dwells_move : dwells_differ(whole));
    if (is_stripmap) time_field.require(!goes_backwards, "goes backwards at vector ", goes_backwards.value_or(0));
    if (is_stripmap) invalid += untimed;
    if (!has_times || goes_backwards) times = {};
  }

  /// Dwells that move by less than a pulse are constant. So are those that move by under 2% and hold nearly every
  /// pulse.
  [[nodiscard]] bool dwells_differ(sar::time_span whole) const {
    const double duration = whole.last - whole.first;
    const double movement = dwells.movement(area, whole);
    const sar::time_span middle = dwells((area.low.x + area.high.x) / 2, (area.low.y + area.high.y) / 2);
    const bool holds_most = std::min(middle.last, whole.last) - std::max(middle.first, whole.first) >= 0.9 * duration;
    return movement > duration * std::max(holds_most ? 0.02 : 0, 1 / static_cast<double>(channel().vectors));
  }

  std::optional<vector_reader> vectors_;
  bool legs_merge_ = true;
};

}  // namespace aperture::io::detail
