"""The report's commands, on a stand-in for the benchmark program."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]

PROGRAM = """#!/usr/bin/env python3
import json, os, sys
if sys.argv[1] == "--benchmark_list_tests":
    print(*(f"{name}/iterations:1" for name in ("headline/x", "npp/x", "resize/u8/default/small")), sep="\\n")
    sys.exit()
if "resize" in sys.argv[1]:
    os.abort()
json.dump({"context": {"date": "2030-01-02T03:04", "host_name": "private", "GPU": "A <b>GPU</b>"}, "benchmarks": [
  {"name": "headline/x/iterations:1/manual_time", "real_time": 1500.04, "time_unit": "us",
   "iterations": 1, "spread": 0.01},
  {"name": "npp/x/iterations:1/manual_time", "real_time": 3, "time_unit": "ms"},
  {"name": "sobel/u8/textbook/large/iterations:1", "error_occurred": True, "error_message": "skipped: 1 < 2 & <i>"}]},
  open(sys.argv[2].split("=", 1)[1], "w"))
"""

WITH_KERNEL = """#!/usr/bin/env python3
import json, os, re, sys
rows = json.loads(os.environ["ROWS"])
pattern = next(word.split("=", 1)[1] for word in sys.argv if word.startswith("--benchmark_filter"))
names = [name for name in rows if re.search(pattern, name + "/iterations:1")]
if sys.argv[1] == "--benchmark_list_tests":
    sys.exit(print(*(name + "/iterations:1" for name in names), sep="\\n"))
def entry(name, us):
    if isinstance(us, str):
        return {"name": name, "error_occurred": True, "error_message": us}
    counters = {"items_per_second": 1e12 / us, "share_of_ceiling": 45 / us}
    return {"name": name, "real_time": us, "time_unit": "us", "label": "$a^$ <b>.cu", **counters}
json.dump({"context": {"date": "2030-01-02", "GPU": "G"}, "benchmarks": [entry(name, rows[name]) for name in names]},
  open(sys.argv[2].split("=", 1)[1], "w"))
