// The study's rows for images. All the variants of a subject and size share their buffers.
#include <map>

#include "aperture/core.cuh"
#include "benchmarks/study/study.cuh"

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
    require_expected(variant.is_plain);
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

  void require_expected(bool may_round_otherwise) {
    ap::fill(where_, differs_, 0);
    ap::detail::backend<ap::device_memory>::for_each(
        where_, {expected_.bytes(), 1}, flag_difference{outputs_.data(), expected_.data(), differs_.data()});
    if (ap::copy_to_host(where_, differs_)(0, 0) == 0) return;
    const auto result = ap::copy_to_host(where_, outputs_.view().frame(0));
    const auto expected = ap::copy_to_host(where_, expected_);
    const bool rounds = may_round_otherwise && !work_.output.type.is_integer();
    for (ap::index_t y = 0; y < result.height(); ++y) {
      const ap::rectangle row{0, y, work_.output.size.width, 1};
      reference::require_alike(host_frames{work_.output, result}.read(row, 0),
                               host_frames{work_.output, expected}.read(row, 0), rounds ? 2 * work_.tolerance : 0, y);
    }
    require_right(work_, result);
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

void add_plain_row(const image_subject& subject, const plain_kernel& kernel, int size) {
  const auto run = [kernel](const frame& input, const void* /*texture*/, const frame& output) {
    kernel.on_images(input.pixels, output.pixels, static_cast<int>(output.size.width),
                     static_cast<int>(output.size.height));
    ap::detail::check(cudaGetLastError(), "launch the kernel");
  };
  add_row(subject, kernel.word, size, [=](auto& state, fixture& shared) {
    shared.measure(state, {spell(kernel), run, false, true}, kernel.is_very_slow ? 1 : INT32_MAX);
  });
}

}  // namespace

bool enrol(image_subject subject) {
  drop_repeats(subject.variants);
  return subjects().emplace(subject.name, subject).second;
}

void add_image_rows() {
  for (const auto& [name, subject] : subjects()) {
    const auto kernels = take_plain_kernels(name, subject.work(0).output.type.bytes(), true);
    for (int size = 0; size < 3; ++size) {
      for (const image_variant& variant : subject.variants) {
        add_row(subject, variant.name.word, size,
                [&variant](auto& state, fixture& shared) { shared.measure(state, variant); });
      }
      for (const plain_kernel& kernel : kernels) {
        if (size == 0 || !kernel.is_very_slow) add_plain_row(subject, kernel, size);
      }
    }
    if (!kernels.empty())
      add_row(subject, "with_transfers", 2, [](auto& state, fixture& shared) { shared.measure_with_transfers(state); });
  }
}

}  // namespace benchmarks::study
