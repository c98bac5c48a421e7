// The study's rows for backprojection. All the variants of a precision and size share their buffers.
#include <map>

#include "aperture/core.cuh"
#include "benchmarks/study/study.cuh"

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
    expected_ = ap::copy_to_host(where_, image_);
  }

  /// Variants are compared with the default, which has been checked against the reference. The profiles are larger than
  /// the cache.
  void measure(benchmark::State& state, const sar_variant& variant) {
    const projection project = variant.plan(scene_);
    const auto call = [&] { return project(bins_.data(), image_.data()); };
    ap::fill(where_, image_, {std::numeric_limits<T>::quiet_NaN(), 0});
    state.counters["direct_share"] = call().direct_share;
    require_expected(state);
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

  /// The error of every pixel counts. If it is too large, some part of a pixel is off by more than its share.
  void require_expected(benchmark::State& state) {
    const auto image = ap::copy_to_host(where_, image_);
    double error = 0;
    double signal = 0;
    for (ap::index_t i = 0; i < image.size().area(); ++i) {
      error += ap::norm(image.data()[i] - expected_.data()[i]);
      signal += ap::norm(expected_.data()[i]);
    }
    const double allowed = signal * std::pow(10, limit_db / 10);
    if (!(error < allowed)) {
      const auto parts = [](const ap::host_image<number>& one) {
        return reference::decode(one.data(), one.view().pitch(), one.size(), reference::format_of<ap::pixel<T, 2>>());
      };
      reference::require_alike(parts(image), parts(expected_), std::sqrt(allowed / 2 / image.size().area()));
    }
    require_error_under(state, 10 * std::log10(error / signal + 1e-30), limit_db);
  }

  const sar_subject& subject_;
  scene scene_;
  ap::gpu where_{timed_stream()};
  ap::host_image<number> host_bins_{{scene_.bins, scene_.pulses}};
  ap::device_image<number> bins_{where_, host_bins_.size()};
  ap::device_image<number> image_{where_, scene_.plane().size};
  ap::host_image<number> expected_;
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

sar_variant variant_of(const plain_kernel& kernel) {
  return {spell(kernel), [kernel](const scene& workload) -> projection {
            std::vector<ap::vec3> track;
            for (const ap::sar::profile_geometry& pulse : workload.geometry()) track.push_back(pulse.position);
            const auto antennas = std::make_shared<ap::device_image<ap::pixel<double, 3>>>(
                ap::make_copy(ap::gpu{timed_stream()}, ap::make_host_view(track.data(), {workload.pulses, 1})));
            return [=, first_bin = workload.range + workload.geometry()[0].start_range](const void* bins, void* image) {
              kernel.on_pulses(
                  {static_cast<const float2*>(bins), reinterpret_cast<const double3*>(antennas->data()),
                   static_cast<int>(workload.pulses), static_cast<int>(workload.bins), static_cast<int>(workload.side),
                   workload.plane().origin.x, scene::pixel_spacing, first_bin, scene::bin_spacing, workload.range,
                   2 * scene::carrier / ap::sar::speed_of_light},
                  image);
              ap::detail::check(cudaGetLastError(), "launch the kernel");
              return ap::sar::backprojection_report{};
            };
          }};
}

}  // namespace

bool enrol(sar_subject subject) {
  drop_repeats(subject.variants);
  return subjects().emplace(subject.name, subject).second;
}

void add_sar_rows() {
  for (auto& [name, subject] : subjects()) {
    for (const plain_kernel& kernel : take_plain_kernels(name, subject.is_double ? 16 : 8, false))
      subject.variants.push_back(variant_of(kernel));
    for (int size = 0; size < 3; ++size)
      subject.is_double ? add_rows<double>(subject, size) : add_rows<float>(subject, size);
  }
}

}  // namespace benchmarks::study
