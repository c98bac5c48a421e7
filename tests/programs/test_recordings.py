"""sar_image on echoes in time, antenna pairs, planar scans and volumes. The references are plain sums."""

import os
import shutil
from pathlib import Path

from cphd_writer import LIGHT, earth_centered
from harness import ProgramTest, error_db, little_memory, np

RATE, CARRIER, FIRST, SWEEP, LENGTH = 2.4e7, 5.3e9, 3.0e-5, -5e12, 4e-6
RADAR = f"in --sample-rate {RATE} --carrier {CARRIER} --first-delay {FIRST}"
CHIRP = f"--chirp-rate={SWEEP} --pulse-length {LENGTH}"
TRACK = np.stack([np.linspace(-20, 20, 96), np.full(96, -4000), np.full(96, 3000)], 1)


def chirp(times):
    return np.exp(1j * np.pi * SWEEP * (times - LENGTH / 2) ** 2) * (times >= 0) * (times < LENGTH)


def delays_to(points, senders, receivers=None, speed=LIGHT):
    legs = (senders, senders if receivers is None else receivers)
    return sum(np.linalg.norm(one[:, None] - np.array(points, float), axis=-1) for one in legs) / speed


def record(delays, pulse=chirp, first=FIRST, rate=RATE, carrier=CARRIER, samples=256):
    """Unit targets, at pulses x targets delays."""
    times = np.reshape(first, (-1, 1, 1)) + np.arange(samples) / rate - delays[..., None]
    return (pulse(times) * np.exp(-2j * np.pi * carrier * delays[..., None])).sum(1)


def time_domain_sum(echoes, replica, delays, first=FIRST, rate=RATE, carrier=CARRIER):
    """Each echo is correlated with the pulse, and read at each delay by sinc interpolation."""
    lags = np.arange(1 - len(replica), echoes.shape[1])
    total = 0
    for echo, own, start in zip(echoes, delays, np.broadcast_to(first, len(echoes)), strict=True):
        compressed = np.sinc((own[:, None] - start) * rate - lags) @ np.correlate(echo, replica, "full")
        total = total + compressed * np.exp(2j * np.pi * carrier * own)
    return total / len(echoes) / np.vdot(replica, replica).real


def brightest(image):
    row, column = np.unravel_index(abs(image.pixels).argmax(), image.pixels.shape)
    return image.grid["origin"] + np.array([column, row]) @ [image.grid["column_step"], image.grid["row_step"]]


class RecordingTest(ProgramTest):
    def save(self, **arrays):
        shutil.rmtree(self.folder / "in", ignore_errors=True)
        (self.folder / "in").mkdir()
        for name, values in arrays.items():
            np.save(self.folder / f"in/{name}.npy", values)

    def middle(self, flags):
        return self.form(f"{flags} --size 1x1").pixels[0, 0]


