"""With no flag, sar_image's picture of arrays or Gotcha files is right, or it says why it may not be."""

import json

from cphd_writer import LIGHT, earth_centered
from harness import ProgramTest, np


def arc(degrees, distance=5e3):
    azimuth = np.radians(degrees)
    return distance * np.c_[0.8 * np.cos(azimuth), 0.8 * np.sin(azimuth), np.full(len(azimuth), 0.6)]


def highest_sidelobe(cut):
    """Of a cut that starts at the peak."""
    cut = abs(cut)
    return 20 * np.log10(cut[np.argmax(np.diff(cut) > 0) :].max() / cut[0])


class ArrayTest(ProgramTest):
    hertz = 5.3e9 + 4e6 * np.arange(48)

    def save(self, track, targets=((0, 0, 0),), lit=lambda target: 1, **replaced):
        ranges = np.linalg.norm(track, axis=1)
        samples = sum(
            lit(target)
            * np.exp(-4j * np.pi / LIGHT * np.outer(self.hertz, np.linalg.norm(track - target, axis=1) - ranges))
            for target in np.array(targets, float)
        )
        arrays = dict(samples=samples.T, positions=track, frequencies=self.hertz, reference_ranges=ranges) | replaced
        (self.folder / "in").mkdir(exist_ok=True)
        for name, values in arrays.items():
            np.save(self.folder / f"in/{name}.npy", values)


class Windows(ArrayTest):
    def cuts(self, flags=""):
        image = self.form(f"in --center 0,0 --size 301x301 --spacing 0.05 {flags}")
        return highest_sidelobe(image.pixels[150, 150:]), highest_sidelobe(image.pixels[150:, 150]), image.grid

    def test_they_follow_a_track_of_any_speed_or_order(self):
        steps = np.linspace(-1, 1, 300)
        shuffled = np.random.default_rng(1).permutation(steps)
        for along in (steps, steps + 0.09 * np.sin(5 * steps), steps**3 + steps, np.roll(steps, 110), shuffled):
            self.save(arc(along / along.max()))
            self.assertLess(self.cuts()[1], -33)

    def test_each_can_be_chosen_alone(self):
        self.save(arc(np.linspace(-1, 1, 200)))
        for flags, levels in (
            ("--range-window none", (-13.3, -35)),
            ("--pulse-window none", (-35, -13.3)),
            ("--window none --pulse-window hamming", (-13.3, -42.5)),
        ):
            *found, grid = self.cuts(flags)
            np.testing.assert_allclose(found, levels, atol=1)
        self.assertEqual((grid["range_window"], grid["pulse_window"]), ("none", "hamming"))

    def test_a_circle_is_not_tapered_unless_that_is_asked_for(self):
        degrees = 77 + np.arange(1800) / 5
        self.save(
            arc(degrees), ((2, 0, 0), (-2, 0, 0)), lambda target: abs(degrees - (90 if target[0] > 0 else 260)) < 6
        )
        even = self.form("in --center 0,0 --size 3x1 --spacing 2", name="even.npy")
        self.assert_near(even.at(2, 0), even.at(-2, 0), 0.05)
        self.assertEqual(even.grid["pulse_window"], "none")
        tapered = self.form("in --center 0,0 --size 3x1 --spacing 2 --pulse-window taylor")
        self.assertLess(abs(tapered.at(2, 0)), 0.3 * abs(tapered.at(-2, 0)))

    def test_a_planar_scan_is_even_and_centred_under_itself(self):
        self.hertz = 60e9 + 2e8 * np.arange(12)
        scan = np.mgrid[:48, :40, :1].reshape(3, -1).T * 0.002 + [0.953, -0.539, 0.1]
        targets = ((1.036, -0.5, 0), (1, -0.472, 0))
        ranges = np.linalg.norm(scan - np.array(targets)[:, None], axis=2)
        lit = ranges < np.hypot(0.1, 0.0105)
        samples = np.einsum("tn,tnk->nk", lit, np.exp(-4j * np.pi / LIGHT * ranges[..., None] * self.hertz))
        self.save(scan, samples=samples, reference_ranges=np.zeros(len(scan)))
        image = self.form("in --size 41x41 --spacing 0.002")
        np.testing.assert_allclose(image.grid["center"], (1, -0.5, 0), atol=1e-9)
        self.assert_near(abs(image.at(1.036, -0.5)), abs(image.at(1, -0.472)), 0.1)


