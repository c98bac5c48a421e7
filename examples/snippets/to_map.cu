#include <aperture/io/cphd.hpp>
#include <aperture/io/geotiff.hpp>
#include <aperture/io/map.hpp>
#include <aperture/sar.cuh>

int main() {
  namespace ap = aperture;
  const ap::io::cphd_file file("collect.cphd");
  const ap::io::map_grid map = ap::io::map_around(file.area(), 0.5);
  ap::io::output_file output("map.tif");
  ap::io::geotiff_writer<float> writer(output, map);
  ap::sar::form_tiles<float>(ap::gpu{}, file.collection(), make_surface(map), {.contents = writer.contents()},
                             [&](const auto& tile) { writer.write(tile); });
  writer.finish();
  output.commit();
}
