// The processes that share an image. Without MPI, or without its launcher, there is one.
#pragma once

#include <cstdlib>
#include <exception>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "aperture/core/config.hpp"

namespace sar_image {

/// Another rank has failed, and says why.
struct team_failure : std::exception {};

/// Every rank makes the same calls in the same order, apart from the last three.
class team {
 public:
  team();
  team(const team&) = delete;
  team& operator=(const team&) = delete;
  ~team();  // NOLINT(performance-trivially-destructible): with MPI it has work to do

  /// The leader writes the files, and is the one that speaks.
  [[nodiscard]] bool leads() const { return rank_ == 0; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  /// The same among the ranks on this machine.
  [[nodiscard]] int local_rank() const { return local_rank_; }
  [[nodiscard]] int local_size() const { return local_size_; }

  /// Runs `work`, whose only collective calls are `meet` and what follows one, and waits for all. If it throws
  /// anywhere, the first rank where it did throws that, and the rest `team_failure`.
  void together(const std::function<void()>& work) const;

  /// Within `together`: waits for all, and gives each one's flag. Throws `team_failure` if any has failed instead.
  [[nodiscard]] std::vector<bool> meet(bool flag) const;

  [[nodiscard]] aperture::index_t least(aperture::index_t value) const;
  void add_up(std::span<double> numbers) const;
  /// Gives every rank the leader's bytes.
  void share(std::span<std::byte> bytes) const;

  /// Whether another rank's `work` has thrown, so that this one's may as well stop.
  [[nodiscard]] bool has_failed() const;
  void send_to_leader(std::span<const std::byte> bytes) const;
  void receive(int from, std::span<std::byte> bytes) const;

 private:
  bool started_ = false;
  mutable std::vector<int> states_;  // at the last meeting
  int rank_ = 0;
  int size_ = 1;
  int local_rank_ = 0;
  int local_size_ = 1;
};

/// Whether mpirun, or Slurm with PMI, started this process as one of several.
inline bool is_one_of_several() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* size = std::getenv(name)) return std::string_view(size) != "1";
  }
  return std::getenv("PMIX_RANK") != nullptr;
}

}  // namespace sar_image
