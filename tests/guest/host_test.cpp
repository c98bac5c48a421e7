// The library inside a program that has threads, exceptions and a processor of its own.
#include <thread>

#include "aperture/fourier.hpp"
#include "tests/sar/scenes.hpp"
#include "tests/support/testing.hpp"

#if defined(__x86_64__)
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): what `__builtin_cpu_supports` reads
extern "C" unsigned __cpu_model[4];
#endif

namespace testing {
namespace {

void check_program(const std::string& name) {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const outcome result = run_in(folder, "./" + name);
  CHECK_MESSAGE((result.status == 0 && result.says(" 0 failed, 0 skipped")), result.output);
}

TEST_CASE("after a failed allocation on the host, a plan is right or refuses") { check_program("failed_allocations"); }

TEST_CASE("with a default stream for each thread [gpu]") { ON_GPU(check_program("per_thread_stream")); }

TEST_CASE("the program plans with FFTW on a thread of its own") {
#if defined(APERTURE_FFTW_THREADS)
  std::vector<ap::complex<float>> values(512);
  auto* const own = reinterpret_cast<fftwf_complex*>(values.data());
  const std::jthread neighbour([&] {
    for (int n = 100; n < 400; ++n) fftwf_destroy_plan(fftwf_plan_dft_1d(n, own, own, FFTW_FORWARD, FFTW_ESTIMATE));
  });
  for (ap::index_t n = 100; n < 400; ++n) {
    ap::host_image<ap::complex<float>> ones({n, 1});
    ap::fill(ap::cpu{}, ones, {1, 0});
    ap::make_fft_plan<float>(ap::cpu{}, ones.size()).forward(ones);
    CHECK(ones(0, 0).re == doctest::Approx(static_cast<double>(n)));
  }
#else
  skip("FFTW's threads libraries were not found");
#endif
}

TEST_CASE("a filter refuses a transfer function or a spectrum that an exception left half made") {
  ap::host_image<float> image({8, 8});
  ap::fill(ap::cpu{}, image, 1);
  auto filter = ap::make_frequency_filter<float>(ap::cpu{}, image.size(), {.keeps_spectrum = true});
  const auto gain = [](ap::frequency at) { return at.y < 0 ? throw std::logic_error("mine") : 2.; };
  const auto load = [](float pixel) { return pixel > 0 ? throw std::logic_error("mine") : ap::complex<float>{}; };

  filter.set_transfer(image);
  filter.analyze(image);
  check_throws<std::logic_error>("mine", [&] { filter.analyze(image, load); });
  check_throws("must follow analyze", [&] { filter.synthesize(image); });
  check_throws<std::logic_error>("mine", [&] { filter.set_transfer(gain); });
  check_throws("or has failed", [&] { filter.apply(image, image); });
}

#if defined(__x86_64__)
TEST_CASE("without wide vectors, the factorised method gives the bits of a processor that has none") {
  const history data = clutter({.pulses = 200, .samples_per_pulse = 256});
  const auto form = [&](bool wide_vectors) {
    return cpu_double_rig({.wide_vectors = wide_vectors})
        .form(data, sar::ground_plane({200, 200}, 0.1), options_for(data),
              {.method = sar::projection_method::factorized, .factorization = {.even_if_slower = true}});
  };
  const formed narrow = form(false);
  const unsigned features = std::exchange(__cpu_model[3], 0);
  const formed old_processor = form(true);
  __cpu_model[3] = features;
  CHECK(narrow.report.pulses_factorized == 200);
  CHECK(same_bits(narrow.image, old_processor.image));
}
#endif

}  // namespace
}  // namespace testing
