"""A satellite's collection at its real size. It needs 15 GB of disk, and without a GPU it takes hours."""

import os
import time

from cphd_writer import Collection
from harness import ProgramTest, error_db, np
from test_scale import mebibytes_held


class FullSize(ProgramTest):
    def timed(self, title, flags, name="out.npy"):
        (self.folder / name).unlink(missing_ok=True)
        start = time.monotonic()
        image = self.form(f"in.cphd --size 8192x8192 --interpolation linear --timings {flags}", name=name)
        print(f"\n{title}: {time.monotonic() - start:.2f} s of wall time\n{image.said}", flush=True)
        for x, y, _, amplitude in self.targets:
            self.assert_near(image.at(x, y), amplitude, 0.03)
        return image

    def write(self, vectors):
        self.targets = ((0, 0, 0, 1), (900, -700.25, 0, 0.5j), (-1000, 1000, 0, -1))
        Collection(self.targets, vectors=vectors, samples=14399, bandwidth=6e8, track=30000, spacing=0.25).write(
            self.folder / "in.cphd"
        )
        with open(self.folder / "in.cphd", "rb") as file:
            os.fsync(file.fileno())

    def test_ten_times_the_pulses_take_the_same_memory(self):
        self.write(11566)
        print("\nA pass over the file:", self.form("in.cphd --size 8x8 --interpolation linear --timings").said)
        usual = [self.timed("11,566 pulses", "", "usual.npy") for _ in range(3)][-1]
        capped = self.timed("11,566 pulses in 512 MiB", "--memory 512MiB")
        self.assertLess(error_db(np.array(capped.pixels[::7]), np.array(usual.pixels[::7])), -85)
        self.write(115660)
        self.assertLess(mebibytes_held(self.timed("115,660 pulses", "").said), 1.05 * mebibytes_held(usual.said))
