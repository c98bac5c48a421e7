// Time against size: the direct and the factorised method, and autofocus. Written once for both executors.
#pragma once

#include <memory>
#include <random>

#include "aperture/sar/autofocus.hpp"
#include "aperture/sar/range_compression.hpp"
#include "aperture/sar/simulation.hpp"
#include "benchmarks/sar/scenes.hpp"
#include "benchmarks/support/suite.hpp"
#include "tests/reference/sar.hpp"

namespace benchmarks {

/// Adds white noise, which is what a scene with scatterers in every cell returns.
template <class Space>
struct add_clutter {
  ap::image_view<ap::complex<float>, Space> samples;

  APERTURE_INLINE void operator()(ap::index_t x, ap::index_t y) const {
    auto bits = static_cast<std::uint64_t>(y * samples.width() + x + 1);
    for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 31U) * 0x9e3779b97f4a7c15ULL;
    const auto uniform = [bits](unsigned shift) {
      return static_cast<float>(bits >> shift & 0xffffffU) * 0x1p-23F - 1;
    };
    samples(x, y) = samples(x, y) + ap::complex<float>{uniform(40), uniform(16)};
  }
};

template <ap::executor Executor>
class growth_rows {
  using space = ap::memory_space_of<Executor>;

 public:
  using timer = std::function<double(benchmark::State&, const std::function<void()>&)>;

  /// `suffix` names the processor. Only the largest size has a row for linear interpolation.
  static void add_all(const Executor& where, const std::string& suffix, std::initializer_list<ap::extent> sizes,
                      const timer& time) {
    using enum ap::sar::projection_method;
    constexpr auto needs = std::same_as<space, ap::host_memory> ? processor::cpu : processor::gpu;
    for (const ap::extent& size : sizes) {
      const auto add_row = [&](const std::string& name,
                               const std::function<void(growth_rows&, benchmark::State&)>& row) {
        add(ap::detail::message("more/", name, suffix, "/", size.width), needs, benchmark::kMillisecond,
            [=](benchmark::State& state) {
              static std::unique_ptr<growth_rows> kept;
              if (kept && kept->grid_.size.width != size.width) kept.reset();
              if (!kept) kept = std::make_unique<growth_rows>(where, size.width, size.height, time);
              row(*kept, state);
              if (name == "autofocus") kept.reset();
            });
      };
      const auto projection = [](const ap::sar::backprojection_options& options) {
        return [options](growth_rows& rows, benchmark::State& state) { rows.project(state, options); };
      };
      add_row("direct_cubic", projection({}));
      if (&size == sizes.end() - 1) add_row("direct_linear", projection({.interpolation = ap::interpolation::linear}));
      add_row("factorized", projection({.method = factorized, .factorization = {.even_if_slower = true}}));
      add_row("autofocus", &growth_rows::focus);
    }
  }

  /// The geometry is that of `scene`, and there are 64 targets, each 40 dB over the clutter of a cell.
  growth_rows(const Executor& where, ap::index_t side, ap::index_t pulses, timer time)
      : where_(where),
        time_(std::move(time)),
        grid_(scene{.side = side}.plane()),
        compressor_(where, {.pulses = pulses, .samples_per_pulse = side}) {
    const auto track =
        ap::sar::make_pulses({.pulses = pulses, .samples_per_pulse = side, .first_azimuth = 28, .last_azimuth = 32});
    std::mt19937_64 random(1);
    std::uniform_int_distribution<ap::index_t> coordinate(0, side - 1);
    std::vector<ap::sar::point_target> targets(64);
    for (auto& target : targets) {
      const ap::index_t column = coordinate(random);
      target = {grid_.position(column, coordinate(random)), {110 / std::sqrt(static_cast<double>(side * pulses)), 0}};
    }
    auto samples = ap::make_image<ap::complex<float>>(where, {side, pulses});
    ap::sar::simulate(where, track, targets, samples);
    ap::detail::backend<space>::for_each(where, samples.size(), add_clutter<space>{samples.view()});
    profiles_ = compressor_.compress({samples.view(), track});
    bins_on_host_ = ap::copy_to_host(where, profiles_.bins);
  }

 private:
  void project(benchmark::State& state, const ap::sar::backprojection_options& options) {
    auto plan = ap::sar::make_backprojector<float>(where_, grid_);
    auto image = ap::make_image<ap::complex<float>>(where_, grid_.size);
    ap::sar::range_profiles<float, space> profiles = profiles_;
    profiles.compensated_for = options.interpolation;
    ap::fill(where_, image, {std::numeric_limits<float>::quiet_NaN(), 0});
    const ap::sar::backprojection_report report = plan.project(profiles, image, options);
    ap::detail::require(report.fallback == ap::sar::fallback_reason::none,
                        "it was direct: ", describe(report.fallback));
    const bool direct = options.method == ap::sar::projection_method::direct;
    require_error_under(state, error_of(ap::copy_to_host(where_, image), options.interpolation),
                        direct ? -75 : options.factorization.accuracy_db);
    state.counters["levels"] = report.levels;
    state.counters["items_per_second"] = static_cast<double>(grid_.size.area() * profiles.bins.height()) /
                                         time_(state, [&] { plan.project(profiles, image, options); });
  }

  /// The error is 20 t^2 radians. What is left of it is reported as a share of the signal.
  void focus(benchmark::State& state) {
    std::vector<ap::sar::profile_geometry> spoiled(profiles_.geometry.begin(), profiles_.geometry.end());
    const auto count = static_cast<double>(spoiled.size());
    for (double n = 0; ap::sar::profile_geometry& one : spoiled)
      one.phase_correction = 20 * std::pow((2 * n++ + 1) / count - 1, 2);
    ap::sar::range_profiles<float, space> profiles = profiles_;
    profiles.geometry = spoiled;

    ap::sar::autofocus_result found;
    time_(state, [&] { found = ap::sar::autofocus(where_, profiles, grid_); });
    const ap::window_weights weight({}, std::ssize(spoiled));
    std::complex<double> peak;
    double total = 0;
    for (std::size_t n = 0; n < spoiled.size(); ++n) {
      peak += std::polar(weight(static_cast<ap::index_t>(n)), spoiled[n].phase_correction + found.phases[n]);
      total += weight(static_cast<ap::index_t>(n));
    }
    require_error_under(state, 10 * std::log10(1 - std::norm(peak / total)), -10);
    state.counters["rounds"] = found.rounds;
  }

  /// Against a plain `double` sum at 256 random pixels.
  [[nodiscard]] double error_of(const ap::host_image<ap::complex<float>>& image, ap::interpolation kind) const {
    std::mt19937_64 random(2);
    std::uniform_int_distribution<ap::index_t> coordinate(0, image.width() - 1);
    std::vector<ap::vec3> pixels;
    std::vector<reference::value> found;
    while (pixels.size() < 256) {
      const ap::index_t column = coordinate(random);
      const ap::index_t row = coordinate(random);
      pixels.push_back(grid_.position(column, row));
      found.emplace_back(image(column, row).re, image(column, row).im);
    }
    const ap::sar::range_profiles<float, ap::host_memory> profiles{bins_on_host_.view(), profiles_.geometry,
                                                                   profiles_.sign, true, kind};
    return reference::error_db(found, reference::interpolated_sum(profiles, pixels, kind));
  }

  Executor where_;
  timer time_;
  ap::sar::plane grid_;
  ap::sar::range_compressor<float, Executor> compressor_;
  ap::sar::range_profiles<float, space> profiles_;
  ap::host_image<ap::complex<float>> bins_on_host_;
};

}  // namespace benchmarks
