// The CPU executor and its back end.
#pragma once

#include <unistd.h>

#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <vector>

#if defined(__linux__)
#include <sched.h>
#endif

#include "aperture/core/detail/launch/parallel_for.hpp"
#include "aperture/core/detail/launch/thread_block.hpp"
#include "aperture/core/detail/math.hpp"
#include "aperture/core/error.hpp"
#include "aperture/core/executor.hpp"
#include "aperture/core/tuning.hpp"
#include "aperture/core/view.hpp"

namespace aperture {

/// Runs a call on the CPU's threads and vector units. The call returns when its work is done.
struct cpu {
  using memory_space = host_memory;
  using tuning_type = tuning<>;

  /// 0 means one for each processor that this process may use.
  int threads = 0;
  /// False keeps to the instructions that every processor of this architecture has, where AVX2 would be used. It
  /// has no effect in a file that is compiled for AVX2 and FMA.
  bool wide_vectors = true;

  /// The number of threads that a large job gets. Throws `argument_error` if `threads` is negative.
  [[nodiscard]] int thread_count() const {
    detail::require(threads >= 0, "cpu: threads is ", threads, ", but must not be negative");
    if (threads > 0) return threads;
#if defined(__linux__)
    if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
    return std::max(1, static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)));
  }

  /// Does nothing. It lets one function serve both executors.
  void wait() const {}
};

namespace detail {

template <>
struct backend<host_memory> {
  static constexpr std::align_val_t alignment{allocation_alignment};

  static void* allocate(index_t bytes) {
    void* memory = ::operator new(static_cast<std::size_t>(bytes), alignment, std::nothrow);
    require<memory_error>(memory != nullptr, "out of host memory: cannot allocate ", bytes, " bytes");
    return memory;
  }
  static void release(void* memory) noexcept { ::operator delete(memory, alignment); }

  struct pool {
    pool(const cpu& /*where*/, scratch_life /*life*/) {}
    static void* take(index_t bytes) { return allocate(bytes); }
    static void give_back(void* memory) noexcept { release(memory); }
    static void keep(index_t /*bytes*/) {}
  };

  static index_t total_bytes() { return index_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE); }
  static bool may_wait(const cpu& /*where*/) { return true; }

  template <class Cpu>
  static Cpu portable(const Cpu& where) {
    return where;
  }

  static void copy(const cpu& where, const row_copy& job) {
    for_each_row(where, job.rows, job.row_bytes / 16, [&](index_t row) {
      std::memcpy(static_cast<std::byte*>(job.to) + row * job.to_pitch,
                  static_cast<const std::byte*>(job.from) + row * job.from_pitch,
                  static_cast<std::size_t>(job.row_bytes));
    });
  }

  static void clear(const cpu& /*where*/, void* memory, index_t bytes) {
    std::memset(memory, 0, static_cast<std::size_t>(bytes));
  }

  template <class T>
  static void upload(const cpu& /*where*/, std::span<const T> from, T* to) {
    std::copy(from.begin(), from.end(), to);
  }

  /// `effort` is the cost of one call, in units of a few arithmetic operations.
  template <class Function>
  APERTURE_HIDDEN static void for_each(const cpu& where, extent size, const Function& function, index_t effort = 1) {
    for_each_row(where, size.height, size.width * effort, [&](index_t y) {
      for (index_t x = 0; x < size.width; ++x) function(x, y);
    });
  }

  template <class Program>
  APERTURE_HIDDEN static void run_blocks(const cpu& where, block_id grid, index_t shared_bytes,
                                         const Program& program) {
    for_each_block(where, grid, shared_bytes, [&](block_id block, std::byte* shared) {
      if constexpr (requires { program.run_in_parts(where.wide_vectors, block, shared); }) {
        program.run_in_parts(where.wide_vectors, block, shared);
      } else {
        run_vectorised(where.wide_vectors, program, block, shared);
      }
    });
  }

  /// A core's cache stands in for shared memory.
  static block_resources resources(const cpu& where, int /*blocks_per_multiprocessor*/) {
    return {where.thread_count(), index_t{256} * 1024};
  }

  /// Shares out rows in bands large enough to repay a thread, so a small job stays on the caller's.
  template <class Work>
  APERTURE_HIDDEN static void for_each_row(const cpu& where, index_t rows, index_t effort_per_row, const Work& work) {
    constexpr index_t effort_per_band = 65536;
    const index_t band_rows = divide_up(effort_per_band, std::max<index_t>(effort_per_row, 1));
    parallel_for(where.thread_count(), divide_up(rows, band_rows), [&](index_t band, int /*worker*/) {
      for (index_t row = band * band_rows; row < std::min(rows, (band + 1) * band_rows); ++row) work(row);
    });
  }

 private:
  APERTURE_OUT_OF_LINE static void for_each_block(const cpu& where, block_id grid, index_t shared_bytes,
                                                  function_ref<void(block_id, std::byte*)> work) {
    using shared_memory = std::unique_ptr<void, decltype(&release)>;
    const auto workers = static_cast<int>(std::min<index_t>(where.thread_count(), grid.x * grid.y));
    std::vector<shared_memory> shared;
    shared.reserve(static_cast<std::size_t>(workers));
    for (int worker = 0; worker < workers; ++worker) shared.emplace_back(allocate(shared_bytes), &release);
    parallel_for(workers, grid.x * grid.y, [&](index_t block, int worker) {
      work({block % grid.x, static_cast<int>(block / grid.x)},
           static_cast<std::byte*>(shared[static_cast<std::size_t>(worker)].get()));
    });
  }
};

}  // namespace detail
}  // namespace aperture
