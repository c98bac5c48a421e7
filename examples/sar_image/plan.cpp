#include "examples/sar_image/plan.hpp"

#include "aperture/sar/autofocus_options.hpp"
#include "aperture/sar/detail/formation_engine.hpp"

namespace sar_image {
namespace {

constexpr double mebibyte = 1 << 20;

/// The host's and the device's bytes together.
class memory_model {
 public:
  memory_model(const flags& given, const collection& data, const grid& pixels, bool on_gpu, double besides) {
    const auto number = static_cast<double>(given.pixel_bytes());
    const auto width = static_cast<double>(pixels.size().width);
    const auto samples = static_cast<double>(data.samples_per_pulse);
    profile_ = number * static_cast<double>(profile_length(data.compression(given, data.count())));
    // Two blocks that the file fills, two that the former takes, and for a GPU two in pinned memory; then its geometry.
    pulse_ = (on_gpu ? 6 : 4) * number * samples + profile_ + 1024;
    // The sums, the finished rows, the arrays and the library's copy of them, and the tiles' bounds and marks.
    row_ = width * (2 * number + 2 * static_cast<double>(strip_bytes_per_pixel(given, data, pixels)) + 2);
    // The collection and its marks, the FFT's tables, each thread's tile, and the outputs' buffers.
    fixed_ = besides + data.bytes + (given.beamwidth ? 128 : 4) * static_cast<double>(data.count()) + 4 * profile_ +
             ap::cpu{}.thread_count() * (mebibyte / 2 + 2 * profile_) + 32 * width + 2 * mebibyte;
  }

  /// Profiles are transformed in batches of about 16 MiB, which need as much again, and may be padded by as much.
  [[nodiscard]] double of_block(ap::index_t pulses) const {
    const auto count = static_cast<double>(pulses);
    return count * pulse_ + 2 * std::min(count * profile_, 16 * mebibyte + profile_);
  }
  [[nodiscard]] double of_rows(ap::index_t rows) const { return static_cast<double>(rows) * row_; }
  [[nodiscard]] double fixed() const { return fixed_; }

 private:
  double profile_;
  double pulse_;
  double row_;
  double fixed_;
};

work_plan plan_for(const flags& given, const collection& data, const grid& pixels, bool on_gpu, double free_bytes,
                   ap::sar::projection_method method, double bytes_per_pulse) {
  const memory_model model(given, data, pixels, on_gpu, bytes_per_pulse * static_cast<double>(data.count()));
  const double cap = std::min(given.memory.value_or(free_bytes), free_bytes);
  const double least = model.fixed() + model.of_block(1) + model.of_rows(1);
  ap::detail::require<ap::memory_error>(
      least <= cap, cap < free_bytes ? "--memory: " : "out of memory: ", "one pulse and one row of ",
      pixels.size().width, " pixels need ", std::ceil(least / mebibyte), " MiB, but there are only ",
      std::floor(cap / mebibyte));

  // The image and the block share what there is. Where both cannot have all they want, the block gets a third.
  const double split = std::min(128 * mebibyte, (cap - least) / 8);
  const auto usual_merge = static_cast<double>(ap::sar::factorization_options{}.scratch_bytes);
  const double merge = method == ap::sar::projection_method::direct ? 0 : std::min(usual_merge, (cap - least) / 4);
  const double room = cap - model.fixed() - split - merge;
  const double for_block =
      std::min(std::max(room / 3, room - model.of_rows(pixels.size().height)), room - model.of_rows(1));
  ap::index_t block = ap::sar::detail::usual_block_pulses(data.compression(given, data.count()), pixels.size().area(),
                                                          given.pixel_bytes(), on_gpu, method);
  while (block > 1 && model.of_block(block) > for_block) block = block * 15 / 16;
  const double rows =
      std::clamp((room - model.of_block(block)) / model.of_rows(1), 1., static_cast<double>(pixels.size().height));
  return {static_cast<ap::index_t>(rows), block, static_cast<ap::index_t>(split), static_cast<ap::index_t>(merge)};
}

}  // namespace

work_plan plan_work(const flags& given, const collection& data, const grid& pixels, bool on_gpu, double free_bytes) {
  const double corrections = given.autofocus ? sizeof(ap::sar::pulse) + 64 : 0;  // and their text in the .json
  return plan_for(given, data, pixels, on_gpu, free_bytes, given.projection(), corrections);
}

work_plan plan_focusing(const flags& given, const collection& data, const grid& pixels, bool on_gpu,
                        double free_bytes) {
  // Each history, its padded copy, and as much again for a GPU's transforms.
  const ap::sar::autofocus_options options;
  const auto histories = static_cast<double>((on_gpu ? 5 : 3) * given.pixel_bytes() * options.scatterers);
  return plan_for(given, data, pixels, on_gpu, free_bytes, options.method, histories + 256);
}

}  // namespace sar_image
