// The one kernel behind every filter. A block owns a tile of the output, and runs each op of a chain on it in turn:
//
//   image -> load -> [shared memory] -> op -> [shared memory] -> op -> output
//
// Each op also computes the halo that the later ones need. Where that halo lies beyond the image, the border rule is
// applied to the op's results, so that the fused chain gives the same bits as separate calls.
#pragma once

#include "aperture/image/detail/row_transfers.hpp"
#include "aperture/image/detail/stencil/banded.hpp"
#include "aperture/image/detail/stencil/cpu_staging.hpp"
#include "aperture/image/detail/stencil/fixed_size.hpp"
#include "aperture/image/detail/stencil/load_phase.hpp"
#include "aperture/image/detail/stencil/plan.hpp"
#include "aperture/image/detail/stencil/sliding.hpp"
#include "aperture/image/detail/stencil/sources.hpp"

namespace aperture::detail {

/// Fills the part of `wanted` that lies beyond the image. Every border but wrap copies pixels that the tile holds.
template <int Threads, class Pixel, class Rows>
APERTURE_CALLED_ON_CPU void fill_halo_from_border(const Rows& pixels, const tile_place& tile, const box& wanted,
                                                  const Pixel& outside, int thread) {
  distribute_halo<Threads>(wanted, tile.image(), thread, [&](int x, int y) APERTURE_INLINE_LAMBDA {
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
    compute_from<0>(thread_block<threads, VectorBytes == 0>{}, tile_of(id, shared, false), links);
  }

  /// On the CPU each op is a function of its own, which every chain with that op calls.
  void run_in_parts(bool wide_vectors, block_id id, std::byte* shared) const {
    compute_from<0>(thread_block<threads, false>{}, tile_of(id, shared, wide_vectors), links);
  }

 private:
  using offset = std::conditional_t<Style.gpu, int, index_t>;

  static constexpr bool splits_edges = !Style.gpu && stages_only_edges<Reader, Ops...>;
  static constexpr halo_width widest_halo = op_count == 1                      ? halo_width::none
                                            : (has_any_size(Ops::kind) || ...) ? halo_width::any
                                                                               : halo_width::thin;

  struct tile_state {
    block_id id;
    tile_place place;
    box output;
    std::byte* shared;
    bool wide_vectors;
  };

  APERTURE_INLINE tile_state tile_of(block_id id, std::byte* shared, bool wide_vectors) const {
    const output_tile own = plan.grid[id];
    const tile_place place{job.region.x + own.x, job.region.y + own.y, own.frame, job.input_size, job.border};
    return {id, place, {0, 0, own.width, own.height}, shared, wide_vectors};
  }

  /// Runs op `Index`, and then those after it.
  template <int Index, class Block, class Links>
  APERTURE_INLINE void compute_from(Block block, const tile_state& tile, const Links& ops) const {
    if constexpr (Index + 1 == op_count) {
      compute_last<Index>(block, tile, ops.first);
    } else {
      // Compute the tile and the next op's halo, into shared memory.
      const auto& next = ops.rest.first;
      const box wanted = computed_by(Index + 1, tile).grown(next.op.reach());
      for (const int thread : block) {
        stage_tables(next.op, tables(Index + 1, tile), thread);
        compute_op<Index>(ops.first, tile, wanted, slot(Index, tile), next.outside, thread);
      }
      block.barrier();  // Each thread will read its neighbours' results, and overwrite the buffer that they have read.

      if constexpr (Index == 0 && Style.gpu && Style.tiled && (has_any_size(Ops::kind) || ...)) {
        for (const int thread : block) prefetch_later_tile(tile.id, thread);
      }

      // At the image's edge, complete a stencil's halo. The load has done so by itself.
      if (decltype(Links::first)::op_type::kind != op_kind::pixel && !computed_by(Index, tile).contains(wanted)) {
        for (const int thread : block)
          fill_halo_from_border<threads>(slot(Index, tile), tile.place, wanted, next.outside, thread);
        block.barrier();  // The next op reads that halo.
      }
      compute_from<Index + 1>(block, tile, ops.rest);
    }
  }

  /// The last op stores 16 bytes at a time. If the output's rows are misaligned or ragged, it stores to shared memory,
  /// and the block then copies the tile out in aligned, coalesced stores.
  template <int Index, class Block, class Op>
  APERTURE_INLINE void compute_last(Block block, const tile_state& tile, const link<Op>& last) const {
    constexpr int pixel_bytes = sizeof(typename Op::output);
    constexpr int columns = patch_of<Op>(Style).columns;
    const byte_rows<index_t> output{job.output + tile.place.frame * job.output_frame_stride +
                                        (tile.place.y - job.region.y) * job.output_pitch +
                                        (tile.place.x - job.region.x) * pixel_bytes,
                                    job.output_pitch};
    const bool direct = !Style.gpu || (job.output_aligned && tile.output.right * Op::step % columns == 0);
    const byte_rows<offset> staged = slot(Index, tile);
    const byte_rows<index_t> sink = direct ? output : byte_rows<index_t>{staged.corner, staged.pitch};
    for (const int thread : block) compute_op<Index>(last, tile, tile.output, sink, {}, thread);
    if constexpr (Style.gpu) {
      if (direct) return;
      block.barrier();  // The copy divides the tile among the threads in another way.
      for (const int thread : block)
        store_tile<threads, typename Op::output>(staged, output, tile.output.right, tile.output.bottom, thread);
    }
  }

  /// One thread's share of an op. A pixel op loads the image. A stencil reads the op before it from shared memory, or
  /// else, under `tune::global_pixels`, the image itself.
  template <int Index, class Op, class Rows>
  APERTURE_INLINE void compute_op(const link<Op>& current, const tile_state& tile, [[maybe_unused]] const box& wanted,
                                  const Rows& sink, [[maybe_unused]] const typename Op::output& outside,
                                  int thread) const {
    if constexpr (Op::kind == op_kind::pixel) {
      const load_phase<Style, Op, Reader, Rows, widest_halo> load{current.op, reader, tile.place, sink};
      if constexpr (splits_edges) {
        edges_of(tile).stage_sides(load, outside);
      } else if constexpr (!Style.gpu && !decltype(load)::only_copies) {
        APERTURE_HOST_PASS_ONLY(run_vectorised(tile.wide_vectors, load, wanted, outside));
      } else {
        load(wanted, outside, thread);
      }
    } else if constexpr (splits_edges && Index == 1) {
      edges_of(tile).template compute<Style>(tile.wide_vectors, current.op, reader, slot(0, tile), sink);
    } else if constexpr (!Style.gpu) {
      compute_on_cpu<Style>(tile.wide_vectors, current.op, computed_by(Index, tile), slot(Index - 1, tile), sink);
    } else if constexpr (Op::kind == op_kind::banded) {
      compute_strips<threads>(current.op, tables(Index, tile), computed_by(Index, tile), slot(Index - 1, tile), sink,
                              thread);
    } else {
      patch<Style, Op>::cover(
          computed_by(Index, tile), plan.patch_rows, thread, [&](const auto& own) APERTURE_INLINE_LAMBDA {
            if constexpr (Index == 0) {
              compute_patch(current.op, own,
                            image_source<typename Op::input, Reader>{reader, tile.place, current.outside}, sink);
            } else {
              compute_patch(current.op, own, tile_source<offset>{slot(Index - 1, tile)}, sink);
            }
          });
    }
  }

  /// Where tiles are large, few other blocks can work while one waits for its loads; and misaligned rows make it wait
  /// for each batch. A block therefore brings to the cache the pixels of a tile that will start about when it ends.
  APERTURE_INLINE void prefetch_later_tile([[maybe_unused]] block_id id, [[maybe_unused]] int thread) const {
    if constexpr (requires { reader.image; }) {
      if (plan.prefetch_distance == 0 || id.x + plan.prefetch_distance >= plan.grid.count()) return;
      const output_tile later = plan.grid[{id.x + plan.prefetch_distance, 0}];
      const auto* corner = &reader.image(job.region.x + later.x, job.region.y + later.y, later.frame);
      constexpr int line_bytes = 128;
      const int lines = divide_up(later.width * static_cast<int>(sizeof *corner), line_bytes);
      distribute<threads>(lines, later.height, thread, [&](int line, int row) {
        prefetch(reinterpret_cast<const std::byte*>(corner) + row * reader.image.pitch() + line * index_t{line_bytes});
      });
    }
  }

  template <class Op>
  APERTURE_INLINE static void stage_tables([[maybe_unused]] const Op& op, [[maybe_unused]] std::uint32_t* copy,
                                           [[maybe_unused]] int thread) {
    if constexpr (Op::kind == op_kind::banded) {
      APERTURE_UNROLL_BY(1)
      for (int word = thread; word < op.bands.word_count(); word += threads) copy[word] = op.bands.words[word];
    }
  }

  [[nodiscard]] APERTURE_INLINE std::uint32_t* tables(int op, const tile_state& tile) const {
    return reinterpret_cast<std::uint32_t*>(tile.shared + slots[op].tables);
  }

  /// A stencil of a wrapped image is itself wrapped, so under that border an op simply computes all of its halo.
  [[nodiscard]] APERTURE_INLINE box computed_by(int op, const tile_state& tile) const {
    if (op + 1 == op_count) return tile.output;
    const box all = tile.output.grown(slots[op].margin);
    return job.border == border_mode::wrap ? all : all.within(tile.place.image());
  }

  [[nodiscard]] APERTURE_INLINE edge_split edges_of(const tile_state& tile) const {
    return {tile.place, computed_by(1, tile), links.rest.first.op.reach()};
  }

  /// Where an op's results lie in shared memory.
  [[nodiscard]] APERTURE_INLINE byte_rows<offset> slot(int op, const tile_state& tile) const {
    return {tile.shared + static_cast<offset>(slots[op].corner), static_cast<offset>(slots[op].pitch)};
  }
};

}  // namespace aperture::detail