class Mistakes(ArrayTest):
    track = arc(np.linspace(-1, 1, 100))

    def test_wrong_units_frames_and_precision_are_named(self):
        orbit = arc(np.linspace(-1, 1, 100), 6e5)
        for track, replaced, words in (
            (self.track, dict(frequencies=self.hertz / 1e9), "GHz"),
            (self.track, dict(frequencies=self.hertz / 1e6), "MHz"),
            (self.track, dict(frequencies=self.hertz - self.hertz[24]), "baseband"),
            (self.track, dict(frequencies=self.hertz - self.hertz[0]), "baseband"),
            (self.track, dict(positions=self.track / 1e3), "positions are about a thousandth"),
            (self.track, dict(reference_ranges=np.full(100, 5.0)), "ranges are about a thousandth"),
            (self.track, dict(positions=self.track + earth_centered(-20, 130, 0)), "Earth-centred"),
            (orbit, dict(positions=orbit.astype("f4").astype("f8")), "float32"),
        ):
            self.save(track, **replaced)
            said = self.run_program("in -o out.npy --size 9x9")[1]
            self.assertIn(words, said)
            self.assertEqual("thousandth" in said, "thousandth" in words)
            self.assertNotRegex(said, "--(center(?!-latlon)|spacing|extent)")

    def test_round_numbers_and_a_near_float32_track_are_not_mistakes(self):
        for track in (np.c_[np.full(100, 6e5), np.arange(-50, 50) * 100, np.full(100, 4e5)], self.track.astype("f4")):
            self.save(track.astype(float))
            self.assertNotIn("warning", self.form("in").said)

    def test_a_crop_is_said(self):
        self.save(self.track[:3])
        self.assertIn("is cropped to 4096 x 4096", self.succeeds("in --spacing 0.004 -o out.png"))

    def test_a_json_that_is_not_ours_is_kept(self):
        self.save(self.track)
        for text in ('{"format": "vendor"}', "[1]", "notes", '{"format": 3}'):
            (self.folder / "refused.json").write_text(text)
            self.refuses("in", "refused.json: is not one of this program's")
        self.form("in")
        self.assertEqual(self.form("in --size 5x4").grid["size"], [5, 4])
        self.assertEqual(json.loads((self.folder / "refused.json").read_text()), {"format": 3})

    def test_two_outputs_that_are_one_file(self):
        self.save(self.track)
        (self.folder / "link.png").symlink_to("refused.npy")
        self.refuses("in -o link.png", "would be written twice")


class GotchaFiles(ProgramTest):
    def write(self, names, azimuths, pulses=40, samples=64):
        try:
            import scipy.io
        except ImportError:
            self.skipTest("it needs SciPy")
        (self.folder / "in").mkdir(exist_ok=True)
        for old in (self.folder / "in").iterdir():
            old.unlink()
        for name, azimuth in zip(names, azimuths, strict=True):
            track = arc(azimuth + np.arange(pulses) / pulses)
            fields = dict(
                fp=np.ones((samples, pulses), "c8") + 1e-9j,
                freq=9.5e9 + 5e6 * np.arange(samples),
                r0=np.full(pulses, 5e3),
            )
            scipy.io.savemat(self.folder / f"in/{name}.mat", {"data": dict(zip("xyz", track.T, strict=True)) | fields})

    def test_files_across_north_are_one_aperture(self):
        self.write(("az1", "az2", "az3", "az359", "az360"), (0, 1, 2, -2, -1))
        image = self.form("in --center 0,0 --size 3x201 --spacing 0.03")
        self.assertLess(highest_sidelobe(image.pixels[100:, 1]), -32)
        self.assertNotIn("warning", image.said)

    def test_polarisations_and_passes_are_not_summed_in_silence(self):
        for names, words in (
            (("d_az1_HV", "d_az1_VH"), "polarisations (HV, VH)"),
            (("d_pass2_az1", "d_pass7_az1"), "passes (pass2, pass7)"),
            (("a", "b"), "the same azimuths"),
        ):
            self.write(names, (0, 0))
            self.assertIn(words, self.form("in --size 4x4").said)

    def test_many_files_are_not_held(self):
        """They have 49 MB as stored."""

        def held(count):
            self.write([f"az{n}" for n in range(count)], range(count), 100, 300)
            said = self.form("in --size 4x4 --spacing 0.001 --timings --memory 32MiB").said
            return int(said.split("held: ")[1].split()[0])

        self.assertLess(held(200) - held(1), 32)
