#include "examples/support/codecs/tiff_tags.hpp"

#include <cstring>
#include <nlohmann/json.hpp>
#include <span>

#include "examples/support/codecs/codecs.hpp"
#include "examples/support/program.hpp"

namespace support {
namespace {

constexpr ttag_t pixel_scale_tag = 33550;
constexpr ttag_t metamorph_planes_tag = 33629;
constexpr ttag_t tie_points_tag = 33922;
constexpr ttag_t matrix_tag = 34264;
constexpr ttag_t keys_tag = 34735;
constexpr ttag_t key_numbers_tag = 34736;
constexpr ttag_t key_text_tag = 34737;
constexpr ttag_t no_data_tag = 42113;
constexpr ttag_t rational_polynomials_tag = 50844;

/// Empty if the page lacks the tag, or has it with another type. How libtiff hands it over depends on who declared it.
template <class Value>
std::span<const Value> values_of(const tiff_session& session, ttag_t tag, TIFFDataType type) {
  const TIFFField* field = TIFFFindField(session.get(), tag, type);
  if (field == nullptr) return {};
  const Value* values = nullptr;
  std::uint32_t long_count = 0;
  std::uint16_t short_count = 0;
  if (TIFFFieldPassCount(field) == 0) {
    if (type != TIFF_ASCII || TIFFGetField(session.get(), tag, &values) == 0) return {};
    return {values, std::strlen(reinterpret_cast<const char*>(values))};
  }
  const int found = TIFFFieldReadCount(field) == TIFF_VARIABLE2
                        ? TIFFGetField(session.get(), tag, &long_count, &values)
                        : TIFFGetField(session.get(), tag, &short_count, &values);
  if (found == 0 || values == nullptr) return {};
  return {values, long_count + short_count};
}

std::string text_of(const tiff_session& session, ttag_t tag) {
  const auto letters = values_of<char>(session, tag, TIFF_ASCII);
  return {letters.begin(), std::ranges::find(letters, '\0')};
}

georeference place_of(const tiff_session& session) {
  const auto numbers = [&](ttag_t tag) {
    const auto values = values_of<double>(session, tag, TIFF_DOUBLE);
    return std::vector(values.begin(), values.end());
  };
  const auto keys = values_of<std::uint16_t>(session, keys_tag, TIFF_SHORT);
  return {numbers(pixel_scale_tag),   numbers(tie_points_tag),  numbers(matrix_tag),
          {keys.begin(), keys.end()}, numbers(key_numbers_tag), text_of(session, key_text_tag)};
}

band_layout bands_of(const tiff_session& session, int channels) {
  const auto photometric = session.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  band_layout bands{photometric > PHOTOMETRIC_MINISBLACK && channels >= 3 ? 3 : 1};
  const auto roles = values_of<std::uint16_t>(session, TIFFTAG_EXTRASAMPLES, TIFF_SHORT);
  for (std::size_t i = 0; std::ssize(bands.extras) < channels - bands.colours; ++i) {
    const bool is_named = i < roles.size() && roles[i] <= EXTRASAMPLE_UNASSALPHA;
    bands.extras.push_back(is_named ? static_cast<band_role>(roles[i]) : band_role::data);
  }
  return bands;
}

/// libtiff writes only the tags that it has been told of, and forgets them with each page.
void declare(const tiff_session& session, ttag_t tag, TIFFDataType type) {
  static std::string name = "GeoTIFF";
  const auto has_count = static_cast<unsigned char>(type != TIFF_ASCII);
  const TIFFFieldInfo field{tag, TIFF_VARIABLE, TIFF_VARIABLE, type, FIELD_CUSTOM, 1, has_count, name.data()};
  session.check(TIFFMergeFieldInfo(session.get(), &field, 1) == 0);
}

template <class Values>
void write_tag(const tiff_session& session, ttag_t tag, TIFFDataType type, const Values& values) {
  if (values.empty()) return;
  declare(session, tag, type);
  session.check(type == TIFF_ASCII
                    ? TIFFSetField(session.get(), tag, values.data()) != 0
                    : TIFFSetField(session.get(), tag, static_cast<int>(values.size()), values.data()) != 0);
}

}  // namespace

std::optional<double> no_data_of(const tiff_session& session) {
  const std::string text = text_of(session, no_data_tag);
  if (text.empty()) return std::nullopt;
  double value = 0;
  const std::size_t start = std::min(text.find_first_not_of(" +"), text.size());
  const auto [stop, failure] = std::from_chars(text.data() + start, text.data() + text.size(), value);
  require_of(session.path(), failure == std::errc{} && (*stop == '\0' || *stop == ' '), "its no-data value '", text,
             "' is not a number");
  return value;
}

void read_annotations(const tiff_session& session, raster& image) {
  annotations& stored = image.stored();
  stored.bands = bands_of(session, image.shape().channels);
  const auto profile = values_of<char>(session, TIFFTAG_ICCPROFILE, TIFF_UNDEFINED);
  stored.icc_profile.assign(profile.begin(), profile.end());
  // A palette's value is that of an entry, which is gone.
  if (session.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC) != PHOTOMETRIC_PALETTE) {
    stored.no_data = no_data_of(session);
  } else if (no_data_of(session)) {
    warn(session.path().string() + ": the palette's no-data entry is taken as a colour");
  }
  stored.place = place_of(session);
  if (!stored.place.empty() && session.field<std::uint16_t>(TIFFTAG_ORIENTATION) != ORIENTATION_TOPLEFT) {
    warn(session.path().string() + " is turned upright, which loses its place on the map");
    stored.place = {};
  }
  if (!values_of<double>(session, rational_polynomials_tag, TIFF_DOUBLE).empty())
    warn(session.path().string() + ": its sensor model (RPC) is not kept");
}

