// The host side of the filter of three kernels: whether it suits a canvas, its tables, and its launches.
#pragma once

#include "aperture/core/copy.hpp"
#include "aperture/fourier/detail/filter/kernel.hpp"

namespace aperture::detail {

/// The defaults are measured, and may change.
template <real T, class Executor>
constexpr fused_style fused_style_of() {
  using tuned = typename Executor::tuning_type;
  const auto block = tuned::template value_or<block_shape>(block_shape{256, 1});
  return {block.x * block.y, tuned::template value_or<resident_blocks_kind>(sizeof(T) == 4 ? 3 : 2)};
}

struct fused_plan {
  line_plan rows;
  line_plan columns;

  /// A tile should give each thread an inner butterfly. Nothing if a side has the wrong factors, or if so few lines fit
  /// in `room` bytes that memory would be read in pieces of under 32 bytes.
  static std::optional<fused_plan> make(extent canvas, int threads, index_t point_bytes, index_t room) {
    const auto plan_of = [&](index_t length, int least_lines) {
      // Each line must have a multiple of 16 threads, and the lines must divide the other side.
      int lines = 1;
      while (lines < inner_radix && threads % (2 * lines * inner_radix) == 0 &&
             (lines < least_lines || lines * length < index_t{threads} * inner_radix))
        lines *= 2;
      return line_plan::make(length, room / point_bytes, lines);
    };
    const auto rows = plan_of(canvas.width, 2);
    const auto columns = plan_of(canvas.height, 4);
    if (!rows || !columns || index_t{rows->lines()} * columns->lines() * point_bytes < 32) return std::nullopt;
    return fused_plan{*rows, *columns};
  }
};

/// Writes the transfer function in the order that `filter_columns` reads it.
template <real T, class Gain>
struct scramble_transfer {
  Gain gain;
  const int* column_bins;
  const int* row_bins;
  int line_bits;
  divisor groups;
  index_t tile_points;
  complex<T>* transfer;

  APERTURE_INLINE void operator()(index_t place, index_t strip) const {
    const auto entry = static_cast<std::uint32_t>(place);
    const std::uint32_t group = groups.remainder_of(entry);
    const index_t x = (strip << line_bits) + (group & ((1U << line_bits) - 1));
    const index_t y = (group >> line_bits) * inner_radix + groups.quotient_of(entry);
    store_aligned(transfer + (strip * tile_points + place), gain(column_bins[x], row_bins[y]));
  }
};

template <real T, executor Executor>
class APERTURE_HIDDEN fused_filter {
  using space = memory_space_of<Executor>;
  using stack = image_view<complex<T>, space>;
  static constexpr fused_style style = fused_style_of<T, Executor>();

 public:
  static std::optional<fused_plan> plan_for(const Executor& where, extent canvas) {
    return fused_plan::make(canvas, style.threads, sizeof(complex<T>),
                            backend<space>::resources(where, style.resident_blocks).shared_bytes);
  }

  fused_filter(const Executor& where, const fused_plan& plan)
      : where_(where), across_(where, plan.rows), down_(where, plan.columns) {}

  /// `gain(column, row)` is the value for that bin of the FFT.
  template <class Gain>
  void write_transfer(const Gain& gain, complex<T>* transfer) const {
    const line_plan& plan = down_.plan;
    backend<space>::for_each(
        where_, {plan.tile_points(), strips()},
        scramble_transfer<T, Gain>{gain, across_.bins.data(), down_.bins.data(), plan.line_bits,
                                   divisor(plan.tile_points() / inner_radix), plan.tile_points(), transfer});
  }

  /// Leaves the rows transformed, and the columns not.
  template <class Source>
  void forward(const Source& source, const stack& spectra) const {
    launch({spectra.height() >> across_.plan.line_bits, static_cast<int>(spectra.frames())},
           load_rows<T, style, Source>{source, across_.plan, across_.twiddles.data(), as_strips(spectra)});
  }

  template <class Target>
  void back(const stack& spectra, const complex<T>* transfer, const stack& work, const Target& target) const {
    launch({work.frames(), static_cast<int>(strips())},
           filter_columns<T, style>{spectra.data(), work.data(), transfer, work.size().area(), down_.plan,
                                    down_.twiddles.data()});
    const store_rows<T, style, Target> store{as_strips(work), across_.plan, across_.twiddles.data(), target};
    launch({store.tiles(), static_cast<int>(work.frames())}, store);
  }

  [[nodiscard]] index_t bytes() const { return across_.bytes() + down_.bytes(); }

 private:
  struct axis {
    line_plan plan;
    image<twiddle_pair<T>, space> twiddles;
    image<int, space> bins;

    axis(const Executor& where, const line_plan& given)
        : plan(given), twiddles(make_table(where, given.twiddles<T>())), bins(make_table(where, given.bins())) {}

    [[nodiscard]] index_t bytes() const { return twiddles.bytes() + bins.bytes(); }
  };

  [[nodiscard]] index_t strips() const { return across_.plan.length >> down_.plan.line_bits; }
  [[nodiscard]] strip_stack<T> as_strips(const stack& frames) const {
    return {frames.data(), frames.size(), down_.plan.line_bits};
  }

  template <class Program>
  void launch(block_id grid, const Program& program) const {
    backend<space>::run_blocks(where_, grid, program.plan.padded_tile_points() * index_t{sizeof(complex<T>)}, program);
  }

  Executor where_;
  axis across_;
  axis down_;
};

}  // namespace aperture::detail
