// What autofocus is asked, and what it answers.
#pragma once

#include <vector>

#include "aperture/sar/method.hpp"

namespace aperture::sar {

struct autofocus_options {
  /// The most scatterers that the error is estimated from, up to 1,024.
  int scatterers = 64;
  /// The most times that they are picked afresh, from an image that has the correction so far.
  int rounds = 5;
  /// How those images are formed.
  projection_method method = projection_method::factorized;
  factorization_options factorization{.accuracy_db = -35};
  /// For a collection that is read in blocks, the pulses of each. 0 chooses by the sizes.
  index_t block_pulses = 0;
  /// The most rows of the image to hold at once, rounded to a multiple of 16; 0 is all. Each strip costs a pass over
  /// the pulses, and the whole grid is searched either way.
  index_t strip_rows = 0;
};

struct autofocus_result {
  /// For each pulse, the radians to add to its `phase_correction`. They have no constant or linear part.
  std::vector<double> phases;
  /// mean |pixel|^4 / (mean |pixel|^2)^2 over the finite pixels: 2 for speckle, and 0 for an image of zeros.
  double sharpness_before = 0;
  double sharpness_after = 0;
  /// Those whose correction was confirmed, and made the image sharper. With none, the phases are all 0.
  int rounds = 0;
};

namespace detail {

inline void require_valid(const autofocus_options& options) {
  require(options.scatterers >= 1 && options.scatterers <= 1024, "autofocus: scatterers is ", options.scatterers,
          ", but must be from 1 to 1024");
  require(options.rounds >= 1, "autofocus: rounds is ", options.rounds, ", but must be at least 1");
  require(options.block_pulses >= 0, "autofocus: block_pulses is ", options.block_pulses, ", but must not be negative");
  require(options.strip_rows >= 0, "autofocus: strip_rows is ", options.strip_rows, ", but must not be negative");
  require_valid(options.method, options.factorization);
}

}  // namespace detail
}  // namespace aperture::sar
