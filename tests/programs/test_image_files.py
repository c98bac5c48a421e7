"""The image programs keep what a file holds, or say what they cannot keep. tifffile, Pillow and GDAL are the peers."""

import logging
import unittest

from harness import DEVICE, PROGRAM, ProgramTest, np

try:
    import rasterio
    import tifffile
    from PIL import Image, ImageCms, PngImagePlugin
    from scipy import ndimage
except ImportError as missing:
    raise unittest.SkipTest("it needs rasterio, tifffile, Pillow and SciPy") from missing

logging.getLogger("tifffile").setLevel(logging.ERROR)  # It complains of the usual no-data value for float32.
COPY = "resize_image in.tif --scale 1"
RANDOM = np.random.default_rng(1)


class FileTest(ProgramTest):
    def command(self, flags):
        program, *words = flags.split()
        return [str(PROGRAM.with_name(program)), *words, "--device", DEVICE]

    def write(self, values=None, no_data=None, **options):
        tags = [] if no_data is None else [(42113, "s", 0, str(no_data), True)]
        tifffile.imwrite(self.folder / "in.tif", values, extratags=tags, **options)

    def result(self, command, name="out.tif"):
        """Of a run that has nothing to warn of."""
        self.assertNotIn("warning", self.succeeds(f"{command} -o {name}"))
        return (np.load if name.endswith("npy") else tifffile.imread if name.endswith("tif") else self.picture)(
            self.folder / name
        )

    def picture(self, path):
        with Image.open(self.folder / path) as picture:
            self.info = picture.info
            return np.asarray(picture)

    def tag(self, name):
        with tifffile.TiffFile(self.folder / "out.tif") as file:
            return file.pages[0].tags.valueof(name)

    def warns(self, command, words):
        self.assertRegex(self.succeeds(command), f"warning: .*{words}")

    def fails(self, command, words):
        status, said = self.run_program(f"{command} -o refused.tif")
        self.assertEqual((status, (self.folder / "refused.tif").exists()), (1, False))
        self.assertIn(words, said)


class Layouts(FileTest):
    def test_frames_that_have_no_directory(self):
        grey = RANDOM.integers(0, 60000, (5, 70, 90), "u2")
        for stack, options in (
            (grey, {"imagej": True, "byteorder": ">"}),
            (grey.astype("f4"), {"imagej": True, "byteorder": ">"}),
            (RANDOM.integers(0, 255, (4, 9, 11, 3), "u1"), {"imagej": True}),
            (grey, {}),
        ):
            self.write(stack, truncate=True, **options)
            np.testing.assert_array_equal(self.result(COPY, "out.npy"), stack)
        whole = (self.folder / "in.tif").read_bytes()
        (self.folder / "in.tif").write_bytes(whole[:-20])
        self.fails(COPY, "is truncated")

    def test_metamorph_stacks(self):
        stack = RANDOM.integers(0, 60000, (6, 7, 9), "u2")
        planes = (33629, "2I", 6, [1] * 12, True)
        tifffile.imwrite(self.folder / "in.tif", stack[0], extratags=[planes], metadata=None)
        with open(self.folder / "in.tif", "ab") as file:
            file.write(stack[1:].tobytes())
        np.testing.assert_array_equal(self.result(COPY), stack)

    def test_volumes(self):
        volume = RANDOM.integers(0, 60000, (7, 20, 37), "u2")
        for tile in ((16, 16), (4, 16, 32)):
            self.write(volume, volumetric=True, tile=tile, compression="zlib")
            np.testing.assert_array_equal(self.result(COPY), volume)
        self.write(volume, volumetric=True)
        self.fails(COPY, "in.tif: is a volume of 7 slices")

    def test_an_animation_is_named(self):
        first, *others = (Image.new("L", (4, 3), level) for level in (10, 20, 30))
        first.save(self.folder / "in.png", save_all=True, append_images=others)
        self.warns("resize_image in.png --scale 1 -o out.npy", "an animation of 3 frames")

    def test_blocks_that_were_left_out(self):
        tile = RANDOM.integers(1, 200, (64, 64), "u1")
        for compression, blank in ((None, None), ("zlib", 255)):
            tiles = iter([tile, None, None, None])
            self.write(tiles, blank, shape=(128, 100), dtype="u1", tile=(64, 64), compression=compression)
            want = np.full((128, 100), blank or 0)
            want[:64, :64] = tile
            np.testing.assert_array_equal(self.result(COPY), want)

    def test_integers_of_64_bits(self):
        for values in (RANDOM.integers(-(2**52), 2**52, (5, 6)), RANDOM.integers(0, 2**52, (5, 6), "u8")):
            self.write(values, byteorder=">")
            np.testing.assert_array_equal(self.result(COPY), values)
        self.write(np.full((2, 2), 2**63 + 1, "u8"))
        self.warns(f"{COPY} -o out.tif", "over 53 bits")

    def test_many_bands(self):
        for count in (5, 40):
            bands = RANDOM.random((count, 12, 18), "f4")
            pixels = np.moveaxis(bands, 0, -1)
            self.write(bands, photometric="minisblack", planarconfig="separate")
            halved = self.result("resize_image in.tif --scale 0.5 --filter area")
            np.testing.assert_allclose(halved, pixels.reshape(6, 2, 9, 2, count).mean((1, 3)), atol=1e-6)
            dilated = self.result("filter_image in.tif --dilate 3", "bands.npy")
            np.testing.assert_array_equal(dilated.squeeze(), ndimage.maximum_filter(pixels, (3, 3, 1)))
            np.testing.assert_array_equal(self.result("resize_image bands.npy --scale 1"), dilated.squeeze())
        self.fails("edge_detect in.tif", "40 bands of data")

    def test_a_damaged_file_is_named_once(self):
        (self.folder / "in.tif").write_bytes(b"II*\0\x08\0\0\0\x05")
        self.fails(COPY, "resize_image: in.tif: is a damaged TIFF")


