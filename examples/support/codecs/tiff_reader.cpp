// Gathers a TIFF's pages into one stack.
#include "examples/support/codecs/tiff_page.hpp"
#include "examples/support/program.hpp"

namespace support {
namespace {

/// `float64` holds whole numbers only up to 2^53.
void warn_if_rounded(const input_file& file, const raster& image) {
  if (image.stored().widened_from.ends_with("64") &&
      std::ranges::any_of(image.samples<double>(), [](double value) { return std::abs(value) >= 0x1p53; }))
    warn(file.path().string() + " holds integers of over 53 bits, which are rounded to float64");
}

raster stack_of(std::vector<raster> pages) {
  if (pages.size() == 1) return std::move(pages[0]);
  raster_shape shape = pages[0].shape();
  const auto page_bytes = static_cast<std::size_t>(shape.bytes());
  shape.frames = std::ssize(pages);
  raster stack(shape);
  stack.stored() = pages[0].stored();
  for (index_t frame = 0; const raster& page : pages) std::memcpy(stack.row(0, frame++), page.row(0), page_bytes);
  return stack;
}

}  // namespace

raster read_tiff(input_file& file) {
  const tiff_session session(file.path(), "is a damaged TIFF: ", [&] { return TIFFOpen(file.path().c_str(), "rm"); });
  TIFF* tiff = session.get();
  std::vector<raster> pages;
  bool has_mask = false;
  for (bool first = true;; first = false) {
    const bool last = TIFFLastDirectory(tiff) != 0;
    const auto kind = session.field<std::uint32_t>(TIFFTAG_SUBFILETYPE);
    has_mask = has_mask || (!first && (kind & FILETYPE_MASK) != 0);
    if ((kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0 || (first && last)) {
      const tiff_page page(session, file);
      for (index_t frame = 0, frames = page.frames(first && last); frame < frames; ++frame) {
        const raster_shape shape = pages.emplace_back(page.read(frame)).shape();
        file.require(shape == pages[0].shape(), "its pages differ: the first is ", describe(pages[0].shape()),
                     ", but page ", pages.size(), " is ", describe(shape));
        if (frame == 0 && frames > 1)
          require_host_memory(2 * shape.bytes() * static_cast<double>(frames),
                              message("a stack of ", frames, " frames"));
        if (pages.size() == 1) page.annotate(pages[0]);
      }
    }
    if (last) break;
    session.check(TIFFReadDirectory(tiff) != 0);
  }
  file.require(!pages.empty(), "holds only thumbnails");
  if (has_mask) warn(file.path().string() + ": its mask is not kept, and masked pixels count like the others");
  raster image = stack_of(std::move(pages));
  warn_if_rounded(file, image);
  return image;
}

}  // namespace support
