// Forms the image strip by strip, with the strips dealt to the ranks in turn.
#pragma once

#include "examples/sar_image/output.hpp"
#include "examples/sar_image/plan.hpp"
#include "examples/sar_image/team.hpp"
#include "examples/sar_image/timings.hpp"

namespace sar_image {

struct job {
  const flags& given;
  const collection& data;
  const grid& pixels;
  const team& ranks;
  bool on_gpu;
  work_plan plan;
  /// Null on every rank but the leader.
  outputs* files;
  timings& clock;
};

/// Over all the ranks, but for the last.
struct job_report {
  ap::index_t strips = 0;
  ap::index_t pulses_left_out = 0;
  double backprojections = 0;
  /// Those that the factorised method stood in for, and one reason why it did not for the rest.
  double factorized = 0;
  ap::sar::fallback_reason fallback = ap::sar::fallback_reason::none;
  double pixels_with_no_height = 0;
  /// The most that the library held on this rank's device.
  ap::index_t device_bytes = 0;
};

job_report form_image(const job& work);

}  // namespace sar_image
