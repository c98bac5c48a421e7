#include <proj.h>

#include "examples/sar_image/maps/maps.hpp"

namespace sar_image {
namespace {

using ap::detail::require;

class proj_projection final : public projection {
 public:
  /// A definition in full needs no database of PROJ's.
  proj_projection(int epsg, const std::string& definition) : epsg_(epsg) {
    proj_log_level(context_.get(), PJ_LOG_NONE);
    operation_.reset(proj_create(context_.get(), (definition + " +ellps=WGS84").c_str()));
    require<ap::error>(operation_ != nullptr, "PROJ cannot make the projection '", definition, "'");
  }

  [[nodiscard]] int epsg() const override { return epsg_; }

  [[nodiscard]] ap::vec3 to_map(const ap::io::geodetic& place) const override {
    return transformed(PJ_FWD, proj_torad(place.longitude), proj_torad(place.latitude));
  }

  [[nodiscard]] ap::io::geodetic to_place(const ap::vec3& on_map) const override {
    const ap::vec3 radians = transformed(PJ_INV, on_map.x, on_map.y);
    return {proj_todeg(radians.y), proj_todeg(radians.x)};
  }

 private:
  [[nodiscard]] ap::vec3 transformed(PJ_DIRECTION direction, double x, double y) const {
    const PJ_COORD result = proj_trans(operation_.get(), direction, proj_coord(x, y, 0, 0));
    require(std::isfinite(result.v[0] + result.v[1]), "the grid reaches beyond the map EPSG:", epsg_,
            "; check --size and --spacing");
    return {result.v[0], result.v[1], 0};
  }

  int epsg_;
  std::unique_ptr<PJ_CONTEXT, decltype(&proj_context_destroy)> context_{proj_context_create(), &proj_context_destroy};
  std::unique_ptr<PJ, decltype(&proj_destroy)> operation_{nullptr, &proj_destroy};
};

}  // namespace

std::unique_ptr<projection> projection_at(const ap::io::geodetic& place) {
  if (place.latitude > 84) return std::make_unique<proj_projection>(5041, "+proj=ups");
  if (place.latitude < -80) return std::make_unique<proj_projection>(5042, "+proj=ups +south");
  const int zone = 1 + ap::detail::wrap_index(static_cast<int>(std::floor(place.longitude / 6)) + 30, 60);
  const bool south = place.latitude < 0;
  return std::make_unique<proj_projection>((south ? 32700 : 32600) + zone,
                                           ap::detail::message("+proj=utm +zone=", zone, south ? " +south" : ""));
}

}  // namespace sar_image
