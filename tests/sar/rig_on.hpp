// The rigs, written once for every executor and precision.
#pragma once

#include <cstring>

#include "aperture/sar/job.hpp"
#include "aperture/sar/range_compression.hpp"
#include "tests/sar/rig.hpp"

namespace testing {

template <class To, class From>
ap::host_image<ap::complex<To>> converted(ap::host_view<const ap::complex<From>> from) {
  ap::host_image<ap::complex<To>> to(from.size());
  for (ap::index_t y = 0; y < from.height(); ++y) {
    for (ap::index_t x = 0; x < from.width(); ++x) to(x, y) = ap::complex_cast<To>(from(x, y));
  }
  return to;
}

/// A complex array in the executor's memory, amid NaNs that show any read or write beyond it.
template <class T, class Executor>
class guarded_array {
  using space = ap::memory_space_of<Executor>;

 public:
  guarded_array(const Executor& where, ap::extent size, complex_view values, bool awkward)
      : where_(where), margin_(awkward ? 1 : 0), storage_(where, {2 * size.width + 3 * margin_, size.height}) {
    ap::fill(where, storage_, std::numeric_limits<T>::quiet_NaN());
    view = {reinterpret_cast<ap::complex<T>*>(storage_.data() + margin_), size, storage_.view().pitch()};
    if (!values.empty()) ap::copy(where, converted<T, double>(values), view);
  }

  [[nodiscard]] complex_image read() const {
    const auto all = ap::copy_to_host(where_, storage_);
    bool margins_intact = true;
    for (ap::index_t y = 0; y < all.height() && margin_ > 0; ++y) {
      margins_intact = margins_intact && std::isnan(all(0, y)) && std::isnan(all(all.width() - 2, y));
    }
    CHECK(margins_intact);
    return converted<double, T>(ap::copy_to_host(where_, view).view());
  }

  ap::image_view<ap::complex<T>, space> view;

 private:
  Executor where_;
  ap::index_t margin_;
  ap::image<T, space> storage_;
};

using graph_runner = std::function<void(const std::function<void()>&)>;

template <class T, class Executor>
class projector_on : public virtual projector_rig {
 public:
  explicit projector_on(const Executor& executor, graph_runner runner = {})
      : where(executor), run_as_graph(std::move(runner)) {}

  [[nodiscard]] bool is_double() const override { return sizeof(T) == 8; }

  [[nodiscard]] projected project(const host_profiles& profiles, const any_grid& grid,
                                  const projection_style& style) const override {
    const auto plan_for = [&](const auto& pixels) {
      return style.dwells.empty() ? sar::make_backprojector<T>(where, pixels)
                                  : sar::make_backprojector<T>(where, sar::stripmap{pixels, style.dwells});
    };
    auto plan = std::visit(plan_for, grid);
    const guarded_array<T, Executor> bins(where, profiles.bins.size(), profiles.bins, style.awkward);
    const guarded_array<T, Executor> image(where, style.initial.empty() ? plan.size() : style.initial.size(),
                                           style.initial, style.awkward);
    const complex_image bins_before = bins.read();

    sar::backprojection_report report;
    const auto enqueue = [&] {
      const std::vector<sar::profile_geometry> short_lived(profiles.geometry.begin(), profiles.geometry.end());
      report = plan.project({bins.view, short_lived, profiles.sign, profiles.periodic, profiles.compensated_for,
                             profiles.receivers, profiles.upsample, profiles.range_window},
                            image.view, style.options);
    };
    style.as_graph&& run_as_graph ? run_as_graph(enqueue) : enqueue();

    const auto bytes = static_cast<std::size_t>(bins_before.bytes());
    CHECK((bytes == 0 || std::memcmp(bins.read().data(), bins_before.data(), bytes) == 0));
    return {image.read(), report, plan.bytes()};
  }

 protected:
  Executor where;
  graph_runner run_as_graph;
};

template <class T, class Executor>
class rig_on final : public rig, public projector_on<T, Executor> {
  using projector_on<T, Executor>::where;
  using array = guarded_array<T, Executor>;

 public:
  using projector_on<T, Executor>::projector_on;