class Echoes(RecordingTest):
    replica = chirp(np.arange(96) / RATE)
    target = record(delays_to([(30, -40, 0)], TRACK))

    def test_noise_gives_the_sum_in_time_with_any_delays_pairs_and_memory(self):
        random = np.random.default_rng(1)
        echoes = random.standard_normal((96, 512)).view(complex)
        first, receivers = FIRST + random.uniform(-3e-7, 3e-7, 96), TRACK + np.array([300, 50, -200])
        self.save(echoes=echoes, positions=TRACK, receivers=receivers, delays=first, replica=self.replica)
        # The grid reaches the delays at which only the pulse's tail, or its head, was recorded.
        flags = f"in --sample-rate {RATE} --carrier {CARRIER} --window none --center 0,100 --size 40x500 --spacing 4"
        for more in ("", "--precision double", little_memory(3.5)):
            points, values = self.form(f"{flags} {more}").sample()
            want = time_domain_sum(echoes, self.replica, delays_to(points, TRACK, receivers), first)
            self.assertLess(error_db(values, want), -50)

    def test_a_target_keeps_its_amplitude_however_the_pulse_is_given(self):
        at_target = f"{RADAR} --center 30,-40"
        self.save(echoes=3j * self.target, positions=TRACK)
        for flags in (
            "",
            "--window hamming",
            "--window none",
            f"--band {CARRIER - 3e6}:{CARRIER + 8e6}",
            "--band=-4e6:4e6",
        ):
            self.assert_near(self.middle(f"{at_target} {CHIRP} {flags}"), 3j, 0.015)
        self.save(echoes=self.target.conj(), positions=TRACK, replica=5 * self.replica.conj()[:, None])
        self.assert_near(self.middle(f"{at_target} --sign +1"), 0.2, 0.015)
        pairs = np.stack([self.target.real, self.target.imag], -1)
        self.save(echoes=(127.5 + 100 * pairs).round().astype("u1"), positions=TRACK)
        self.assert_near(self.middle(f"{at_target} {CHIRP}"), 100, 0.015)
        self.save(echoes=record(delays_to([(30, -40, 0)], TRACK), lambda t: np.exp(-((t * 6e6) ** 2))), positions=TRACK)
        self.assert_near(self.middle(at_target), 1)

    def test_the_default_grid_and_window_suit_a_chirp(self):
        self.save(echoes=self.target, positions=TRACK)
        image = self.form(f"{RADAR} {CHIRP}")
        self.assertNotIn("warning", image.said)
        self.assertLess(np.linalg.norm(brightest(image) - [30, -40, 0]), image.grid["spacing"])
        self.assert_near(image.grid["range_resolution"], LIGHT / 2 / 2e7 / 0.8, 0.03)
        cut = abs(self.form(f"{RADAR} {CHIRP} --center 30,-40 --size 1x301 --spacing 1").pixels[:, 0])
        self.assertLess(max(cut[:130].max(), cut[171:].max()), 10 ** (-28 / 20))
        self.assertIn("a chirp of 20 MHz", self.succeeds(f"{RADAR} {CHIRP} --info"))

    def test_a_pulse_that_began_before_the_echo_does_not_wrap_round(self):
        self.save(echoes=record(delays_to([(0, -1000, 0)], TRACK)), positions=TRACK)
        cut = abs(self.form(f"{RADAR} {CHIRP} --window none --center 0,0 --size 1x2000 --spacing 2").pixels[:, 0])
        self.assertEqual(cut.argmax(), 500)
        self.assertLess(cut[1000:].max(), 0.003)

    def test_real_echoes_of_sound(self):
        def burst(t):
            return np.exp(-(((t - 2e-6) * 1.5e6) ** 2)) * np.cos(2 * np.pi * 2.5e6 * (t - 2e-6))

        line = np.outer(np.linspace(-0.01, 0.01, 101), [1, 0, 0])
        delays = delays_to([(0.002, 0.03, 0)], line, speed=1540)
        flags = "in --wave-speed 1540 --sample-rate 2e7 --first-delay 2.5e-5"
        echoes = record(delays, burst, 2.5e-5, 2e7, 0, 600).real
        self.save(
            echoes=(2048 + 1000 * echoes).round().astype("u2"), positions=line, replica=burst(np.arange(80) / 2e7)
        )
        self.assert_near(self.middle(f"{flags} --center 0.002,0.03"), 1000)
        self.save(
            echoes=record(delays, lambda t: burst(t + 2e-6), 2.5e-5, 2e7, 0, 600).real.astype("f2"), positions=line
        )
        for band in ("", "--band 0.5e6:4.5e6"):
            self.assert_near(self.middle(f"{flags} {band} --center 0.002,0.03"), 1)
        image = self.form(flags)
        self.assertNotIn("warning", image.said)
        self.assertLess(np.linalg.norm(brightest(image) - [0.002, 0.03, 0]), image.grid["spacing"])
        self.assertTrue(1e-4 < image.grid["spacing"] < 3e-4, image.grid["spacing"])
        for beam in ("", "--beamwidth 10"):
            sides = np.multiply(*map(self.form(f"{flags} {beam}").grid.get, ("size", "spacing")))
            self.assertTrue(sides[0] > 0.012 and 0.021 < sides[1] < 0.0231, "it must show the scan, at every depth")
        self.save(echoes=echoes[::10], positions=line[::10])
        self.assertIn("--beamwidth", self.form(flags).said)
        self.assertIn("--wave-speed", self.form("in --sample-rate 2e7 --first-delay 2.5e-5 --size 4x4").said)

    def test_a_bad_echo_is_left_out_and_autofocus_reads_the_rest(self):
        spoilt = self.target.copy()
        spoilt[5, 200] = np.nan
        self.save(echoes=spoilt, positions=TRACK)
        image = self.form(f"{RADAR} {CHIRP} --center 30,-40 --size 9x9 --pulses 2:90 --autofocus")
        self.assertIn("left out 1 of 88", image.said)
        self.assert_near(image.pixels[4, 4], 1, 0.015)

    def test_archives_give_the_folders_image(self):
        arrays = dict(echoes=np.asfortranarray(self.target), positions=TRACK)
        self.save(**arrays)
        flags = f"{RADAR} {CHIRP} --size 20x20"
        want = np.array(self.form(flags).pixels)
        for write in (np.savez, np.savez_compressed):
            write(self.folder / "in.npz", **arrays)
            np.testing.assert_array_equal(self.form(flags.replace("in", "in.npz", 1)).pixels, want)
        whole = (self.folder / "in.npz").read_bytes()
        (self.folder / "in.npz").write_bytes(whole[:9000] + bytes(50) + whole[9050:])
        self.refuses("in.npz", "in.npz/echoes.npy", "damaged")
        (self.folder / "in.npz").write_bytes(whole[:-99])
        self.refuses("in.npz", "in.npz", "truncated")
        np.savez(self.folder / "in.npz", echoes=self.target)
        self.refuses("in.npz", "holds no positions.npy")

    def test_missing_and_contradictory_flags_are_named(self):
        self.save(echoes=self.target, positions=TRACK)
        for flag in ("--sample-rate", "--carrier", "--first-delay"):
            words = RADAR.split()
            del words[words.index(flag) : words.index(flag) + 2]
            self.refuses(" ".join(words), "needs", flag)
        self.refuses(f"{RADAR} --chirp-rate 1e12", "needs --pulse-length")
        self.refuses(f"{RADAR} --pulse-length 1e-6", "needs --chirp-rate")
        self.refuses(f"{RADAR} --chirp-rate 1e12 --pulse-length 4", "more than the sample rate", "--pulse-length")
        self.refuses(f"{RADAR} --band 6e9:7e9", "holds none", "--band")
        self.refuses(f"{RADAR} --center-latlon 10,20", "Earth-centred")
        for more, flags, words in (
            (dict(delays=np.zeros(96)), "", "--first-delay contradicts delays.npy"),
            (dict(delays=np.zeros(95)), "", "delays.npy: has 95 values"),
            (dict(replica=self.replica), CHIRP, "contradict replica.npy"),
            (dict(replica=0 * self.replica), "", "nothing in the band"),
            (dict(receivers=TRACK.T), "", "receivers.npy: has the shape (3, 96)"),
            (dict(frequencies=np.arange(256)), "", "frequencies.npy is for samples.npy"),
            (dict(echoes=self.target.real), "", "takes no --carrier"),
            (dict(samples=self.target, frequencies=1e9 + np.arange(256)), "", "--sample-rate is for an echoes.npy"),
        ):
            self.save(**(dict(echoes=self.target, positions=TRACK) | more))
            self.refuses(f"{RADAR} {flags}", words)

    def test_earth_centered_positions_give_a_map(self):
        try:
            import rasterio.warp
        except ImportError:
            self.skipTest("it needs rasterio")
        origin = earth_centered(-33.9, 151.2, 40)
        east, north = (earth_centered(-33.9 + a, 151.2 + b, 40) - origin for a, b in ((0, 1e-5), (1e-5, 0)))
        axes = np.array([east, north, np.cross(east, north)])
        track = origin + TRACK @ (axes / np.linalg.norm(axes, axis=1, keepdims=True))
        self.save(echoes=record(delays_to([earth_centered(-33.9003, 151.2002, 40)], track)), positions=track)
        with rasterio.open(
            self.folder / "dem.tif", "w", driver="GTiff", width=9, height=9, count=1, dtype="float32", crs="EPSG:4326",
            transform=rasterio.Affine(0.01, 0, 151.15, 0, -0.01, -33.85),
        ) as file:  # fmt: skip
            file.write(np.full((9, 9), 40, "f4"), 1)
        for flags in (
            "--center-latlon=-33.9,151.2,40",
            "--center-latlon=-33.9,151.2 --dem dem.tif",
            "--like first.tif",
        ):
            self.assertNotIn(
                "warning",
                self.succeeds(
                    f"{RADAR} {CHIRP} {flags} -o out.tif" + " --spacing 1x2 --extent 150" * ("like" not in flags)
                ),
            )
            with rasterio.open(shutil.copy(self.folder / "out.tif", self.folder / "first.tif")) as file:
                (x,), (y,) = rasterio.warp.transform("EPSG:4326", file.crs, [151.2002], [-33.9003])
                self.assertEqual(file.res, (1, 2))
                self.assertEqual(np.unravel_index(file.read(1).argmax(), file.shape), file.index(x, y))


