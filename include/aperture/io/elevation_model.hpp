// Digital elevation models, as GeoTIFFs in any coordinate system. Needs PROJ and libgeotiff: link `aperture::maps`.
#pragma once

#include "aperture/io/detail/maps/height_raster.hpp"
#include "aperture/io/map.hpp"
#include "aperture/sar/detail/job/kernel.hpp"

namespace aperture::io {

/// Only the part under an image is read. It and its copies serve one thread at a time. Every member throws
/// `file_error`, naming the file and the cause.
class elevation_model {
 public:
  /// `geoid` is the EPSG code of what the heights are above, such as 5773 for EGM96, or 4979 for the ellipsoid. With 0
  /// it is what the file says, or else the ellipsoid.
  explicit elevation_model(const std::filesystem::path& path, int geoid = 0)
      : raster_(std::make_shared<detail::height_raster>(path)),
        placement_(raster_->file.placement()),
        size_(raster_->file.size()) {
    const detail::proj_context context;
    find_system(context);
    find_geoid(context, geoid != 0 ? geoid : raster_->file.key(VerticalCSTypeGeoKey));
  }

  /// The EPSG code of the geoid that its heights are converted from, or 0.
  [[nodiscard]] int geoid() const { return geoid_; }

  /// Above the ellipsoid, or NaN where it has none.
  [[nodiscard]] double height_at(const geodetic& place) const {
    const vec3 post = post_of(place);
    if (!(post.x >= -0.5 && post.y >= -0.5 && post.x <= static_cast<double>(size_.width) &&
          post.y <= static_cast<double>(size_.height)))
      return detail::not_a_number<double>();
    const index_t x = std::min(static_cast<index_t>(post.x), size_.width - 1);
    const index_t y = std::min(static_cast<index_t>(post.y), size_.height - 1);
    const rectangle part{x, y, std::min<index_t>(2, size_.width - x), std::min<index_t>(2, size_.height - y)};
    double heights[4];
    raster_->read(part, metres_per_unit_, {+heights, {part.width, part.height}});
    return sar::detail::height_patch{heights, part}.at(post.x, post.y) + geoid_height(place);
  }

  /// The map's pixels at this model's heights, in place of the map's own.
  [[nodiscard]] sar::surface drape(const map_grid& grid) const {
    sar::surface draped = make_surface(grid);
    // The surface stays near the map's own height, and the heights count from there.
    const geodetic middle = to_geodetic(
        draped.at(0.5 * static_cast<double>(grid.pixels.size.width), 0.5 * static_cast<double>(grid.pixels.size.height))
            .position);
    const double lift = grid.pixels.origin.z - geoid_height(middle);
    draped.point_at = [*this, lift, own_height = grid.pixels.origin.z, level = std::move(draped.point_at)](
                          double column, double row) {
      sar::surface_point point = level(column, row);
      const geodetic place = to_geodetic(point.position);
      point.position = point.position + point.up * (geoid_height(place) + lift - own_height);
      point.post = post_of(place);
      return point;
    };
    draped.posts = size_;
    draped.read_heights = [*this, lift](const rectangle& part, host_view<double> heights) {
      raster_->read(part, metres_per_unit_, heights);
      for (index_t row = 0; row < part.height; ++row)
        std::for_each_n(heights.row(row), part.width, [&](double& height) { height -= lift; });
    };
    return draped;
  }

 private:
  void find_system(const detail::proj_context& context) {
    const detail::geotiff_handle& file = raster_->file;
    const bool geographic = file.key(GTModelTypeGeoKey) == ModelTypeGeographic;
    const int code = file.key(geographic ? GeographicTypeGeoKey : ProjectedCSTypeGeoKey);
    if (geographic) period_ = 360;
    if (geographic && (code == 0 || code == 4326 || code == 4979)) return;
    detail::proj_object system = context.create(detail::message("EPSG:", code));
    if (!system) {  // The keys spell it out.
      const std::unique_ptr<GTIFDefn, decltype(&GTIFFreeDefn)> definition(GTIFAllocDefn(), &GTIFFreeDefn);
      const std::unique_ptr<char, decltype(&GTIFFreeMemory)> text(
          GTIFGetDefn(file.keys().get(), definition.get()) != 0 ? GTIFGetProj4Defn(definition.get()) : nullptr,
          &GTIFFreeMemory);
      if (text) system = context.create(detail::message(text.get(), " +type=crs"));
    }
    to_own_ = context.between(context.create("EPSG:4326"), system);
    file.require(to_own_ != nullptr, "is in a coordinate system that PROJ does not know");
    if (geographic) period_ = 2 * detail::pi / context.unit_of(system);
  }

