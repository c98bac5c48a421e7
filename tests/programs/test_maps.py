"""sar_image's GeoTIFFs, read by GDAL through rasterio, which also writes the elevation models."""

import json
import unittest
import warnings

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


class MapTest(ProgramTest):
    def read(self, flags):
        said = self.succeeds(f"in.cphd -o out.tif {flags}")
        with rasterio.open(self.folder / "out.tif") as file:
            return file.read(1), file.profile, said

    def misses(self, written, flags="", grid="--spacing 0.25"):
        """From each target's brightest pixel to its true place, in pixels along either axis."""
        pixels, profile, _ = self.read(f"{grid} {flags}")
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


class Maps(MapTest):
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
                    self.assertAlmostEqual(np.nanmax(pixels), 1, 2)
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
            (dict(crs="EPSG:32632"), "has no height anywhere"),
            (dict(crs="EPSG:4326+5798"), "PROJ lacks the grid"),
            (dict(edit=lambda file: setattr(file, "units", ["fathom"])), "neither metres nor feet"),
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


class Gis(MapTest):
    def test_it_is_tiled_with_overviews_and_says_what_it_is(self):
        name = 'A&B <Sat> "1" &amp;'
        written = Collection(
            collector=name.replace("&", "&amp;").replace("<", "&lt;"),
            samples=400,
            vectors=64,
            track=600,
            clutter=1,
            half_sides=(250, 200),
        )
        written.write(self.folder / "in.cphd")
        for flags in ("", little_memory(6), "--complex"):
            self.succeeds(f"in.cphd -o out.tif --method direct {flags}")
            with rasterio.open(self.folder / "out.tif") as file:
                whole, tags = abs(file.read(1)), file.tags()
                self.assertEqual((file.block_shapes, file.overviews(1)), ([(256, 256)], [2, 4]))
            for level in (0, 1):
                with rasterio.open(self.folder / "out.tif", overview_level=level) as file, warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    whole = np.pad(whole, [(0, side % 2) for side in whole.shape], constant_values=np.nan)
                    whole = np.sqrt(np.nanmean(whole.reshape(len(whole) // 2, 2, -1, 2) ** 2, (1, 3)))
                    np.testing.assert_allclose(abs(file.read(1)), whole, 1e-5)
        self.assertEqual((tags["collector"], tags["polarization"], tags["look_side"]), (name, "VV", "right"))
        facts = dict(
            wavelength=0.031228,
            range_resolution=1.5 / 0.8,
            azimuth_resolution=15.6,
            look_direction=65,
            grazing_angle=36.87,
        )
        for key, value in facts.items():
            self.assert_near(float(tags[key]), value, 0.01)

    def test_only_the_vendors_area_and_what_the_pulses_reach_have_data(self):
        Collection(half_sides=(40, 10)).write(self.folder / "in.cphd")
        pixels = self.read("")[0]
        self.assert_near(np.isfinite(pixels).sum(), 161 * 41, 0.01)
        self.assertTrue(np.isfinite(self.read("--extent 70")[0]).all())
        beyond = self.read("--extent 400x4")[0]
        self.assertTrue(np.isnan(beyond[:, [0, -1]]).all() and np.nanmin(beyond) > 0)

    def test_looks_are_the_root_mean_power_of_finer_pixels(self):
        Collection(clutter=1).write(self.folder / "in.cphd")
        fine = abs(self.form("in.cphd --size 45x27 --spacing 1", name="fine.npy").pixels)
        coarse = self.form("in.cphd --size 15x9 --spacing 3 --looks 3")
        self.assertEqual((coarse.pixels.dtype, coarse.grid["looks"]), (np.float32, [3, 3]))
        np.testing.assert_allclose(coarse.pixels, np.sqrt(np.mean(fine.reshape(9, 3, 15, 3) ** 2, (1, 3))), 1e-3)
        along_x = self.form("in.cphd --size 15x9 --spacing 3 --looks 3x1").pixels
        np.testing.assert_allclose(along_x, np.sqrt(np.mean(fine[1::3].reshape(9, 15, 3) ** 2, 2)), 1e-3)

    def test_a_coarse_picture_shows_every_target_and_other_outputs_warn(self):
        places = np.random.default_rng(5).uniform(-3, 3, (9, 2)) + np.mgrid[-24:25:24, -24:25:24].reshape(2, -1).T
        Collection([(x, y, 0, 1) for x, y in places], bandwidth=3e8, samples=256, vectors=300, track=20000).write(
            self.folder / "in.cphd"
        )
        image = self.form("in.cphd --size 13x13 --spacing 6 -o out.png --db=-45:-15")
        self.assertIn("are point samples", image.said)
        self.assertLess(np.sort(abs(image.pixels).ravel())[-5], 0.1)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            grey = rasterio.open(self.folder / "out.png").read(1)[::-1]
        looked = self.form("in.cphd --size 13x13 --spacing 6 --looks auto", name="looked.npy")
        self.assertNotIn("warning", looked.said)
        self.assertLess(abs(grey - np.clip(20 * np.log10(looked.pixels) + 45, 0, 30) * 8.5).max(), 0.7)
        self.assertGreater(grey[2::4, 2::4].min(), 160)

    def test_a_second_pass_takes_the_first_ones_grid_and_heights(self):
        first = self.write_slope()
        second = Collection(place=(48.10002, 11.59993, 511), samples=200)
        seen = (first.position([target[:3] for target in first.targets]) - second.origin) @ second.axes.T
        second.targets = [(*point, 1) for point in seen]
        second.write(self.folder / "second.cphd")
        (self.folder / "maps").mkdir()
        for flags, like in (
            ("--dem dem.tif --size 50x40 -o maps/a.tif", "maps/a.tif"),
            ("--center 0,0,30 --size 9x7", "maps/a.json"),
        ):
            a = self.form(f"in.cphd {flags}", name="maps/a.npy")
            b = self.form(f"second.cphd --like {like}")
            self.assertEqual((a.grid["origin"], a.grid["size"]), (b.grid["origin"], b.grid["size"]))
            self.assert_near(np.vdot(a.pixels, b.pixels) / np.linalg.norm(a.pixels) / np.linalg.norm(b.pixels), 1, 0.02)
        self.refuses("second.cphd --like maps/a.json -o b.tif", "is not on a map")
        self.refuses("second.cphd --like maps/a.tif --size 5x5", "--like")
        self.refuses("second.cphd --like dem.tif", "dem.tif: is not on a projected map")
        self.refuses("--like maps/a.tif", "needs a CPHD file")

    def test_like_takes_another_programs_map_and_a_description_from_1_0(self):
        written = Collection().write(self.folder / "in.cphd")
        (x,), (y,) = rasterio.warp.transform("EPSG:4326", "EPSG:3035", [11.6], [48.1])
        corner = rasterio.Affine(0.25, 0, x - 30, 0, -0.25, y + 30)
        rasterio.open(self.folder / "other.tif", "w", "GTiff", 240, 240, 1, "EPSG:3035", corner, "uint8").close()
        self.assertLess(self.misses(written, "--like other.tif", "").max(), 0.1)
        old = dict(format="aperture-grid", version=1, frame="image-area", size=[3, 2], heights=None, dem=None)
        old |= dict(origin=[12, -9.5, 0], column_step=[0.5, 0, 0], row_step=[0, 0.5, 0])
        (self.folder / "old.json").write_text(json.dumps(old))
        self.assert_near(self.form("in.cphd --like old.json").pixels[0, 0], 0.3 + 0.4j)

    def test_a_model_in_any_system_or_unit_or_above_a_geoid(self):
        """EGM96 is 45.6 m above the ellipsoid there."""
        written = self.write_slope()
        with rasterio.open(self.folder / "dem.tif") as file:
            posts, places = file.read(1), rasterio.transform.xy(file.transform, *np.mgrid[:70, :90].reshape(2, -1))
        plane = np.linalg.lstsq(np.c_[np.ones(6300), np.transpose(places) - (11.6, 48.1)], posts.ravel(), None)[0]
        own = "+proj=tmerc +lon_0=11 +k=0.9999 +ellps=WGS84 +units=us-ft"
        for crs, flags, metres, above, options in (
            ("EPSG:32633", "", 1, 0, dict(sparse_ok=True, tiled=True, blockxsize=16, blockysize=16)),
            ("EPSG:4230", "", 0.3048, 0, {}),
            (own, "", 1, 0, {}),
            ("EPSG:25832+5773", "", 1, 45.6, {}),
            ("EPSG:4326", "--geoid EGM96", 1, 45.6, {}),
        ):
            with self.subTest(crs=crs):
                level = crs.split("+5773")[0]
                step = 5e-5 if rasterio.CRS.from_user_input(level).is_geographic else 5
                (x,), (y,) = rasterio.warp.transform("EPSG:4326", level, [11.6], [48.1])
                corner = rasterio.Affine(step, 0, x - 48 * step, 0, -step, y + 48 * step)
                degrees = rasterio.warp.transform(
                    level, "EPSG:4326", *rasterio.transform.xy(corner, *np.mgrid[:96, :96].reshape(2, -1))
                )
                heights = (np.c_[np.ones(9216), np.transpose(degrees) - (11.6, 48.1)] @ plane - above).reshape(
                    96, 96
                ) / metres
                heights[:16] = -9999
                with rasterio.open(
                    self.folder / "dem.tif", "w", "GTiff", 96, 96, 1, crs, corner, "float32", -9999, **options
                ) as file:
                    file.write(heights.astype("f4"), 1)
                    file.units = ["m" if metres == 1 else "ft"]
                self.assertLess(self.misses(written, f"--dem dem.tif {flags}").max(), 0.5)
        self.assertRegex(self.read("--dem dem.tif")[2], "is 16 m below the height.*geoid")

    def test_ranks_write_one_map(self):
        self.allow_mpi()
        stripmap(3).write(self.folder / "in.cphd")
        alone = self.read("--spacing 0.1 --method direct")[0]
        self.succeeds("in.cphd -o out.tif -o out.png --spacing 0.1 --method direct", ("mpirun", "-n", "3"))
        with rasterio.open(self.folder / "out.tif") as file:
            np.testing.assert_allclose(file.read(1), alone, atol=1e-4)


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
