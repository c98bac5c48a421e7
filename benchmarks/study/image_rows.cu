// The study's rows for images. All the variants of a subject and size share their buffers.
#include <map>

#include "aperture/core.cuh"
#include "benchmarks/study/study.cuh"
#include "benchmarks/study/textbook.hpp"

namespace benchmarks::study {
namespace {

std::map<std::string, image_subject>& subjects() {
  static std::map<std::string, image_subject> all;
  return all;
}

struct flag_difference {
  const std::byte* got;
  const std::byte* want;
  int* differs;

  __device__ void operator()(ap::index_t place, ap::index_t /*y*/) const {
    if (got[place] != want[place]) *differs = 1;
  }
};

struct copy_piece {
  const uint4* from;
  uint4* to;

  __device__ void operator()(ap::index_t place, ap::index_t /*y*/) const { to[place] = from[place]; }
};

/// The calls take turns among buffers of four times the cache's size in all.
class fixture {
 public:
  fixture(const image_subject& subject, int size) : subject_(subject), work_(subject.work(size)) {
    ap::copy(where_, noise(work_.input), inputs_.view().frame(0));
    for (int turn = 1; turn < turns_; ++turn) ap::copy(where_, inputs_.view().frame(0), inputs_.view().frame(turn));
    subject.variants[0].run(input(0), nullptr, work_.output.at(expected_.data()));
    require_right(work_, ap::copy_to_host(where_, expected_));
    ceiling_seconds_ = time_of_copy();
  }

  /// Every tuning gives the default's bits, and the default has been checked against the reference.
  void measure(benchmark::State& state, const image_variant& variant, int most_turns = INT32_MAX) {
    while (variant.reads_texture && std::ssize(textures_) < turns_)
      textures_.push_back(subject_.make_texture(input(0)));
    const auto call = [&](int turn) {
      variant.run(input(turn), variant.reads_texture ? textures_[static_cast<std::size_t>(turn)].get() : nullptr,
                  output(turn));
    };
    ap::detail::backend<ap::device_memory>::clear(where_, outputs_.data(), expected_.bytes());
    try {
      call(0);
    } catch (const ap::argument_error& refusal) {
      throw not_applicable(refusal.what());
    }
    require_expected();
    show_to_profiler([&] { call(1); });
    state.SetLabel(variant.name.code);
    report(state, time_as_graph(state, std::min(turns_, most_turns), call, brief));
  }

  /// As a program that has one image in ordinary memory would do it.
  void measure_with_transfers(benchmark::State& state) {
    ap::host_image<std::byte> result(expected_.size());
    const auto whole = [&] {
      auto from = ap::make_copy(where_, noise(work_.input));
      ap::device_image<std::byte> to(where_, result.size());
      subject_.variants[0].run(work_.input.at(from.data()), nullptr, work_.output.at(to.data()));
      ap::copy(where_, to, result);
      where_.wait();
    };
    whole();
    require_right(work_, result);
    report(state, time_on_cpu(state, whole));
  }

 private:
  [[nodiscard]] frame input(int turn) { return work_.input.at(inputs_.view().row(0, turn)); }
  [[nodiscard]] frame output(int turn) { return work_.output.at(outputs_.view().row(0, turn)); }

  void report(benchmark::State& state, double seconds) const {
    report_rates(state, seconds, static_cast<double>(work_.output.size.area()), ceiling_seconds_);
    state.counters["bytes_per_second"] = work_.traffic() / seconds;
  }

  void require_expected() {
    ap::fill(where_, differs_, 0);
    ap::detail::backend<ap::device_memory>::for_each(
        where_, {expected_.bytes(), 1}, flag_difference{outputs_.data(), expected_.data(), differs_.data()});
    ap::detail::require(ap::copy_to_host(where_, differs_)(0, 0) == 0, "the result differs from the default's");
  }

