// From a collection to frequency samples on the executor. One chunk is read while the one before is worked on.
#pragma once

#include <array>

#include "aperture/core/detail/memory/inbox.hpp"
#include "aperture/sar/detail/job/decode.hpp"
#include "aperture/sar/detail/job/pulses.hpp"
#include "aperture/sar/detail/range_compression/launch.hpp"

namespace aperture::sar::detail {

template <real T, executor Executor>
class APERTURE_HIDDEN sample_reader {
  using space = memory_space_of<Executor>;

 public:
  sample_reader(const Executor& where, const job_pulses& pulses, index_t chunk_pulses)
      : where_(where),
        pulses_(pulses),
        slots_{{{where, {pulses.stored_bytes(), chunk_pulses}}, {where, {pulses.stored_bytes(), chunk_pulses}}}},
        samples_(where, {pulses.compression.samples_per_pulse, chunk_pulses}),
        scratch_(where) {
    const matched_filter* filter = pulses.data().matched_filter.get();
    if (filter == nullptr) return;
    spectra_ = {where, {filter->length, batch_pulses(filter->length, chunk_pulses, sizeof(complex<T>))}};
    backend<space>::clear(where, spectra_.data(), spectra_.bytes());
    fft_.emplace(where, spectra_.size(), fft_options{.dimensions = 1});
    table_ = make_copy(where, filter->table_for<T>(pulses.compression.range_window));
    first_point_ = filter->band_under(pulses.compression.range_window).first;
  }

  [[nodiscard]] index_t chunk_pulses() const { return samples_.height(); }

  /// The result lasts until the next call.
  pulse_block<T, space> read(index_t first, index_t count) {
    std::swap(slots_[0], slots_[1]);
    slots_[0].wait();
    slots_[0].fill(count, [&](host_view<std::byte> rows) { pulses_.data().read(first, count, rows.data()); });
    geometry_ = pulses_.geometry(first, count);
    const auto scales = scratch_.upload(where_, std::span<const double>(geometry_.scales));
    const image_view<const std::byte, space> stored = slots_[0].open();
    const auto decode = [&](index_t row, const image_view<complex<T>, space>& to) {
      backend<space>::for_each(where_, to.size(),
                               decoder_of<T, space>(pulses_.data(), stored.rows(row, to.height()),
                                                    scales ? scales.get() + row : nullptr, to));
    };

    const auto samples = samples_.view().rows(0, count);
    if (!fft_) decode(0, samples);
    // Echoes go in batches that stay in the cache from one step to the next.
    for (index_t row = 0; fft_ && row < count; row += spectra_.height()) {
      const auto filtered = samples.rows(row, std::min(spectra_.height(), count - row));
      decode(row, spectra_.view().rows(0, filtered.height()));
      fft_->forward(spectra_);
      backend<space>::for_each(where_, filtered.size(),
                               filter_echo<T, space>{spectra_.view(), first_point_, table_.view(), filtered});
    }
    slots_[0].close();
    return {samples, geometry_.pulses, geometry_.receivers, geometry_.bands};
  }

  [[nodiscard]] index_t bytes() const {
    return 2 * slots_[0].bytes() + samples_.bytes() + scratch_.peak_bytes() + spectra_.bytes() + table_.bytes() +
           (fft_ ? fft_->bytes() : 0);
  }

 private:
  Executor where_;
  const job_pulses& pulses_;
  std::array<inbox<std::byte, space>, 2> slots_;
  image<complex<T>, space> samples_;
  scratch_pool<space> scratch_;
  pulse_geometry geometry_;

  // For echoes.
  image<complex<T>, space> spectra_;
  std::optional<fft_plan<T, Executor>> fft_;
  image<complex<T>, space> table_;
  index_t first_point_ = 0;
};

}  // namespace aperture::sar::detail
