"""sar_image in little memory, and as several processes."""

import os
import re
import shutil
import subprocess
import time

from cphd_writer import Collection, stripmap
from harness import DEVICE, ProgramTest, error_db, little_memory, np


def mebibytes_held(said):
    return sum(map(int, re.findall(r"(\d+) MiB", said.splitlines()[-1])))


class Memory(ProgramTest):
    def test_a_cap_bounds_the_memory_and_keeps_the_image(self):
        """The file has 49 MiB and the image 31. What the program needs for one pulse and one pixel is not counted."""
        Collection(vectors=800, samples=8000, bandwidth=1e8).write(self.folder / "in.cphd")
        idle = mebibytes_held(self.succeeds("in.cphd --size 1x1 --pulses :1 --timings -o out.npy -o out.png"))
        grid = "in.cphd --size 2000x2000 --interpolation linear --method direct --timings"
        whole = self.form(f"{grid} -o whole.png", name="whole.npy")
        cap = 32 + len(os.sched_getaffinity(0))
        capped = self.form(f"{grid} -o out.png --memory {cap}MiB")
        self.assertRegex(capped.said, " (strips|tiles) ")
        self.assertLess(mebibytes_held(capped.said) - idle, cap)
        self.assertGreater(mebibytes_held(whole.said) - idle, 2 * cap)
        self.assertLess(error_db(capped.pixels, whole.pixels), -85)
        sizes = [(self.folder / name).stat().st_size for name in ("out.png", "whole.png")]
        self.assertAlmostEqual(sizes[0] / sizes[1], 1, 2)

    def test_strips_of_a_stripmap_count_each_missing_pulse_once(self):
        def spoil(rows):
            rows[100, 40] = np.nan

        stripmap(planar=False).write(self.folder / "in.cphd", spoil=spoil)
        whole = self.form("in.cphd --spacing 0.1 --method direct", name="whole.npy")
        capped = self.form(f"in.cphd --spacing 0.1 --method direct {little_memory(9)}")
        self.assertRegex(capped.said, " (strips|tiles) ")
        self.assertLess(error_db(capped.pixels, whole.pixels), -85)
        self.assertEqual((capped.grid["pulses_left_out"], whole.grid["pulses_left_out"]), (4, 4))

    def test_the_geometry_of_a_million_vectors_is_not_held(self):
        def held(vectors):
            Collection(vectors=vectors, samples=4, bandwidth=1e6).write(self.folder / "in.cphd")
            image = self.form(f"in.cphd --size 4x4 --timings {little_memory(56)}")
            self.assert_near(image.at(0, 0), image.at(0, 0.5), 0.3)
            return mebibytes_held(image.said)

        self.assertLess(held(10**6) - held(10), 56 + 0.6 * len(os.sched_getaffinity(0)))

    def test_a_gate_at_the_end_of_the_profiles_keeps_the_image(self):
        """The profiles end 1,500 m from the centre along x. Small tiles keep only a few of their bins."""
        Collection(samples=1600, clutter=1).write(self.folder / "in.cphd")
        for x in (-1500, 1500):
            whole = self.form(f"in.cphd --center={x},0 --size 8001x3 --method direct", name="whole.npy").pixels
            gated = self.form(f"in.cphd --center={x},0 --size 41x3 --method direct").pixels
            self.assertTrue(0.2 < np.mean(gated == 0) < 0.8)
            self.assertLess(error_db(gated, whole[:, 3980:4021]), -85)


class Ranks(ProgramTest):
    def setUp(self):
        super().setUp()
        self.allow_mpi()
        stripmap(4, collector="Capella", declared_sign="+1", sign=1).write(self.folder / "in.cphd")

    def test_any_count_gives_the_image_of_one_process(self):
        alone = self.form("in.cphd --spacing 0.1", name="alone.npy")
        direct = self.form("in.cphd --spacing 0.1 --method direct", name="direct.npy")
        for count, flags in ((1, ""), (2, ""), (3, ""), (3, f"--method direct {little_memory(3)}")):
            shared = self.form(f"in.cphd --spacing 0.1 {flags}", ("mpirun", "-n", str(count)))
            self.assertLess(error_db(shared.pixels, (direct if flags else alone).pixels), -85)
            self.assertEqual((shared.said.count("Wrote out.npy"), shared.said.count("warning")), (1, 1))
            self.assertEqual(f"on {count} ranks" in shared.said, count > 1)
            self.assertEqual("the CPU" in shared.said, DEVICE == "cpu")
        self.assertEqual(self.form("in.cphd --size 5x2", ("mpirun", "-n", "3")).pixels.shape, (2, 5))

    def test_a_failure_on_every_rank_or_on_one_is_said_once(self):
        self.refuses("absent.cphd", "sar_image: absent.cphd: cannot be opened", launcher=("mpirun", "-n", "3"))
        others = ("mpirun", "-n", "2", *self.command("in.cphd -o refused.npy"), ":", "-n", "1")
        self.refuses("absent.cphd", "rank 2: absent.cphd: cannot be opened", launcher=others)

    def test_a_rank_that_fails_or_dies_in_mid_work_leaves_nothing(self):
        # With little memory each tile reads the file again, and so meets its end.
        flags = f"--size 3000x6000 --spacing 0.005 --method direct {little_memory(16)} -o out.npy -o out.png"
        for dies in (False, True):
            Collection(vectors=60000, samples=32, half_sides=(9, 9)).write(self.folder / "in.cphd")
            shutil.copy(self.folder / "in.cphd", self.folder / "own.cphd")
            second = ("sh", "-c", 'echo $$; exec "$@"', "sh", *self.command(f"own.cphd {flags}"))
            command = ["mpirun", "-n", "1", *self.command(f"in.cphd {flags}"), ":", "-n", "1", *second]
            with subprocess.Popen(
                command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
            ) as job:
                process = int(job.stdout.readline())
                time.sleep(1.5)
                os.kill(process, 9) if dies else os.truncate(self.folder / "own.cphd", 100)
                try:
                    said = job.communicate(timeout=120)[0]
                finally:
                    job.terminate()
            self.assertNotEqual(job.returncode, 0)
            self.assertEqual(re.findall(r"^sar_image: [^:]*", said, re.M), [] if dies else ["sar_image: rank 1"], said)
            self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["in.cphd", "own.cphd"])
