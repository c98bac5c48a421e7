// Which pulses of a stripmap collection light each pixel, given the antenna's beam.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "aperture/core/cpu.hpp"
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

/// A heading spans a sixteenth of the track, so that the antenna's jitter does not swing the beam.
inline std::vector<track_point> track_of(std::span<const pulse> pulses) {
  require(std::ssize(pulses) <= INT32_MAX, "beam: there are ", pulses.size(), " pulses, but a dwell counts in `int`");
  std::vector<track_point> track;
  for (int number = 0; const pulse& one : pulses) {
    if (is_finite(one.position)) track.push_back({one.position, {}, number});
    ++number;
  }
  require(track.size() >= 2, "beam: a track needs 2 pulses with a position, but there are ", track.size());
  const std::size_t reach = track.size() / 32 + 1;
  for (std::size_t i = 0; i < track.size(); ++i) {
    const vec3 along = track[std::min(i + reach, track.size() - 1)].position - track[i - std::min(i, reach)].position;
    require(length(along) > 0, "beam: the antenna stands still around pulse ", track[i].pulse,
            ", so it has no heading");
    track[i].heading = along * (1 / length(along));
  }
  return track;
}

}  // namespace detail

/// The dwell of each pixel of `grid`, for a `stripmap`. A pulse lights a pixel that lies within `width / 2` of `squint`
/// ahead of it. The beam must pass each pixel only once. `grid` is a `plane`, or a `terrain` or `points` in host
/// memory.
///
/// Throws `argument_error` for a bad grid, a beam that reaches beyond 90 degrees, or a track with no heading.
template <class Grid>
host_image<dwell> find_dwells(const cpu& where, std::span<const pulse> pulses, const Grid& grid, const beam& antenna) {
  detail::require(antenna.width > 0 && std::abs(antenna.squint) + antenna.width / 2 <= 90, "beam: a width of ",
                  antenna.width, " degrees at a squint of ", antenna.squint,
                  " must be positive, and stay within 90 degrees of broadside");
  const std::vector<detail::track_point> track = detail::track_of(pulses);
  const detail::owned_grid<host_memory> owned(where, grid);
  const double front = std::sin((antenna.squint + antenna.width / 2) * detail::pi / 180);
  const double back = std::sin((antenna.squint - antenna.width / 2) * detail::pi / 180);

  host_image<dwell> dwells(owned.get().size());
  const auto find = [&](index_t column, index_t row) {
    const vec3 pixel = owned.get().position(column, row);
    const auto first_past = [&](double sine) {
      return std::ranges::partition_point(track, [&](const detail::track_point& at) {
        return dot(pixel - at.position, at.heading) > sine * length(pixel - at.position);
      });
    };
    const auto first = first_past(front);
    const auto end = first_past(back);
    dwells(column, row) = first < end ? dwell{first->pulse, std::prev(end)->pulse + 1 - first->pulse} : dwell{};
  };
  detail::backend<host_memory>::for_each(where, dwells.size(), find, 200);
  return dwells;
}

}  // namespace aperture::sar
