// The ops that compare pixels: erosion, dilation and the median.
#pragma once

#include <utility>

#include "aperture/image/detail/registers.hpp"
#include "aperture/image/detail/stencil/ops/any_size.hpp"

namespace aperture::detail {

/// Turns channels into unsigned keys of the same order, so that one comparison serves every type, and NaN and -0 come
/// out alike on both processors. An erosion reverses the order, and is then a dilation. NaN is above all else either
/// way.
template <class Channel>
struct rank_order {
  using key = std::conditional_t<sizeof(Channel) == 8, std::uint64_t, word_for<sizeof(Channel)>>;

  key reversal = 0;  // or all ones

  static rank_order of(bool reversed) { return {reversed ? all : key{0}}; }

  [[nodiscard]] APERTURE_INLINE key key_of(Channel value) const {
    const auto bits = bits_as<key>(value);
    if constexpr (std::integral<Channel>) {
      return bits ^ (std::is_signed_v<Channel> ? sign : key{0}) ^ reversal;
    } else {
      const key if_nan = (bits & static_cast<key>(~sign)) > infinity ? all : key{0};
      return static_cast<key>((bits ^ (spread_sign(bits) | sign) ^ reversal) | if_nan);
    }
  }
  [[nodiscard]] APERTURE_INLINE Channel value_of(key given) const {
    const key rank = given ^ reversal;
    if constexpr (std::integral<Channel>) {
      return static_cast<Channel>(rank ^ (std::is_signed_v<Channel> ? sign : key{0}));
    } else {
      return bits_as<Channel>(static_cast<key>(rank ^ (spread_sign(static_cast<key>(~rank)) | sign)));
    }
  }
  [[nodiscard]] APERTURE_INLINE packed_pair key_of(packed_pair bytes) const {
    return {bytes.bits ^ reversal * 0x10001U};
  }

 private:
  static constexpr auto all = static_cast<key>(~key{0});
  static constexpr auto sign = static_cast<key>(all - all / 2);
  static constexpr auto infinity = static_cast<key>(sizeof(key) == 2   ? 0x7c00
                                                    : sizeof(key) == 4 ? 0x7f800000
                                                                       : 0x7ff0000000000000);

  APERTURE_INLINE static key spread_sign(key bits) { return static_cast<key>(0 - (bits >> (8 * sizeof(key) - 1))); }
};

/// Whether a GPU may compare two units at once.
template <class In, class Out>
inline constexpr bool compares_pairs = sizeof(channel_of<In>) == 1 && sizeof(channel_of<Out>) == 1;

/// From a key to the output.
template <class Channel, class Out>
struct ranked_value {
  rank_order<Channel> order;

  APERTURE_INLINE channel_of<Out> operator()(typename rank_order<Channel>::key key) const {
    return saturate_cast<channel_of<Out>>(order.value_of(key));
  }
  APERTURE_INLINE packed_pair operator()(packed_pair keys) const { return order.key_of(keys); }
};

/// The reduction to the largest key. A weight is -1 for a pixel that counts, and otherwise 0. With `OfKeys`, the input
/// holds keys already.
template <class Channel, bool Pairs, bool OfKeys = false>
struct maximum {
  using sum = typename rank_order<Channel>::key;
  static constexpr bool pairs = Pairs;
  static constexpr bool is_idempotent = true;

  rank_order<Channel> order;

  template <class Value>
  [[nodiscard]] APERTURE_INLINE auto term(Value value) const {
    if constexpr (OfKeys || std::same_as<Value, packed_pair>) {
      return value;
    } else {
      return order.key_of(value);
    }
  }
  /// Pairs are taken from words that have been made keys by this.
  [[nodiscard]] APERTURE_INLINE std::uint32_t flipped_bits() const { return OfKeys ? 0 : order.reversal * 0x01010101U; }
  template <class Lane>
  APERTURE_INLINE static Lane join(Lane a, Lane b) {
    return larger(a, b);
  }
  APERTURE_INLINE static sum add(sum most, int weight, sum key) {
    return larger(most, static_cast<sum>(key & static_cast<sum>(weight)));
  }
  APERTURE_INLINE static packed_pair add(packed_pair most, int weight, packed_pair keys) {
    return larger(most, {keys.bits & static_cast<std::uint32_t>(weight)});
  }
};

template <class In, class Out, int Size, int Parts>
struct square_rank_traits : fixed_traits<In, Out, true, Size, Size> {
  static constexpr int parts = Parts;
  static constexpr bool pairs = compares_pairs<In, Out>;
  /// As much of a register as a key takes.
  using sum = std::conditional_t<pairs, std::uint16_t, working_type<In>>;
};

/// The dilation or erosion of a small square.
template <class In, class Out, int Size>
struct extreme_op : square_rank_traits<In, Out, Size, 1> {
  ranked_value<channel_of<In>, Out> finish;

