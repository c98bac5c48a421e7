"""The manual's hologram, against a known phase and against NumPy."""

import os
import subprocess
from pathlib import Path

from harness import PROGRAM, ProgramTest, np


class Hologram(ProgramTest):
    def phase_of(self, seen, empty):
        np.save(self.folder / "holograms.npy", np.stack([seen, empty]))
        subprocess.run(PROGRAM.with_name("hologram"), cwd=self.folder, check=True)
        return np.load(self.folder / "phase.npy")

    def test_a_known_phase_comes_back(self):
        y, x = np.mgrid[:240, :301]
        phase = 2.5 * np.exp(-((x - 140) ** 2 + (y - 110) ** 2) / 900)
        tilt = 2 * np.pi * (-52 * x / 301 + 47 * y / 240)
        got = self.phase_of(*(abs(1 + np.exp(1j * (tilt + delay))) ** 2 for delay in (phase, 0)))
        self.assertLess(abs(got - phase).max(), 0.01)

    def test_a_measured_cell(self):
        path = Path(os.environ.get("APERTURE_TEST_DATA") or "/absent") / "data/cells/hologram_cell.npz"
        if not path.exists():
            self.skipTest("it needs the test data")
        seen, empty = (np.load(path)[name] for name in ("data", "bg_data"))
        y, x = np.meshgrid(*map(np.fft.fftfreq, seen.shape), indexing="ij")
        carrier = np.unravel_index(np.argmax(abs(np.fft.fft2(empty)) * (y > 0.05)), y.shape)
        disc = np.hypot(x - x[carrier], y - y[carrier]) < np.hypot(x[carrier], y[carrier]) / 3
        a, b = (np.fft.ifft2(np.fft.fft2(one.astype(float)) * disc) for one in (seen, empty))
        self.assertLess(abs(np.angle(np.exp(1j * self.phase_of(seen, empty)) * b / a)).max(), 1e-3)
