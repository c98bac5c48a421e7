// What a stage needs to become ops: a home for its taps, and the border's constant.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "aperture/core/detail/memory/scratch.hpp"
#include "aperture/image/border.hpp"
#include "aperture/image/detail/complex_parts.hpp"
#include "aperture/image/detail/stencil/defaults.hpp"
#include "aperture/image/tuning.hpp"

namespace aperture::detail {

/// Taps held by value, which as part of a kernel's argument puts them in constant memory.
template <class Weight, int Capacity>
struct tap_array {
  alignas(16) Weight weight[Capacity];

  APERTURE_INLINE const Weight& operator[](int which) const { return weight[which]; }
};

template <executor Executor, tap_memory Memory>
class APERTURE_HIDDEN binder {
  using space = memory_space_of<Executor>;

 public:
  static constexpr tap_memory memory = Memory;
  static constexpr bool for_gpu = runs_gpu_tiles<Executor>;
  static constexpr bool has_tensor_cores =
      for_gpu && Memory != tap_memory::global && pixel_memory_of<Executor> == pixel_memory::shared &&
      Executor::tuning_type::template has_only<block_shape, resident_blocks_kind, pixel_memory, tap_memory,
                                               rehearsal_kind>;

  template <class Weight, int Capacity>
  using fixed_table = std::conditional_t<Memory == tap_memory::global, const Weight*, tap_array<Weight, Capacity>>;
  /// The CPU has no constant memory to run out of.
  template <class Weight, int Capacity>
  using any_size_table = std::conditional_t<for_gpu, fixed_table<Weight, Capacity>, const Weight*>;

  binder(const Executor& where, const channel_values& border_value)
      : where_(where), border_value_(border_value), scratch_(where, scratch_life::call) {}

  /// A table in global memory lasts as long as the binder.
  template <class Weight, class Table>
  __attribute__((noinline)) void fill(Table& table, std::span<const double> taps) {
    std::vector<Weight> weights(round_up(taps.size(), 2));  // An upload is whole words.
    std::ranges::transform(taps, weights.begin(), [](double tap) { return static_cast<Weight>(tap); });
    if constexpr (std::is_pointer_v<Table>) {
      const std::span words(reinterpret_cast<const stored_word*>(weights.data()), weights.size() * sizeof(Weight) / 4);
      table = reinterpret_cast<Table>(uploads_.emplace_back(scratch_.upload(where_, words)).get());
    } else if (fits(taps.size() <= std::size(table.weight))) {
      std::copy_n(weights.begin(), taps.size(), table.weight);
    }
  }

  /// An op that is bound for constant memory may have a limit on its size. If one is beyond that, the stages are bound
  /// again, for global memory.
  bool fits(bool within_limit) {
    overflowed_ = overflowed_ || !within_limit;
    return within_limit;
  }
  [[nodiscard]] bool overflowed() const { return overflowed_; }

  template <class Pixel>
  [[nodiscard]] Pixel border_pixel() const {
    return pixel_of<Pixel>(border_value_);
  }

  template <class Op>
  [[nodiscard]] link<Op> linked(const Op& op) const {
    link<Op> result{op, {}};
    if constexpr (Op::kind != op_kind::pixel) result.outside = border_pixel<typename Op::input>();
    return result;
  }

 private:
  struct APERTURE_MAY_ALIAS stored_word {
    std::byte bytes[4];
  };

  Executor where_;
  channel_values border_value_;
  scratch_pool<space> scratch_;
  std::vector<typename scratch_pool<space>::template buffer<stored_word>> uploads_;
  bool overflowed_ = false;
};

template <class In, class Out, class Binder, class Stage>
auto bind_stage(Binder& context, const Stage& given) {
  if constexpr (complex_number<Out> && requires { given.check_complex(); }) given.check_complex();
  return given.template bind<seen_by<Stage, In>, seen_by<Stage, Out>>(context);
}

/// The ops of the stages from `Index` on, as a tuple of links. Each stage but the last chooses its own output type.
template <class In, class Out, std::size_t Index = 0, class Binder, class... Stages>
auto bind_stages(Binder& context, const std::tuple<Stages...>& stages) {
  if constexpr (Index + 1 == sizeof...(Stages)) {
    return bind_stage<In, Out>(context, std::get<Index>(stages));
  } else {
    using between = stage_result<std::tuple_element_t<Index, std::tuple<Stages...>>, In>;
    const auto own = bind_stage<In, between>(context, std::get<Index>(stages));
    return std::tuple_cat(own, bind_stages<between, Out, Index + 1>(context, stages));
  }
}

}  // namespace aperture::detail
