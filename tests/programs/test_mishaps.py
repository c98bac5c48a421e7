"""Every program with odd paths, a decimal comma, a disk that fills, and Ctrl-C as it writes."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

from harness import DEVICE, PROGRAM, ProgramTest, np

COMMANDS = {
    "sar_image": "ECHOES --size 300x300 --spacing 0.025",
    "edge_detect": "IN",
    "filter_image": "IN --gaussian 1.5",
    "resize_image": "IN --scale 1.5",
    "phase_contrast": "IN --pixel-size 0.25 --wavelength 0.55 --na 0.4",
    "refocus": "FIELD --pixel-size 0.25 --wavelength 0.55 --distance 2.5",
}


class Mishaps(ProgramTest):
    def setUp(self):
        super().setUp()
        pixels = np.random.default_rng(1).random((100, 100), np.float32)
        self.inputs = {"IN": "ma phase à moi.npy", "FIELD": "поле 1,5.npy", "ECHOES": "échos"}
        np.save(self.folder / self.inputs["IN"], pixels)
        np.save(self.folder / self.inputs["FIELD"], np.exp(1j * pixels).astype(np.complex64))
        echoes = self.folder / self.inputs["ECHOES"]
        echoes.mkdir()
        np.save(echoes / "samples.npy", np.exp(6j * pixels[:4]))
        np.save(echoes / "positions.npy", [[20.0, y, 10] for y in range(4)])
        np.save(echoes / "frequencies.npy", 9e9 + 2e6 * np.arange(100))

    def start(self, program, output, flags="", before=(), **environment):
        words = [self.inputs.get(word, word) for word in (flags or COMMANDS[program]).split()]
        command = [*before, PROGRAM.with_name(program), *words, "--device", DEVICE, "-o", output]
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env=os.environ | environment,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def finish(self, job):
        said = job.communicate(timeout=120)[0]
        return job.returncode, said

    def test_a_decimal_comma_and_accents_change_nothing(self):
        made = shutil.which("localedef") and subprocess.run(
            ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.folder / "de_DE"], capture_output=True
        )
        german = {"LOCPATH": str(self.folder), "LC_ALL": "de_DE"}
        if not made or made.returncode:
            self.skipTest("it needs the sources of the locales")
        self.assertEqual(subprocess.check_output(["locale", "decimal_point"], env=os.environ | german), b",\n")
        for program in COMMANDS:
            for name, environment in (("plain.npy", {"LC_ALL": "C"}), ("Größe & 'co' ½.npy", german)):
                status, said = self.finish(self.start(program, name, **environment))
                self.assertEqual(status, 0, said)
            self.assertEqual((self.folder / name).read_bytes(), (self.folder / "plain.npy").read_bytes(), program)
        self.assertEqual(
            (self.folder / name).with_suffix(".json").read_bytes(), (self.folder / "plain.json").read_bytes()
        )

    def test_a_disk_that_fills_leaves_the_old_file(self):
        """A limit on a file's size fails a write half way, as a full disk does."""
        for program in COMMANDS:
            for name in ("old.npy", "old.png" if program == "sar_image" else "old.tif"):
                (self.folder / name).write_text("precious")
                before = sorted(self.folder.iterdir())
                status, said = self.finish(
                    self.start(program, name, before=("sh", "-c", 'ulimit -f 4; exec "$@"', "sh"))
                )
                self.assertEqual(status, 1, said)
                self.assertRegex(said, "cannot be written|File too large")
                self.assertEqual(
                    ((self.folder / name).read_text(), sorted(self.folder.iterdir())), ("precious", before)
                )

    def test_ctrl_c_in_mid_write_leaves_the_old_file(self):
        def is_writing(job):
            try:
                files = [
                    path
                    for path in Path(f"/proc/{job.pid}/fd").iterdir()
                    if path.resolve().parent == self.folder.resolve()
                ]
                return any(
                    path.stat().st_size > 1e4 and path.resolve().name not in self.inputs.values() for path in files
                )
            except OSError:
                return False

        for program, flags in (
            ("resize_image", "IN --scale 40"),
            ("sar_image", "ECHOES --size 4000x4000 --spacing 0.002"),
        ):
            (self.folder / "old.npy").write_text("precious")
            before = sorted(self.folder.iterdir())
            job = self.start(program, "old.npy", flags)
            while job.poll() is None and not is_writing(job):
                time.sleep(0.001)
            job.send_signal(signal.SIGINT)
            status, said = self.finish(job)
            self.assertIn(status, (1, -signal.SIGINT), said)
            self.assertRegex(said, "^$|interrupted")
            self.assertEqual(
                ((self.folder / "old.npy").read_text(), sorted(self.folder.iterdir())), ("precious", before)
            )
