"""Writes small, sound files into a folder, for the fuzzer to start from."""

import sys
from pathlib import Path

from cphd_writer import Collection, stripmap
from harness import np

folder = Path(sys.argv[1])
Collection(vectors=2, samples=3).write(folder / "plane.cphd")
Collection(vectors=2, samples=4, guard=1, format="CI2", planar=False, channels={"HH": 1, "VV": 1}).write(
    folder / "curved.cphd"
)
stripmap(1, vectors=3, samples=2, format="CI4", receiver=(900, 0, 900)).write(folder / "strip.cphd")
for number, kind in enumerate(("<f4", ">c16", "i2", "f2", "?", "g")):
    np.save(folder / f"{number}.npy", np.ones((2, 3, 2)[: 1 + number % 3], kind, "CF"[number % 2]))
