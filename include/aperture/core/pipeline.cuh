// Frames that come from host memory and go back there, with their transfers hidden behind the work on other frames.
#pragma once

#include <vector>

#include "aperture/core/copy.hpp"
#include "aperture/core/detail/launch/streams.cuh"
#include "aperture/core/gpu.cuh"

namespace aperture {

/// A host image in page-locked memory, which the GPU copies at the bus's full speed and without making the host wait.
template <class T>
class pinned_image {
 public:
  /// The pixels are not initialised. Throws `memory_error` if they cannot be locked.
  explicit pinned_image(extent size, index_t frames = 1) {
    const index_t bytes = detail::image_bytes(size, frames, sizeof(T));
    void* memory = nullptr;
    if (bytes > 0) detail::check(cudaMallocHost(&memory, static_cast<std::size_t>(bytes)), "pin ", bytes, " bytes");
    pixels_.reset(memory);
    view_ = {static_cast<T*>(memory), size, 0, {frames}};
  }

  [[nodiscard]] host_view<T> view() { return pixels_ ? view_ : host_view<T>{}; }
  [[nodiscard]] host_view<const T> view() const { return pixels_ ? view_ : host_view<T>{}; }
  [[nodiscard]] extent size() const { return view().size(); }
  [[nodiscard]] index_t bytes() const { return view().frames() * view().frame_stride(); }

  friend host_view<T> as_view(pinned_image& owner) { return owner.view(); }
  friend host_view<const T> as_view(const pinned_image& owner) { return owner.view(); }

 private:
  detail::cuda_owner<void*, cudaFreeHost> pixels_;
  host_view<T> view_;
};

/// Uploads a frame, works on it and downloads the result, each on a stream of its own. So one frame arrives while the
/// one before is worked on and the one before that leaves. Move-only; it serves one thread at a time.
template <class In, class Out>
class frame_pipeline {
 public:
  /// The most frames that are on the device at once.
  static constexpr index_t depth = 3;

  /// The work must be enqueued on the stream of `where`. Throws `memory_error` if the device's buffers do not fit.
  template <class Tuning>
  frame_pipeline(const tuned_gpu<Tuning>& where, extent input_size, extent output_size) : work_{where.stream} {
    for (index_t i = 0; i < depth; ++i) slots_.push_back({{work_, input_size}, {work_, output_size}});
  }

  /// Enqueues `work(device_view<const In>, device_view<Out>)` between the two transfers, and returns the frame's
  /// number. Leave both images alone until `wait` returns for that number. Unless they are pinned, this call itself
  /// waits. Throws `argument_error` unless each is one frame of its size.
  template <image_of<const In, host_memory> Input, image_of<Out, host_memory> Output, class Work>
  APERTURE_HIDDEN index_t submit(const Input& input, Output&& output, Work&& work) {
    slot& own = slots_[static_cast<std::size_t>(submitted_ % depth)];
    detail::require_shape("frame_pipeline: the input", as_view(input), own.input.size());
    detail::require_shape("frame_pipeline: the output", as_view(output), own.output.size());
    const auto step = [](cudaStream_t stream, const detail::event& after, const auto& enqueue,
                         const detail::event& done) {
      after.hold_back(stream);
      enqueue(gpu{stream});
      done.record(stream);
    };
    step(uploads_.get(), own.left, [&](gpu where) { aperture::copy(where, input, own.input); }, own.arrived);
    step(
        work_.stream, own.arrived, [&](gpu /*where*/) { work(std::as_const(own.input).view(), own.output.view()); },
        own.worked);
    step(downloads_.get(), own.worked, [&](gpu where) { aperture::copy(where, own.output, output); }, own.left);
    return submitted_++;
  }

  /// Waits until that frame's result, and every earlier one, is in host memory. Throws `argument_error` if there is no
  /// such frame, and `device_error` if its work failed.
  void wait(index_t frame) const {
    detail::require(frame >= 0 && frame < submitted_, "frame_pipeline: frame ", frame, " has not been submitted");
    slots_[static_cast<std::size_t>(frame % depth)].left.wait();
  }

  /// Waits for every frame.
  void wait() const {
    if (submitted_ > 0) wait(submitted_ - 1);
  }

 private:
  struct slot {
    device_image<In> input;
    device_image<Out> output;
    detail::event arrived{};
    detail::event worked{};
    detail::event left{};
  };

  gpu work_;
  std::vector<slot> slots_;  // Freeing them waits for the transfers.
  detail::owned_stream uploads_ = detail::make_stream();
  detail::owned_stream downloads_ = detail::make_stream();
  index_t submitted_ = 0;
};

}  // namespace aperture
