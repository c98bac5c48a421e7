// The optimisation study's subjects, each an algorithm on one type, with their variants' types erased.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "aperture/sar/backprojection.hpp"
#include "benchmarks/image/workloads.hpp"
#include "benchmarks/sar/scenes.hpp"
#include "benchmarks/study/plain_kernel.hpp"
#include "benchmarks/support/gpu_timer.cuh"
#include "tests/support/variants.cuh"

// The build compiles each algorithm's source once for each of its types, and says which that is and how much it wants.
#ifndef APERTURE_STUDY_TYPE
#define APERTURE_STUDY_TYPE 0
#endif
#ifndef APERTURE_STUDY_DEPTH
#define APERTURE_STUDY_DEPTH 0
#endif

namespace benchmarks::study {

enum class depth : unsigned char { defaults, ladders, sweeps };

/// An algorithm's first type has its ladder.
template <depth Depth, bool First, class Ladder, class Sweep>
using chosen = variants::joined<ap::tuning_list<ap::tuning<>>,
                                std::conditional_t<Depth >= depth::ladders && First, Ladder, ap::tuning_list<>>,
                                std::conditional_t<Depth == depth::sweeps, Sweep, ap::tuning_list<>>>;

inline constexpr const char* size_names[] = {"small", "usual", "large"};

/// `texture` is null unless the variant reads one.
using image_call = std::function<void(const frame& input, const void* texture, const frame& output)>;

struct image_variant {
  variants::spelling name;
  image_call run;
  bool reads_texture;
  /// Its arithmetic is its own, so floating point may differ from the default's by rounding.
  bool is_plain = false;
};

struct image_subject {
  std::string name;
  /// For each of `size_names`.
  std::function<workload(int size)> work;
  std::shared_ptr<void> (*make_texture)(const frame& pixels);
  std::vector<image_variant> variants{};
};

/// The bins and the image are on the device.
using projection = std::function<ap::sar::backprojection_report(const void* bins, void* image)>;

struct sar_variant {
  variants::spelling name;
  std::function<projection(const scene& workload)> plan;
};

struct sar_subject {
  std::string name;
  bool is_double;
  std::vector<sar_variant> variants{};
};

/// Sources add their subjects before `main` begins. A variant that is in both a ladder and a sweep is kept once.
bool enrol(image_subject subject);
bool enrol(sar_subject subject);

template <class Variant>
void drop_repeats(std::vector<Variant>& all) {
  std::vector<Variant> kept;
  for (const Variant& one : all) {
    if (std::ranges::none_of(kept, [&](const Variant& other) { return other.name.word == one.name.word; }))
      kept.push_back(one);
  }
  all = kept;
}

/// The plain kernels that were entered for a subject. Throws if one has other pixels, or the other kind of launch.
std::vector<plain_kernel> take_plain_kernels(const std::string& subject, std::size_t pixel_bytes, bool on_images);

/// Its word, and the name of its file.
variants::spelling spell(const plain_kernel& kernel);

void add_image_rows();
void add_sar_rows();

/// Lets a profiler that waits for it see one call, after a kernel that marks where the row begins.
void show_to_profiler(const std::function<void()>& call);

/// The study has thousands of rows, and times each for only this long.
inline constexpr double brief = 0.005;

struct kept_fixture {
  std::string key;
  std::shared_ptr<void> value;
};
kept_fixture& last_fixture();

/// Rows that follow each other with one key share a fixture. Only one is ever alive.
template <class Fixture, class... Arguments>
Fixture& shared_fixture(const std::string& key, const Arguments&... arguments) {
  if (last_fixture().key != key) {
    last_fixture() = {};
    last_fixture() = {key, std::make_shared<Fixture>(arguments...)};
  }
  return *static_cast<Fixture*>(last_fixture().value.get());
}

/// The counters that every row of the study has.
inline void report_rates(benchmark::State& state, double seconds, double items, double ceiling_seconds) {
  state.counters["items"] = items;
  state.counters["items_per_second"] = items / seconds;
  state.counters["share_of_ceiling"] = ceiling_seconds / seconds;
}

}  // namespace benchmarks::study
