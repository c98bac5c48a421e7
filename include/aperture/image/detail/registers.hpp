// A segment of an image's row in a GPU thread's registers. It moves in vector loads and stores of up to 16 bytes, and
// its pixels are extracted at offsets that are constants once the loops are unrolled.
#pragma once

#include <type_traits>

#include "aperture/core/detail/math.hpp"
#include "aperture/image/detail/packed_pair.hpp"

namespace aperture::detail {

/// The widest access, up to 16 bytes, that divides `bytes`.
APERTURE_HOST_DEVICE constexpr int widest_access(std::size_t bytes) {
  return bytes % 16 == 0 ? 16 : static_cast<int>(bytes & (0 - bytes));
}

template <int Bytes>
using word_for =
    std::conditional_t<Bytes == 1, std::uint8_t, std::conditional_t<Bytes == 2, std::uint16_t, std::uint32_t>>;

/// What one aligned load or store moves.
template <int Bytes>
struct APERTURE_MAY_ALIAS piece {
  alignas(Bytes) word_for<Bytes> word[Bytes / sizeof(word_for<Bytes>)];
};

/// `Count` units, numbered from 0, with at least `Before` and `After` more on either side.
template <class Unit, int Count, int Before = 0, int After = 0>
class register_row {
 public:
  static constexpr int unit_bytes = sizeof(Unit);
  static constexpr int piece_bytes = widest_access(Count * sizeof(Unit));

  APERTURE_INLINE static register_row of(const Unit (&units)[Count]) {
    register_row row{};
    APERTURE_UNROLL
    for (int i = 0; i < Count; ++i) row.set(i, units[i]);
    return row;
  }

  /// `read(offset)` gives the piece that starts so many bytes after unit 0.
  template <class Read>
  APERTURE_INLINE void load(const Read& read) {
    APERTURE_UNROLL
    for (int offset = -bytes_before; offset < bytes_from_zero; offset += piece_bytes) {
      const piece<piece_bytes> loaded = read(offset);
      APERTURE_UNROLL
      for (int i = 0; i < piece_bytes / word_bytes; ++i) word_at(offset + i * word_bytes) = loaded.word[i];
    }
  }

  APERTURE_INLINE void load_from(const void* first) {
    load([&](int offset) {
      return *reinterpret_cast<const piece<piece_bytes>*>(static_cast<const std::byte*>(first) + offset);
    });
  }

  APERTURE_INLINE void store_to(void* first) const {
    APERTURE_UNROLL
    for (int offset = 0; offset < bytes_from_zero; offset += piece_bytes) {
      piece<piece_bytes> stored;
      APERTURE_UNROLL
      for (int i = 0; i < piece_bytes / word_bytes; ++i) stored.word[i] = word_at(offset + i * word_bytes);
      *reinterpret_cast<piece<piece_bytes>*>(static_cast<std::byte*>(first) + offset) = stored;
    }
  }

  APERTURE_INLINE Unit operator[](int which) const {
    grain parts[grains];
    APERTURE_UNROLL
    for (int part = 0; part < grains; ++part) {
      const int offset = which * unit_bytes + part * grain_bytes;
      if constexpr (unit_bytes == 3 && word_bytes == 4) {
        // One instruction brings the three bytes together, for an op that uses them so.
        const int start = which * 3;
        const auto selector = static_cast<std::uint32_t>(0x3210 + 0x1111 * (start & 3));
        parts[part] = static_cast<grain>(permute_bytes(word_at(start), word_at(start + 2), selector) >> 8 * part);
      } else {
        parts[part] = static_cast<grain>(word_at(offset) >> 8 * (offset & (word_bytes - 1)));
      }
    }
    return bits_as<Unit>(parts);
  }

