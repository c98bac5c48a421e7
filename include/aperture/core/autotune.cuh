// Finds the fastest of some tunings, for one's own problem on one's own GPU.
#pragma once

#include <array>
#include <limits>
#include <vector>

#include "aperture/core/detail/launch/stopwatch.cuh"
#include "aperture/core/gpu.cuh"

namespace aperture {

template <class... Tunings>
struct tuning_list {};

/// What `find_fastest` measured.
template <class... Tunings>
struct fastest_tuning {
  /// The median time of each tuning, in the list's order. It is infinite for one that the call refused.
  std::array<double, sizeof...(Tunings)> seconds{};

  /// The winner's place in the list.
  [[nodiscard]] int index() const {
    std::size_t best = 0;
    for (std::size_t place = 1; place < seconds.size(); ++place) best = seconds[place] < seconds[best] ? place : best;
    return static_cast<int>(best);
  }

  /// Calls `call(where.with(winner))`.
  template <class Tuning, class Call>
  void use(const tuned_gpu<Tuning>& where, Call&& call) const {
    int place = 0;
    static_cast<void>(((place++ == index() && (static_cast<void>(call(where.with(Tunings{}))), true)) || ...));
  }
};

/// Times `call(where.with(tuning))` for each tuning: once to warm up, and then `repeats` times. If `call` returns a
/// function, as one that first makes a plan would, only that function is timed. It waits for the stream.
///
/// A tuning loses if its call throws `argument_error` or `memory_error`, as when a tile does not fit. If all do, the
/// last exception is thrown again.
template <class Tuning, class... Tunings, class Call>
fastest_tuning<Tunings...> find_fastest(const tuned_gpu<Tuning>& where, tuning_list<Tunings...> /*candidates*/,
                                        Call&& call, int repeats = 5) {
  static_assert(sizeof...(Tunings) > 0, "find_fastest needs at least one tuning");
  detail::require(repeats >= 1, "find_fastest: repeats is ", repeats, ", but must be at least 1");
  const detail::stopwatch watch(where.stream);
  const auto median_of = [&](auto&& enqueue) {
    enqueue();
    std::vector<double> samples(static_cast<std::size_t>(repeats));
    for (std::size_t taken = 0; taken < samples.size(); ++taken) {
      samples[taken] = watch.time(enqueue);
      for (std::size_t i = taken; i > 0 && samples[i] < samples[i - 1]; --i) std::swap(samples[i], samples[i - 1]);
    }
    return samples[samples.size() / 2];
  };

  std::size_t refused = 0;
  const auto time_with = [&](const auto& tuned) {
    try {
      if constexpr (requires { call(tuned)(); }) {
        return median_of(call(tuned));
      } else {
        return median_of([&] { call(tuned); });
      }
    } catch (const device_error&) {
      throw;
    } catch (const error&) {
      if (++refused == sizeof...(Tunings)) throw;
      return std::numeric_limits<double>::infinity();
    }
  };
  return {{time_with(where.with(Tunings{}))...}};
}

}  // namespace aperture
