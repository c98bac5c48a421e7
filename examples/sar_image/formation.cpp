#include "examples/sar_image/formation.hpp"

#include <future>

#include "examples/sar_image/processor.hpp"
#include "examples/support/progress.hpp"

namespace sar_image {
namespace {

using ap::index_t;
using ap::detail::divide_up;

template <ap::real T>
class formation {
  using number = ap::complex<T>;
  using block = ap::sar::pulse_block<T, ap::host_memory>;

 public:
  explicit formation(const job& work) : work_(work) {
    // Every rank gets as many strips as any other, all as tall as each other.
    const index_t height = work.pixels.size().height;
    rounds_ = divide_up(height, work.ranks.least(work.plan.strip_rows) * work.ranks.size());
    rows_ = divide_up(height, rounds_ * work.ranks.size());
    report_.strips = divide_up(height, rows_);
  }

  job_report run() {
    const team& ranks = work_.ranks;
    ranks.together([&] { allocate(); });
    for (index_t round = 0; round < rounds_; ++round) {
      ranks.together([&] { form_strip(round); });
      work_.clock.spent_on(ranks.size() > 1 ? "waiting for the other ranks" : "finishing each strip");
      for (int rank = 0; rank < ranks.size(); ++rank) write_strip(round, rank);
      work_.clock.spent_on("writing");
    }
    ranks.merge(left_out_);
    report_.pulses_left_out = std::ranges::count(left_out_, 1);
    report_.backprojections = ranks.sum(report_.backprojections);
    report_.factorized = ranks.sum(report_.factorized);
    report_.fallback = static_cast<ap::sar::fallback_reason>(-ranks.least(-static_cast<index_t>(report_.fallback)));
    report_.pixels_with_no_height = ranks.sum(report_.pixels_with_no_height);
    return report_;
  }

 private:
  void allocate() {
    image_ = ap::host_image<number>({work_.pixels.size().width, rows_});
    for (auto& one : samples_) one = ap::host_image<number>({work_.data.samples_per_pulse, work_.plan.block_pulses});
    for (const ap::sar::pulse& one : work_.data.pulses) left_out_.push_back(ap::sar::detail::is_usable(one) ? 0 : 1);
  }

  [[nodiscard]] index_t first_row(index_t round, int rank) const { return (round * work_.ranks.size() + rank) * rows_; }

  /// The last round may have fewer rows, or none, for its last ranks.
  ap::host_view<number> rows_of(index_t round, int rank) {
    return image_.view().rows(0, std::clamp<index_t>(work_.pixels.size().height - first_row(round, rank), 0, rows_));
  }

  /// It also marks the pulses that the library will leave out. A stripmap's strips each see only some of them.
  block read(index_t first, index_t count, ap::host_image<number>& buffer) {
    const auto rows = buffer.view().rows(0, count);
    const block got = work_.data.read_block(first, rows);
    ap::detail::backend<ap::host_memory>::for_each_row(ap::cpu{}, count, rows.width() / 4, [&](index_t row) {
      const auto band =
          got.bands.empty() ? ap::sar::sample_band{0, rows.width()} : got.bands[static_cast<std::size_t>(row)];
      const number* start = rows.row(row) + band.first;
      if (!std::all_of(start, start + band.count, [](const number& one) { return ap::detail::is_finite(one); }))
        left_out_[static_cast<std::size_t>(first + row)] = 1;
    });
    return got;
  }

  [[nodiscard]] std::unique_ptr<processor<T>> make_processor(const strip& part,
                                                             const ap::sar::streaming_options& streaming) const {
    const ap::sar::compression_options options = work_.data.compression(work_.given, part.pulses);
#if APERTURE_HAS_CUDA
    if (work_.on_gpu) return gpu_work<T>::make_processor(part, options, streaming);
#endif
    return cpu_work<T>::make_processor(part, options, streaming);
  }

  /// One block is read and converted while the one before is transferred, and the one before that projected.
  void form_strip(index_t round) {
    const auto rows = rows_of(round, work_.ranks.rank());
    if (rows.empty()) return;
    const strip part =
        make_strip(work_.given, work_.data, work_.pixels, first_row(round, work_.ranks.rank()), rows.height());
    report_.backprojections += part.backprojections;
    report_.pixels_with_no_height += part.pixels_with_no_height;
    work_.clock.spent_on("placing the pixels");

    const index_t each = work_.plan.block_pulses;
    const auto start_reading = [&](index_t done) {
      return std::async(std::launch::async, &formation::read, this, part.first_pulse + done,
                        std::min(each, part.pulses - done), std::ref(samples_[done / each % 2]));
    };
    std::future<block> next = start_reading(0);
    // The first touch of each page is slow, so it is not left for the copy from the device.
    const auto touched = std::async(std::launch::async, [&] {
      if (round == 0 && work_.on_gpu) std::fill_n(rows.data(), rows.size().area(), number{});
    });
    const auto former = make_processor(part, {.block_pulses = each,
                                              .split_bytes = work_.plan.split_bytes,
                                              .method = work_.given.projection(),
                                              .factorization = {work_.given.accuracy_db(), work_.plan.merge_bytes}});
    work_.clock.spent_on("planning and allocating");
    for (index_t done = 0; done < part.pulses; done += each) {
      const block now = next.get();
      if (done + each < part.pulses) next = start_reading(done + each);
      work_.clock.spent_on("waiting for the file");
      former->add(now);
      work_.clock.spent_on("transferring, compressing and projecting");
      const double share = (static_cast<double>(round) + static_cast<double>(done) / static_cast<double>(part.pulses)) /
                           static_cast<double>(rounds_);
      ap::detail::require<ap::error>(bar_.show(share), "interrupted; nothing was written");
      if (work_.ranks.has_failed()) throw team_failure{};
    }
    touched.wait();
    const ap::sar::formation_report done = former->finish(rows);
    report_.factorized += static_cast<double>(done.pulses_factorized) * static_cast<double>(rows.size().area());
    if (done.fallback != ap::sar::fallback_reason::none) report_.fallback = done.fallback;
    report_.device_bytes = std::max(report_.device_bytes, former->bytes());
    work_.clock.spent_on("finishing each strip");
  }

  /// The leader's own strip comes first, which frees its buffer for the others'.
  void write_strip(index_t round, int rank) {
    const team& ranks = work_.ranks;
    const auto rows = rows_of(round, rank);
    const auto bytes = std::as_writable_bytes(std::span(rows.data(), static_cast<std::size_t>(rows.size().area())));
    if (rank != 0 && ranks.rank() == rank) ranks.send_to_leader(bytes);
    if (rank != 0 && ranks.leads()) ranks.receive(rank, bytes);
    ranks.together([&] {
      if (ranks.leads()) work_.files->add(rows);
      ap::detail::require<ap::error>(!support::progress_bar::interrupted(), "interrupted; nothing was written");
    });
  }

  const job& work_;
  index_t rounds_;
  index_t rows_;
  support::progress_bar bar_{"Forming", work_.ranks.leads()};
  ap::host_image<number> image_;
  ap::host_image<number> samples_[2];
  std::vector<std::uint8_t> left_out_;
  job_report report_;
};

}  // namespace

job_report form_image(const job& work) {
  return work.given.precision == "float" ? formation<float>(work).run() : formation<double>(work).run();
}

}  // namespace sar_image
