// The range profiles that a job holds.
#pragma once

#include "aperture/sar/detail/job/reader.hpp"

namespace aperture::sar::detail {

template <real T, executor Executor>
class APERTURE_HIDDEN profile_loader {
  using space = memory_space_of<Executor>;

 public:
  profile_loader(const Executor& where, job_pulses& pulses, index_t chunk_pulses, index_t store_pulses)
      : where_(where),
        pulses_(pulses),
        compressor_(where, pulses.compression, chunk_pulses, store_pulses),
        reader_(where, pulses, chunk_pulses),
        scratch_(where) {}

  [[nodiscard]] pulse_range held() const { return held_; }

  /// Replaces what is held, and waits. It stops if `go_on` returns false, and returns that.
  bool load(pulse_range wanted, const range_gate& gate, function_ref<bool()> go_on) {
    const window_weights no_window({window_shape::none}, 0);
    const auto marks = scratch_.template take<std::uint8_t>(wanted.count());
    held_ = {};
    compressor_.restart(gate);
    for (index_t first = wanted.first; first < wanted.end; first += reader_.chunk_pulses()) {
      const index_t count = std::min(reader_.chunk_pulses(), wanted.end - first);
      if (!go_on()) return false;
      const pulse_block<T, space> block = reader_.read(first, count);
      require_valid(block, block.samples.width(), first);
      compressor_.append(block, no_window, 0, false,
                         {marks.get() + first - wanted.first, static_cast<std::size_t>(count)});
    }
    aperture::copy(where_, image_view<std::uint8_t, space>{marks.get(), {wanted.count(), 1}},
                   host_view<std::uint8_t>{pulses_.left_out.data() + wanted.first, {wanted.count(), 1}});
    where_.wait();
    held_ = wanted;
    return true;
  }

  /// Some of those that are held.
  [[nodiscard]] range_profiles<T, space> profiles(pulse_range wanted) const {
    range_profiles<T, space> some = compressor_.profiles();
    some.bins = some.bins.rows(wanted.first - held_.first, wanted.count());
    some.geometry = part_of(some.geometry, wanted.first - held_.first, wanted.count());
    some.receivers = part_of(some.receivers, wanted.first - held_.first, wanted.count());
    return some;
  }

  [[nodiscard]] index_t bytes() const { return compressor_.bytes() + reader_.bytes() + scratch_.peak_bytes(); }

 private:
  Executor where_;
  job_pulses& pulses_;
  compression_engine<T, Executor> compressor_;
  sample_reader<T, Executor> reader_;
  scratch_pool<space> scratch_;
  pulse_range held_{};
};

}  // namespace aperture::sar::detail