  template <class At>
  [[nodiscard]] APERTURE_INLINE auto across(int /*part*/, const At& at) const {
    return largest([&](int dx) APERTURE_INLINE_LAMBDA { return finish.order.key_of(at(dx)); });
  }
  template <class At>
  [[nodiscard]] APERTURE_INLINE auto down(const At& at) const {
    return finish(largest([&](int dy) APERTURE_INLINE_LAMBDA { return at(0, dy); }));
  }

 private:
  template <int Last = Size - 1, class At>
  APERTURE_INLINE static auto largest(const At& at) {
    if constexpr (Last == 0) {
      return at(0);
    } else {
      return larger(largest<Last - 1>(at), at(Last));
    }
  }
};

/// Three or five keys, put in order by a sorting network. The compiler drops the comparisons that no result needs.
template <class Key, int Count>
struct sorted {
  Key at[Count];

  template <class... Keys>
  APERTURE_INLINE explicit sorted(Keys... keys) : at{keys...} {
    if constexpr (Count == 3) {
      exchange(0, 1), exchange(1, 2), exchange(0, 1);
    } else {
      exchange(0, 1), exchange(3, 4), exchange(2, 4), exchange(2, 3), exchange(1, 4);
      exchange(0, 3), exchange(0, 2), exchange(1, 3), exchange(1, 2);
    }
  }

 private:
  APERTURE_INLINE void exchange(int low, int high) {
    const Key least = smaller(at[low], at[high]);
    at[high] = larger(at[low], at[high]);
    at[low] = least;
  }
};

template <int Count, class At>
APERTURE_INLINE auto sort_of(const At& at) {
  if constexpr (Count == 3) {
    return sorted<decltype(at(0)), 3>(at(0), at(1), at(2));
  } else {
    return sorted<decltype(at(0)), 5>(at(0), at(1), at(2), at(3), at(4));
  }
}

/// Each row of the window is sorted once, for all the pixels above and below that share it. Then the columns are
/// sorted. The median of 3 x 3 is now that of the antidiagonal. The median of 5 x 5 is the median of three: the
/// antidiagonal's own, the largest of the diagonal before it, and the least of the one after.
template <class In, class Out, int Size>
struct median_op : square_rank_traits<In, Out, Size, Size> {
  template <class At>
  [[nodiscard]] APERTURE_INLINE auto across(int rank, const At& at) const {
    const rank_order<channel_of<In>> order;
    return sort_of<Size>([&](int dx) APERTURE_INLINE_LAMBDA { return order.key_of(at(dx)); }).at[rank];
  }

  template <class At>
  [[nodiscard]] APERTURE_INLINE auto down(const At& at) const {
    const auto on = [&](int diagonal, int rank) APERTURE_INLINE_LAMBDA {
      return sort_of<Size>([&](int dy) APERTURE_INLINE_LAMBDA { return at(rank, dy); }).at[diagonal - rank];
    };
    const auto middle = sort_of<Size>([&](int rank) APERTURE_INLINE_LAMBDA { return on(Size - 1, rank); }).at[Size / 2];
    const ranked_value<channel_of<In>, Out> finish{};
    if constexpr (Size == 3) {
      return finish(middle);
    } else {
      const auto before = larger(larger(on(3, 0), on(3, 1)), larger(on(3, 2), on(3, 3)));
      const auto after = smaller(smaller(on(5, 1), on(5, 2)), smaller(on(5, 3), on(5, 4)));
      return finish(larger(smaller(before, middle), smaller(larger(before, middle), after)));
    }
  }
};

}  // namespace aperture::detail
