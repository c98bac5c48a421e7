// Where a resize keeps its records of taps: worked out by each block, or in a table in global or constant memory.
#pragma once

#include "aperture/core/detail/launch/tile_grid.hpp"
#include "aperture/core/detail/memory/scratch.hpp"
#include "aperture/image/detail/tile_style.hpp"

namespace aperture::detail {

template <class Record, class Offset = int>
struct tap_table {
  const std::byte* records;
  Offset record_bytes;

  APERTURE_INLINE const Record& operator[](int which) const {
    return *reinterpret_cast<const Record*>(records + which * record_bytes);
  }
};

/// A tile, in whole output pixels.
struct tile_pixels {
  int x;
  int y;
  int width;
  int height;
};

/// The records of a tile's columns and rows, numbered from its corner.
template <class Record>
struct tile_taps {
  tap_table<Record> columns;
  tap_table<Record> rows;
};

/// The rules of both axes. The records of a rectangle are those of its columns, and then those of its rows.
template <class Rule>
struct resize_rules {
  using record = typename Rule::record;

  Rule across;
  Rule down;

  [[nodiscard]] APERTURE_INLINE index_t bytes_for(int columns, int rows) const {
    return columns * index_t{across.record_bytes()} + rows * index_t{down.record_bytes()};
  }

  /// Writes one worker's records. Workers take the rows in reverse order, so that few get both a column and a row.
  APERTURE_INLINE void write(const tile_pixels& part, int worker, int workers, std::byte* records) const {
    APERTURE_UNROLL_BY(1)
    for (int axis = 0; axis < 2; ++axis) {
      const Rule rule = axis == 0 ? across : down;
      const int origin = axis == 0 ? part.x : part.y;
      const int count = axis == 0 ? part.width : part.height;
      APERTURE_UNROLL_BY(1)
      for (int i = axis == 0 ? worker : workers - 1 - worker; i < count; i += workers) {
        rule.write(origin + i, *reinterpret_cast<record*>(records + index_t{i} * rule.record_bytes()));
      }
      records += bytes_for(part.width, 0);
    }
  }

  /// The tables for `tile`, out of the records of `part`.
  [[nodiscard]] APERTURE_INLINE tile_taps<record> find(const tile_pixels& tile, const tile_pixels& part,
                                                       const std::byte* records) const {
    return {{records + bytes_for(tile.x - part.x, 0), static_cast<int>(across.record_bytes())},
            {records + bytes_for(part.width, tile.y - part.y), static_cast<int>(down.record_bytes())}};
  }
};

/// Each block writes its own tile's records to shared memory. That needs no scratch and no second launch.
template <class Rule>
struct computed_taps {
  resize_rules<Rule> rules;

  [[nodiscard]] index_t shared_bytes(int columns, int rows) const {
    return round_up(rules.bytes_for(columns, rows), 16);
  }

  template <int Threads, class Block>
  APERTURE_INLINE auto of_tile(Block block, const tile_pixels& tile, std::byte* shared) const {
    for (const int thread : block) rules.write(tile, thread, Threads, shared);
    block.barrier();  // Every thread reads records that others wrote.
    return rules.find(tile, tile, shared);
  }
};

/// As much of a kernel's argument as the rest of a program leaves.
struct constant_records {
  alignas(16) std::byte bytes[31 * 1024];
};

/// One table for the whole output. `Records` is a pointer or `constant_records`.
template <class Rule, class Records>
struct stored_taps {
  resize_rules<Rule> rules;
  tile_pixels whole;
  Records records;

  [[nodiscard]] static index_t shared_bytes(int /*columns*/, int /*rows*/) { return 0; }

  template <int Threads, class Block>
  APERTURE_INLINE auto of_tile(Block /*block*/, const tile_pixels& tile, std::byte* /*shared*/) const {
    if constexpr (std::is_pointer_v<Records>) {
      return rules.find(tile, whole, records);
    } else {
      return rules.find(tile, whole, records.bytes);
    }
  }
};

/// Writes the records of a whole output. A block takes one record of a wide rule, or else one for each thread.
template <class Rule>
struct table_program {
  static constexpr int threads = 64;
  static constexpr int resident_blocks = 1;
  static constexpr index_t shared_bytes = sizeof(double);
  static constexpr bool can_be_wide = requires(Rule rule) { rule.is_wide(); };

  struct axis_table {
    Rule rule;
    int count;
    std::byte* records;

    [[nodiscard]] APERTURE_INLINE int blocks() const {
      if constexpr (can_be_wide) {
        if (rule.is_wide()) return count;
      }
      return divide_up(count, int{threads});
    }
    [[nodiscard]] APERTURE_INLINE auto& operator[](int x) const {
      return *reinterpret_cast<typename Rule::record*>(records + index_t{x} * rule.record_bytes());
    }
  };

  axis_table across;
  axis_table down;

  template <int VectorBytes>
  APERTURE_INLINE void run(block_id id, [[maybe_unused]] std::byte* shared) const {
    const thread_block<threads, VectorBytes == 0> block;
    const axis_table& table = id.x < across.blocks() ? across : down;
    const auto number = static_cast<int>(id.x < across.blocks() ? id.x : id.x - across.blocks());
    if constexpr (can_be_wide) {
      if (table.rule.is_wide()) return table.rule.template write<threads>(block, number, table[number], shared);
    }
    for (const int thread : block) {
      if (thread < table.count - number * threads)
        table.rule.write(number * threads + thread, table[number * threads + thread]);
    }
  }
};

/// Fills `records` for an output of `size`.
template <executor Executor, class Rule>
APERTURE_HIDDEN void write_table(const Executor& where, const resize_rules<Rule>& rules, extent size,
                                 std::byte* records) {
  const auto columns = static_cast<int>(size.width);
  const auto rows = static_cast<int>(size.height);
  const table_program<Rule> program{{rules.across, columns, records},
                                    {rules.down, rows, records + rules.bytes_for(columns, 0)}};
  launch_tiles(where, index_t{program.across.blocks()} + program.down.blocks(), program.shared_bytes,
               2. * static_cast<double>(rules.bytes_for(columns, rows)), program);
}

/// Calls `use(taps)` with the taps for an output of `size`. Too many for constant memory go to global memory.
template <tap_memory Memory, executor Executor, class Rule, class Use>
APERTURE_HIDDEN void with_taps(const Executor& where, const resize_rules<Rule>& rules, extent size, const Use& use) {
  if constexpr (Memory == tap_memory::computed) {
    use(computed_taps<Rule>{rules});
  } else {
    const tile_pixels whole{0, 0, static_cast<int>(size.width), static_cast<int>(size.height)};
    const index_t bytes = rules.bytes_for(whole.width, whole.height);
    if constexpr (Memory == tap_memory::constant) {
      if (bytes <= index_t{sizeof(constant_records)}) {
        stored_taps<Rule, constant_records> taps{rules, whole, {}};
        rules.write(whole, 0, 1, taps.records.bytes);
        return use(taps);
      }
    }
    scratch_pool<memory_space_of<Executor>> scratch(where, scratch_life::call);
    const auto records = scratch.template take<std::byte>(bytes);
    write_table(where, rules, size, records.get());
    use(stored_taps<Rule, const std::byte*>{rules, whole, records.get()});
  }
}

}  // namespace aperture::detail
