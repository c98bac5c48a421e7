#include "benchmarks/study/study.cuh"

#include <cstdlib>
#include <filesystem>

#include "benchmarks/support/rows.hpp"

// The toolkit's header for these two is an optional package, but they are part of the runtime.
extern "C" cudaError_t cudaProfilerStart();  // NOLINT(readability-identifier-naming)
extern "C" cudaError_t cudaProfilerStop();   // NOLINT(readability-identifier-naming)

namespace benchmarks {
namespace study {
namespace {

/// The kernels that no subject has yet taken, and the subjects that have asked.
struct waiting_list {
  std::vector<plain_kernel> kernels;
  std::string subjects;
};

waiting_list& waiting() {
  static waiting_list only;
  return only;
}

}  // namespace

bool enter(const plain_kernel& kernel) {
  waiting().kernels.push_back(kernel);
  return true;
}

variants::spelling spell(const plain_kernel& kernel) {
  return {kernel.word, std::filesystem::path(kernel.file).filename()};
}

std::vector<plain_kernel> take_plain_kernels(const std::string& subject, std::size_t pixel_bytes, bool on_images) {
  using ap::detail::require;
  waiting().subjects += " " + subject;
  std::vector<plain_kernel> taken;
  for (const plain_kernel& kernel : waiting().kernels) {
    if (kernel.subject != subject) continue;
    require(on_images == static_cast<bool>(kernel.on_images), kernel.file, ": the launch for ", subject, " takes ",
            on_images ? "two images and a size" : "a sar_problem and an image");
    require(kernel.pixel_bytes == pixel_bytes, kernel.file, ": its pixels have ", kernel.pixel_bytes,
            " bytes, but those of ", subject, " have ", pixel_bytes);
    require(std::ranges::count(taken, std::string_view(kernel.word), &plain_kernel::word) == 0, kernel.file,
            ": enters two kernels for ", subject, " under one word, '", kernel.word, "'");
    taken.push_back(kernel);
  }
  std::erase_if(waiting().kernels, [&](const plain_kernel& kernel) { return kernel.subject == subject; });
  return taken;
}

__global__ void row_begins() {}

void show_to_profiler(const std::function<void()>& call) {
  if (std::getenv("APERTURE_PROFILE") == nullptr) return;
  ap::detail::check(cudaProfilerStart(), "start the profiler");
  row_begins<<<1, 1, 0, timed_stream()>>>();
  call();
  ap::gpu{timed_stream()}.wait();
  ap::detail::check(cudaProfilerStop(), "stop the profiler");
}

kept_fixture& last_fixture() {
  static kept_fixture only;
  return only;
}

}  // namespace study

void add_study_on_gpu() {
  benchmark::AddCustomContext("CUDA", ap::detail::message(CUDART_VERSION / 1000, ".", CUDART_VERSION % 1000 / 10));
  study::add_sar_rows();
  study::add_image_rows();
  for (const study::plain_kernel& kernel : study::waiting().kernels) {
    ap::detail::require(false, kernel.file, ": there is no subject '", kernel.subject, "' in this build, which has",
                        study::waiting().subjects);
  }
}

}  // namespace benchmarks