  [[nodiscard]] compressed compress(const history& data, const sar::compression_options& options) const override {
    auto plan = sar::make_range_compressor<T>(where, options);
    const array samples(where, data.samples.size(), data.samples.view(), true);
    const sar::pulse_block block{samples.view, data.pulses};
    auto profiles = plan.compress(block);
    // A second call must start afresh.
    const auto again = [&] { profiles = plan.compress(block); };
    this->run_as_graph ? this->run_as_graph(again) : again();

    compressed result{converted<double, T>(ap::copy_to_host(where, profiles.bins).view()),
                      {profiles.geometry.begin(), profiles.geometry.end()},
                      {},
                      plan.pulses_left_out()};
    result.profiles = {result.bins.view(), result.geometry, profiles.sign, profiles.periodic, profiles.compensated_for};
    result.profiles.upsample = profiles.upsample;
    result.profiles.range_window = profiles.range_window;
    return result;
  }

  [[nodiscard]] formed form(const history& data, const sar::plane& grid, const sar::compression_options& options,
                            const sar::streaming_options& streaming, feeding style) const override {
    auto former = style.dwells.empty()
                      ? sar::make_image_former<T>(where, grid, options, streaming)
                      : sar::make_image_former<T>(where, sar::stripmap{grid, style.dwells}, options, streaming);
    const array resident(where, data.samples.size(), data.samples.view(), true);
    const array image(where, grid.size, {}, true);
    formed result{};
    for (int collection = 0; collection < style.collections; ++collection) {
      for (ap::index_t first = 0; first < data.samples.height(); first += style.pulses_per_call) {
        const ap::index_t count = std::min(style.pulses_per_call, data.samples.height() - first);
        const std::vector<sar::pulse> pulses(data.pulses.begin() + first, data.pulses.begin() + first + count);
        auto samples = converted<T, double>(data.samples.view().rows(first, count));
        const auto receivers = sar::detail::part_of(style.receivers, first, count);
        const auto bands = sar::detail::part_of(style.bands, first, count);
        result.last_add_went_on =
            style.alternate_memory && first / style.pulses_per_call % 2 == 1
                ? former.add(sar::pulse_block{resident.view.rows(first, count), pulses, receivers, bands})
                : former.add(sar::pulse_block{samples.view(), pulses, receivers, bands});
        ap::fill(ap::cpu{}, samples, {1e9, 1e9});  // They have been consumed.
      }
      result.report = former.finish(image.view);
    }
    result.image = image.read();
    result.bytes = former.bytes();
    return result;
  }

  [[nodiscard]] tiled run_job(const sar::collection& data, const sar::surface& grid,
                              const sar::job_options& options) const override {
    tiled result{complex_image(grid.base.size), {}, {}};
    ap::fill(ap::cpu{}, result.image, {});
    result.report = sar::form_tiles<T>(where, data, grid, options, [&](const sar::image_tile<T>& tile) {
      result.places.push_back(tile.place);
      const auto own = result.image.crop(tile.place);
      for (ap::index_t y = 0; y < own.height(); ++y) {
        for (ap::index_t x = 0; x < own.width(); ++x)
          own(x, y) = tile.values.empty() ? ap::complex<double>{tile.amplitudes(x, y), 0}
                                          : ap::complex_cast<double>(tile.values(x, y));
      }
    });
    return result;
  }

  [[nodiscard]] sar::autofocus_result focus(const history& data, const sar::plane& grid,
                                            const sar::compression_options& compression,
                                            const sar::autofocus_options& options) const override {
    const auto samples = converted<T, double>(data.samples.view());
    if (options.block_pulses != 0) {
      const sar::pulse_block whole{samples.view(), data.pulses};
      const auto read = [&](ap::index_t first, ap::index_t count) { return whole.part(first, count); };
      return sar::autofocus<T>(where, read, compression, grid, options);
    }
    const auto resident = ap::make_copy(where, samples);
    auto compressor = sar::make_range_compressor<T>(where, compression);
    return sar::autofocus(where, compressor.compress({resident.view(), data.pulses}), grid, options);
  }

  [[nodiscard]] complex_image simulate(std::span<const sar::pulse> pulses, ap::index_t samples,
                                       std::span<const sar::point_target> targets,
                                       sar::phase_sign sign) const override {
    const array echoes(where, {samples, std::ssize(pulses)}, {}, true);
    sar::simulate(where, pulses, targets, echoes.view, sign);
    return echoes.read();
  }

  [[nodiscard]] displayed display(complex_view image, const sar::display_options& options) const override {
    const array resident(where, image.size(), image, true);
    auto picture = ap::make_image<std::uint8_t>(where, image.size());
    const sar::display_range range = sar::to_decibels(where, resident.view, picture, options);
    return {ap::copy_to_host(where, picture), range};
  }
};

}  // namespace testing