class Colours(FileTest):
    def test_bands_keep_their_roles(self):
        for photometric, roles in (("rgb", [0]), ("rgb", [1]), ("rgb", [0, 2]), ("minisblack", [0, 0])):
            channels = len(roles) + (3 if photometric == "rgb" else 1)
            self.write(np.ones((8, 8, channels), "u1"), photometric=photometric, extrasamples=roles)
            self.result("filter_image in.tif --box 3 --type uint16")
            self.assertEqual(list(self.tag("ExtraSamples")), roles)
            self.assertEqual(self.tag("PhotometricInterpretation").name.lower(), photometric)
        self.warns(f"{COPY} -o out.png", "bands of data")

    def test_a_png_gets_straight_alpha(self):
        alpha = RANDOM.integers(1, 256, (9, 7, 1))
        colours = (RANDOM.random((9, 7, 3)) * alpha).round()
        self.write(np.dstack([colours, alpha]).astype("u1"), photometric="rgb", extrasamples=["assocalpha"])
        np.testing.assert_allclose(self.result(COPY, "out.png"), np.dstack([colours * 255 / alpha, alpha]), atol=0.501)

    def test_premultiplying_weighs_colours_by_alpha(self):
        for colours, kind in ((3, "u1"), (1, "u2")):
            pixels = RANDOM.integers(0, np.iinfo(kind).max, (8, 12, colours + 1), kind)
            pixels[:3, :5, -1] = 0
            np.save(self.folder / "in.npy", pixels)
            blocks = pixels.reshape(4, 2, 6, 2, -1).astype(float)
            alpha = blocks[..., -1:]
            want = (blocks * alpha).sum((1, 3)) / np.maximum(alpha.sum((1, 3)), 1)
            want[..., -1:] = alpha.mean((1, 3))
            got = self.result("resize_image in.npy --scale 0.5 --filter area --premultiply")
            np.testing.assert_allclose(got, want, atol=0.52)

    def test_a_profile_passes_between_all_formats(self):
        profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
        for source in ("in.jpg", "in.png", "in.tif"):
            Image.new("RGB", (16, 16), (200, 30, 30)).save(self.folder / source, icc_profile=profile)
            for target in ("out.jpg", "out.png", "out.tif"):
                self.result(f"filter_image {source} --gaussian 1", target)
                self.picture(target)
                self.assertEqual(self.info["icc_profile"], profile)
        self.warns("filter_image in.jpg --gray -o out.png", "cannot keep the colour profile")
        self.picture("out.png")
        self.assertNotIn("icc_profile", self.info)

    def test_a_pngs_gamma(self):
        for gamma in (45455, 100000):
            chunks = PngImagePlugin.PngInfo()
            chunks.add(b"gAMA", gamma.to_bytes(4, "big"))
            Image.new("L", (4, 4)).save(self.folder / "in.png", pnginfo=chunks)
            self.result("resize_image in.png --scale 2", "out.png")
            self.assertAlmostEqual(self.info["gamma"], gamma / 1e5)
            self.assertEqual("gamma" in self.succeeds("resize_image in.png --scale 2 -o out.jpg"), gamma == 100000)


