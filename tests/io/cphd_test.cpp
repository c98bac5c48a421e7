// The CPHD reader's own interface. tests/programs/test_cphd.py has the format's variations and errors.
#include "aperture/io/earth.hpp"
#include "aperture/io/npy.hpp"
#include "tests/support/testing.hpp"

#if APERTURE_HAS_CPHD
#include "aperture/io/cphd.hpp"
#endif

namespace testing {
namespace {

TEST_CASE("places on the Earth, there and back") {
  // From PROJ.
  CHECK(length(ap::io::to_earth_centered({48.1, 11.6, 520}) -
               ap::vec3{4180626.8074648, 858159.4398960, 4724696.3072583}) < 1e-6);
  for (const double latitude : {-90., -45., 0., 1e-9, 60., 89.9999, 90.}) {
    for (const double height : {-1e4, 0., 7e5, 4e7}) {
      const ap::vec3 position = ap::io::to_earth_centered({latitude, -179, height});
      const ap::io::geodetic back = ap::io::to_geodetic(position);
      CHECK(std::abs(back.height - height) < 1e-6);
      CHECK(length(to_earth_centered(back) - position) < 1e-6);
    }
  }
}

#if APERTURE_HAS_CPHD
TEST_CASE("cphd: any vectors can be read, into rows of any pitch and precision") {
  const auto path = data_or_skip("data/cphd/points_1.0.1_CI4_sgnp1.cphd");
  if (!path) return;
  const ap::io::cphd_file file(*path);
  CHECK((file.description().version == "1.0.1" && file.description().sign == ap::sar::phase_sign::positive));
  CHECK((file.channel().vectors == 256 && file.channel().samples == 192 && file.invalid_vectors() == 0));
  CHECK((file.receivers().empty() && !file.is_stripmap() && file.dwell_at(5, 5).count == 256));
  CHECK(length(file.area().coordinates(file.area().position({21, -13, 4})) - ap::vec3{21, -13, 4}) < 1e-8);

  ap::host_image<ap::complex<double>> all({192, 256});
  static_cast<void>(file.read(ap::cpu{}, 0, all.view()));
  ap::host_image<ap::complex<float>> wide({200, 3});
  const auto block = file.read(ap::cpu{}, 253, wide.crop({5, 0, 192, 3}));
  CHECK(block.pulses.data() == &file.pulses()[253]);
  CHECK(block.bands[2].count == 176);
  CHECK(norm(all(100, 255)) > 1e-4);
  CHECK(norm(ap::complex_cast<double>(block.samples(100, 2)) - all(100, 255)) < 1e-12);
  check_throws("3 vectors from 254", [&] { static_cast<void>(file.read(ap::cpu{}, 254, wide.crop({0, 0, 192, 3}))); });
  check_throws("the array of samples", [&] { static_cast<void>(file.read(ap::cpu{}, 0, wide.view())); });
}

TEST_CASE("the manual's examples of a CPHD file form its target, and its map [gpu]") {
  const auto path = data_or_skip("data/cphd/points_1.0.1_CF8_sgnp1.cphd");
  if (!path || !gpu_or_skip()) return;
  const scratch_folder folder;
  std::filesystem::create_symlink(*path, folder / "collect.cphd");
  REQUIRE(run_in(folder.path(), program("from_cphd")).status == 0);
  const auto image = ap::io::npy_file(folder / "image.npy").read_image<ap::complex<double>>();
  CHECK(norm(image(512, 512) - ap::complex<double>{1, 0}) < 0.005 * 0.005);
  const outcome mapped = run_in(folder.path(), program("to_map"));
  if (mapped.status == 127) return skip("PROJ or libgeotiff was not found");
  REQUIRE(mapped.status == 0);
  REQUIRE(run_in(folder.path(), program("resize_image") + " map.tif --scale 1 --filter nearest -o map.npy").status ==
          0);
  const auto map = ap::io::npy_file(folder / "map.npy").read_image<double>();
  CHECK(map(map.width() / 2, map.height() / 2) == doctest::Approx(1).epsilon(0.005));
}
#endif

}  // namespace
}  // namespace testing