  void find_geoid(const detail::proj_context& context, int code) {
    const detail::geotiff_handle& file = raster_->file;
    const bool is_ellipsoid = code == 0 || code == 4979 || (code > 5000 && code < 5100);  // GeoTIFF 1.0's own codes
    const detail::proj_object vertical = is_ellipsoid ? nullptr : context.create(detail::message("EPSG:", code));
    file.require(is_ellipsoid || vertical != nullptr, "has heights above a datum that PROJ does not know (EPSG:", code,
                 ")");
    const bool is_geoid = vertical && proj_get_type(vertical.get()) == PJ_TYPE_VERTICAL_CRS;
    metres_per_unit_ = stated_unit().value_or(is_geoid ? context.unit_of(vertical) : 1);
    if (!is_geoid) return;
    geoid_ = code;
    to_ellipsoid_ =
        context.between(context.create(detail::message("EPSG:4326+", code)), context.create("EPSG:4979"), false);
    require_geoid_grid(to_ellipsoid_ != nullptr);
  }

  void require_geoid_grid(bool found) const {
    raster_->file.require(found, "has heights above a geoid (EPSG:", geoid_,
                          "), but PROJ lacks the grid that converts them here; `projsync` fetches it");
  }

  [[nodiscard]] std::optional<double> stated_unit() const {
    constexpr double foot = 0.3048;
    constexpr double survey_foot = 1200. / 3937;
    std::string name = raster_->band_item("unittype");
    for (char& letter : name) letter = static_cast<char>(letter >= 'A' && letter <= 'Z' ? letter + 32 : letter);
    const int code = raster_->file.key(VerticalUnitsGeoKey);
    const auto has = [&](const char* word) { return name.find(word) != std::string::npos; };
    if (name.empty() && code == 0) return std::nullopt;
    if (name == "m" || name.starts_with("met") || (name.empty() && code == Linear_Meter)) return 1;
    if (has("ft") || has("foot") || has("feet")) return has("us") ? survey_foot : foot;
    raster_->file.require(name.empty() && (code == Linear_Foot || code == Linear_Foot_US_Survey),
                          "has heights that are in neither metres nor feet");
    return code == Linear_Foot ? foot : survey_foot;
  }

  [[nodiscard]] double geoid_height(const geodetic& place) const {
    const double height =
        to_ellipsoid_ ? detail::transform(to_ellipsoid_, PJ_FWD, {place.longitude, place.latitude, 0}).z : 0;
    require_geoid_grid(detail::is_finite(height));
    return height;
  }

  /// Whole numbers are the pixels' middles. A longitude may be counted either way round the Earth.
  [[nodiscard]] vec3 post_of(const geodetic& place) const {
    const auto& [first, across, down] = placement_;
    const vec3 degrees{place.longitude, place.latitude, 0};
    vec3 moved = (to_own_ ? detail::transform(to_own_, PJ_FWD, degrees) : degrees) - first;
    const double to_middle =
        (across.x * static_cast<double>(size_.width - 1) + down.x * static_cast<double>(size_.height - 1)) / 2;
    if (period_ > 0) moved.x = std::remainder(moved.x - to_middle, period_) + to_middle;
    return vec3{cross(moved, down).z, cross(across, moved).z, 0} * (1 / cross(across, down).z);
  }

  std::shared_ptr<const detail::height_raster> raster_;
  std::array<vec3, 3> placement_;
  extent size_;
  double period_ = 0;  // of its longitudes
  detail::proj_object to_own_;
  double metres_per_unit_ = 1;
  int geoid_ = 0;
  detail::proj_object to_ellipsoid_;
};

}  // namespace aperture::io
