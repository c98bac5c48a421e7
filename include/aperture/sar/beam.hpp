// Which pulses of a stripmap collection light each pixel, given the antenna's beam.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "aperture/core/cpu.hpp"
#include "aperture/sar/collection.hpp"
#include "aperture/sar/detail/pixel_grid.hpp"

namespace aperture::sar {

/// In degrees along the track. It lights both sides, and at any elevation.
struct beam {
  /// The whole width.
  double width = 0;
  /// From broadside to the beam's middle, positive ahead.
  double squint = 0;
};

namespace detail {

struct track_point {
  vec3 position;
  vec3 heading;
  int pulse;
};

class beam_track {
 public:
  /// `pulses_from(first)` gives one or more pulses. A heading spans a sixteenth of the track, so that the antenna's
  /// jitter does not swing the beam.
  APERTURE_IF_CALLED
  beam_track(index_t count, function_ref<std::span<const pulse>(index_t first)> pulses_from, const beam& antenna)
      : front_(std::sin((antenna.squint + antenna.width / 2) * pi / 180)),
        back_(std::sin((antenna.squint - antenna.width / 2) * pi / 180)) {
    require(antenna.width > 0 && std::abs(antenna.squint) + antenna.width / 2 <= 90, "beam: a width of ", antenna.width,
            " degrees at a squint of ", antenna.squint, " must be positive, and stay within 90 degrees of broadside");
    require(count <= INT32_MAX, "beam: there are ", count, " pulses, but a dwell counts in `int`");
    track_.reserve(static_cast<std::size_t>(count));
    for (int number = 0; number < count;) {
      for (const pulse& one : pulses_from(number)) {
        if (is_finite(one.position)) track_.push_back({one.position, {}, number});
        ++number;
      }
    }
    require(track_.size() >= 2, "beam: a track needs 2 pulses with a position, but there are ", track_.size());
    const std::size_t reach = track_.size() / 32 + 1;
    for (std::size_t i = 0; i < track_.size(); ++i) {
      const vec3 along =
          track_[std::min(i + reach, track_.size() - 1)].position - track_[i - std::min(i, reach)].position;
      require(length(along) > 0, "beam: the antenna stands still around pulse ", track_[i].pulse,
              ", so it has no heading");
      track_[i].heading = along * (1 / length(along));
    }
  }

  dwell operator()(const vec3& pixel) const {
    const auto first_past = [&](double sine) {
      return std::partition_point(track_.begin(), track_.end(), [&](const track_point& at) {
        return dot(pixel - at.position, at.heading) > sine * length(pixel - at.position);
      });
    };
    const auto first = first_past(front_);
    const auto end = first_past(back_);
    return first < end ? dwell{first->pulse, std::prev(end)->pulse + 1 - first->pulse} : dwell{};
  }

 private:
  double front_;
  double back_;
  std::vector<track_point> track_;
};

}  // namespace detail

/// The dwell of each pixel of `grid`, for a `stripmap`. A pulse lights a pixel that lies within `width / 2` of `squint`
/// ahead of it. The beam must pass each pixel only once. `grid` is a `plane`, or a `terrain` or `points` in host
/// memory.
///
/// Throws `argument_error` for a bad grid, a beam that reaches beyond 90 degrees, or a track with no heading.
template <class Grid>
host_image<dwell> find_dwells(const cpu& where, std::span<const pulse> pulses, const Grid& grid, const beam& antenna) {
  const detail::beam_track dwell_at(std::ssize(pulses), [&](index_t /*first*/) { return pulses; }, antenna);
  const detail::owned_grid<host_memory> owned(where, grid);
  host_image<dwell> dwells(owned.get().size());
  const auto find = [&](index_t column, index_t row) {
    dwells(column, row) = dwell_at(owned.get().position(column, row));
  };
  detail::backend<host_memory>::for_each(where, dwells.size(), find, 200);
  return dwells;
}

/// The collection as a stripmap with those dwells. It holds 56 bytes more for each pulse.
APERTURE_IF_CALLED
collection with_beam(collection data, const beam& antenna) {
  std::vector<pulse> some;
  const auto pulses_from = [&](index_t first) -> std::span<const pulse> {
    some = data.geometry(first, std::min<index_t>(1024, data.pulses - first)).pulses;
    return {some.data(), some.size()};
  };
  data.dwell_at = [track = std::make_shared<detail::beam_track>(data.pulses, pulses_from, antenna)](const vec3& point) {
    return (*track)(point);
  };
  data.lit_during = nullptr;
  return data;
}

}  // namespace aperture::sar