  /// The row must have started as zeros.
  APERTURE_INLINE void set(int which, const Unit& value) {
    struct grain_array {
      grain part[grains];
    };
    const auto parts = bits_as<grain_array>(value);
    APERTURE_UNROLL
    for (int part = 0; part < grains; ++part) {
      const int offset = which * unit_bytes + part * grain_bytes;
      word_at(offset) |= static_cast<word>(word{parts.part[part]} << 8 * (offset & (word_bytes - 1)));
    }
  }

  /// Bytes `which` and `which + 1`. An odd pair is made from the even ones, which the stencil needs anyway.
  [[nodiscard]] APERTURE_INLINE packed_pair pair(int which) const {
    const auto even = [&](int first) { return permute_bytes(word_at(first), 0, (first & 2) == 0 ? 0x4140 : 0x4342); };
    return {(which & 1) == 0 ? even(which) : permute_bytes(even(which - 1), even(which + 1), 0x5432)};
  }

  /// Sets units `which`, which is even, and `which + 1`. Pairs are set from left to right.
  APERTURE_INLINE void set(int which, packed_pair value) {
    word& target = word_at(which * unit_bytes);
    target = unit_bytes == 1 && (which & 2) != 0 ? permute_bytes(target, value.bits, 0x6420) : value.bits;
  }

  /// Exclusive or, with every word.
  APERTURE_INLINE void flip(std::uint32_t bits) {
    APERTURE_UNROLL
    for (word& one : words_) one ^= bits;
  }

  APERTURE_INLINE auto& word_at(int offset) { return words_[(offset + bytes_before) / word_bytes]; }
  [[nodiscard]] APERTURE_INLINE auto word_at(int offset) const { return words_[(offset + bytes_before) / word_bytes]; }

 private:
  using word = word_for<piece_bytes>;
  using grain = word_for<alignof(Unit)>;
  static constexpr int word_bytes = sizeof(word);
  static constexpr int grain_bytes = sizeof(grain);
  static constexpr int grains = unit_bytes / grain_bytes;
  static constexpr int bytes_before = round_up(Before * unit_bytes, piece_bytes);
  static constexpr int bytes_from_zero = round_up((Count + After) * unit_bytes, piece_bytes);

  word words_[(bytes_before + bytes_from_zero) / word_bytes];
};

/// `Count` units from an address that may not be a multiple of a piece. They come as whole words, with one more at
/// the end, and are shifted into place only when they are used, so that other loads can start meanwhile.
template <class Unit, int Count>
class unaligned_row {
  using row = register_row<Unit, Count>;
  static constexpr int bytes = Count * sizeof(Unit);
  static constexpr bool shifts = alignof(Unit) < 4;

 public:
  /// Whether `load` can do without `aligned`, and how many units beyond either end it may then read.
  static constexpr bool possible = bytes % 4 == 0;
  static constexpr int overreach = shifts ? divide_up<int>(4, sizeof(Unit)) : 0;

  APERTURE_INLINE void load(const Unit* first, bool aligned) {
    if (aligned) {
      words_.load_from(first);
    } else if constexpr (possible) {
      if constexpr (shifts) address_ = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(first));
      const auto* words = reinterpret_cast<const piece<4>*>(reinterpret_cast<const std::byte*>(first) - address_ % 4);
      APERTURE_UNROLL
      for (int offset = 0; offset < bytes; offset += 4) words_.word_at(offset) = words[offset / 4].word[0];
      if constexpr (shifts) last_ = words[bytes / 4].word[0];
    }
  }

  [[nodiscard]] APERTURE_INLINE row units() const {
    row shifted = words_;
    if constexpr (possible && shifts) {
      APERTURE_UNROLL
      for (int offset = 0; offset < bytes; offset += 4) {
        const std::uint32_t next = offset + 4 < bytes ? words_.word_at(offset + 4) : last_;
        shifted.word_at(offset) = straddling_word(words_.word_at(offset), next, address_);
      }
    }
    return shifted;
  }

 private:
  row words_{};
  std::uint32_t last_ = 0;
  std::uint32_t address_ = 0;
};

}  // namespace aperture::detail
