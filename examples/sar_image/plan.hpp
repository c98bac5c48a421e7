// How sar_image cuts its work to fit in memory.
#pragma once

#include "examples/sar_image/strip.hpp"

namespace sar_image {

struct work_plan {
  /// The most that fit at once.
  ap::index_t strip_rows;
  ap::index_t block_pulses;
  ap::index_t split_bytes;
  ap::index_t merge_bytes;  // for the factorised method
};

/// `free_bytes` is the most that the machine could give. Throws if not even one row and one pulse fit.
work_plan plan_work(const flags& given, const collection& data, const grid& pixels, bool on_gpu, double free_bytes);

/// The same for the images of autofocus, beside its scatterers' histories.
work_plan plan_focusing(const flags& given, const collection& data, const grid& pixels, bool on_gpu, double free_bytes);

}  // namespace sar_image
