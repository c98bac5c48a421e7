// Moves a complex field along the optical axis, by its angular spectrum. With L the wavelength and rho the radial
// frequency, a distance z has the transfer function
//
//     H = exp(j 2 pi z (sqrt(1 / L^2 - rho^2) - 1 / L))
//
// So the phase of a plane wave along the axis does not change. Evanescent waves decay, for either sign of z.
// Where the light spreads further than the canvas reaches, H comes from the sampled impulse response instead.
#pragma once

#include <span>

#include "aperture/optics/detail/impulse_response.hpp"

namespace aperture::optics {

/// Lengths, and the distances of the calls, may be in any one unit.
struct propagation_options {
  double pixel_size = 0;
  /// In the medium: that in vacuum over the refractive index.
  double wavelength = 0;
  /// The canvas is at least this many times as wide and as high. With 1 it is the field itself, which is then periodic.
  double padding = 2;
  /// A constant border is dark.
  border_mode border = border_mode::replicate;
  /// Keeps light that has left the field from coming back round the canvas. With a dark or replicated border and a
  /// padding of at least 2, far distances use the impulse response. Otherwise it drops the waves that would go more
  /// than half way round: those beyond 1 / (L sqrt(1 + (2 z / D)^2)) on an axis of length D.
  bool band_limit = true;
  /// As in `frequency_filter_options`.
  index_t frames = 1;
  /// The longest distance that the plan is for. The canvas grows beyond `padding` if that needs it, as it does to keep
  /// the light of a replicated border's opposite sides apart. It has no effect on a periodic field.
  double farthest = 0;
};

namespace detail {

template <real T>
struct angular_spectrum {
  free_space space;
  frequency limit;

  APERTURE_INLINE complex<T> operator()(const frequency& at) const {
    const double rho_squared = at.x * at.x + at.y * at.y;
    const bool travels = rho_squared <= space.wavenumber * space.wavenumber;
    if (travels && (absolute(at.x) > limit.x || absolute(at.y) > limit.y)) return {};
    return space.gain<T>(rho_squared);
  }
};

/// Distances that spread light over fewer pixels than this leave too few Fresnel zones for the impulse response. So a
/// canvas has that much on each side of the field, for the angular spectrum to use.
inline constexpr double least_spread = 96;

inline bool has_open_surround(const propagation_options& options) {
  return options.band_limit && options.padding > 1 &&
         (options.border == border_mode::constant || options.border == border_mode::replicate);
}

inline free_space travel_of(double distance, const propagation_options& options) {
  return {distance / options.pixel_size, options.pixel_size / options.wavelength};
}

/// Whether light could reach the field from where the canvas wraps round, and the impulse response can be sampled.
inline bool is_far(const free_space& travel, extent size, extent canvas, border_mode border) {
  const auto gap = static_cast<double>(std::min(canvas.width - size.width, canvas.height - size.height));
  const double room = std::max(border == border_mode::constant ? gap : gap / 2, least_spread);
  const double squared = travel.wavenumber * travel.wavenumber;
  // The steepest wave has half a cycle a pixel on both axes. With finer pixels there are waves that graze the plane.
  const double leaves_room = 2 * room * std::sqrt(std::max(squared - 0.5, 0.));
  // Where all that would alias is evanescent, it need only have decayed by 60 dB.
  const double decayed = 1.1 / std::sqrt(std::max(0.25 - squared, 1e-6));
  return absolute(travel.distance) > std::max(leaves_room, std::min(decayed, least_spread / 2));
}

}  // namespace detail

/// The size that a propagator transforms. Throws `argument_error` as its constructor does.
inline extent canvas_for(extent size, const propagation_options& options) {
  detail::require_size("propagator", size);
  detail::require_positive("propagator", "the pixel size", options.pixel_size);
  detail::require_positive("propagator", "the wavelength", options.wavelength);
  detail::require_comparable("propagator", options.pixel_size, options.wavelength);
  detail::require(options.padding >= 1, "propagator: the padding is ", options.padding, ", but must be at least 1");
  detail::require(options.farthest >= 0, "propagator: farthest is ", options.farthest, ", but must not be negative");
  if (options.padding == 1) return size;
  const bool open = detail::has_open_surround(options);
  const auto padded = [&](double padding) {
    const auto side = [&](index_t pixels) {
      const auto length = static_cast<double>(pixels);
      return std::max(padding * length, open ? length + 2 * detail::least_spread : 0);
    };
    return detail::canvas_of_at_least(side(size.width), side(size.height), "propagator: the padding");
  };
  const extent asked = padded(options.padding);
  if (!open || !detail::is_far(detail::travel_of(options.farthest, options), size, asked, options.border)) return asked;
  return padded(std::max(options.padding, options.border == border_mode::constant ? 2. : 3.));
}

APERTURE_BEGIN_PLAN

/// It allocates only when it is made; after that every call only enqueues. Move-only; it serves one thread at a time.
/// An output of `complex<T>` gets the field, and one of `T` its intensity.
template <real T, executor Executor>
class propagator {
  using space = memory_space_of<Executor>;

