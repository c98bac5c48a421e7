// team.hpp over MPI, which ends the whole job if one of its own calls fails.
#include <mpi.h>

#include <algorithm>
#include <vector>

#include "examples/sar_image/team.hpp"
#include "examples/support/text.hpp"

namespace sar_image {
namespace {

constexpr int rows_tag = 1;
constexpr int failure_tag = 2;
constexpr int failed = -1;  // a rank's state at a meeting, where it is otherwise 0 or 1

std::vector<int> gather_states(int own, int ranks) {
  std::vector<int> all(static_cast<std::size_t>(ranks));
  MPI_Allgather(&own, 1, MPI_INT, all.data(), 1, MPI_INT, MPI_COMM_WORLD);
  return all;
}

/// MPI counts in `int`.
template <class Byte>
void in_pieces(std::span<Byte> bytes, const auto& move) {
  constexpr std::size_t most = 1U << 30U;
  for (std::size_t done = 0; done < bytes.size(); done += most)
    move(bytes.data() + done, static_cast<int>(std::min(most, bytes.size() - done)));
}

[[noreturn]] void rethrow_from(int rank, const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const aperture::error& cause) {
    if (rank == 0) throw;
    throw aperture::error(support::message("rank ", rank, ": ", cause.what()));
  }
}

}  // namespace

team::team() : started_(is_one_of_several()) {
  if (!started_) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank_);
  MPI_Comm_size(machine, &local_size_);
  MPI_Comm_free(&machine);
}

team::~team() {
  if (!started_) return;
  MPI_Barrier(MPI_COMM_WORLD);  // The launcher ends the job at the first exit, which must not cut a message short.
  MPI_Finalize();
}

void team::together(const std::function<void()>& work) const {
  if (!started_) return work();
  std::exception_ptr failure;
  std::vector<MPI_Request> notices;
  states_.clear();
  try {
    work();
  } catch (const team_failure&) {  // NOLINT(bugprone-empty-catch): it stopped for another rank's failure
  } catch (...) {
    failure = std::current_exception();
    for (int other = 0; other < size_; ++other)
      MPI_Isend(nullptr, 0, MPI_BYTE, other, failure_tag, MPI_COMM_WORLD, &notices.emplace_back());
  }
  if (std::ranges::count(states_, failed) == 0) states_ = gather_states(failure ? failed : 0, size_);
  for (auto left = std::ranges::count(states_, failed); left > 0; --left)
    MPI_Recv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, failure_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Waitall(static_cast<int>(notices.size()), notices.data(), MPI_STATUSES_IGNORE);

  const auto first = std::ranges::find(states_, failed);
  if (first == states_.end()) return;
  if (first - states_.begin() != rank_) throw team_failure{};
  rethrow_from(rank_, failure);
}

std::vector<bool> team::meet(bool flag) const {
  if (!started_) return {flag};
  states_ = gather_states(flag ? 1 : 0, size_);
  if (std::ranges::count(states_, failed) > 0) throw team_failure{};
  return {states_.begin(), states_.end()};
}

aperture::index_t team::least(aperture::index_t value) const {
  if (started_) MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD);
  return value;
}

void team::add_up(std::span<double> numbers) const {
  if (started_)
    MPI_Allreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

void team::share(std::span<std::byte> bytes) const {
  if (!started_) return;
  in_pieces(bytes, [](std::byte* first, int count) { MPI_Bcast(first, count, MPI_BYTE, 0, MPI_COMM_WORLD); });
}

bool team::has_failed() const {
  int waiting = 0;
  if (started_) MPI_Iprobe(MPI_ANY_SOURCE, failure_tag, MPI_COMM_WORLD, &waiting, MPI_STATUS_IGNORE);
  return waiting != 0;
}

void team::send_to_leader(std::span<const std::byte> bytes) const {
  in_pieces(bytes,
            [](const std::byte* first, int count) { MPI_Send(first, count, MPI_BYTE, 0, rows_tag, MPI_COMM_WORLD); });
}

void team::receive(int from, std::span<std::byte> bytes) const {
  in_pieces(bytes, [&](std::byte* first, int count) {
    MPI_Recv(first, count, MPI_BYTE, from, rows_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  });
}

}  // namespace sar_image
