// What `form_tiles` does. For each tile: place its pixels, load its pulses' profiles, project them, and deliver it.
#pragma once

#include <algorithm>

#include "aperture/sar/backprojection.hpp"
#include "aperture/sar/detail/former/normalisation.hpp"
#include "aperture/sar/detail/job/calibration.hpp"
#include "aperture/sar/detail/job/delivery.hpp"
#include "aperture/sar/detail/job/loader.hpp"
#include "aperture/sar/detail/job/placer.hpp"
#include "aperture/sar/detail/job/plan.hpp"
#include "aperture/sar/detail/job/tally.hpp"

namespace aperture::sar::detail {

APERTURE_OUT_OF_LINE void require_valid(const surface& grid, const job_options& options) {
  const extent size = grid.base.size;
  const tile_contents& wanted = options.contents;
  require(options.looks.width >= 1 && options.looks.height >= 1 && options.looks.width <= 4096 &&
              options.looks.height <= 4096,
          "looks is ", options.looks, ", but each must be from 1 to 4096");
  require(size.width >= 1 && size.height >= 1 && size.width <= INT32_MAX / options.looks.width &&
              size.height <= INT32_MAX / options.looks.height,
          "the surface is ", size, ", but each side, times its looks, must be from 1 to ", INT32_MAX);
  require(is_finite(grid.up), "the surface's direction up, ", grid.up, ", is not finite");
  require(grid.layers.size() <= 65536 && std::ranges::all_of(grid.layers, [](double one) { return is_finite(one); }),
          "the surface has ", grid.layers.size(), " layers, but may have at most 65536, all of them finite");
  require(!wanted.values || options.looks.area() == 1,
          "a pixel of several looks has no complex value, so ask for amplitudes or levels");
  require(wanted.overviews >= 0 && wanted.overviews <= (wanted.amplitudes ? 8 : 0), "overviews is ", wanted.overviews,
          ", but must be from 0 to 8, and needs amplitudes");
  require(options.memory_bytes >= 0, "memory_bytes is ", options.memory_bytes, ", but must not be negative");
  require(options.team.rank >= 0 && options.team.rank < options.team.size &&
              (options.team.size == 1 || options.team.add_up),
          "the team has rank ", options.team.rank, " of ", options.team.size, ", and with several it needs `add_up`");
  require_valid(options.method, {.accuracy_db = options.accuracy_db.value_or(-50)});
}

template <real T, executor Executor>
APERTURE_HIDDEN job_machine machine_of([[maybe_unused]] const Executor& where, const job_options& options) {
  using space = memory_space_of<Executor>;
  cpu host;
  if constexpr (std::same_as<space, host_memory>) host = where;
  return {sizeof(complex<T>), std::same_as<space, device_memory>, host.thread_count(),
          static_cast<double>(options.memory_bytes > 0 ? options.memory_bytes : backend<space>::total_bytes() / 2)};
}

template <real T, executor Executor>
class APERTURE_HIDDEN job_engine {
  using space = memory_space_of<Executor>;
  using planned_tile = job_plan::planned_tile;

 public:
  /// With `fewest_bins` the profiles may be shorter than the options give; see `bins_for_merging`.
  job_engine(const Executor& where, const collection& data, const surface& grid, const job_options& options,
             const tile_receiver<T>& on_tile, bool fewest_bins)
      : where_(where),
        options_(options),
        grid_{grid, options.looks, options.baseband},
        pulses_(data, options, grid_.middle().position),
        calibration_(find_calibration(pulses_, grid, options)),
        given_bins_(profile_length(pulses_.compression)),
        budget_(choose_bins_and_budget(fewest_bins)),
        plan_(pulses_, grid_, options, machine_of<T>(where, options)),
        tiles_(plan_.tiles_of(options.team)),
        tally_(options, pulses_, tiles_),
        loader_(where, pulses_, plan_.chunk_pulses, plan_.store_pulses),
        placer_(where, grid_, data, plan_.tile.area() * options.looks.area()),
        sums_(where, {plan_.tile.area() * options.looks.area(), 1}),
        delivery_(where, options, grid.unreached_is_nan, plan_.tile, on_tile) {}

