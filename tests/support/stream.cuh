// The GPU executor that tests use.
#pragma once

#include <cstdlib>

#include "aperture/core/gpu.cuh"
#include "tests/support/testing.hpp"

namespace testing {

/// Its stream does not wait for the default one, so work that strays there shows as a race.
inline ap::gpu own_stream() {
  static const ap::gpu where = [] {
    ap::gpu made;
    ap::detail::check(cudaStreamCreateWithFlags(&made.stream, cudaStreamNonBlocking), "create a stream");
    return made;
  }();
  return where;
}

template <class Count>
__global__ void spin(Count cycles) {
  for (const Count start = clock64(); clock64() - start < cycles;) {
  }
}

inline void keep_busy(cudaStream_t stream, long long cycles) { spin<<<1, 1, 0, stream>>>(cycles); }

/// The device's free memory, once all its work is done. Other processes change it, so a test of it is marked `alone`.
inline ap::index_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  REQUIRE(cudaMemGetInfo(&free, &total) == cudaSuccess);
  return static_cast<ap::index_t>(free);
}

/// The tool under which tests/sanitize is running the test, or nothing.
inline std::string_view sanitizer() {
  const char* tool = std::getenv("APERTURE_SANITIZER");
  return tool == nullptr ? "" : tool;
}

/// Records what `enqueue` does on that stream as a CUDA graph, and then runs that.
inline void run_as_graph(const std::function<void()>& enqueue) {
  cudaStream_t stream = own_stream().stream;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
  CHECK_NOTHROW(enqueue());
  REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
  REQUIRE(cudaGraphInstantiate(&runnable, graph) == cudaSuccess);
  CHECK(cudaGraphLaunch(runnable, stream) == cudaSuccess);
  CHECK(cudaStreamSynchronize(stream) == cudaSuccess);
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
}

}  // namespace testing
