// A SICD's XML. Version 1.3.0 is the one that most readers know, but a bistatic image needs 1.4.0.
#pragma once

#include "aperture/io/cphd_description.hpp"
#include "aperture/io/detail/sicd/grid.hpp"
#include "aperture/io/detail/sicd/nitf.hpp"
#include "aperture/sar/job_options.hpp"

namespace aperture::io::detail {

class sicd_metadata {
 public:
  sicd_metadata(cphd_description about, const std::string& polarization, const sar::collection& data,
                const sar::plane& pixels)
      : about_(std::move(about)),
        grid_(with_times(data), pixels),
        tracks_(platforms::of(data, grid_.scene)),
        sign_(data.sign),
        is_stripmap_(static_cast<bool>(data.dwell_at)),
        collected_(parse_time(about_.start_time)) {
    for (const std::string_view sent : {"V", "H", "X", "Y", "S", "E", "RHC", "LHC"}) {
      const std::string received = polarization.starts_with(sent) ? polarization.substr(sent.size()) : "";
      if (received.size() == 1 || received == "RHC" || received == "LHC") polarization_ = message(sent, ':', received);
    }
    for (const index_t which : sar::detail::even_sample(data.pulses, 257)) {
      const sar::pulse_geometry block = data.geometry(which, 1);
      const sar::pulse& one = block.pulses[0];
      if (!sar::detail::is_usable(one)) continue;
      const sar::sample_band band = block.bands.empty() ? sar::sample_band{0, data.samples_per_pulse} : block.bands[0];
      for (const index_t sample : {band.first, band.first + band.count - 1})
        spans_.include({one.first_frequency + static_cast<double>(sample) * one.frequency_step,
                        std::max(data.times[static_cast<std::size_t>(which)], 0.), 0});
    }
    if (about_.classification.empty()) about_.classification = "UNCLASSIFIED";
  }

  [[nodiscard]] nitf_facts facts() const {
    const extent size = grid_.pixels.size;
    const auto corner = [&](index_t column, index_t row) { return to_geodetic(grid_.pixels.position(column, row)); };
    return {
        about_.collection,
        about_.collector,
        about_.classification,
        collected_,
        created_,
        {corner(0, 0), corner(size.width - 1, 0), corner(size.width - 1, size.height - 1), corner(0, size.height - 1)},
        is_bistatic() ? "1.4.0" : "1.3.0",
        is_bistatic() ? "2023-10-26T00:00:00Z" : "2021-11-30T00:00:00Z"};
  }

  [[nodiscard]] std::string xml(const sar::job_options& options, const sar::job_report& report,
                                bool autofocused) const {
    pugi::xml_document document;
    xml_writer root = xml_writer(document).open("SICD").with("xmlns", "urn:SICD:" + facts().version);
    write_collection(root.open("CollectionInfo"));
    root.open("ImageCreation")
        .add("Application", "aperture")
        .add("DateTime", time_text(created_, "%Y-%m-%dT%H:%M:%SZ"));
    write_image(root.open("ImageData"));
    write_places(root.open("GeoData"));

    xml_writer grid = root.open("Grid").add("ImagePlane", grid_.is_level() ? "GROUND" : "OTHER").add("Type", "PLANE");
    grid.add("TimeCOAPoly", grid_.center_time, 2, grid_.time_order);
    grid_.rows.write(grid.open("Row"), options.range_window, sign_);
    const bool has_ends =
        is_stripmap_ || report.aperture == sar::aperture_shape::even || report.aperture == sar::aperture_shape::uneven;
    grid_.columns.write(grid.open("Col"),
                        options.pulse_window.value_or(has_ends ? window{} : window{window_shape::none}), sign_);

    root.open("Timeline").add("CollectStart", about_.start_time).add("CollectDuration", highest().y);
    write_positions(root.open("Position"));
    write_radar(root.open("RadarCollection"));
    write_processing(root.open("ImageFormation"), options, report, autofocused);
    write_center_of_aperture(root.open("SCPCOA"), tracks_, grid_.center_time(0, 0), grid_.scene, is_bistatic());
    std::ostringstream text;
    document.save(text, " ");
    return text.str();
  }

 private:
  static const sar::collection& with_times(const sar::collection& data) {
    require(std::ssize(data.times) == data.pulses,
            "SICD: it needs the time of each pulse, in order, as TxTime and RcvTime give it");
    return data;
  }

  static std::time_t parse_time(const std::string& text) {
    std::tm parts{};
    require(::strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts) != nullptr,
            "SICD: it needs the collection's start, but that is '", text, "'");
    return ::timegm(&parts);
  }

