// The one kernel behind every filter. A block owns a tile of the output, and runs each op of a chain in turn:
//
//   image -> load -> [shared] -> op -> [shared] -> mend -> op -> output
//
// Each op also computes the halo that the later ones need. Where that lies beyond the image, `mend` applies the border
// to the op's results, so that the chain gives the bits of separate calls.
#pragma once

#include "aperture/core/detail/thread_block.hpp"
#include "aperture/image/detail/fixed_stencil.hpp"
#include "aperture/image/detail/load_phase.hpp"
#include "aperture/image/detail/sources.hpp"
#include "aperture/image/detail/tile_plan.hpp"
#include "aperture/image/detail/write_out.hpp"

namespace aperture::detail {

/// Fills the part of `wanted` that lies beyond the image. Every border but wrap takes its pixels from nearby.
template <int Threads, class Pixel, class Rows>
APERTURE_CALLED_ON_CPU void mend(const Rows& pixels, const tile_place& tile, const box& wanted, const Pixel& outside,
                                 int thread) {
  share_out_rim<Threads>(wanted, tile.image(), thread, [&](int x, int y) APERTURE_INLINE_LAMBDA {
    *pixels.template at<Pixel>(x, y) = tile.border == border_mode::constant
                                           ? outside
                                           : *pixels.template at<Pixel>(static_cast<int>(tile.column(x) - tile.x),
                                                                        static_cast<int>(tile.row(y) - tile.y));
  });
}

template <tile_style Style, class Reader, class... Ops>
struct chain_program {
  static constexpr int threads = Style.threads();
  static constexpr int resident_blocks = Style.resident_blocks;
  static constexpr int op_count = sizeof...(Ops);

  Reader reader;
  chain_job job;
  tile_plan plan;
  tile_slot slots[sizeof...(Ops)];
  link_list<link<Ops>...> links;

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, std::byte* shared) const {
    const auto number = static_cast<std::uint32_t>(id.x);
    const std::uint32_t band = plan.across.quotient_of(number);
    const std::uint32_t frame = plan.down.quotient_of(band);
    const index_t x = index_t{plan.across.remainder_of(number)} * plan.width;
    const index_t y = index_t{plan.down.remainder_of(band)} * plan.height;
    const tile_state tile{{job.region.x + x, job.region.y + y, frame, job.input_size, job.border},
                          {0, 0, static_cast<int>(smaller(index_t{plan.width}, job.region.width - x)),
                           static_cast<int>(smaller(index_t{plan.height}, job.region.height - y))},
                          shared};
    thread_block<char, threads, VectorBytes == 0> block;
    run_from<0>(block, tile, links);
  }

 private:
  using offset = std::conditional_t<Style.gpu, int, index_t>;

  struct tile_state {
    tile_place place;
    box output;
    std::byte* shared;
  };

  template <int Index, class Block, class Links>
  APERTURE_INLINE void run_from(Block& block, const tile_state& tile, const Links& rest) const {
    if constexpr (Index + 1 == op_count) {
      run_last<Index>(block, tile, rest.first);
    } else {
      const auto& next = rest.rest.first;
      const box wanted = computed_by(Index + 1, tile).grown(next.op.reach());
      block.each_thread([&](char& /*state*/, int thread) APERTURE_INLINE_LAMBDA {
        run_op<Index>(rest.first, tile, wanted, slot(Index, tile), next.outside, thread);
      });
      block.barrier();
      using op_type = typename decltype(Links::first)::op_type;
      if (op_type::kind != op_kind::pixel && !computed_by(Index, tile).contains(wanted)) {
        block.each_thread([&](char& /*state*/, int thread) APERTURE_INLINE_LAMBDA {
          mend<threads>(slot(Index, tile), tile.place, wanted, next.outside, thread);
        });
        block.barrier();
      }
      run_from<Index + 1>(block, tile, rest.rest);
    }
  }

  /// Patches are stored whole. Where the output cannot take them so, they go to shared memory first.
  template <int Index, class Block, class Op>
  APERTURE_INLINE void run_last(Block& block, const tile_state& tile, const link<Op>& last) const {
    constexpr int pixel_bytes = sizeof(typename Op::output);
    constexpr int columns = patch_of<Op>(Style).columns;
    const byte_rows<index_t> output{job.output + tile.place.frame * job.output_frame_stride +
                                        (tile.place.y - job.region.y) * job.output_pitch +
                                        (tile.place.x - job.region.x) * pixel_bytes,
                                    job.output_pitch};
    const bool direct = !Style.gpu || (job.output_aligned && tile.output.right * Op::step % columns == 0);
    const byte_rows<offset> staged = slot(Index, tile);
    const byte_rows<index_t> sink = direct ? output : byte_rows<index_t>{staged.corner, staged.pitch};
    const typename Op::output unused{};
    block.each_thread([&](char& /*state*/, int thread)
                          APERTURE_INLINE_LAMBDA { run_op<Index>(last, tile, tile.output, sink, unused, thread); });
    if constexpr (Style.gpu) {
      if (direct) return;
      block.barrier();
      block.each_thread([&](char& /*state*/, int thread) APERTURE_INLINE_LAMBDA {
        write_out<threads>(staged, output, tile.output.right * pixel_bytes, tile.output.bottom, thread);
      });
    }
  }

  template <int Index, class Op, class Rows>
  APERTURE_INLINE void run_op(const link<Op>& current, const tile_state& tile, [[maybe_unused]] const box& wanted,
                              const Rows& sink, [[maybe_unused]] const typename Op::output& outside, int thread) const {
    if constexpr (Op::kind == op_kind::pixel) {
      load_phase<Style, Op, Reader, Rows, (op_count > 1)>{current.op, reader, tile.place, sink}(wanted, outside,
                                                                                                thread);
    } else {
      patch<Style, Op>::cover(
          computed_by(Index, tile), plan.patch_rows, thread, [&](const auto& part) APERTURE_INLINE_LAMBDA {
            if constexpr (Index == 0) {
              run_patch(current.op, part, image_source<typename Op::input, Reader>{reader, tile.place, current.outside},
                        sink);
            } else {
              run_patch(current.op, part, tile_source<offset>{slot(Index - 1, tile)}, sink);
            }
          });
    }
  }

  /// A stencil of a wrapped image is itself wrapped, so under that border an op simply computes all of its halo.
  [[nodiscard]] APERTURE_INLINE box computed_by(int op, const tile_state& tile) const {
    if (op + 1 == op_count) return tile.output;
    const box all = tile.output.grown(slots[op].margin);
    return job.border == border_mode::wrap ? all : all.within(tile.place.image());
  }

  [[nodiscard]] APERTURE_INLINE byte_rows<offset> slot(int op, const tile_state& tile) const {
    return {tile.shared + static_cast<offset>(slots[op].corner), static_cast<offset>(slots[op].pitch)};
  }
};

}  // namespace aperture::detail
