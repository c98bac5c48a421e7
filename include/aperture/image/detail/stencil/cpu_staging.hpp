// A CPU has a cache, so a copy of the tile is needed only to supply the border. Away from the image's edges, a chain's
// first stencil reads the image itself.
#pragma once

#include "aperture/core/detail/launch/parallel_for.hpp"
#include "aperture/image/detail/stencil/cpu.hpp"
#include "aperture/image/detail/stencil/fixed_size.hpp"
#include "aperture/image/detail/stencil/sources.hpp"

namespace aperture::detail {

/// A stencil over a box. It does not know which chain it is in, or whether `source` is a tile or the image.
template <tile_style Style, class Op>
struct stencil_part {
  const Op& op;

  template <int VectorBytes>
  APERTURE_INLINE void run(box pixels, tile_source<index_t> source, byte_rows<index_t> sink) const {
    const Op& own_op = op;  // A store of bytes could alias the member.
    patch<Style, Op>::cover(pixels, 0, 0,
                            [&](const auto& own) APERTURE_INLINE_LAMBDA { compute_patch(own_op, own, source, sink); });
  }
};

template <tile_style Style, class Op>
APERTURE_INLINE void compute_on_cpu([[maybe_unused]] bool wide_vectors, [[maybe_unused]] const Op& op,
                                    [[maybe_unused]] const box& pixels,
                                    [[maybe_unused]] const byte_rows<index_t>& source,
                                    [[maybe_unused]] const byte_rows<index_t>& sink) {
  APERTURE_HOST_PASS_ONLY(
      run_vectorised(wide_vectors, stencil_part<Style, Op>{op}, pixels, tile_source<index_t>{source}, sink));
}

/// An op that keeps coming back to many rows still has them staged. An image's pitch may put them all in the same sets
/// of the cache.
template <class Op>
constexpr bool reads_few_rows() {
  if constexpr (Op::kind == op_kind::any_size) {
    return !Op::vertical && !Op::is_dense;
  } else {
    return Op::kind == op_kind::fixed;
  }
}

template <class Reader, class... Ops>
inline constexpr bool stages_only_edges = false;
template <class Pixel, class Staged, class First, class... Rest>
inline constexpr bool stages_only_edges<memory_reader<Pixel, host_memory>, staging_op<Staged>, First, Rest...> =
    reads_few_rows<First>();

/// The first stencil's pixels, as a left side, a middle and a right side. All that the middle reads is inside the
/// image, even for its spare lanes.
class edge_split {
 public:
  APERTURE_INLINE edge_split(const tile_place& tile, const box& pixels, halo reach) : tile_(tile), reach_(reach) {
    const box image = tile.image();
    int left = pixels.left + round_up(larger(image.left + reach.x - pixels.left, 0), int{cpu_granule});
    int right = smaller(pixels.right, image.right - reach.x - cpu_granule);
    if (right < pixels.right) right = left + ((right - left) & -cpu_granule);
    if (left >= right || !image.contains(box{left, pixels.top, right, pixels.bottom}.grown(reach)))
      left = right = pixels.right;
    parts_[0] = {pixels.left, pixels.top, left, pixels.bottom};
    parts_[middle] = {left, pixels.top, right, pixels.bottom};
    parts_[2] = {right, pixels.top, pixels.right, pixels.bottom};
  }

  template <class Load, class Pixel>
  APERTURE_INLINE void stage_sides(const Load& load, const Pixel& outside) const {
    for (int part = 0; part < 3; part += 2) {
      if (parts_[part].width() > 0) load(parts_[part].grown(reach_), outside, 0);
    }
  }

  template <tile_style Style, class Op, class Reader, class Rows>
  APERTURE_INLINE void compute(bool wide_vectors, const Op& op, const Reader& reader, const byte_rows<index_t>& staged,
                               const Rows& sink) const {
    const auto* corner = reinterpret_cast<const std::byte*>(&reader.image(tile_.x, tile_.y, tile_.frame));
    const byte_rows<index_t> image{const_cast<std::byte*>(corner), reader.image.pitch()};  // It is only read.
    for (int part = 0; part < 3; ++part)
      compute_on_cpu<Style>(wide_vectors, op, parts_[part], part == middle ? image : staged, sink);
  }

 private:
  static constexpr int middle = 1;

  const tile_place& tile_;
  halo reach_;
  box parts_[3];
};

}  // namespace aperture::detail
