// The CPU's two sources of speed: threads, and the widest SIMD instructions that the processor has.
#pragma once

#include <pthread.h>

#include <exception>
#include <vector>

#include "aperture/core/config.hpp"
#include "aperture/core/detail/function_ref.hpp"
#include "aperture/core/detail/simd/intrinsics.hpp"

namespace aperture::detail {

/// The items of one `parallel_for`, which its threads take in turn.
struct work_queue {
  function_ref<void(index_t, int)> work;
  index_t count;
  index_t next = 0;
  int workers = 0;
  bool failed = false;
  std::exception_ptr failure{};

  static void* help(void* queue) {
    static_cast<work_queue*>(queue)->drain();
    return nullptr;
  }

  void drain() noexcept {
    const int worker = __atomic_fetch_add(&workers, 1, __ATOMIC_RELAXED);
    try {
      for (index_t item = 0; (item = __atomic_fetch_add(&next, 1, __ATOMIC_RELAXED)) < count;) work(item, worker);
    } catch (...) {
      __atomic_store_n(&next, count, __ATOMIC_RELAXED);
      if (!__atomic_exchange_n(&failed, true, __ATOMIC_RELAXED)) failure = std::current_exception();
    }
  }
};

/// Calls `work(item, worker)` for each item in [0, count), on up to `workers` threads that include the caller's.
/// Items are handed out one at a time, so uneven ones balance. An exception stops the rest and is thrown again here.
///
/// The threads are POSIX's own: starting one cannot throw while others run, and <thread> is slow to compile.
APERTURE_OUT_OF_LINE void parallel_for(int workers, index_t count, function_ref<void(index_t, int)> work) {
  work_queue queue{work, count};
  std::vector<pthread_t> helpers(static_cast<std::size_t>(std::max<index_t>(std::min<index_t>(workers, count) - 1, 0)));
  std::size_t started = 0;  // If the system runs out of threads, these do all the work.
  while (started < helpers.size() && pthread_create(&helpers[started], nullptr, work_queue::help, &queue) == 0)
    ++started;
  queue.drain();
  while (started > 0) pthread_join(helpers[--started], nullptr);
  if (queue.failure) std::rethrow_exception(queue.failure);
}

// GCC vectorises loops fully only at its highest level, whatever the user's build asks for.
#if defined(__clang__) || defined(__SANITIZE_ADDRESS__)
#define APERTURE_VECTORISED
#else
#define APERTURE_VECTORISED __attribute__((optimize("O3")))
#endif

// `flatten` inlines the whole call tree, which compiles all of it for the function's own instruction set.
template <class Program, class... Arguments>
APERTURE_VECTORISED __attribute__((flatten)) void run_portable([[maybe_unused]] const Program& program,
                                                               [[maybe_unused]] Arguments... arguments) {
  APERTURE_HOST_PASS_ONLY(program.template run<16>(arguments...));
}

#if defined(__x86_64__)
template <class Program, class... Arguments>
APERTURE_VECTORISED
    __attribute__((flatten, target("avx2,fma"))) void run_avx2([[maybe_unused]] const Program& program,
                                                               [[maybe_unused]] Arguments... arguments) {
  APERTURE_HOST_PASS_ONLY(program.template run<32>(arguments...));
}
#endif

/// Calls `program.run<VectorBytes>(arguments...)` with AVX2 if the processor has it and `allow_wide` is set, and
/// otherwise with the 16-byte registers that every x86-64 and aarch64 processor has. A build that asks for AVX2 itself
/// needs no second copy of the kernel.
template <class Program, class... Arguments>
void run_vectorised([[maybe_unused]] bool allow_wide, const Program& program, Arguments... arguments) {
#if defined(__x86_64__) && defined(__AVX2__) && defined(__FMA__)
  run_avx2(program, arguments...);
#elif defined(__x86_64__)
  if (allow_wide && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    run_avx2(program, arguments...);
  } else {
    run_portable(program, arguments...);
  }
#else
  run_portable(program, arguments...);
#endif
}

}  // namespace aperture::detail