class Maps(FileTest):
    def heights(self, kind, mark):
        """With NaN for what is missing."""
        heights = RANDOM.integers(100, 200, (24, 32)).astype(float)
        heights[RANDOM.random(heights.shape) < 0.03] = heights[5:12, 9:16] = np.nan
        self.write(np.where(np.isnan(heights), mark, heights).astype(kind), mark)
        return heights

    def masked(self, command):
        self.result(command)
        with rasterio.open(self.folder / "out.tif") as file:
            return file.read(1, masked=True).astype(float).filled(np.nan)

    def test_no_data_is_not_blended(self):
        for kind, mark in (("i2", -9999), ("u1", 0), ("f4", np.nan), ("f4", -3.4028235e38), ("i4", -(2**31))):
            heights = self.heights(kind, mark)
            np.testing.assert_allclose(self.masked(f"{COPY} --filter cubic"), heights, atol=1e-4)
            blocks = np.ma.masked_invalid(heights).reshape(12, 2, 16, 2).swapaxes(1, 2).reshape(12, 16, 4)
            means = np.where(blocks.count(2) >= 2, blocks.mean(2), np.nan)
            np.testing.assert_allclose(self.masked("resize_image in.tif --scale 0.5"), means, atol=0.501)
            for flag, reduce in (("box", np.mean), ("median", np.median), ("erode", np.min)):
                want = ndimage.generic_filter(heights, reduce, 3, mode="nearest")
                got = self.masked(f"filter_image in.tif --{flag} 3 --border replicate")
                np.testing.assert_allclose(got, want, atol=0.501)
        self.warns(f"{COPY} -o out.npy", "mean no data")

    def test_data_never_becomes_no_data(self):
        flat = np.full((9, 9), 7, "u1")
        self.write(flat, 0)
        np.testing.assert_array_equal(self.masked("edge_detect in.tif"), 0)
        flat[0, 0] = 0
        self.write(flat, 0)
        self.assertEqual(np.isnan(self.masked("edge_detect in.tif --blur 0")).sum(), 4)
        heights = self.heights("i2", -9999)
        np.testing.assert_array_equal(self.masked("filter_image in.tif --box 1 --type uint8"), heights)

    def test_a_colour_is_missing_only_if_all_its_channels_are(self):
        pixels = np.zeros((2, 4, 3), "u1")
        pixels[:, 1:, 0] = 255
        self.write(pixels, 0, photometric="rgb")
        np.testing.assert_array_equal(self.result("resize_image in.tif --scale 0.5"), [[[255, 0, 0]] * 2])

    def test_each_pixel_stays_at_its_place(self):
        """The pixels hold their own eastings and northings, which any linear filter keeps."""
        upright = rasterio.Affine(30, 0, 500000, 0, -20, 5300000)
        for transform, kind in (
            (upright, "Area"),
            (upright, "Point"),
            (upright * rasterio.Affine.rotation(25), "Point"),
        ):
            form = {"width": 40, "height": 30, "count": 2, "dtype": "float64", "crs": "EPSG:32632"}
            with rasterio.open(self.folder / "in.tif", "w", transform=transform, **form) as file:
                file.update_tags(AREA_OR_POINT=kind)
                file.write(np.array(transform * tuple(np.indices((30, 40))[::-1] + 0.5)))
            for command in (
                "resize_image in.tif --crop 3,5,31,22 --size 50x13",
                "filter_image in.tif --gaussian 0.5",
                "filter_image in.tif --pyramid down",
                "filter_image in.tif --pyramid up",
            ):
                self.result(command)
                with rasterio.open(self.folder / "out.tif") as file:
                    self.assertEqual(file.crs, "EPSG:32632")
                    places = np.array(file.transform * tuple(np.indices(file.shape)[::-1] + 0.5))
                    np.testing.assert_allclose(file.read()[:, 4:-4, 4:-4], places[:, 4:-4, 4:-4], 0, 1e-3)
        self.warns(f"{COPY} -o out.npy", "the place on the map")

    def test_control_points_move_with_their_pixels(self):
        points = [rasterio.control.GroundControlPoint(row, 2 * row + 1, row, 40 + row) for row in (0, 4, 10)]
        form = {"width": 24, "height": 12, "count": 1, "dtype": "uint8", "crs": "EPSG:4326"}
        with rasterio.open(self.folder / "in.tif", "w", gcps=points, **form) as file:
            file.write(np.ones((1, 12, 24), "u1"))
        self.result("resize_image in.tif --crop 2,0,20,12 --size 10x24")
        with rasterio.open(self.folder / "out.tif") as file:
            found = [(point.row, point.col, point.x, point.y) for point in file.gcps[0]]
        self.assertEqual(found, [(2 * point.row, (point.col - 2) / 2, point.x, point.y) for point in points])