 public:
  /// Throws `argument_error` for an empty size or a bad option, and `memory_error` if the plan does not fit.
  APERTURE_HIDDEN propagator(const Executor& where, extent size, const propagation_options& options)
      : options_(options), filter_(where, size, {canvas_for(size, options), options.border, {}, options.frames, true}) {
    if (detail::has_open_surround(options) && canvas().width >= 2 * size.width && canvas().height >= 2 * size.height)
      far_.emplace(where, size, canvas(), options.border == border_mode::replicate);
  }

  /// Any number of frames. The output may be the input. Throws `argument_error` for a wrong shape, any other overlap,
  /// or a distance of more than 10^12 wavelengths.
  template <image_of<const complex<T>, space> In, image_like Out>
  APERTURE_HIDDEN void propagate(const In& field, Out&& output, double distance) {
    assert_output<Out>();
    detail::require_batches("propagate", as_view(field), as_view(output), filter_.size());
    require_distance("propagate", distance);
    set_distance(distance);
    filter_.apply(field, output, detail::plain_load<T>{}, detail::store_light{});
  }

  /// Frame `i * distances.size() + k` of the output is frame i of the field at distance k. Each frame is transformed
  /// forward only once. Throws `argument_error` as `propagate` does, and for any overlap.
  template <image_of<const complex<T>, space> In, image_like Out>
  APERTURE_HIDDEN void focal_stack(const In& field, Out&& output, std::span<const double> distances) {
    assert_output<Out>();
    const auto from = detail::readable(field);
    const auto to = as_view(output);
    const index_t planes = std::ssize(distances);
    detail::require_shape("focal_stack: the field", from, filter_.size(), from.frames());
    detail::require_shape("focal_stack: the output", to, filter_.size(), from.frames() * planes);
    detail::require(!detail::may_overlap(from, to), "focal_stack: the output overlaps the field");
    for (const double distance : distances) require_distance("focal_stack", distance);

    detail::in_batches(from.frames(), filter_.frames(), [&](index_t first, index_t count) {
      filter_.analyze(detail::frames_of(from, first, count));
      for (index_t plane = 0; const double distance : distances) {
        set_distance(distance);
        const view_of<Out> at_distance{
            to.row(0, first * planes + plane++), to.size(), to.pitch(), {count, planes * to.frame_stride()}};
        filter_.synthesize(at_distance, detail::store_light{});
      }
    });
  }

  [[nodiscard]] extent size() const { return filter_.size(); }
  [[nodiscard]] extent canvas() const { return filter_.canvas(); }
  [[nodiscard]] index_t bytes() const { return filter_.bytes() + (far_ ? far_->bytes() : 0); }

 private:
  template <class Out>
  static constexpr void assert_output() {
    static_assert(image_of<Out, T, space> || image_of<Out, complex<T>, space>,
                  "the output must be real or complex, of the plan's precision, and in the executor's memory");
  }

  void require_distance(const char* name, double distance) const {
    detail::require(std::abs(distance) / options_.wavelength <= 1e12, name, ": a distance is ", distance,
                    ", but must be within 10^12 wavelengths of 0");
  }

  /// Every call builds its own table, so that a call recorded in a CUDA graph depends on no other.
  APERTURE_HIDDEN void set_distance(double distance) {
    const detail::free_space travel = detail::travel_of(distance, options_);
    if (far_ && detail::is_far(travel, size(), canvas(), options_.border))
      return filter_.set_transfer(far_->transfer_of(travel));
    const auto limit = [&](index_t side) {
      const double steepest = travel.wavenumber / std::hypot(1, 2 * travel.distance / static_cast<double>(side));
      return options_.band_limit && !far_ ? steepest : 1;
    };
    filter_.set_transfer(detail::angular_spectrum<T>{travel, {limit(canvas().width), limit(canvas().height)}});
  }

  propagation_options options_;
  frequency_filter<T, Executor> filter_;
  std::optional<detail::impulse_response<T, Executor>> far_;
};

APERTURE_END_PLAN

template <real T, executor Executor>
APERTURE_HIDDEN propagator<T, Executor> make_propagator(const Executor& where, extent size,
                                                        const propagation_options& options) {
  return {where, size, options};
}

}  // namespace aperture::optics