  [[nodiscard]] bool is_bistatic() const { return !about_.illuminator.empty(); }
  [[nodiscard]] vec3 lowest() const { return spans_.middle() - spans_.half_size(); }
  [[nodiscard]] vec3 highest() const { return spans_.middle() + spans_.half_size(); }

  void write_collection(xml_writer to) const {
    to.add("CollectorName", about_.collector);
    if (is_bistatic()) to.add("IlluminatorName", about_.illuminator);
    to.add("CoreName", about_.collection).add("CollectType", is_bistatic() ? "BISTATIC" : "MONOSTATIC");
    const bool is_known = about_.mode == "SPOTLIGHT" || about_.mode == "STRIPMAP" || about_.mode == "DYNAMIC STRIPMAP";
    to.open("RadarMode").add("ModeType", is_known ? about_.mode : is_stripmap_ ? "STRIPMAP" : "SPOTLIGHT");
    to.add("Classification", about_.classification);
  }

  void write_image(xml_writer to) const {
    const extent size = grid_.pixels.size;
    to.add("PixelType", "RE32F_IM32F").add_count("NumRows", size.height).add_count("NumCols", size.width);
    to.add_count("FirstRow", 0).add_count("FirstCol", 0);
    to.open("FullImage").add_count("NumRows", size.height).add_count("NumCols", size.width);
    to.open("SCPPixel").add_count("Row", size.height / 2).add_count("Col", size.width / 2);
  }

  void write_places(xml_writer to) const {
    const geodetic scene = to_geodetic(grid_.scene);
    to.add("EarthModel", "WGS_84")
        .open("SCP")
        .add("ECF", grid_.scene)
        .open("LLH")
        .add("Lat", scene.latitude)
        .add("Lon", scene.longitude)
        .add("HAE", scene.height);
    xml_writer corners = to.open("ImageCorners");
    constexpr const char* names[] = {"1:FRFC", "2:FRLC", "3:LRLC", "4:LRFC"};
    const nitf_facts known = facts();
    for (std::size_t i = 0; const geodetic& corner : known.corners)
      corners.open("ICP").with("index", names[i++]).add("Lat", corner.latitude).add("Lon", corner.longitude);
  }

  void write_positions(xml_writer to) const {
    tracks_.reference.write(to.open("ARPPoly"));
    if (!is_bistatic()) return;
    trajectory({{1, grid_.scene}}).write(to.open("GRPPoly"));
    tracks_.transmitter.write(to.open("TxAPCPoly"));
    tracks_.receiver.write(to.open("RcvAPC").with("size", "1").open("RcvAPCPoly").with("index", "1"));
  }

  void write_radar(xml_writer to) const {
    to.open("TxFrequency").add("Min", lowest().x).add("Max", highest().x);
    to.add("TxPolarization", polarization_.substr(0, polarization_.find(':')));
    xml_writer channel = to.open("RcvChannels").with("size", "1").open("ChanParameters").with("index", "1");
    channel.add("TxRcvPolarization", polarization_);
    if (is_bistatic()) channel.add_count("RcvAPCIndex", 1);
  }

  void write_processing(xml_writer to, const sar::job_options& options, const sar::job_report& report,
                        bool autofocused) const {
    to.open("RcvChanProc").add_count("NumChanProc", 1).add_count("ChanIndex", 1);
    to.add("TxRcvPolarizationProc", polarization_)
        .add("TStartProc", std::max(lowest().y, 0.))
        .add("TEndProc", highest().y);
    to.open("TxFrequencyProc").add("MinProc", lowest().x).add("MaxProc", highest().x);
    to.add("ImageFormAlgo", "OTHER").add("STBeamComp", "NO").add("ImageBeamComp", "NO");
    to.add("AzAutofocus", autofocused ? "GLOBAL" : "NO").add("RgAutofocus", "NO");
    xml_writer step = to.open("Processing").add("Type", "backprojection").add("Applied", "true");
    step.add_parameter("scale", options.scale == sar::image_scale::area ? "area" : "point");
    for (int i = 0; i <= sar::polynomial::degree; ++i) {
      std::string terms;
      for (const double term : report.carrier.terms[i]) terms += (terms.empty() ? "" : " ") + exact_text(term);
      step.add_parameter(message("carrier_", i), terms);
    }
  }

  cphd_description about_;
  sicd_grid grid_;
  platforms tracks_;
  sar::phase_sign sign_;
  bool is_stripmap_;
  std::time_t collected_;
  std::time_t created_ = std::time(nullptr);
  std::string polarization_ = "UNKNOWN";
  sar::detail::coordinate_limits spans_;  // of frequency as x, and time as y
};

}  // namespace aperture::io::detail
