// Scratch memory on the GPU, taken and given back in the order of a stream.
#pragma once

#include <pthread.h>

#include <cstdint>
#include <utility>

#include "aperture/core/detail/launch/runtime.cuh"
#include "aperture/core/executor.hpp"

namespace aperture::detail {

/// The CUDA memory pool of all the plans on one device. It keeps what it is given back, where the device's default pool
/// would return that to the driver at each wait. Plans share it because even an idle pool holds 32 MiB.
class plans_pool {
 public:
  /// Null for a device beyond the table, whose plans then use its default pool.
  APERTURE_HIDDEN static plans_pool* of(int device) {
    constexpr int most_devices = 64;
    static plans_pool pools[most_devices];
    return device < most_devices ? &pools[device] : nullptr;
  }

  /// The first plan creates the pool.
  cudaMemPool_t join(int device) {
    const lock held(mutex_);
    if (plans_ == 0) handle_ = create(device);
    ++plans_;
    return handle_;
  }

  /// A plan has needed that much more scratch than before.
  void keep(index_t bytes) {
    const lock held(mutex_);
    kept_bytes_ += bytes;
  }

  /// Gives the driver what only the leaving plan needed. The last plan destroys the pool.
  void leave(index_t kept_bytes) noexcept {
    const lock held(mutex_);
    kept_bytes_ -= kept_bytes;
    if (--plans_ == 0) {
      cudaMemPoolDestroy(handle_);
    } else if (kept_bytes > 0) {
      cudaMemPoolTrimTo(handle_, static_cast<std::size_t>(kept_bytes_));
    }
  }

 private:
  struct lock {
    explicit lock(pthread_mutex_t& given) : mutex(given) { pthread_mutex_lock(&mutex); }
    lock(const lock&) = delete;
    lock& operator=(const lock&) = delete;
    ~lock() { pthread_mutex_unlock(&mutex); }
    pthread_mutex_t& mutex;
  };

  static cudaMemPool_t create(int device) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device;
    cudaMemPool_t handle = nullptr;
    check(cudaMemPoolCreate(&handle, &properties), "create a memory pool");
    std::uint64_t keep_all = UINT64_MAX;
    int chain_streams = 0;  // One plan must not wait for another's work in order to reuse its scratch.
    cudaMemPoolSetAttribute(handle, cudaMemPoolAttrReleaseThreshold, &keep_all);
    cudaMemPoolSetAttribute(handle, cudaMemPoolReuseAllowInternalDependencies, &chain_streams);
    return handle;
  }

  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  cudaMemPool_t handle_ = nullptr;
  int plans_ = 0;
  index_t kept_bytes_ = 0;
};

/// The scratch of one plan or one call. A device with no memory pools, such as some virtual GPUs, gets `cudaMalloc` and
/// `cudaFree`, which wait.
class device_pool {
 public:
  device_pool(stream_ref where, scratch_life life)
      : stream_(where.stream), device_(current_device()), ordered_(device_attribute(cudaDevAttrMemoryPoolsSupported)) {
    if (life == scratch_life::call || !ordered_) return;
    shared_ = plans_pool::of(device_);
    if (shared_ != nullptr) handle_ = shared_->join(device_);
  }

  device_pool(device_pool&& other) noexcept { swap(other); }
  device_pool& operator=(device_pool other) noexcept {
    swap(other);
    return *this;
  }

  ~device_pool() {
    if (shared_ == nullptr) return;
    wait_for_device(device_);
    shared_->leave(kept_bytes_);
  }

  [[nodiscard]] void* take(index_t bytes) const {
    void* memory = nullptr;
    const auto size = static_cast<std::size_t>(bytes);
    check(handle_ != nullptr ? cudaMallocFromPoolAsync(&memory, size, handle_, stream_)
          : ordered_         ? cudaMallocAsync(&memory, size, stream_)
                             : cudaMalloc(&memory, size),
          "allocate ", bytes, " bytes of scratch on the device");
    return memory;
  }
  void give_back(void* memory) const noexcept { ordered_ ? cudaFreeAsync(memory, stream_) : cudaFree(memory); }

  /// That much more is to stay ready for the plan's next call.
  void keep(index_t bytes) {
    if (shared_ == nullptr) return;
    shared_->keep(bytes);
    kept_bytes_ += bytes;
  }

 private:
  void swap(device_pool& other) noexcept {
    std::swap(stream_, other.stream_);
    std::swap(device_, other.device_);
    std::swap(ordered_, other.ordered_);
    std::swap(shared_, other.shared_);
    std::swap(handle_, other.handle_);
    std::swap(kept_bytes_, other.kept_bytes_);
  }

  cudaStream_t stream_ = nullptr;
  int device_ = 0;
  bool ordered_ = false;
  plans_pool* shared_ = nullptr;
  cudaMemPool_t handle_ = nullptr;
  index_t kept_bytes_ = 0;
};

}  // namespace aperture::detail