  /// The same traffic, through the same count of buffers, by the plainest kernel.
  [[nodiscard]] double time_of_copy() const {
    const auto pieces = static_cast<ap::index_t>(work_.traffic() / 32);
    ap::device_image<uint4> halves(where_, {pieces, 2}, turns_);
    ap::fill(where_, halves, {1, 2, 3, 4});
    const auto copy = [&](int turn) {
      ap::detail::backend<ap::device_memory>::for_each(
          where_, {pieces, 1}, copy_piece{halves.view().row(0, turn), halves.view().row(1, turn)});
    };
    return median_time(replay_of(turns_, copy)).seconds / turns_;
  }

  const image_subject& subject_;
  workload work_;
  ap::gpu where_{timed_stream()};
  int turns_ =
      std::max(2, static_cast<int>(4. * ap::detail::device_attribute(cudaDevAttrL2CacheSize) / work_.traffic()));
  ap::device_image<std::byte> inputs_{where_, work_.input.in_bytes(), turns_};
  ap::device_image<std::byte> outputs_{where_, work_.output.in_bytes(), turns_};
  ap::device_image<std::byte> expected_{where_, work_.output.in_bytes()};
  ap::device_image<int> differs_{where_, {1, 1}};
  std::vector<std::shared_ptr<void>> textures_;
  double ceiling_seconds_ = 0;
};

void add_row(const image_subject& subject, const std::string& variant, int size,
             const std::function<void(benchmark::State&, fixture&)>& body) {
  add(subject.name + "/" + variant + "/" + size_names[size], processor::gpu, benchmark::kMicrosecond,
      [&subject, size, body](benchmark::State& state) {
        body(state, shared_fixture<fixture>(subject.name + size_names[size], subject, size));
      });
}

template <class Textbook>
__global__ void on_one_thread(Textbook pixel) {
  for (int y = 0; y < pixel.height; ++y) {
    for (int x = 0; x < pixel.width; ++x) pixel(x, y);
  }
}

template <class Textbook>
__global__ void on_a_grid(Textbook pixel) {
  const auto x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const auto y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x < pixel.width && y < pixel.height) pixel(x, y);
}

template <class Textbook>
void add_textbook(const image_subject& subject, int size) {
  const image_call grid = [](const frame& input, const void* /*texture*/, const frame& output) {
    const dim3 blocks(static_cast<unsigned>(output.size.width + 31) / 32,
                      static_cast<unsigned>(output.size.height + 7) / 8);
    on_a_grid<<<blocks, dim3(32, 8), 0, timed_stream()>>>(textbook_on<Textbook>(input, output));
  };
  add_row(subject, "textbook", size, [=](auto& state, fixture& shared) { shared.measure(state, {{}, grid, false}); });
  if (size == 2)
    add_row(subject, "with_transfers", size,
            [](auto& state, fixture& shared) { shared.measure_with_transfers(state); });
}

void add_one_thread(const image_subject& subject) {
  const image_call alone = [](const frame& input, const void* /*texture*/, const frame& output) {
    on_one_thread<<<1, 1, 0, timed_stream()>>>(textbook_on<textbook_sobel>(input, output));
  };
  add_row(subject, "one_thread", 0,
          [=](auto& state, fixture& shared) { shared.measure(state, {{}, alone, false}, 1); });
}

}  // namespace

bool enrol(image_subject subject) {
  drop_repeats(subject.variants);
  return subjects().emplace(subject.name, subject).second;
}

void add_image_rows() {
  for (const auto& [name, subject] : subjects()) {
    for (int size = 0; size < 3; ++size) {
      for (const image_variant& variant : subject.variants) {
        add_row(subject, variant.name.word, size,
                [&variant](auto& state, fixture& shared) { shared.measure(state, variant); });
      }
      if (name == "sobel/u8") add_textbook<textbook_sobel>(subject, size);
      if (name == "sobel/u8" && size == 0) add_one_thread(subject);
      if (name == "resize/u8") add_textbook<textbook_resize>(subject, size);
      if (name == "fftshift/c64") add_textbook<textbook_shift>(subject, size);
    }
  }
}

}  // namespace benchmarks::study
