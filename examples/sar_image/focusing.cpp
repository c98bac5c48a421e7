#include "examples/sar_image/focusing.hpp"

#include "examples/sar_image/plan.hpp"
#include "examples/sar_image/processor.hpp"
#include "examples/support/progress.hpp"

namespace sar_image {
namespace {

template <ap::real T>
ap::sar::autofocus_result focus(const flags& given, const collection& data, const strip& part, const work_plan& plan,
                                [[maybe_unused]] bool on_gpu) {
  support::progress_bar bar("Focusing", true);
  ap::host_image<ap::complex<T>> samples({data.samples_per_pulse, plan.block_pulses});
  const ap::sar::pulse_reader<T> read = [&](ap::index_t first, ap::index_t count) {
    ap::detail::require<ap::error>(bar.show(static_cast<double>(first) / static_cast<double>(data.count())),
                                   "interrupted; nothing was written");
    return data.read_block(first, samples.view().rows(0, count));
  };
  ap::sar::autofocus_options options{.block_pulses = plan.block_pulses};
  options.factorization.scratch_bytes = plan.merge_bytes;
  const ap::sar::compression_options compression = data.compression(given, data.count());
#if APERTURE_HAS_CUDA
  if (on_gpu) return gpu_work<T>::autofocus(part, read, compression, options);
#endif
  return cpu_work<T>::autofocus(part, read, compression, options);
}

}  // namespace

ap::sar::autofocus_result find_correction(const flags& given, const collection& data, const grid& pixels, bool on_gpu,
                                          double free_bytes) {
  // The user's grid may be too small or too fine to hold scatterers, but only it has heights.
  const bool has_heights = pixels.dem || pixels.heights;
  const grid survey = has_heights ? grid{} : survey_grid(given, data);
  const grid& searched = has_heights ? pixels : survey;

  const work_plan plan = plan_focusing(given, data, searched, on_gpu, free_bytes);
  const ap::index_t rows =
      std::min(plan.strip_rows, ap::detail::divide_up(survey_side * survey_side, searched.size().width));
  const strip part = make_strip(given, data, searched, (searched.size().height - rows) / 2, rows);
  return given.precision == "float" ? focus<float>(given, data, part, plan, on_gpu)
                                    : focus<double>(given, data, part, plan, on_gpu);
}

}  // namespace sar_image
