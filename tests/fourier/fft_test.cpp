#include <malloc.h>

#include <future>

#include "aperture/fourier/fftw.hpp"
#include "tests/fourier/trials.hpp"

namespace testing {
namespace {

using reference::dft;

const std::vector<ap::extent> sizes{{7, 9}, {1, 1}, {1, 6}, {2, 1}, {16, 12}, {101, 13}, {6, 131}};

field scaled(const field& values, int dimensions) {
  const auto points = static_cast<double>(dimensions == 2 ? values.size.area() : values.size.width);
  return each_value(values, [&](auto z) { return z / points; });
}

field real_part(const field& values) {
  return each_value(values, [](auto z) { return z.real(); });
}

void for_each_plan(const std::function<void(ap::extent, ap::fft_options, layout)>& check) {
  for (int number = 0; const ap::extent size : sizes) {
    for (const int dimensions : {1, 2}) {
      INFO(size, " in ", dimensions, " dimensions");
      check(size, {dimensions, 1 + number % 2 * 2}, static_cast<layout>(number % 3));
      check(size, {dimensions, 3 - number % 2 * 2}, static_cast<layout>((number + 1) % 3));
      ++number;
    }
  }
}

void check_complex(const fourier_rig& rig) {
  const double limit = rig.limit(1e-6, 3e-15);
  for_each_plan([&](ap::extent size, ap::fft_options options, layout places) {
    const field input = random_field(size, options.frames);
    const field inverse = dft(input, +1, options.dimensions);
    CHECK(relative_error(rig.fft(input, -1, options, places), dft(input, -1, options.dimensions)) < limit);
    CHECK(relative_error(rig.fft(input, +1, options, places), scaled(inverse, options.dimensions)) < limit);
    options.scale_inverse = false;
    CHECK(relative_error(rig.fft(input, +1, options, places), inverse) < limit);
  });
}
FOURIER_ON_EACH_EXECUTOR("a complex plan is the discrete Fourier transform", check_complex)

void check_real(const fourier_rig& rig) {
  const double limit = rig.limit(1e-6, 3e-15);
  for_each_plan([&](ap::extent size, ap::fft_options options, layout places) {
    const ap::extent half{size.width / 2 + 1, size.height};
    const field input = real_part(random_field(size, options.frames));
    CHECK(relative_error(rig.from_real(input, options, places),
                         dft(input, -1, options.dimensions).crop({0, 0, half.width, half.height})) < limit);

    // This spectrum has none of a real image's symmetry. A column counts twice if its mirror image is not stored.
    const field spectrum = random_field(half, options.frames);
    field whole{size, options.frames};
    for (ap::index_t i = 0; i < std::ssize(spectrum.values); ++i) {
      const ap::index_t x = i % half.width;
      whole(x, i / half.width) = spectrum.values.data()[i] * (x == 0 || 2 * x == size.width ? 1. : 2.);
    }
    CHECK(relative_error(rig.to_real(spectrum, size, options, places),
                         real_part(scaled(dft(whole, +1, options.dimensions), options.dimensions))) < limit);
  });
}
FOURIER_ON_EACH_EXECUTOR("a real plan is NumPy's rfft and irfft", check_real)

void check_refusals(const fourier_rig& rig) {
  const auto run = [&](ap::extent size, ap::fft_options options) {
    static_cast<void>(rig.fft(field{size}, -1, options, layout::dense));
  };
  check_throws("the size 0 x 3 is empty", [&] { run({0, 3}, {}); });
  check_throws("dimensions is 3", [&] { run({4, 3}, {.dimensions = 3}); });
  check_throws("frames is 0", [&] { run({4, 3}, {.frames = 0}); });
  check_throws("the input has 1 frames, but must have 2", [&] { run({4, 3}, {.frames = 2}); });
  check_throws("the spectrum is 4 x 3, but must be 3 x 3",
               [&] { static_cast<void>(rig.to_real(field{{4, 3}}, {4, 3}, {}, layout::dense)); });
}
FOURIER_ON_EACH_EXECUTOR("plans refuse bad arguments", check_refusals)

/// The first canvas is fused on the GPU, and the second is not.
void check_threads(const fourier_rig& rig) {
  const auto work = [](const fourier_rig& own, unsigned seed) {
    field values = random_field({40, 30}, 2, seed);
    for (int round = 0; round < 6; ++round)
      values = own.filter(values, random_field({round % 2 == 0 ? 64 : 50, 48}), {}, layout::dense).values;
    return values;
  };
  std::vector<std::future<field>> results;
  for (unsigned seed = 0; seed < 4; ++seed)
    results.push_back(std::async(std::launch::async, [&, seed] { return work(*rig.twin(), seed); }));
  for (unsigned seed = 0; auto& result : results) CHECK(largest_difference(result.get(), work(rig, seed++)) == 0);
}
FOURIER_ON_EACH_EXECUTOR("plans on 4 threads and streams give the serial result", check_threads)

TEST_CASE("1,000 plans leave the host's memory level") {
  const auto used_after = [](int plans) {
    for (int i = 0; i < plans; ++i) {
      CHECK(ap::make_real_fft_plan<float>(ap::cpu{}, {250, 6 + i % 2}).spectrum_size().width == 126);
    }
    return static_cast<double>(mallinfo2().uordblks);
  };
  const double before = used_after(4);
  CHECK(used_after(1000) - before < 1e4);
}

TEST_CASE("next_fast_size finds the next number with no prime factor above 7") {
  const auto is_smooth = [](ap::index_t number) {
    for (const int prime : {2, 3, 5, 7}) {
      while (number % prime == 0) number /= prime;
    }
    return number == 1;
  };
  for (ap::index_t size = 1, want = 1; size < 3000; ++size) {
    while (want < size || !is_smooth(want)) ++want;
    REQUIRE(ap::next_fast_size(size) == want);
  }
  CHECK(ap::next_fast_canvas({161, 1}) == ap::extent{192, 16});
  check_throws("size 0", [] { ap::next_fast_size(0); });
}

}  // namespace
}  // namespace testing
