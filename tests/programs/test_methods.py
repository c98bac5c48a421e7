"""sar_image's factorised method and its autofocus."""

from cphd_writer import Collection, stripmap
from harness import DEVICE, ProgramTest, error_db, little_memory, np


def village(count):
    random = np.random.default_rng(4)
    return tuple((*random.uniform(-18, 18, 2).round(), 0, 1) for _ in range(count))


class Factorized(ProgramTest):
    def test_it_is_the_direct_image_from_orbit_on_any_grid_and_in_little_memory(self):
        """Each vector has its own frequencies. A GPU needs more pixels before it gains."""
        Collection(targets=village(30), vectors=500, samples=120, drift=0.3).write(self.folder / "in.cphd")
        side = 3000 if DEVICE == "gpu" else 500
        np.save(self.folder / "hills.npy", 2 * np.sin(np.arange(side * side).reshape(side, side) / side**2 * 9))
        for flags in ("", "--heights hills.npy", "--precision double"):
            grid = f"in.cphd --size {side}x{side} --extent 40 {flags}"
            direct = self.form(f"{grid} --method direct", name="direct.npy")
            for more, accuracy in (("", -50), ("--accuracy -65", -65), (little_memory(side**2 / 6e4 + 8), -50)):
                image = self.form(f"{grid} --method factorized {more}")
                self.assertLess(error_db(image.pixels, direct.pixels), accuracy)
                self.assertEqual((image.grid["method"], image.grid["accuracy_db"]), ("factorized", accuracy))
                if "memory" not in more:
                    self.assertEqual(image.grid["share_factorized"], 1, image.said)

    def test_with_no_flag_a_large_image_is_factorised_within_the_direct_methods_promise(self):
        side = 4000 if DEVICE == "gpu" else 1100
        many = dict(vectors=1200, samples=300, clutter=3, track=3000, half_sides=(100, 100))
        for written, flags in (
            (Collection(**many), ""),
            (Collection(**many), "--window none"),
            (Collection(**many, receiver=(-3000, 500, 2000), planar=False), ""),
            (Collection(**many | dict(vectors=2400, track=6000, aperture=3000)), ""),
        ):
            written.write(self.folder / "in.cphd")
            grid = f"in.cphd --size {side}x{side} --extent 200 {flags}"
            image = self.form(grid)
            self.assertEqual((image.grid["method"], image.grid["share_factorized"]), ("factorized", 1), image.said)
            self.assertNotIn("warning", image.said)
            rows = slice(side // 2 - 50, side // 2 + 50)
            band = f"in.cphd --size {side}x100 --spacing {200 / side!r} --method direct {flags}"
            error = error_db(image.pixels[rows], self.form(band, name="direct.npy").pixels)
            self.assertLess(error, -75)
            self.assertAlmostEqual(image.grid["error_db"], error, delta=4)
        self.assertEqual(self.form("in.cphd --size 8x8").grid["method"], "direct")

    def test_the_accuracy_holds_beside_a_bright_target_in_one_tile_or_many(self):
        """An image of over a million pixels starts with shorter profiles."""
        small, large = (3000, 3000) if DEVICE == "gpu" else (400, 1100)
        for side, y, accuracy, more in ((large, 21.5, -50, ""), (small, -23, -40, little_memory(small**2 / 6e4 + 4))):
            Collection(targets=((0, y, 0, 1),), vectors=512, samples=256, bandwidth=5e8, track=30000).write(
                self.folder / "in.cphd"
            )
            grid = f"in.cphd --size {side}x{side} --extent 40"
            image = self.form(f"{grid} --method factorised --accuracy {accuracy} {more}")
            self.assertLess(
                error_db(image.pixels, self.form(f"{grid} --method direct", name="direct.npy").pixels), accuracy
            )

    def test_it_says_when_it_is_direct(self):
        Collection().write(self.folder / "in.cphd")
        for flags, reason in (
            ("in.cphd --size 8x8", "it is faster"),
            ("in.cphd --upsample 1.5", "the accuracy is beyond"),
        ):
            image = self.form(f"{flags} --method factorized")
            self.assertIn(f"used the direct method, because {reason}", image.said)
            self.assertEqual(image.grid["share_factorized"], 0)
            self.assertLess(
                error_db(image.pixels, self.form(f"{flags} --method direct", name="direct.npy").pixels), -100
            )

    def test_bad_flags(self):
        stripmap().write(self.folder / "strip.cphd")
        self.refuses("--method fast", "--method")
        self.refuses("strip.cphd --center 1e300,0", "--center", "from the origin")
        self.refuses("--method direct --accuracy -40", "--accuracy is not for --method direct")
        self.refuses("--method factorized --accuracy 50", "--accuracy: '50' is not a number from -200 to -10")
        self.refuses("strip.cphd --autofocus", "--autofocus is not for a stripmap")
        self.refuses("strip.cphd --stored-autofocus", "--stored-autofocus needs Gotcha files")


class Autofocus(ProgramTest):
    error = 12 * np.linspace(-1, 1, 200) ** 2 - 4

    def write(self, error, **more):
        def spoil(rows):
            rows *= np.exp(1j * error)[:, None]

        Collection(targets=village(6), vectors=200, track=9000, **more).write(self.folder / "in.cphd", spoil=spoil)
        x, y, *_ = village(6)[0]
        return f"in.cphd --center {x},{y} --size 21x21 --spacing 0.05"

    def test_a_grid_far_smaller_than_the_blur_is_focused(self):
        """Three equal targets share one range, which the eigenvector alone cannot tell from an error."""
        for more in ({}, {"receiver": (-4e5, 1e5, 3e5)}):
            clean = abs(self.form(self.write(0 * self.error, **more)).pixels).max()
            grid = self.write(self.error, **more)
            self.assertLess(abs(self.form(grid).pixels).max(), 0.75 * clean)
            for flags in ("", f"--precision double {little_memory(6)}"):
                image = self.form(f"{grid} --autofocus {flags}")
                self.assert_near(abs(image.pixels).max(), clean, 0.03)
                found = image.grid["autofocus"]
                self.assertIn(
                    f"was {found['sharpness_before']:.4g}, and is now {found['sharpness_after']:.4g}", image.said
                )
                self.assertLess(np.std((found["phases"] + self.error)[20:-20]), 0.15)

    def test_clean_data_is_kept(self):
        grid = self.write(0 * self.error)
        image = self.form(f"{grid} --autofocus")
        self.assertIn("the pulses are as they were", image.said)
        self.assertTrue(np.array_equal(image.pixels, self.form(grid, name="plain.npy").pixels))

    def test_the_correction_depends_on_neither_the_heights_nor_the_size(self):
        grid = self.write(self.error)
        np.save(self.folder / "hills.npy", np.ones((21, 21)))
        found = [
            self.form(f"{flags} --autofocus").grid["autofocus"]
            for flags in (grid, f"{grid} --heights hills.npy", grid.replace("21x21", "300x5"))
        ]
        self.assertEqual(found, found[:1] * 3)

    def test_ranks_share_one_correction(self):
        self.allow_mpi()
        flags = self.write(self.error) + " --autofocus"
        shared = self.form(flags, ("mpirun", "-n", "2"), name="shared.npy")
        self.assertEqual(shared.said.count("Autofocus"), 1)
        self.assertLess(error_db(shared.pixels, self.form(flags).pixels), -85)
