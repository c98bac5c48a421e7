"""sar_image on folders of arrays from stripmap and FMCW radars."""

from cphd_writer import LIGHT
from harness import ProgramTest, error_db, little_memory, np


class Arrays(ProgramTest):
    def save(self, **arrays):
        (self.folder / "in").mkdir(exist_ok=True)
        for name, values in arrays.items():
            np.save(self.folder / f"in/{name}.npy", values)

    def test_equal_targets_along_a_strip_of_ten_apertures(self):
        """The beam of 3 degrees spans 26 m at 500 m."""
        track = np.linspace(-145, 145, 2500)
        positions = np.stack([track, np.full_like(track, -400), 300 + 0.02 * np.sin(track)], 1)
        hertz = 9.6e9 + 2e6 * np.arange(64)
        for squint, ahead in ((0, 0), (8, 70)):
            targets = np.array([[x + ahead, x % 3, 0] for x in range(-130, 131, 52)])
            sights = targets - positions[:, None]
            ranges = np.linalg.norm(sights, axis=-1)
            lit = abs(np.degrees(np.arcsin(sights[..., 0] / ranges)) - squint) < 1.5
            samples = np.einsum("nt,ntk->nk", lit, np.exp(-4j * np.pi / LIGHT * (ranges[..., None] - 503) * hertz))
            self.save(samples=samples, positions=positions, frequencies=hertz, reference_ranges=np.full(2500, 503.0))
            beam = f"in --beamwidth 3 --squint {squint}"
            image = self.form(f"{beam} --center {ahead},0 --extent 270x8 --spacing 0.25")
            self.assertNotIn("warning", image.said)
            for x, y, _ in targets:
                self.assert_near(image.at(x, y), 1, 0.02)
        unaided = self.form(f"{beam} --spacing 1").grid
        self.assertLess(np.linalg.norm(np.array(unaided["center"]) - [70, 0, 0]), 10)
        self.assertTrue(245 < unaided["size"][0] < 290 - 26, "it must end where the whole beam has passed")
        self.assertLess(abs(self.form("in --center 96,0 --size 9x9 --spacing 1").at(96, 2)), 0.3)
        self.refuses("in --beamwidth 30 --squint 80", "stay within 90 degrees")

    def save_rail(self, store, offset=0, chirp_rate=0):
        """One target of amplitude 1000j at (0.5, 20)."""
        positions = np.stack([np.linspace(-0.5, 0.5, 200), np.zeros(200), np.full(200, 1.5)], 1)
        hertz = 24e9 + 1e6 * np.arange(500)
        delay = 2 * (np.linalg.norm(positions - [0.5, 20, 0], axis=1, keepdims=True) + offset) / LIGHT
        samples = 1000j * np.exp(-2j * np.pi * hertz * delay + 1j * np.pi * chirp_rate * delay**2)
        self.save(samples=store(samples), positions=positions, frequencies=hertz)
        return "in --center 0.5,20 --size 30x30 --spacing 0.05"

    def test_real_and_integer_samples_give_the_image_of_complex_ones(self):
        usual = np.array(self.form(self.save_rail(lambda samples: samples)).pixels)
        self.assert_near(usual[15, 15], 1000j)
        for store in (
            lambda samples: samples.real.astype("f4"),
            lambda samples: np.asfortranarray(samples.real.round().astype(">i2")),
            lambda samples: np.stack([samples.real, samples.imag], -1).round().astype("i2"),
            lambda samples: np.asfortranarray(np.stack([samples.real, samples.imag], -1)),
        ):
            image = self.form(f"{self.save_rail(store)} {little_memory(4)}")
            self.assertLess(error_db(image.pixels, usual), -45)
            self.assertNotIn("warning", image.said)

    def test_real_samples_have_no_mirror_image(self):
        self.save_rail(lambda samples: samples.real)
        ghost = self.form("in --center 3,129.9 --size 60x60 --spacing 0.1")
        self.assertEqual(abs(ghost.pixels).max(), 0)
        self.assertIn("100% of the pixels are outside", ghost.said)
        self.assertNotIn("warning", self.form("in --spacing 0.2").said)

    def test_cable_delay_and_residual_video_phase(self):
        for store in (lambda samples: samples, lambda samples: samples.real):
            flags = self.save_rail(store, offset=1.3, chirp_rate=2.5e13)
            self.assert_near(self.form(f"{flags} --range-offset 1.3 --chirp-rate 2.5e13").pixels[15, 15], 1000j)
            self.assertGreater(abs(self.form(f"{flags} --range-offset 1.3").pixels[15, 15] - 1000j), 1000)
            self.assertLess(abs(self.form(f"{flags} --chirp-rate 2.5e13").pixels[15, 15]), 50)