class Rigs(RecordingTest):
    line = (np.arange(30) - 14.5) * 0.002
    scan = np.stack(np.broadcast_arrays(line, line[:, None], 0), -1).reshape(-1, 3)

    def save_tones(self, hertz, targets, senders, receivers=None, speed=LIGHT):
        """Returns the plain sum, as a function of points."""
        samples = np.exp(-2j * np.pi * delays_to(targets, senders, receivers, speed)[..., None] * hertz).sum(1)
        self.save(
            samples=samples,
            frequencies=hertz,
            positions=senders,
            **{} if receivers is None else dict(receivers=receivers),
        )
        return lambda points, kept=slice(None): np.array(
            [
                np.mean((samples * np.exp(2j * np.pi * one[:, None] * hertz))[:, kept])
                for one in delays_to(points, senders, receivers, speed).T
            ]
        )

    def test_antenna_pairs_around_a_slow_medium(self):
        ring = 0.08 * np.stack([np.cos(np.arange(16) * np.pi / 8), np.sin(np.arange(16) * np.pi / 8), np.zeros(16)], 1)
        senders, receivers = ring[np.array(np.triu_indices(16, 1))]
        exact = self.save_tones(np.linspace(1e9, 4e9, 61), [(0.03, -0.02, 0)], senders, receivers, 1e8)
        image = self.form("in --wave-speed 1e8")
        self.assertLess(np.linalg.norm(brightest(image) - [0.03, -0.02, 0]), image.grid["spacing"])
        for band, kept in (("", slice(None)), ("--band 2e9:3e9", slice(20, 41))):
            points, values = self.form(f"in --wave-speed 1e8 --window none --center 0,0 --extent 0.1 {band}").sample()
            self.assertLess(error_db(values, exact(points, kept)), -60)
        self.refuses("in --band 5e9:6e9", "--band", "no frequency")

    def test_one_frequency(self):
        exact = self.save_tones(np.array([77e9]), [(0.01, 0, 0.2)], self.scan)
        for method in ("auto", "factorized --accuracy -70"):
            image = self.form(f"in --center 0,0,0.2 --method {method}")
            points, values = image.sample()
            self.assertLess(error_db(values, exact(points)), -60)
            self.assertLess(np.linalg.norm(brightest(image) - [0.01, 0, 0.2]), image.grid["spacing"])
        self.assertIn("give its depth", self.form("in --size 8x8").said)
        self.assertIn("the one frequency 77 GHz", self.succeeds("in --info"))

    def test_slant_volumes_in_any_memory_and_their_picture(self):
        exact = self.save_tones(np.linspace(77e9, 81e9, 24), [(0.01, 0, 0.2), (0, -0.01, 0.26)], self.scan)
        flags = "in --window none --center 0,0,0.23 --axes 2,0,1:0,-1,0 --size 150x90 --spacing 0.0004x0.001"
        for memory in ("", little_memory(3.2)):
            volume = self.form(f"{flags} --layers=-0.04:0.05:4 {memory} -o out.png --db=-60:0")
            self.assertEqual(volume.pixels.shape, (4, 90, 150))
            layer, row, column = np.random.default_rng(2).integers(0, volume.pixels.shape, (100, 3)).T
            steps = np.array([[2, 0, 1] / np.sqrt(5) * 0.0004, [0, -0.001, 0], [1, 0, -2] / np.sqrt(5)])
            points = np.stack([column - 75, row - 45, -0.04 + 0.03 * layer], 1) @ steps + [0, 0, 0.23]
            self.assertLess(error_db(volume.pixels[layer, row, column], exact(points)), -60)
            from PIL import Image

            greys = np.clip(255 + 255 / 3 * np.log10(abs(volume.pixels).max(0)), 0, 255)[::-1]
            self.assertLess(abs(np.asarray(Image.open(self.folder / "out.png")) - greys).max(), 1)
        want = np.array(volume.pixels)
        self.assertLess(error_db(self.form("in --window none --like out.json", name="again.npy").pixels, want), -70)
        self.allow_mpi()
        shared = self.form("in --window none --like out.json", ("mpirun", "-n", "3"), "again.npy")
        self.assertLess(error_db(shared.pixels, want), -70)

    def test_a_volumes_default_grid_is_for_its_depth(self):
        self.save_tones(np.linspace(77e9, 81e9, 24), [(0.01, 0, 0.2)], self.scan)
        volume = self.form("in --layers 0.15:0.25:3")
        self.assertNotIn("warning", volume.said)
        self.assertTrue(0.002 < volume.grid["spacing"] < 0.006, volume.grid["spacing"])
        self.assertGreater(abs(volume.pixels[1]).max(), 0.7)
        for flags, words in (
            ("--layers 0:1", "FIRST:LAST:COUNT"),
            ("--layers 0:1:1e9", "65536"),
            ("--axes 1,0,0:2,0,0", "parallel"),
            ("--axes 1,0,0", "UX,UY,UZ"),
            ("--spacing 1x0", "--spacing"),
            ("--layers 0:1:2 --baseband", "--baseband needs one surface"),
            ("--center 0,0,0.2 --scale area", "needs a track"),
        ):
            self.refuses(f"in {flags}", words)


