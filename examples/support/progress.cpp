#include "examples/support/progress.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <iostream>
#include <utility>

namespace support {
namespace {

std::atomic<bool> stop_requested{false};

void request_stop(int signal) {
  stop_requested = true;
  static_cast<void>(std::signal(signal, SIG_DFL));
}

}  // namespace

progress_bar::progress_bar(std::string label, bool visible)
    : label_(std::move(label)),
      on_terminal_(visible && ::isatty(STDERR_FILENO) != 0),
      old_interrupt_(std::signal(SIGINT, request_stop)),
      old_terminate_(std::signal(SIGTERM, request_stop)) {
  static_cast<void>(show(0));
}

progress_bar::~progress_bar() {
  static_cast<void>(std::signal(SIGINT, old_interrupt_));
  static_cast<void>(std::signal(SIGTERM, old_terminate_));
  if (on_terminal_) std::cerr << "\r\033[K";
}

bool progress_bar::show(double share_done) const {
  constexpr std::size_t width = 40;
  if (on_terminal_) {
    std::string bar(static_cast<std::size_t>(share_done * width), '#');
    bar.resize(width, '.');
    std::cerr << '\r' + label_ + " [" + bar + "] " + std::to_string(static_cast<int>(100 * share_done)) + '%';
  }
  return !stop_requested;
}

bool progress_bar::interrupted() { return stop_requested; }

}  // namespace support