void write_annotations(const tiff_session& session, const raster& image) {
  const annotations& stored = image.stored();
  const band_layout bands = image.bands();
  TIFFSetField(session.get(), TIFFTAG_PHOTOMETRIC, bands.colours == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  std::vector<std::uint16_t> roles(bands.extras.size());
  std::ranges::transform(bands.extras, roles.begin(), [](band_role role) { return static_cast<std::uint16_t>(role); });
  write_tag(session, TIFFTAG_EXTRASAMPLES, TIFF_SHORT, roles);
  const std::string_view profile = fitting_profile(image);
  write_tag(session, TIFFTAG_ICCPROFILE, TIFF_UNDEFINED, std::span(profile));
  if (stored.no_data) {
    std::array<char, 32> digits{};
    std::to_chars(digits.data(), &digits.back(), *stored.no_data);
    write_tag(session, no_data_tag, TIFF_ASCII, digits);
  }
  write_tag(session, pixel_scale_tag, TIFF_DOUBLE, stored.place.pixel_scale);
  write_tag(session, tie_points_tag, TIFF_DOUBLE, stored.place.tie_points);
  write_tag(session, matrix_tag, TIFF_DOUBLE, stored.place.matrix);
  write_tag(session, keys_tag, TIFF_SHORT, stored.place.keys);
  write_tag(session, key_numbers_tag, TIFF_DOUBLE, stored.place.key_numbers);
  write_tag(session, key_text_tag, TIFF_ASCII, stored.place.key_text);
}

double declared_frames(const tiff_session& session, double samples_in_frame) {
  const std::string description = text_of(session, TIFFTAG_IMAGEDESCRIPTION);
  constexpr std::string_view label = "\nimages=";
  if (const std::size_t at = description.find(label); description.starts_with("ImageJ=") && at != std::string::npos) {
    std::uint32_t images = 1;
    std::from_chars(&description[at + label.size()], description.data() + description.size(), images);
    return images;
  }
  if (const auto json = nlohmann::json::parse(description, nullptr, false);
      json.contains("shape") && json.contains("truncated") && json["truncated"] == true) {
    double samples = 1;
    for (const auto& side : json["shape"]) samples *= side.is_number() ? side.get<double>() : 1;
    return std::floor(samples / samples_in_frame);
  }
  return std::max(1., static_cast<double>(values_of<float>(session, metamorph_planes_tag, TIFF_RATIONAL).size()));
}

}  // namespace support
