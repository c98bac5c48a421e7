// libFuzzer's target: any bytes, as a CPHD file and as a .npy file. A reader may refuse them, and do nothing worse.
#include <sys/mman.h>

#include "aperture/io/cphd.hpp"
#include "aperture/io/npy.hpp"

namespace {

namespace ap = aperture;

void read_cphd(const std::filesystem::path& path) {
  const ap::io::cphd_file file(path);
  ap::host_image<ap::complex<float>> samples({file.channel().samples, file.channel().vectors});
  static_cast<void>(file.read(ap::cpu{.threads = 1}, 0, samples.view()));
  const ap::vec3 corner = file.area().coordinates(file.area().position(file.area().high));
  const ap::sar::dwell lit = file.dwell_at(corner.x, corner.y);
  if (lit.first < 0 || lit.count < 0 || lit.first + lit.count > file.channel().vectors) std::abort();
  for (const ap::sar::sample_band& band : file.bands()) {
    if (band.first < 0 || band.count < 0 || band.first + band.count > samples.width()) std::abort();
  }
}

void read_npy(const std::filesystem::path& path) {
  const ap::io::npy_file file(path);
  static_cast<void>(file.read_values<ap::complex<float>>());
  static_cast<void>(file.read_image<double>());
  static_cast<void>(file.read_image<std::int16_t>());
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) {
  static const int file = ::memfd_create("input", 0);
  if (::ftruncate(file, 0) != 0 || ::pwrite(file, bytes, count, 0) != static_cast<ssize_t>(count)) std::abort();
  try {
    (count > 0 && bytes[0] == 'C' ? read_cphd : read_npy)("/proc/self/fd/" + std::to_string(file));
  } catch (const ap::file_error&) {
    return 0;
  }
  return 0;
}