sys.exit(any(isinstance(rows[name], str) for name in names))
"""


@unittest.skipUnless(importlib.util.find_spec("matplotlib"), "it needs matplotlib")
class Report(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="é ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def run_report(self, *arguments, **variables):
        paths = {"PYTHONPATH": os.pathsep.join([str(ROOT / "benchmarks"), *sys.path])}
        done = subprocess.run(
            [sys.executable, "-m", "report", *arguments],
            cwd=self.folder,
            env=os.environ | paths | variables,
            capture_output=True,
            text=True,
            check=False,
        )
        return done.returncode, done.stdout + done.stderr

    def write(self, name, rows, encoding="utf-8"):
        (self.folder / name).write_text(json.dumps({"format": 1, "hardware": {}, "rows": rows}), encoding=encoding)

    def test_a_run_keeps_its_rows_through_a_crash_and_their_text_stays_text(self):
        program = self.folder / "program"
        program.write_text(PROGRAM)
        program.chmod(0o755)
        self.assertEqual(self.run_report("measure", program, "out.json")[0], 1)
        stored = json.loads((self.folder / "out.json").read_text())
        self.assertEqual(stored["rows"]["headline/x"], {"seconds": 0.0015, "counters": {"spread": 0.01}})
        self.assertEqual(stored["rows"]["resize/u8/default/small"], {"problem": "its batch ended with SIGABRT"})
        self.assertNotIn("private", json.dumps(stored))
        page = (self.folder / "out.html").read_text()
        for words in (
            "NPP 3.00 ms (2.00x)",
            "A &lt;b&gt;GPU",
            "skipped: 1 &lt; 2 &amp; &lt;i&gt;",
            "not built, or not chosen",
        ):
            self.assertIn(words, page)

    def run_kernel(self, rows):
        program = self.folder / "program"
        program.write_text(WITH_KERNEL)
        program.chmod(0o755)
        return self.run_report("measure", program, "out.json", "--kernel", ROWS=json.dumps(rows))

    def test_a_users_kernel_runs_beside_its_ladder_alone(self):
        rows = {"own/large": 200, "default/large": 50, "textbook/large": 220, "own/small": "it differs at x = 3"}
        rows = {f"sobel/u8/{name}": time for name, time in rows.items()}
        status, said = self.run_kernel(rows | {"sobel/u8/shared/16x2/large": 53, "resize/u8/default/large": 30})
        self.assertEqual(status, 1)
        self.assertIn("sobel/u8/own/large: 200 µs, 4.00 times the default's 50.0 µs\n", said)
        self.assertIn("sobel/u8/own/small: it differs at x = 3\n", said)
        self.assertEqual(json.loads((self.folder / "out.json").read_text())["rows"].keys(), rows.keys())
        page = (self.folder / "out.html").read_text()
        self.assertEqual(re.findall("<h2>(.*?)<", page)[0], "Your kernel")
        self.assertRegex(page, r"<td>yours: \$a\^\$ &lt;b&gt;.cu</td>.*<td>200 µs</td><td>5.00</td><td>4.00</td>")
        self.assertIn('<img alt="Sobel on bytes"', page)

    def test_a_kernel_that_cannot_run_says_why(self):
        self.assertIn("no GPU", self.run_kernel({"sobel/u8/cpu_loop/usual": 1})[1])
        self.assertIn("enters no kernel", self.run_kernel({"sobel/u8/default/large": 1})[1])

    def test_the_report_opens_with_peers_ceilings_and_commands(self):
        rows = {
            "headline/a": {"seconds": 0.002, "counters": {"bytes_per_second": 15}},
            "npp/a": {"seconds": 0.005},
            "textbook/a": {"seconds": 0.05},
            "ceiling/copy_f32": {"seconds": 1, "counters": {"bytes_per_second": 20}},
            "more/job_map": {"seconds": 2, "counters": {"error_db": -80, "host_mib": 1200}},
        }
        self.write("run.json", rows)
        self.assertEqual(self.run_report("report", "run.json")[0], 0)
        page = (self.folder / "run.html").read_text()
        self.assertEqual(re.findall("<h2>(.*?)<", page)[:2], ["Summary", "Whole commands"])
        self.assertIn("<td>a</td><td>2.00 ms</td><td>NPP</td><td>5.00 ms</td><td>2.50x</td><td>75%</td>", page)
        self.assertIn("<td>map</td><td>2.00 s</td><td>-80 dB</td><td></td><td>1,200 MiB</td>", page)

    def test_each_rung_of_the_image_ladders_changes_one_policy(self):
        for lesson in ("stencils", "fftshift", "interpolation"):
            page = (ROOT / f"docs/lessons/{lesson}.md").read_text()
            changes = re.findall(r"^\| \d\. [^|]* \| \d \| `(.*?)` \|", page, re.M)
            self.assertGreater(len(changes), 3)
            self.assertEqual([change for change in changes if not re.fullmatch(r"(no )?\w+(<\d+>)?", change)], [])

    def test_compare_flags_only_what_is_slower_beyond_its_noise(self):
        noisy = {"spread": 0.2}
        self.write("old.json", {name: {"seconds": 1} for name in ("slower", "same", "noisy", "broken", "gone")})
        self.write(
            "new.json",
            {
                "slower": {"seconds": 1.1},
                "same": {"seconds": 1.04},
                "broken": {"problem": "wrong"},
                "noisy": {"seconds": 1.1, "counters": noisy},
            },
            "utf-8-sig",
        )
        self.assertEqual(
            self.run_report("compare", "old.json", "new.json"),
            (1, "slower: 1.00 s to 1.10 s, +10%\nbroken: took 1.00 s, but now: wrong\n2 of 4 rows got slower.\n"),
        )
        self.assertEqual(self.run_report("compare", "new.json", "old.json"), (0, "0 of 3 rows got slower.\n"))

    def test_a_bad_file_is_named(self):
        for content, words in (
            ("{", "is not JSON"),
            ("[]", "is not a file of results"),
            ('{"format": 2}', "has format 2"),
        ):
            (self.folder / "bad.json").write_text(content)
            status, said = self.run_report("report", "bad.json")
            self.assertEqual(status, 2)
            self.assertIn(f"bad.json: {words}", said)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["bad.json"])

    def test_the_report_stands_alone_and_explains_an_empty_cell(self):
        def row(seconds, label="tuning<block>"):
            counters = {"items_per_second": 1e6 / seconds, "share_of_ceiling": 1e-5 / seconds}
            return {"seconds": seconds, "counters": counters, "label": label}

        rows = {"default": row(3e-5), "textbook": row(1e-5, ""), "shared/32x2": row(2e-5), "shared/32x4": row(4e-5)}
        rows |= {
            "shared/32x8": row(3e-5),
            "shared/64x8": row(3e-5),
            "global/32x8/p1": row(9e-5),
            "global/32x8": row(6e-5),
        }
        rows["texture/32x8/p4"] = {"problem": "skipped: no room"}
        self.write("study.json", {f"sobel/u8/{name}/large": one for name, one in rows.items()})
        self.assertEqual(self.run_report("report", "study.json")[0], 0)
        page = (self.folder / "study.html").read_text()
        self.assertEqual(re.findall(r'(?:src|href)="(.{10})', page), ["data:image"] * 3)
        self.assertIn("<td>30.0 µs</td><td>33%</td><td>shared/32x2</td><td>1.50</td>", page)
        self.assertIn("<td>texture/32x8/p4</td><td>[1]</td><td>[1]</td><td>[2]</td>", page)
        self.assertIn("[2] skipped: no room", page)
        self.assertIn("<td>sobel/u8</td><td>32 x 8</td><td>2.00</td><td>1.00</td>", page)

    def test_the_manual_has_the_committed_figures(self):
        shutil.copytree(ROOT / "docs", self.folder / "docs")
        shutil.copy(ROOT / "README.md", self.folder)
        self.assertEqual(self.run_report("manual", "."), (0, ""), "run benchmarks/run --manual")

    def test_the_manual_is_filled_whole_or_not_at_all(self):
        (self.folder / "docs/results").mkdir(parents=True)
        self.write(
            "docs/results/h100.json",
            {"headline/a": {"seconds": 0.0125}, "npp/a": {"seconds": 0.03}, "more/b": {"seconds": 2}},
        )
        page = "It takes <!--time:own/a-->{}<!---->.\n\n<!-- columns . ms:own/{{}} ms:npp/{{}} -->\n"
        page += "| row | ms | NPP |\n|---|---|---|\n"
        page += "| `a` | **{}** | {} |\n| `more/b` | {} | it has none |\n"
        readme = self.folder / "README.md"
        readme.write_text(page.format(*"0000"))
        (self.folder / "docs/bad.md").write_text("So <!--time:own/c-->1 s<!---->")
        self.assertEqual(
            self.run_report("manual", "."), (2, "benchmarks/run: docs/results/h100.json has nothing for 'own/c'\n")
        )
        self.assertEqual(readme.read_text(), page.format(*"0000"))
        (self.folder / "docs/bad.md").unlink()
        self.assertEqual(self.run_report("manual", "."), (0, "Rewrote README.md\n"))
        self.assertEqual(readme.read_text(), page.format("12.5 ms", "12.5", "30.0", "2,000"))
