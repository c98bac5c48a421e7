// The CPU's two sources of speed: threads, and the widest vector instructions that the processor has.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <functional>
#include <system_error>
#include <thread>
#include <vector>

#include "aperture/core/config.hpp"
#include "aperture/core/detail/intrinsics.hpp"

namespace aperture::detail {

/// Calls `work(item, worker)` for each item in [0, count), on up to `workers` threads that include the caller's.
/// Items are handed out one at a time, so uneven ones balance. An exception stops the rest and is thrown again here.
APERTURE_OUT_OF_LINE void parallel_for(int workers, index_t count, const std::function<void(index_t, int)>& work) {
  std::atomic<index_t> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr failure;
  const auto take_items = [&](int worker) {
    try {
      for (index_t item = next++; item < count && !failed; item = next++) work(item, worker);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };

  std::vector<std::thread> helpers;
  helpers.reserve(static_cast<std::size_t>(workers));
  for (int worker = 1; worker < std::min<index_t>(workers, count); ++worker) {
    try {
      helpers.emplace_back(take_items, worker);
    } catch (const std::system_error&) {
      break;  // The system has no more threads; those that started do all the work.
    }
  }
  take_items(0);
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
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
/// otherwise with the 16-byte registers that every x86-64 and aarch64 processor has.
template <class Program, class... Arguments>
void run_vectorised([[maybe_unused]] bool allow_wide, const Program& program, Arguments... arguments) {
#if defined(__x86_64__)
  if (allow_wide && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    run_avx2(program, arguments...);
    return;
  }
#endif
  run_portable(program, arguments...);
}

}  // namespace aperture::detail
