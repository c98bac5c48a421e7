// The flag --device.
#pragma once

#include <optional>
#include <string>

namespace support {

struct device {
  bool is_gpu = false;
  /// For people: "NVIDIA H100 80GB HBM3", or "the CPU (8 threads)".
  std::string name;
  /// Of a GPU: its free memory, and how many the machine has.
  double free_bytes = 0;
  int count = 1;
};

/// `wanted` is auto, cpu or gpu. With no usable GPU, auto says why and takes the CPU, and gpu throws.
/// Processes that give different numbers take the machine's GPUs in turn.
device choose_device(const std::string& wanted, int number = 0);

/// Why this program cannot use a GPU, or nothing if it can.
std::optional<std::string> why_no_gpu();

/// These two are defined only in a build with CUDA.
void select_gpu(int number);
device current_gpu();

}  // namespace support
