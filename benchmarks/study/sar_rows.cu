// The study's rows for backprojection. All the variants of a precision and size share their buffers.
#include <map>

#include "aperture/core.cuh"
#include "benchmarks/study/study.cuh"
#include "tests/reference/sar.hpp"

namespace benchmarks::study {
namespace {

constexpr scene scenes[] = {{.side = 256, .pulses = 1024}, {.side = 1024, .pulses = 1024}, {}};

std::map<std::string, sar_subject>& subjects() {
  static std::map<std::string, sar_subject> all;
  return all;
}

constexpr int loads_each = 4096;

/// Nothing but loads of 16 bytes from shared memory, with no bank conflict.
__global__ void load_shared(unsigned* sink) {
  __shared__ uint4 table[512];
  table[threadIdx.x] = table[threadIdx.x + 256] = {threadIdx.x, 0, 0, 0};
  __syncthreads();
  const auto first = static_cast<unsigned>(__cvta_generic_to_shared(table + threadIdx.x));
  unsigned mixed = 0;
#pragma unroll 16
  for (unsigned i = 0; i < loads_each; ++i) {
    uint4 got;
    asm volatile("ld.volatile.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(got.x), "=r"(got.y), "=r"(got.z), "=r"(got.w)
                 : "r"(first + i % 16 * 16));
    mixed ^= got.x ^ got.y ^ got.z ^ got.w;
  }
  if (mixed == 1U << 31U) *sink = mixed;
}

/// A backprojection reads two complex numbers, so no variant can beat the fastest memory that could hold them.
double shared_bytes_per_second() {
  const int blocks = 32 * ap::detail::device_attribute(cudaDevAttrMultiProcessorCount);
  const auto launch = [&](int /*turn*/) { load_shared<<<blocks, 256, 0, timed_stream()>>>(nullptr); };
  return 16. * loads_each * 256 * blocks / median_time(replay_of(1, launch)).seconds;
}

template <class T>
class fixture {
  using number = ap::complex<T>;

 public:
  fixture(const sar_subject& subject, int size) : subject_(subject), scene_(scenes[size]) {
    std::transform(profiles_of(scene_).data(), profiles_of(scene_).data() + host_bins_.size().area(), host_bins_.data(),
                   ap::complex_cast<T, float>);
    ap::copy(where_, host_bins_, bins_);
    subject.variants[0].plan(scene_)(bins_.data(), image_.data());
    const double error = error_of<T>(scene_, ap::copy_to_host(where_, image_).view());
    ap::detail::require(error < limit_db, "the default errs by ", error, " dB");
    expected_ = some_rows();
  }

  /// Variants are compared with the default, which has been checked against the reference. The profiles are larger than
  /// the cache.
  void measure(benchmark::State& state, const sar_variant& variant) {
    const projection project = variant.plan(scene_);
    const auto call = [&] { return project(bins_.data(), image_.data()); };
    ap::fill(where_, image_, {std::numeric_limits<T>::quiet_NaN(), 0});
    state.counters["direct_share"] = call().direct_share;
    require_error_under(state, reference::error_db(some_rows(), expected_), limit_db);
    show_to_profiler(variant.name.word == "per_pulse" ? std::function<void()>([] {}) : call);
    state.SetLabel(variant.name.code);
    report(state, time_as_graph(state, 1, [&](int /*turn*/) { call(); }, brief));
  }

  void measure_with_transfers(benchmark::State& state) {
    ap::host_image<number> result(image_.size());
    const auto whole = [&] {
      const auto bins = ap::make_copy(where_, host_bins_);
      auto image = ap::make_image<number>(where_, result.size());
      const projection project = subject_.variants[0].plan(scene_);
      project(bins.data(), image.data());
      ap::copy(where_, image, result);
      where_.wait();
    };
    whole();
    require_error_under(state, error_of<T>(scene_, result.view()), limit_db);
    report(state, time_on_cpu(state, whole));
  }

 private:
  static constexpr double limit_db = sizeof(T) == 4 ? -75 : -130;

  void report(benchmark::State& state, double seconds) const {
    report_rates(state, seconds, scene_.backprojections(), scene_.backprojections() * 2 * sizeof(number) / bandwidth_);
  }

  /// Every 15th, which meets every row of a tile in turn.
  [[nodiscard]] std::vector<reference::value> some_rows() {
    const auto image = ap::copy_to_host(where_, image_);
    std::vector<reference::value> values;
    for (ap::index_t y = 0; y < scene_.side; y += 15) {
      for (ap::index_t x = 0; x < scene_.side; ++x) values.emplace_back(image(x, y).re, image(x, y).im);
    }
    return values;
  }

  const sar_subject& subject_;
  scene scene_;
  ap::gpu where_{timed_stream()};
  ap::host_image<number> host_bins_{{scene_.bins, scene_.pulses}};
  ap::device_image<number> bins_{where_, host_bins_.size()};
  ap::device_image<number> image_{where_, scene_.plane().size};
  std::vector<reference::value> expected_;
  double bandwidth_ = shared_bytes_per_second();
};

template <class T>
void add_rows(const sar_subject& subject, int size) {
  const auto add_row = [&](const std::string& variant,
                           const std::function<void(benchmark::State&, fixture<T>&)>& body) {
    add(subject.name + "/" + variant + "/" + size_names[size], processor::gpu, benchmark::kMillisecond,
        [&subject, size, body](benchmark::State& state) {
          body(state, shared_fixture<fixture<T>>(subject.name + size_names[size], subject, size));
        });
  };
  for (const sar_variant& variant : subject.variants)
    add_row(variant.name.word, [&variant](auto& state, auto& shared) { shared.measure(state, variant); });
  if (size == 2 && !subject.is_double)
    add_row("with_transfers", [](auto& state, auto& shared) { shared.measure_with_transfers(state); });
}

}  // namespace

bool enrol(sar_subject subject) {
  drop_repeats(subject.variants);
  return subjects().emplace(subject.name, subject).second;
}

void add_sar_rows() {
  for (const auto& [name, subject] : subjects()) {
    for (int size = 0; size < 3; ++size)
      subject.is_double ? add_rows<double>(subject, size) : add_rows<float>(subject, size);
  }
}

}  // namespace benchmarks::study
