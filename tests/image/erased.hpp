// Images and executors with their types erased. Kernels are compiled once for each executor, and tests once for all.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "aperture/core/copy.hpp"
#include "tests/reference/picture.hpp"
#include "tests/support/testing.hpp"

namespace testing {

using reference::format;
using reference::picture;
using reference::storage;

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using i16 = std::int16_t;

/// Pixels in the executor's memory.
struct buffer {
  void* data;
  ap::extent size;
  ap::index_t pitch = 0;
  ap::frame_stack frames{};

  template <class Pixel, class Space>
  [[nodiscard]] ap::image_view<Pixel, Space> as() const {
    return {static_cast<Pixel*>(data), size, pitch, frames};
  }
};

struct executor_memory {
  std::function<std::shared_ptr<std::byte>(std::span<const std::byte>)> upload;
  std::function<void(const std::byte*, std::span<std::byte>)> download;

  template <class Executor>
  void reach(const Executor& where) {
    using space = ap::memory_space_of<Executor>;
    upload = [where](std::span<const std::byte> bytes) {
      const auto owner = std::make_shared<ap::image<std::byte, space>>(
          ap::make_copy(where, ap::make_host_view(bytes.data(), {std::ssize(bytes), 1})));
      where.wait();
      return std::shared_ptr<std::byte>(owner, owner->data());
    };
    download = [where](const std::byte* from, std::span<std::byte> to) {
      const ap::extent size{std::ssize(to), 1};
      ap::copy(where, ap::image_view<const std::byte, space>{from, size}, ap::make_host_view(to.data(), size));
      where.wait();
    };
  }
};

}  // namespace testing