class Measured(RecordingTest):
    def data(self, name):
        path = Path(os.environ.get("APERTURE_TEST_DATA") or "/absent") / "data" / name
        if not path.exists():
            self.skipTest("it needs test data")
        return path

    def test_a_satellites_raw_echoes_give_the_sum_in_time(self):
        try:
            import h5py
            from scipy.interpolate import CubicHermiteSpline
        except ImportError:
            self.skipTest("it needs h5py and SciPy")
        with h5py.File(self.data("alos/alos.h5")) as file:
            root = file["science/LSAR/RRSD"]
            sent, orbit = root["swaths/frequencyA/txH"], root["lowRateTelemetry/orbit"]
            levels, codes = sent["rxH/BFPQLUT"][:], sent["rxH/HH"][:]
            echoes = levels[codes["r"]] + 1j * levels[codes["i"]]
            track = CubicHermiteSpline(*(orbit[name][:] for name in ("time", "position", "velocity")))(
                sent["UTCtime"][:]
            )
            first, carrier, sweep = (
                2 * sent["slantRange"][0] / LIGHT,
                sent["centerFrequency"][()],
                sent["chirpSlope"][()],
            )
        self.save(echoes=echoes, positions=track)
        image = self.form(
            f"in --carrier {carrier} --sample-rate 16e6 --first-delay {first} --chirp-rate={sweep} --pulse-length 27e-6"
            " --center-latlon=-1.9799,-57.2623 --window none"
        )
        self.assertNotIn("warning", image.said)
        points, values = image.sample(40)
        area = image.grid["area"]
        places = [-1.9799, -57.2623] + points[:, :2] @ np.array([area["x_axis"], area["y_axis"]])[:, :2]
        replica = np.exp(1j * np.pi * sweep * (np.arange(432) / 16e6 - 13.5e-6) ** 2)
        want = time_domain_sum(echoes, replica, delays_to(earth_centered(*places.T, 0), track), first, 16e6, carrier)
        self.assertLess(error_db(values, want), -50)
