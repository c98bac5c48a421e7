#include "examples/sar_image/scene.hpp"

#include <cmath>
#include <numbers>
#include <random>

namespace sar_image {
namespace {

namespace ap = aperture;
using corners = std::vector<ap::vec3>;

/// Lays out scatterers in the airliner's own frame: x towards its nose, y towards its left wing.
class painter {
 public:
  /// Each scatterer has a random phase, so a surface of many shows speckle, as a real one does.
  void dot(ap::vec3 at, double amplitude) {
    constexpr double heading = 0.6;
    const double phase = 2 * std::numbers::pi * uniform();
    const ap::vec3 turned{at.x * std::cos(heading) - at.y * std::sin(heading),
                          at.x * std::sin(heading) + at.y * std::cos(heading), 0};
    targets_.push_back({turned, {amplitude * std::cos(phase), amplitude * std::sin(phase)}});
  }

  void line(ap::vec3 from, ap::vec3 to, double step, double amplitude) {
    const int count = static_cast<int>(length(to - from) / step) + 1;
    for (int i = 0; i <= count; ++i) dot(from + (to - from) * (static_cast<double>(i) / count), amplitude);
  }

  /// A rough convex surface, with `density` scatterers to a square metre.
  void surface(const corners& outline, double density, double amplitude) {
    for (std::size_t corner = 2; corner < outline.size(); ++corner) {
      const ap::vec3 a = outline[corner - 1] - outline[0];
      const ap::vec3 b = outline[corner] - outline[0];
      for (auto left = std::lround(density * length(cross(a, b)) / 2); left > 0; --left) {
        const double reach = std::sqrt(uniform());
        const double turn = uniform();
        dot(outline[0] + (a * turn + b * (1 - turn)) * reach, amplitude);
      }
    }
  }

  /// Metal: a dull skin with bright edges, on both sides of the airliner.
  void mirrored_part(corners outline, double skin, double edge) {
    for (int side = 0; side < 2; ++side) {
      surface(outline, 7, skin);
      for (std::size_t i = 1; i < outline.size(); ++i) line(outline[i - 1], outline[i], 0.3, edge);
      for (ap::vec3& corner : outline) corner.y = -corner.y;
    }
  }

  [[nodiscard]] const std::vector<ap::sar::point_target>& targets() const { return targets_; }

 private:
  double uniform() { return static_cast<double>(random_()) * 0x1p-32; }

  std::mt19937 random_{1};
  std::vector<ap::sar::point_target> targets_;
};

}  // namespace

std::vector<ap::sar::point_target> airfield() {
  painter paint;
  paint.mirrored_part({{38, 0}, {36, 1.6}, {32, 2.9}, {27, 3.3}, {-22, 3.3}, {-32, 1.9}, {-38, 0.4}, {-38, 0}}, 0.12,
                      0.4);
  paint.mirrored_part({{14, 3.3}, {-16, 37}, {-19, 37}, {-6, 14}, {-5, 3.3}}, 0.05, 0.4);  // wings
  paint.mirrored_part({{-27, 2.6}, {-37, 14}, {-40, 14}, {-35, 1.2}}, 0.05, 0.4);          // tail
  for (const ap::vec3& engine : corners{{5, 13}, {-4, 23.5}}) {
    paint.mirrored_part(
        {engine + ap::vec3{1, -1.3}, engine + ap::vec3{6, -1.5}, engine + ap::vec3{6, 1.5}, engine + ap::vec3{-1, 1.3}},
        0.3, 0.7);
  }
  for (const double side : {-1., 1.}) {
    paint.line({-36, 42 * side}, {36, 42 * side}, 6.5, 2);                                          // lights
    paint.surface({{-36, 45 * side}, {36, 45 * side}, {8, 64 * side}, {-8, 64 * side}}, 5, 0.035);  // grass
  }
  paint.line({44, 0}, {68, 0}, 4.5, 2);
  paint.line({-44, 0}, {-68, 0}, 4.5, 2);
  return paint.targets();
}

}  // namespace sar_image
