// The ways to add up a backprojection.
#pragma once

#include <string_view>

#include "aperture/core/error.hpp"

namespace aperture::sar {

enum class projection_method : unsigned char {
  /// Every pulse is added to every pixel.
  direct,
  /// The image is cut into ever smaller subimages, and subapertures are merged into as few pulses as each needs (FFBP).
  factorized,
  /// Whichever is faster, within the accuracy that the direct method itself promises: -75 dB with the default profiles.
  automatic,
};

struct factorization_options {
  /// The most that the image may differ from that of the direct method with cubic interpolation, as
  /// 10 log10(sum |difference|^2 / sum |image|^2). From -200 to -10. The automatic method heeds it only
  /// where it is tighter than its own.
  double accuracy_db = -50;
  /// The most memory for the merged pulses. With less, fewer parts and pulses are worked on at a time.
  index_t scratch_bytes = index_t{1} << 30;
  /// Factorises even where the direct method is expected to be faster.
  bool even_if_slower = false;
  /// Measures the error on a sample of the pixels. A call that makes a whole image then waits for the executor, and if
  /// the error is too large it does the work again: more accurately, or by the direct method.
  bool verify = true;
};

/// Why the direct method was used when the factorised one was asked for.
enum class fallback_reason : unsigned char {
  none,
  direct_is_faster,
  accuracy,
  memory,
  antenna_too_near,
  uneven_bins,
  /// These two are never given.
  bistatic,
  stripmap,
  tuning,
};

/// The reason as a clause for the user, which can follow "because".
constexpr std::string_view describe(fallback_reason reason) {
  switch (reason) {
    case fallback_reason::direct_is_faster: return "it is faster for this image and these pulses";
    case fallback_reason::accuracy:
      return "the accuracy is beyond what this scene, the profiles' upsampling and the precision allow";
    case fallback_reason::memory: return "there is too little memory for the merged pulses";
    case fallback_reason::antenna_too_near: return "the antenna is too near the pixels";
    case fallback_reason::uneven_bins: return "the pulses' frequency steps differ by more than 2%";
    case fallback_reason::tuning: return "only the default tuning can be factorised";
    default: return "it was asked for";
  }
}

namespace detail {

using aperture::detail::require;

inline void require_valid(projection_method method, const factorization_options& options) {
  require(method <= projection_method::automatic, "method is ", static_cast<int>(method),
          ", but must be direct, factorized or automatic");
  require(options.accuracy_db >= -200 && options.accuracy_db <= -10, "accuracy_db is ", options.accuracy_db,
          ", but must be from -200 to -10");
  require(options.scratch_bytes >= 0, "scratch_bytes is ", options.scratch_bytes, ", but must not be negative");
}

}  // namespace detail
}  // namespace aperture::sar
