#include "examples/sar_image/picture.hpp"

#include <mutex>

#include "aperture/sar/display.hpp"
#include "examples/support/codecs/codecs.hpp"
#include "examples/support/program.hpp"

namespace sar_image {
namespace {

constexpr int level_count = 1 << 16;  // The first stands for no level at all.

double decibels_of(int index) {
  return static_cast<double>(index + INT16_MIN) / ap::sar::image_tile<float>::levels_per_db;
}

/// Calls `pread` or `pwrite` until it has moved every byte.
template <class Byte, class Move>
void move_whole(const ap::io::output_file& file, Byte* bytes, ap::index_t count, ap::index_t offset, const Move& move) {
  for (ap::index_t done = 0; done < count;) {
    const ap::index_t moved =
        move(file.descriptor(), bytes + done, static_cast<std::size_t>(count - done), offset + done);
    support::require_of(file.path(), moved > 0, "cannot be written: ", std::strerror(errno));
    done += moved;
  }
}

}  // namespace

picture_spool::picture_spool(const std::filesystem::path& output, ap::extent size, bool is_volume)
    : size_(size), is_volume_(is_volume), levels_(output) {
  if (!is_volume) return;
  const std::vector<std::int16_t> lowest(static_cast<std::size_t>(size.width), INT16_MIN);
  for (ap::index_t row = 0; row < size.height; ++row) levels_.write(lowest.data(), 2 * size.width);
  levels_.flush();
}

void picture_spool::add(const ap::rectangle& place, ap::host_view<const std::int16_t> levels) {
  const ap::index_t rows_each = place.width == size_.width ? 64 : 1;
  support::in_parallel(1 + (place.height - 1) / rows_each, [&](ap::index_t part) {
    const ap::index_t row = part * rows_each;
    const ap::index_t count = place.width * std::min(rows_each, place.height - row);
    const ap::index_t offset = 2 * ((place.y + row) * size_.width + place.x);
    std::vector<std::int16_t> highest(is_volume_ ? static_cast<std::size_t>(count) : 0);
    move_whole(levels_, reinterpret_cast<char*>(highest.data()), 2 * std::ssize(highest), offset, ::pread);
    std::transform(highest.begin(), highest.end(), levels.row(row), highest.begin(), std::ranges::max);
    move_whole(levels_, reinterpret_cast<const char*>(is_volume_ ? highest.data() : levels.row(row)), 2 * count, offset,
               ::pwrite);
  });
}

ap::host_image<std::int16_t> picture_spool::read(ap::index_t first_row, ap::index_t rows) const {
  ap::host_image<std::int16_t> levels({size_.width, rows});
  move_whole(levels_, reinterpret_cast<char*>(levels.data()), levels.bytes(), 2 * first_row * size_.width, ::pread);
  return levels;
}

/// The level that only a few pixels exceed, but no more than 100 dB under the peak.
double picture_spool::choose_white() const {
  std::vector<ap::index_t> counts(level_count);
  std::mutex guard;
  const ap::index_t rows_each = 1 + (1 << 16) / size_.width;
  const ap::index_t parts = ap::cpu{}.thread_count();
  support::in_parallel(parts, [&](ap::index_t part) {
    std::vector<ap::index_t> own(level_count);
    for (ap::index_t row = part * rows_each; row < size_.height; row += parts * rows_each) {
      const ap::host_image<std::int16_t> levels = read(row, std::min(rows_each, size_.height - row));
      std::for_each_n(levels.data(), levels.size().area(),
                      [&](int level) { ++own[static_cast<std::size_t>(level - INT16_MIN)]; });
    }
    const std::scoped_lock lock(guard);
    std::ranges::transform(counts, own, counts.begin(), std::plus{});
  });

  double spare = ap::sar::display_options{}.saturated_share * static_cast<double>(size_.area());
  std::optional<double> peak;
  double white = 0;
  for (int index = level_count - 1; index > 0 && spare >= 0 && (!peak || decibels_of(index) > *peak - 100); --index) {
    const auto count = static_cast<double>(counts[static_cast<std::size_t>(index)]);
    if (count > 0) white = decibels_of(index), peak = peak.value_or(white);
    spare -= count;
  }
  return white;
}

void picture_spool::write_png(ap::io::output_file& file, bool last_row_on_top,
                              std::optional<std::pair<double, double>> decibels) const {
  const double white = decibels ? decibels->second : choose_white();
  const double black = decibels ? decibels->first : white - ap::sar::display_options{}.dynamic_range_db;
  std::vector<std::uint8_t> greys{0};
  for (int index = 1; index < level_count; ++index)
    greys.push_back(static_cast<std::uint8_t>(
        std::lround(255 * std::clamp((decibels_of(index) - black) / (white - black), 0., 1.))));

  support::write_grey_png(file, size_, [&](ap::index_t first, ap::host_view<std::uint8_t> rows) {
    const ap::host_image<std::int16_t> levels =
        read(last_row_on_top ? size_.height - first - rows.height() : first, rows.height());
    for (ap::index_t y = 0; y < rows.height(); ++y) {
      const std::int16_t* own = &levels(0, last_row_on_top ? rows.height() - 1 - y : y);
      std::transform(own, own + size_.width, rows.row(y),
                     [grey = greys.data() - INT16_MIN](int level) { return grey[level]; });
    }
  });
}

}  // namespace sar_image
