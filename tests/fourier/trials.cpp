// Random trials of shifts and filters, which the tests and the sanitized rehearsal share.
#include "tests/fourier/trials.hpp"

#include <cstring>
#include <random>

#include "tests/fourier/shift_checks.hpp"

namespace testing {
namespace {

using ap::index_t;

ap::host_image<std::byte> random_block(std::mt19937& engine, index_t bytes) {
  ap::host_image<std::byte> block({bytes, 1});
  std::generate_n(block.data(), bytes, [&] { return static_cast<std::byte>(engine()); });
  return block;
}

void roll(const shift_trial& trial, const std::byte* from, std::byte* to) {
  const auto moved = [&](index_t index, index_t count, bool chosen) {
    return chosen ? (index + (trial.inverse ? count - count / 2 : count / 2)) % count : index;
  };
  const auto place = [&](index_t x, index_t y, index_t frame) {
    return trial.offset + frame * trial.frame_stride() + y * trial.pitch + x * trial.element_bytes;
  };
  for (index_t i = 0; i < trial.size.area() * trial.frames; ++i) {
    const index_t x = i % trial.size.width;
    const index_t y = i / trial.size.width % trial.size.height;
    const index_t frame = i / trial.size.area();
    std::memcpy(to + place(moved(x, trial.size.width, trial.axes.x), moved(y, trial.size.height, trial.axes.y),
                           moved(frame, trial.frames, trial.axes.frames)),
                from + place(x, y, frame), static_cast<std::size_t>(trial.element_bytes));
  }
}

}  // namespace

void check_shifts(
    index_t element_bytes, index_t alignment, int trials, bool also_in_place,
    const std::function<void(const shift_trial&, ap::host_view<std::byte>, ap::host_view<std::byte>)>& shift) {
  std::mt19937 engine(static_cast<unsigned>(element_bytes));
  const auto below = [&](index_t count) { return static_cast<index_t>(engine()) % count; };
  for (int number = 0; number < trials; ++number) {
    const index_t width = number % 5 == 0 ? 32 * (1 + below(40)) : number % 5 == 1 ? 1 + below(2500) : 1 + below(9);
    const index_t unit = below(2) == 0 ? 16 : alignment;
    const shift_trial trial{{width, 1 + below(7)},
                            1 + below(5),
                            element_bytes,
                            unit * below(3),
                            width * element_bytes + unit * below(3),
                            {below(4) > 0, below(3) > 0, below(2) > 0},
                            below(2) == 0,
                            also_in_place && number % 2 == 0};
    auto input = random_block(engine, trial.bytes());
    auto output = trial.in_place ? ap::make_copy(ap::cpu{}, input) : random_block(engine, trial.bytes());
    auto want = ap::make_copy(ap::cpu{}, output);
    roll(trial, input.data(), want.data());
    shift(trial, input.view(), output.view());
    REQUIRE_MESSAGE(std::equal(want.data(), want.data() + trial.bytes(), output.data()), "trial ", number, ": ",
                    trial.frames, " frames of ", trial.size, " elements of ", element_bytes, " bytes");
  }
}

void check_filters(const std::vector<ap::extent>& canvases, double limit, bool fuses, const filter_call& filter) {
  std::mt19937 engine(1);
  const auto below = [&](index_t count) { return static_cast<index_t>(engine()) % count; };
  for (unsigned number = 0; const ap::extent canvas : canvases) {
    ++number;
    const ap::extent size = number % 3 == 0 ? canvas : ap::extent{1 + below(canvas.width), 1 + below(canvas.height)};
    const field input = random_field(size, canvas.area() > 20000 ? 1 : 3, number);
    const field gains = random_field(canvas, 1, 100 + number);
    const bool keeps = number % 4 == 1;
    const ap::frequency_filter_options options{.border = static_cast<ap::border_mode>(number % 5),
                                               .border_value = {0.25, -0.5},
                                               .frames = keeps ? 4 : 2,
                                               .keeps_spectrum = keeps};
    INFO(size, " on ", canvas);
    const filtered got = filter(input, gains, options, static_cast<layout>(below(3)));
    CHECK(relative_error(got.values, reference::filter(input, gains, options.border, {0.25, -0.5})) < limit);
    CHECK(got.fused == fuses);
  }
}

}  // namespace testing
