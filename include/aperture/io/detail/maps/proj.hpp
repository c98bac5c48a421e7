// Owners of PROJ's objects.
#pragma once

#include <proj.h>

#include <memory>
#include <string>

#include "aperture/io/earth.hpp"

namespace aperture::io::detail {

/// A coordinate system or an operation, or nothing if PROJ could not make it. It keeps its context alive.
using proj_object = std::shared_ptr<PJ>;

class proj_context {
 public:
  proj_context() { proj_log_level(get(), PJ_LOG_NONE); }

  [[nodiscard]] PJ_CONTEXT* get() const { return context_.get(); }

  [[nodiscard]] proj_object own(PJ* made) const {
    return made == nullptr ? nullptr : proj_object(made, [context = context_](PJ* object) { proj_destroy(object); });
  }
  [[nodiscard]] proj_object create(const std::string& definition) const {
    return own(proj_create(get(), definition.c_str()));
  }

  /// With longitude or easting first. Unless `may_guess`, there is none where PROJ would ignore a datum that it lacks
  /// the grid for.
  [[nodiscard]] proj_object between(const proj_object& from, const proj_object& to, bool may_guess = true) const {
    if (!from || !to) return nullptr;
    const char* const options[] = {may_guess ? nullptr : "ALLOW_BALLPARK=NO", nullptr};
    const proj_object found = own(proj_create_crs_to_crs_from_pj(get(), from.get(), to.get(), nullptr, options));
    return found ? own(proj_normalize_for_visualization(get(), found.get())) : nullptr;
  }

  /// The metres, or the radians, in a unit of a coordinate system's first axis.
  [[nodiscard]] double unit_of(const proj_object& system) const {
    double factor = 1;
    const proj_object axes = own(proj_crs_get_coordinate_system(get(), system.get()));
    if (axes)
      proj_cs_get_axis_info(get(), axes.get(), 0, nullptr, nullptr, nullptr, &factor, nullptr, nullptr, nullptr);
    return factor;
  }

 private:
  std::shared_ptr<PJ_CONTEXT> context_{proj_context_create(), &proj_context_destroy};
};

/// It is not finite beyond the operation's domain.
inline vec3 transform(const proj_object& operation, PJ_DIRECTION direction, const vec3& point) {
  const PJ_COORD result = proj_trans(operation.get(), direction, proj_coord(point.x, point.y, point.z, HUGE_VAL));
  return {result.v[0], result.v[1], result.v[2]};
}

}  // namespace aperture::io::detail