  /// Gives nothing if the error is too large, and the shorter profiles may be to blame.
  std::optional<job_report> run() {
    tally_.spent_on(&job_report::seconds_reading);
    if (plan_.keeps_profiles) keep_profiles();
    for (std::size_t tile = 0; tile < tiles_.size() && tally_.go_on(); ++tile) form(tile, budget_, options_.method);
    const height_counts heights = placer_.counts();

    // A bright target can spoil any tile, and only the whole image's energy says whether that matters.
    constexpr int attempts = 3;
    for (int attempt = 1; tally_.is_too_wrong(budget_) && attempt <= attempts; ++attempt) {
      if (profile_length(pulses_.compression) < given_bins_) {
        delivery_.finish();
        return std::nullopt;
      }
      for (std::size_t tile = 0; tile < tiles_.size() && tally_.go_on(); ++tile) {
        if (const auto tighter = tally_.tighten(tile, budget_))
          form(tile, *tighter, attempt < attempts ? options_.method : projection_method::direct);
      }
    }
    delivery_.finish();
    tally_.spent_on(&job_report::seconds_writing);

    job_report report = tally_.finish(budget_,
                                      static_cast<double>(heights.missing) / static_cast<double>(grid_.size().area()) /
                                          static_cast<double>(grid_.layers()),
                                      heights.any_found != 0);
    report.tile = plan_.tile;
    report.carrier = calibration_.carrier;
    report.carrier_per_height = calibration_.carrier_per_height;
    report.bytes = loader_.bytes() + placer_.bytes() + sums_.bytes() + delivery_.bytes() + projector_bytes_;
    return report;
  }

 private:
  ffbp_budget choose_bins_and_budget(bool fewest_bins) {
    compression_options& compression = pulses_.compression;
    const projection_method rule = options_.accuracy_db ? projection_method::factorized : options_.method;
    const double accuracy_db = options_.accuracy_db.value_or(factorization_options{}.accuracy_db);
    const double upsample =
        static_cast<double>(profile_length(compression)) / static_cast<double>(compression.samples_per_pulse);
    if (fewest_bins && pulses_.one_band && options_.method != projection_method::direct)
      compression.bins = bins_for_merging<T>(compression, rule, accuracy_db, grid_.size().area());
    return ffbp_budget::of<T>(rule, accuracy_db, profile_band::of(upsample, compression.range_window),
                              compression.interpolation);
  }

  void keep_profiles() {
    pulse_range all{INT32_MAX, 0};
    for (const planned_tile& tile : tiles_) {
      if (tile.survey.pulses.count() > 0)
        all = {std::min(all.first, tile.survey.pulses.first), std::max(all.end, tile.survey.pulses.end)};
    }
    has_whole_gate_ =
        all.count() > 0 && all.count() <= plan_.block_pulses(plan_.whole_gate()) && load(all, plan_.whole_gate());
  }

  bool load(pulse_range pulses, const range_gate& gate) {
    tally_.spent_on(&job_report::seconds_forming);
    const bool whole = loader_.load(pulses, gate, [&] { return tally_.go_on(); });
    tally_.spent_on(&job_report::seconds_reading);
    return whole;
  }

  void form(std::size_t which, const ffbp_budget& budget, projection_method method) {
    const planned_tile& tile = tiles_[which];
    const rectangle fine = grid_.under(tile.place);
    const image_view<complex<T>, space> sums{sums_.data(), {fine.width, fine.height}};
    T factor = 1;
    grid_.move_to(tile.layer);
    tally_.begin(which, budget);
    if (tile.survey.is_outside) {
      aperture::fill(where_, sums, {not_a_number<T>(), not_a_number<T>()});
    } else {
      const placed_tile placed = placer_.place(fine, tile.survey);
      if (!add_pulses(placed, sums, budget, method)) return;
      if (placed.grid.dwells == nullptr) factor = static_cast<T>(tally_.inverse_weight());
      if (placed.grid.dwells != nullptr)
        scale_by_dwells(where_, sums, placed.grid, dwell_window(), pulses_.left_out, tally_.weight_before());
      if (options_.baseband || calibration_.scales) calibrate(tile.place, placed, sums);
    }
    delivery_.prepare(tile.place, tile.layer, sums, factor);
    tally_.spent_on(&job_report::seconds_forming);
    delivery_.send();
    tally_.spent_on(&job_report::seconds_writing);
  }

  void calibrate(const rectangle& place, const placed_tile& tile, const image_view<complex<T>, space>& sums) {
    const vec3 step{1 / static_cast<double>(options_.looks.width), 1 / static_cast<double>(options_.looks.height), 0};
    const extent size = grid_.coarse.base.size;
    const pixel_index from_middle{place.x - size.width / 2, place.y - size.height / 2};
    const vec3 corner{static_cast<double>(from_middle.column) + (step.x - 1) / 2,
                      static_cast<double>(from_middle.row) + (step.y - 1) / 2, 0};
    backend<space>::for_each(
        where_, sums.size(),
        calibrate_pixel<T, space>{sums, calibration_, corner, step, tile.heights, tile.grid.dwells}, 100);
  }

