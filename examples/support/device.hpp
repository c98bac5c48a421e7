// The flag --device.
#pragma once

#include <optional>
#include <string>

namespace support {

struct device {
  bool is_gpu = false;
  /// For people: "NVIDIA H100 80GB HBM3", or "the CPU (8 threads)".
  std::string name;
};

/// `wanted` is auto, cpu or gpu. With no usable GPU, auto says why and takes the CPU, and gpu throws.
device choose_device(const std::string& wanted);

/// Why this program cannot use a GPU, or nothing if it can.
std::optional<std::string> why_no_gpu();

/// The current GPU's name. Defined only in a build with CUDA.
std::string gpu_name();

}  // namespace support
