// Backprojection's policies, for `gpu.with(tuning<...>{})`. It also takes `tune::block`, `tune::pixels_per_thread`
// and `tune::resident_blocks`. Every combination keeps the stated accuracy.
#pragma once

#include <string_view>

#include "aperture/core/tuning.hpp"

namespace aperture::sar {

/// The ways to find a pixel's range and phase, fastest first. Each is used only where its error bound allows.
enum class range_model : unsigned char {
  recurrence,  ///< A plane, far away. Each phase follows from the two before it, with no sine or cosine.
  polynomial,  ///< A plane, nearer. A quartic along each thread's pixels.
  raised,      ///< A terrain, far away. As `series`, but only the heights need registers, so a thread has more pixels.
  series,      ///< Any pixels, far away. Second order about a point among each thread's pixels.
  exact,       ///< Any pixels, nearer or coarser. The same without truncation, on small tiles.
  general,     ///< As `exact`, with two legs or a dwell for each pixel. Only those collections take it.
  direct,      ///< Anything. The range of each pixel in `double`, with no tiles.
};

constexpr std::string_view name_of(range_model model) {
  switch (model) {
    case range_model::recurrence: return "recurrence";
    case range_model::polynomial: return "polynomial";
    case range_model::raised: return "raised";
    case range_model::series: return "series";
    case range_model::exact: return "exact";
    case range_model::general: return "general";
    case range_model::direct: break;
  }
  return "direct";
}

namespace detail {

enum class profile_memory : unsigned char { global, texture, shared };
enum class pulse_memory : unsigned char { global, constant };
struct launch_per_pulse_kind;

}  // namespace detail
}  // namespace aperture::sar

namespace aperture::tune {

/// Each pixel reads its taps from global memory.
struct global_profiles : detail::policy<sar::detail::profile_memory, sar::detail::profile_memory::global> {};
/// Each pixel reads its taps through the texture unit, from a copy that the plan owns.
struct texture_profiles : detail::policy<sar::detail::profile_memory, sar::detail::profile_memory::texture> {};
/// The default: a block stages the window that its tile sees, ready to evaluate.
struct shared_profiles : detail::policy<sar::detail::profile_memory, sar::detail::profile_memory::shared> {};

/// The default: pulse geometry is uploaded to global memory.
struct global_pulses : detail::policy<sar::detail::pulse_memory, sar::detail::pulse_memory::global> {};
/// Pulse geometry is a kernel argument, 512 pulses to a launch.
struct constant_pulses : detail::policy<sar::detail::pulse_memory, sar::detail::pulse_memory::constant> {};

/// Tries this model alone. Whatever it cannot do accurately still goes to `range_model::direct`.
template <sar::range_model Model>
struct only_model : detail::policy<sar::range_model, Model> {};

/// The textbook form: a launch for each pulse, a thread for each pixel, and the sum kept in global memory.
struct launch_per_pulse : detail::policy<sar::detail::launch_per_pulse_kind, true> {};

}  // namespace aperture::tune
