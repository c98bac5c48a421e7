"""sar_image's GeoTIFFs, read by GDAL through rasterio, which also writes the elevation models."""

import unittest

from cphd_writer import Collection, stripmap
from harness import ProgramTest, error_db, little_memory, np

try:
    import rasterio
    import rasterio.transform
    import rasterio.warp
except ImportError as missing:
    raise unittest.SkipTest("it needs rasterio") from missing


def places_of(written):
    """Longitudes, latitudes and heights of the targets."""
    positions = written.position([target[:3] for target in written.targets])
    return np.array(rasterio.warp.transform("EPSG:4978", "EPSG:4979", *positions.T))


class Maps(ProgramTest):
    def read(self, flags):
        said = self.succeeds(f"in.cphd -o out.tif {flags}")
        with rasterio.open(self.folder / "out.tif") as file:
            return file.read(1), file.profile, said

    def misses(self, written, flags=""):
        """From each target's brightest pixel to its true place, in pixels along either axis."""
        pixels, profile, _ = self.read(f"--spacing 0.25 {flags}")
        found = []
        for x, y in zip(*rasterio.warp.transform("EPSG:4326", profile["crs"], *places_of(written)[:2]), strict=True):
            true = np.linalg.solve(np.reshape(profile["transform"], (3, 3)), [x, y, 1])[:2]
            left, top = (true - 14).astype(int)
            near = np.nan_to_num(pixels[top : top + 28, left : left + 28])
            row, column = np.unravel_index(near.argmax(), near.shape)
            # The vertex of a parabola through the peak, on each axis.
            lines = np.log([near[row, column - 1 : column + 2], near[row - 1 : row + 2, column]])
            peak = np.array([left + column, top + row]) + 0.5 - lines @ [-1, 0, 1] / (2 * lines @ [1, -2, 1])
            found.append(abs(peak - true).max())
        return np.array(found)

    def test_targets_are_at_their_latitude_and_longitude(self):
        for place, epsg in (
            ((48.1, 11.6, 520), 32632),
            ((-33.9, 179.9999, -20), 32760),
            ((0.00001, -75, 3000), 32618),
            ((88, 40, 0), 5041),
            ((-85, -100, 2800), 5042),
        ):
            for planar in (True, False):
                with self.subTest(place=place, planar=planar):
                    written = Collection(place=place, planar=planar).write(self.folder / "in.cphd")
                    self.assertLess(self.misses(written).max(), 0.1)
                    pixels, profile, said = self.read("")
                    self.assertEqual((profile["crs"].to_epsg(), profile["dtype"]), (epsg, "float32"))
                    self.assertEqual(profile["transform"][:2] + profile["transform"][3:5], (0.5, 0, 0, -0.5))
                    self.assertAlmostEqual(pixels.max(), 1, 2)
                    self.assertNotIn("warning", said)

    def test_complex_values_are_the_exact_sum_at_each_pixels_place(self):
        written = Collection().write(self.folder / "in.cphd")
        for precision, kind in (("float", "complex64"), ("double", "complex128")):
            pixels, profile, _ = self.read(
                f"--complex --window none --size 150x140 --spacing 0.25 --precision {precision} -o out.npy"
            )
            self.assertEqual(profile["dtype"], kind)
            np.testing.assert_array_equal(pixels, np.load(self.folder / "out.npy"))
            rows, columns = np.random.default_rng(1).integers(0, pixels.shape, (200, 2)).T
            longitudes, latitudes = rasterio.warp.transform(
                profile["crs"], "EPSG:4326", *rasterio.transform.xy(profile["transform"], rows, columns)
            )
            positions = np.transpose(
                rasterio.warp.transform("EPSG:4979", "EPSG:4978", longitudes, latitudes, [520] * 200)
            )
            self.assertLess(
                error_db(pixels[rows, columns], written.exact_image((positions - written.origin) @ written.axes.T)), -58
            )

    def test_a_stripmap_on_a_map(self):
        written = stripmap(3).write(self.folder / "in.cphd")
        self.assertLess(self.misses(written, "--extent 110").max(), 0.5)

    def write_slope(self, dtype="float32", edit=lambda file: None, shift=0, **profile):
        """A hillside through the three targets, as a model of 90 x 70 posts."""
        written = Collection(targets=((0, 0, 30, 1), (12, 10, 28.4, 1), (-15, 12, 36.9, 1)), samples=200).write(
            self.folder / "in.cphd"
        )
        longitudes, latitudes, heights = places_of(written)
        slope = np.linalg.solve(np.transpose([[1] * 3, longitudes - 11.6, latitudes - 48.1]), heights)
        grid = rasterio.Affine(4e-5, 0, 11.5982 + shift, 0, -3e-5, 48.1011)
        x, y = np.meshgrid(grid.c + grid.a * np.arange(0.5, 90), grid.f + grid.e * np.arange(0.5, 70))
        posts = slope[0] + slope[1] * (x - shift - 11.6) + slope[2] * (y - 48.1)
        usual = dict(driver="GTiff", width=90, height=70, count=1, dtype=dtype, crs="EPSG:4326", transform=grid)
        with rasterio.open(self.folder / "dem.tif", "w", **(usual | profile)) as file:
            if dtype[0] != "f":
                file.scales, file.offsets = [0.01], [400]
                posts = ((posts - 400) * 100).round()
            file.write(posts.astype(dtype), 1)
            edit(file)
        return written

    def test_a_sloping_model_puts_the_targets_in_place(self):
        for options in (
            {},
            dict(dtype="int16", compress="lzw", predictor=2, blockysize=16, endianness="big", nodata=-32768),
            dict(
                dtype="float64",
                tiled=True,
                blockxsize=16,
                blockysize=32,
                compress="deflate",
                bigtiff="yes",
                crs="EPSG:4979",
            ),
            dict(edit=lambda file: file.update_tags(AREA_OR_POINT="Point")),
            dict(shift=-360),
        ):
            with self.subTest(options=options):
                self.assertLess(
                    self.misses(self.write_slope(**options), f"--dem dem.tif {little_memory(5)}").max(), 0.25
                )
        flat = self.read("")[0]
        self.assertLess(flat[flat.shape[0] // 2, flat.shape[1] // 2], 0.1)

    def test_voids_are_nan_and_counted(self):
        def hole(file):
            file.write(np.full((70, 30), -9999, "float32"), 1, window=((0, 70), (0, 30)))

        self.write_slope(edit=hole, nodata=-9999)
        pixels, profile, said = self.read("--dem dem.tif --extent 120")
        self.assertTrue(
            np.isnan(pixels[:, 0]).all() and np.isfinite(pixels[:, 100:]).all() and np.isnan(profile["nodata"])
        )
        self.assertIn("dem.tif has no height for", said)

    def test_a_bad_model_is_named(self):
        for options, words in (
            (dict(crs="EPSG:32632"), "is not in degrees"),
            (dict(crs="EPSG:4326+3855"), "above a geoid"),
            (dict(count=3), "has 3 bands"),
            (dict(dtype="uint8"), "must hold integers of 16"),
            (dict(shift=5), "has no height anywhere"),
        ):
            self.write_slope(**options)
            self.refuses("in.cphd --dem dem.tif", "dem.tif: ", words)
        self.write_slope()
        (self.folder / "dem.tif").write_bytes((self.folder / "dem.tif").read_bytes()[:9000])
        self.refuses("in.cphd --dem dem.tif", "dem.tif: ")
        self.refuses("in.cphd --dem in.cphd", "cannot be read as a GeoTIFF")
        self.refuses("in.cphd --dem dem.tif -o dem.tif", "is an input")

    def test_a_failed_write_leaves_nothing(self):
        Collection().write(self.folder / "in.cphd")
        status, said = self.run_program(
            "in.cphd -o out.tif --spacing 0.1", ("sh", "-c", 'ulimit -f 64; exec "$@"', "sh")
        )
        self.assertEqual((status, said), (1, "sar_image: out.tif: cannot be written: File too large\n"))
        self.assertEqual([path.name for path in self.folder.iterdir()], ["in.cphd"])


class Large(ProgramTest):
    def test_beyond_4_gib_it_is_a_bigtiff(self):
        """The target is in the last rows."""
        Collection(vectors=2, targets=((0, 0, 0, 2j),)).write(self.folder / "in.cphd")
        north = 48.1 + 16400 * 0.002 / 2 / 111200 * 0.995
        grid = f"--center-latlon {north},11.6 --size 16400x16400 --spacing 0.002 --memory 1GiB"
        self.succeeds(f"in.cphd -o out.tif --complex --precision double {grid}")
        with rasterio.open(self.folder / "out.tif") as file:
            row, column = file.index(*np.ravel(rasterio.warp.transform("EPSG:4326", file.crs, [11.6], [48.1])))
            self.assert_near(abs(file.read(1, window=((row, row + 1), (column, column + 1)))[0, 0]), 2)
            self.assertGreater(abs(file.read(1, window=((16399, 16400), (column, column + 1)))[0, 0]), 1.9)