  [[nodiscard]] window dwell_window() const { return options_.pulse_window.value_or(window{}); }

  /// Returns false if it was cancelled.
  bool add_pulses(const placed_tile& tile, const image_view<complex<T>, space>& sums, const ffbp_budget& budget,
                  projection_method method) {
    // A tile that nothing lights takes one pulse, which gives each pixel its 0 or its NaN.
    const int any = has_whole_gate_ ? loader_.held().first : 0;
    const pulse_range lit = tile.pulses.count() > 0 ? tile.pulses : pulse_range{any, any + 1};
    has_whole_gate_ = has_whole_gate_ && lit.within(loader_.held()).count() == lit.count();
    const range_gate gate = plan_.gate_around(tile.center, tile.radius);
    const index_t blocks = has_whole_gate_ ? 1 : divide_up<index_t>(lit.count(), plan_.block_pulses(gate));
    const auto projector = projector_factory<T, Executor>::make(where_, owned_grid<space>::borrowing(tile.grid));
    const auto project = [&](pulse_range pulses, projection_method by) {
      const backprojection_options options{.interpolation = options_.interpolation,
                                           .accumulate = pulses.first > lit.first,
                                           .first_pulse = pulses.first,
                                           .dwell_window = dwell_window(),
                                           .split_bytes = plan_.scratch_bytes,
                                           .method = by,
                                           .factorization = {.scratch_bytes = plan_.scratch_bytes}};
      return projector->project(loader_.profiles(pulses), sums, options,
                                {.budget = budget, .checks_later = true, .or_nothing = pulses.first == lit.first});
    };

    for (index_t block = 0; block < blocks; ++block) {
      const auto cut = [&](index_t part) { return lit.first + static_cast<int>(lit.count() * part / blocks); };
      const pulse_range pulses{cut(block), cut(block + 1)};
      if (!has_whole_gate_ && !load(pulses, gate)) return false;
      if (method != projection_method::direct) {
        const backprojection_report done = project(pulses, method);
        tally_.add(done, lit.count());
        if (block == 0 && done.pulses_factorized == 0) method = projection_method::direct;
      }
      // The direct method is slow enough to need its progress shown.
      constexpr index_t slice_work = index_t{1} << (std::same_as<space, device_memory> ? 36 : 30);
      const int slice = static_cast<int>(std::clamp<index_t>(slice_work / sums.size().area(), 256, 1 << 15));
      for (int first = pulses.first; method == projection_method::direct && first < pulses.end;
           first += std::min(slice, pulses.end - first)) {
        where_.wait();
        if (!tally_.go_on(static_cast<double>(first - lit.first) / lit.count())) return false;
        project({first, first + std::min(slice, pulses.end - first)}, method);
      }
    }
    if (method != projection_method::direct) tally_.set_error(projector->measure(sums));
    projector_bytes_ = std::max(projector_bytes_, projector->bytes());
    return true;
  }

  Executor where_;
  const job_options& options_;
  fine_surface grid_;
  job_pulses pulses_;
  calibration calibration_;
  index_t given_bins_;
  ffbp_budget budget_;
  job_plan plan_;
  std::vector<planned_tile> tiles_;
  job_tally tally_;
  profile_loader<T, Executor> loader_;
  tile_placer<Executor> placer_;
  image<complex<T>, space> sums_;
  tile_delivery<T, Executor> delivery_;
  bool has_whole_gate_ = false;  // whether the loader's profiles serve every tile
  index_t projector_bytes_ = 0;
};

template <real T, executor Executor>
APERTURE_HIDDEN job_report run_job(const Executor& where, const collection& data, const surface& grid,
                                   const job_options& options, const tile_receiver<T>& on_tile) {
  require_valid(grid, options);
  if (const auto report = job_engine<T, Executor>(where, data, grid, options, on_tile, true).run()) return *report;
  job_options again = options;
  if (options.on_progress) again.on_progress = [&](double /*share*/) { return options.on_progress(1); };
  return *job_engine<T, Executor>(where, data, grid, again, on_tile, false).run();
}

}  // namespace aperture::sar::detail
