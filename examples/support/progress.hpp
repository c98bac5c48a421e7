// A progress bar on a terminal, and Ctrl-C as a request to stop.
#pragma once

#include <string>

namespace support {

/// While it lives, the first SIGINT or SIGTERM makes `show` return false; a second ends the program at once.
/// It draws on the standard error, and only if that is a terminal.
class progress_bar {
 public:
  explicit progress_bar(std::string label, bool visible = true);
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;
  ~progress_bar();

  /// Returns whether to go on.
  [[nodiscard]] bool show(double share_done) const;

  [[nodiscard]] static bool interrupted();

 private:
  using handler = void (*)(int);

  std::string label_;
  bool on_terminal_;
  handler old_interrupt_;
  handler old_terminate_;
};

}  // namespace support
