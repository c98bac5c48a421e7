// The SAR calls behind an interface in `double`, so that each test is compiled once and each kernel once.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "aperture/sar/autofocus.hpp"
#include "aperture/sar/collection.hpp"
#include "aperture/sar/display.hpp"
#include "aperture/sar/image_former.hpp"
#include "aperture/sar/job_options.hpp"
#include "aperture/sar/simulation.hpp"
#include "aperture/sar/surface.hpp"
#include "tests/support/executors.hpp"

namespace testing {

namespace sar = ap::sar;
using complex_image = ap::host_image<ap::complex<double>>;
using complex_view = ap::host_view<const ap::complex<double>>;
using host_profiles = sar::range_profiles<double, ap::host_memory>;
using history = sar::phase_history<double>;
using any_grid =
    std::variant<sar::plane, sar::terrain<ap::host_view<const float>>, sar::points<ap::host_view<const double>>>;

struct projection_style {
  sar::backprojection_options options{};
  complex_view initial{};  // what the image holds before; NaN if this is empty
  bool awkward = false;    // pitched arrays that start half a pixel from their natural alignment
  bool as_graph = false;   // where there are graphs
  ap::host_view<const sar::dwell> dwells{};
};

struct projected {
  complex_image image;
  sar::backprojection_report report;
  ap::index_t bytes;
};

struct projector_rig {
  virtual ~projector_rig() = default;
  [[nodiscard]] virtual bool is_double() const = 0;
  [[nodiscard]] virtual projected project(const host_profiles& profiles, const any_grid& grid,
                                          const projection_style& style) const = 0;

  /// Against the same interpolated sum.
  [[nodiscard]] double tolerance_db() const { return is_double() ? -130 : -75; }
  /// Between two ways to add up the same numbers.
  [[nodiscard]] double rounding_db() const { return is_double() ? -250 : -110; }
};

struct compressed {
  complex_image bins;
  std::vector<sar::profile_geometry> geometry;
  host_profiles profiles;  // of the two above
  ap::index_t pulses_left_out;
};

struct feeding {
  ap::index_t pulses_per_call = 1 << 30;
  bool alternate_memory = false;  // every other call's samples are in the executor's memory
  int collections = 1;            // through the same former
  std::span<const ap::vec3> receivers{};
  std::span<const sar::sample_band> bands{};
  ap::host_view<const sar::dwell> dwells{};
};

struct formed {
  complex_image image;
  sar::formation_report report;
  bool last_add_went_on;
  ap::index_t bytes;
};

struct tiled {
  complex_image image;  // of the values, or else of the amplitudes
  sar::job_report report;
  std::vector<ap::rectangle> places;  // in the order that they came
};

struct displayed {
  ap::host_image<std::uint8_t> picture;
  sar::display_range range;
};

struct rig : virtual projector_rig {
  [[nodiscard]] virtual compressed compress(const history& data, const sar::compression_options& options) const = 0;
  [[nodiscard]] virtual formed form(const history& data, const sar::plane& grid,
                                    const sar::compression_options& options,
                                    const sar::streaming_options& streaming = {}, feeding style = {}) const = 0;
  [[nodiscard]] virtual tiled run_job(const sar::collection& data, const sar::surface& grid,
                                      const sar::job_options& options) const = 0;
  /// With `block_pulses` the pulses are read in blocks, and otherwise compressed first.
  [[nodiscard]] virtual sar::autofocus_result focus(const history& data, const sar::plane& grid,
                                                    const sar::compression_options& compression,
                                                    const sar::autofocus_options& options) const = 0;
  [[nodiscard]] virtual complex_image simulate(std::span<const sar::pulse> pulses, ap::index_t samples,
                                               std::span<const sar::point_target> targets,
                                               sar::phase_sign sign) const = 0;
  [[nodiscard]] virtual displayed display(complex_view image, const sar::display_options& options) const = 0;
};

const rig& cpu_float_rig(ap::cpu where = {});
const rig& cpu_double_rig(ap::cpu where = {});
const rig& gpu_float_rig();
const rig& gpu_double_rig();

}  // namespace testing

/// Four tests with one body, in which `on` is the rig.
#define TEST_ON_EACH_RIG(name) TEST_ON_EACH_RIG_AS(name, DOCTEST_ANONYMOUS(rig_test_))
#define TEST_ON_EACH_RIG_AS(name, body)                                        \
  void body(const testing::rig& on);                                           \
  TEST_CASE(name " [cpu float]") { body(testing::cpu_float_rig()); }           \
  TEST_CASE(name " [cpu double]") { body(testing::cpu_double_rig()); }         \
  TEST_CASE(name " [gpu float]") { ON_GPU(body(testing::gpu_float_rig())); }   \
  TEST_CASE(name " [gpu double]") { ON_GPU(body(testing::gpu_double_rig())); } \
  void body(const testing::rig& on)
