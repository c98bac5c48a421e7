// Where the wall time goes.
#pragma once

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <ostream>
#include <string_view>
#include <utility>
#include <vector>

namespace sar_image {

class timings {
 public:
  /// The time since the last call was spent on `stage`.
  void spent_on(std::string_view stage) {
    const clock::time_point now = clock::now();
    add(stage, std::chrono::duration<double>(now - std::exchange(last_, now)).count());
  }

  /// The first `seconds` of that time were.
  void spent_on(std::string_view stage, double seconds) {
    add(stage, seconds);
    last_ += std::chrono::duration_cast<clock::duration>(std::chrono::duration<double>(seconds));
  }

  [[nodiscard]] double total() const {
    double seconds = 0;
    for (const entry& one : stages_) seconds += one.seconds;
    return seconds;
  }

  void show(std::ostream& out) const {
    for (const entry& one : stages_)
      out << std::fixed << std::setprecision(3) << std::setw(9) << one.seconds << " s  " << one.stage << '\n';
  }

 private:
  using clock = std::chrono::steady_clock;

  struct entry {
    std::string_view stage;
    double seconds;
  };

  void add(std::string_view stage, double seconds) {
    auto found = std::ranges::find(stages_, stage, &entry::stage);
    if (found == stages_.end()) found = stages_.insert(found, {stage, 0});
    found->seconds += seconds;
  }

  std::vector<entry> stages_;
  clock::time_point last_ = clock::now();
};

}  // namespace sar_image
