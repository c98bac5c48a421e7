// Reductions with too many taps for a tile: one axis at a time, through an image of `double`. So many terms would lose
// whole levels in `float`.
#pragma once

#include "aperture/image/detail/resize/job.hpp"

namespace aperture::detail {

template <bool Gpu, class Input, class Out, class Space>
struct pass_program {
  static constexpr int threads = Gpu ? 128 : 1;
  static constexpr int resident_blocks = 1;
  static constexpr int columns = Gpu ? 1 : 512;

  Input input;
  image_view<Out, Space> output;
  tap_table<tap_window<double>, index_t> taps;
  bool vertical;
  int channels;
  tile_grid grid{output.size(), output.frames(), threads * columns, 1};

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* /*shared*/) const {
    const output_tile tile = grid[id];
    thread_block<char, threads, VectorBytes == 0>{}.each_thread(
        [&](char& /*state*/, int thread) APERTURE_INLINE_LAMBDA {
          if (thread >= tile.width) return;
          const int x = static_cast<int>(tile.x) + thread;
          const int count = Gpu ? 1 : tile.width;
          long_sum sums[columns];
          if (vertical) {
            sum_down(tile, x, count, sums);
          } else {
            for (int j = 0; j < count; ++j) sum_across(tile, x + j, sums[j]);
          }
          for (int j = 0; j < count; ++j) output(x + j, tile.y, tile.frame) = saturate_cast<Out>(sums[j].total);
        });
  }

 private:
  static constexpr bool finite = std::integral<typename Input::value_type>;

  /// Taps are summed plainly in runs of this many, and those sums with care.
  static constexpr int run_length = 16;

  APERTURE_INLINE void sum_down(const output_tile& tile, int x, int count, long_sum (&sums)[columns]) const {
    const tap_window<double>& down = taps[static_cast<int>(tile.y)];
    for (int start = 0; start < down.count; start += run_length) {
      double parts[columns]{};
      APERTURE_UNROLL_BY(8)
      for (int k = start; k < smaller(start + run_length, down.count); ++k) {
        const auto row = input.row(down.first + k, tile.frame);
        const double weight = down.weights()[k];
        for (int j = 0; j < count; ++j) parts[j] = add_weighted<finite>(parts[j], weight, to_real<double>(row[x + j]));
      }
      for (int j = 0; j < count; ++j) sums[j].add(parts[j]);
    }
  }

  APERTURE_INLINE void sum_across(const output_tile& tile, int x, long_sum& sum) const {
    const tap_window<double>& across = taps[x / channels];
    const auto row = input.row(tile.y, tile.frame);
    const int first = across.first * channels + x % channels;
    for (int start = 0; start < across.count; start += run_length) {
      double part = 0;
      APERTURE_UNROLL_BY(8)
      for (int k = start; k < smaller(start + run_length, across.count); ++k) {
        part = add_weighted<finite>(part, across.weights()[k], to_real<double>(row[first + k * channels]));
      }
      sum.add(part);
    }
  }
};

/// Going down is the faster pass, so it comes first, unless it would leave a large image and the other a smaller one.
template <executor Executor, class Input, class Out, class Space>
APERTURE_HIDDEN void resize_in_passes(const Executor& where, const resize_job<Input, Out, Space>& job) {
  using rule = window_rule<double>;
  const resize_rules<rule> rules{rule(job.across), rule(job.down)};
  const extent shorter{job.input_width(), job.down.to};
  const extent narrower{job.output.width(), job.down.from};
  const bool down_first = shorter.area() <= std::max(narrower.area(), shorter.width * job.down.from / 8);
  const extent size = down_first ? shorter : narrower;
  scratch_pool<Space> scratch(where, scratch_life::call);
  const auto memory = scratch.template take<double>(size, job.output.frames());
  const image_view<double, Space> middle{memory.get(), size, 0, {job.output.frames()}};

  with_taps<tap_memory::global>(where, rules, job.size(), [&](const auto& stored) {
    const auto pass = [&]<class From, class To>(const From& from, const image_view<To, Space>& to, bool vertical) {
      const rule& axis = vertical ? rules.down : rules.across;
      const pass_program<runs_gpu_tiles<Executor>, From, To, Space> program{
          from,
          to,
          {stored.records + (vertical ? rules.bytes_for(job.across.to, 0) : 0), axis.record_bytes()},
          vertical,
          job.channels};
      run_tiles(where, program.grid.count(), 0, static_cast<double>(to.size().area() * to.frames()) * axis.most_taps(),
                program);
    };
    pass(job.input, middle, down_first);
    pass(image_view<const double, Space>(middle), job.output, !down_first);
  });
}

}  // namespace aperture::detail
