"""A satellite's collections at their real sizes. They need 30 GB of disk, and without a GPU they take hours.

As a program it writes the files that `benchmarks/run --jobs` times: `test_full_size.py NAME PATH`.
"""

import sys
import time

from cphd_writer import Collection
from harness import ProgramTest, error_db, np
from test_scale import mebibytes_held

SPOT = dict(vectors=11566, samples=14399, bandwidth=6e8, track=30000, spacing=0.25, half_sides=(1500, 1500))
STRIP = dict(
    vectors=24000, samples=8000, bandwidth=2e8, track=30000, aperture=12000, spacing=0.7, half_sides=(2500, 9000)
)
FILES = dict(spot=SPOT, bistatic=SPOT | dict(receiver=(-3000, 500, 2000), half_sides=(750, 750)), strip=STRIP)


class FullSize(ProgramTest):
    def timed(self, title, flags, targets, name="out.npy"):
        start = time.monotonic()
        image = self.form(f"in.cphd --timings {flags}", name=name)
        print(f"\n{title}: {time.monotonic() - start:.2f} s of wall time\n{image.said}", flush=True)
        for x, y, _, amplitude in targets:
            self.assert_near(image.at(x, y), amplitude, 0.01)
        return image

    def test_ten_times_the_pulses_stay_within_the_same_cap(self):
        targets = ((0, 0, 0, 1), (900, -700.25, 0, 0.5j), (-1000, 1000, 0, -1))
        grid = "--size 8192x8192 --memory 2GiB"
        Collection(targets, **SPOT).write(self.folder / "in.cphd")
        idle = mebibytes_held(self.succeeds("in.cphd --size 1x1 --pulses :1 --timings -o out.npy"))
        usual = self.timed("11,566 pulses", "--size 8192x8192", targets, "usual.npy")
        capped = self.timed("11,566 pulses in 2 GiB", grid, targets)
        self.assertLess(error_db(np.array(capped.pixels[::7]), np.array(usual.pixels[::7])), -75)
        Collection(targets, **SPOT | dict(vectors=115660)).write(self.folder / "in.cphd")
        self.assertLess(mebibytes_held(self.timed("115,660 pulses in 2 GiB", grid, targets).said) - idle, 2048)

    def test_a_strip_of_25_000_by_100_000_pixels_in_4_gib(self):
        targets = ((0, 0, 0, 1), (2400, -9900, 0, 0.5j), (-2300, 9950, 0, -1))
        sizes = dict(vectors=40290, samples=8193, format="CI4", track=33000, spacing=0.2, half_sides=(2500, 10000))
        Collection(targets, **STRIP | sizes).write(self.folder / "in.cphd")
        image = self.timed("The strip", "--memory 4GiB", targets)
        self.assertEqual(image.pixels.shape, (100000, 25000))
        self.assertLess(mebibytes_held(image.said), 4096)


if __name__ == "__main__":
    Collection(((300, -400, 0, 1),), clutter=100, **FILES[sys.argv[1]]).write(sys.argv[2])
