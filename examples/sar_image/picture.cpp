#include "examples/sar_image/picture.hpp"

#include "aperture/sar/display.hpp"
#include "examples/support/codecs/codecs.hpp"

namespace sar_image {

namespace detail = ap::sar::detail;

picture_spool::picture_spool(const std::filesystem::path& output, ap::extent size) : size_(size), levels_(output) {}

ap::host_image<float> picture_spool::make_buffer() const {
  return ap::host_image<float>(
      {size_.width, std::min(size_.height, detail::divide_up(ap::index_t{1} << 17, size_.width))});
}

void picture_spool::add(const complex_rows& rows) {
  ap::host_image<float> buffer = make_buffer();
  const auto add_all = [&]<class T>(ap::host_view<ap::complex<T>> image) {
    for (ap::index_t first = 0; first < image.height(); first += buffer.height()) {
      const auto levels = buffer.view().rows(0, std::min(buffer.height(), image.height() - first));
      const detail::find_level<T, ap::host_memory> find{image.rows(first, levels.height()), levels};
      detail::backend<ap::host_memory>::for_each(ap::cpu{}, levels.size(), find, detail::level_effort);
      peak_ = std::max<double>(peak_, *std::max_element(levels.data(), levels.data() + levels.size().area()));
      levels_.write(levels.data(), 4 * levels.size().area());
    }
  };
  std::visit(add_all, rows);
  levels_.flush();
}

ap::host_view<const float> picture_spool::read(ap::index_t first, ap::host_image<float>& buffer) const {
  const auto levels = buffer.view().rows(0, std::min(buffer.height(), size_.height - first));
  const bool whole = ap::io::detail::read_whole(levels_.descriptor(), 4 * first * size_.width, 4 * levels.size().area(),
                                                levels.data());
  ap::io::detail::require_of(levels_.path(), whole, "cannot be written: ", ap::io::detail::last_system_error());
  return levels;
}

void picture_spool::write_png(ap::io::output_file& file, bool last_row_on_top) const {
  const auto count_levels = [&](const ap::histogram_options& bins) {
    ap::host_image<float> buffer = make_buffer();
    std::vector<ap::index_t> counts(static_cast<std::size_t>(bins.bins));
    for (ap::index_t first = 0; first < size_.height; first += buffer.height())
      std::ranges::transform(counts, histogram(ap::cpu{}, read(first, buffer), bins), counts.begin(), std::plus{});
    return counts;
  };
  const detail::grey_scale grey(detail::white_under(peak_, size_.area(), {}, count_levels), {});

  ap::host_image<float> levels({size_.width, 1});
  std::vector<std::uint8_t> greys(static_cast<std::size_t>(size_.width));
  support::write_png(file, {size_}, [&](ap::index_t y) {
    const float* row = read(last_row_on_top ? size_.height - 1 - y : y, levels).data();
    std::transform(row, row + size_.width, greys.begin(), grey);
    return greys.data();
  });
}

}  // namespace sar_image
