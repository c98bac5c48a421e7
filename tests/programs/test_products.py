"""Baseband, the scale by area, and SICD, which sarkit checks and projects."""

import unittest

from cphd_writer import Collection, stripmap
from harness import ProgramTest, error_db, little_memory, np

try:
    import sarkit.sicd
    import sarkit.verification
except ImportError:
    sarkit = None


def spectral_centers(pixels):
    """In cycles a pixel, down and across."""
    pixels = np.nan_to_num(pixels)
    return np.angle([np.vdot(pixels[:-1], pixels[1:]), np.vdot(pixels[:, :-1], pixels[:, 1:])]) / (2 * np.pi)


class Levels(ProgramTest):
    def test_baseband_centers_the_spectrum_everywhere_and_can_be_undone(self):
        near = dict(range=1500, speed=100, track=20, vectors=200, clutter=1)
        np.save(self.folder / "hill.npy", 30 + np.add.outer(np.linspace(0, 3, 121), np.linspace(0, 8, 100)))
        for written, flags in (
            (Collection(**near), ""),
            (Collection(**near, sign=1, planar=False, samples=160), "--heights hill.npy"),
            (Collection(**near, receiver=(-300, 400, 200)), little_memory(3)),
            (stripmap(2, clutter=1), ""),
        ):
            written.write(self.folder / "in.cphd")
            flags = f"in.cphd --size 100x121 --spacing 0.4 --method direct {flags}"
            plain, image = self.form(flags, name="plain.npy"), self.form(f"{flags} --baseband")
            for corner in (image.pixels[:60, :50], image.pixels[60:, 50:], image.pixels[60:, :50]):
                self.assertLess(abs(spectral_centers(corner)).max(), 0.03)
            rows, columns = np.indices(image.pixels.shape)
            level, per_height = (
                np.polynomial.polynomial.polyval2d(columns - 50, rows - 60, image.grid[key])
                for key in ("carrier", "carrier_per_height")
            )
            cycles = level + per_height * np.load(self.folder / "hill.npy") * ("hill" in flags)
            self.assertLess(error_db(image.pixels * np.exp(2j * np.pi * cycles), plain.pixels), -100)
        self.refuses("in.cphd --baseband --looks 2", "--baseband")

    def test_by_area_the_power_of_a_unit_target_integrates_to_one(self):
        """So clutter has the power of its scatterers in a square metre, whatever the resolution."""
        one = ((3, 2, 0, 1),)
        for written, flags in (
            (Collection(one), ""),
            (Collection(one), "--pulses 30:54"),
            (Collection(one), "--band 9.58e9:9.62e9 --window hamming"),
            (Collection(one, receiver=(-3000, 4000, 200)), "--looks 2"),
            (stripmap(6, targets=one, aperture=70), ""),
            (stripmap(6, targets=((3, 85, 0, 1),), aperture=70), "--center 0,70"),
        ):
            written.write(self.folder / "in.cphd")
            image = self.form(f"in.cphd --scale area --extent 70 --spacing 0.5 {flags}")
            self.assert_near(np.sum(abs(image.pixels) ** 2) * 0.25, 1, 0.02)


def timed(xml):
    start = "<Timeline><CollectionStart>2026-01-02T03:04:05.25Z</CollectionStart></Timeline>"
    return xml.replace("</Global>", f"{start}</Global>")


@unittest.skipUnless(sarkit, "it needs sarkit")
class Sicd(ProgramTest):
    def check(self, written, flags=""):
        written.write(self.folder / "in.cphd", edit_xml=timed)
        array = self.form(f"in.cphd -o out.nitf {flags}").pixels
        with open(self.folder / "out.nitf", "rb") as file:
            checker = sarkit.verification.SicdConsistency.from_file(file)
            checker.check()
            details = [one for found in checker.failures().values() for one in found["details"] if not one["passed"]]
            # It divides by a platform's speed, so it has no cone angle for a receiver that stands still.
            details = [one for one in details if not (written.receiver and "DopplerConeAng" in one["details"])]
            self.assertEqual([one for one in details if one["severity"] == "Error" or "--spacing" not in flags], [])
            file.seek(0)
            reader = sarkit.sicd.NitfReader(file)
            pixels, tree = reader.read_image(), reader.metadata.xmltree
        np.testing.assert_array_equal(pixels, array.astype("c8"))
        return pixels, tree

    def check_targets(self, written, flags=""):
        """Each is where sarkit projects it, with its own amplitude and the stated widths."""
        pixels, tree = self.check(written, flags)
        size = np.array(pixels.shape)
        padded = np.pad(
            np.fft.fftshift(np.fft.fft2(pixels)), np.transpose([8 * size // 2 - size // 2, 4 * size - (size + 1) // 2])
        )
        fine = 64 * abs(np.fft.ifft2(np.fft.ifftshift(padded)))
        for *place, amplitude in written.targets:
            projected, _, succeeded = sarkit.sicd.scene_to_image(tree, written.position(place))
            self.assertTrue(succeeded)
            row, column = (8 * sarkit.sicd.xrowycol_to_rowcol(tree, projected)).round().astype(int)
            near = fine[row - 16 : row + 17, column - 16 : column + 17]
            self.assertLessEqual(abs(np.array(np.unravel_index(near.argmax(), near.shape)) - 16).max(), 1)
            self.assert_near(near.max(), abs(amplitude), 0.03)
        for axis, cut in (("Row", fine[row - 32 : row + 33, column]), ("Col", fine[row, column - 32 : column + 33])):
            spacing, width = (
                float(tree.findtext(f"{{*}}Grid/{{*}}{axis}/{{*}}{name}")) for name in ("SS", "ImpRespWid")
            )
            self.assertLess(abs(np.sum(cut > cut.max() / np.sqrt(2)) - 8 * width / spacing), 1.5)
        return tree

    def test_spotlights(self):
        raised = ((0, 0, 0, 1), (-8, 11, 6, 0.5j), (12, -9.5, 0, 0.3 + 0.4j))
        tree = self.check_targets(Collection(raised))
        self.assertEqual(tree.findtext("{*}ImageFormation/{*}TxRcvPolarizationProc"), "V:V")
        self.check_targets(
            Collection(raised, planar=False, sign=1, place=(-71, -179.9999, 0)),
            "--window hamming --precision double --pulses 20:",
        )
        self.check_targets(Collection(raised, receiver=(-3000, 900, 2500)), "--spacing 0.8x1")
        self.check(Collection(collector="&lt;é&gt; &amp;"), f"--window none --spacing 0.1 {little_memory(3)}")

    def test_a_stripmap(self):
        written = stripmap(6, half_sides=(20, 96), targets=tuple((y / 20, y, 4 * (y > 0), 1j) for y in (-70, 60, -10)))
        self.check_targets(written)

    def test_what_a_sicd_cannot_be(self):
        Collection().write(self.folder / "in.cphd")
        self.refuses("in.cphd -o out.nitf", "the collection's start")
        Collection().write(self.folder / "in.cphd", edit_xml=timed)
        for flags, words in (
            ("--spacing 5", "would alias"),
            ("--axes 1,0,0:0,1,0", "away from the radar"),
            ("-o out.tif", "cannot go with a GeoTIFF"),
            ("--layers 0:1:2", "a SICD needs one surface"),
            ("--looks 2", "no values for a SICD"),
        ):
            self.refuses(f"in.cphd -o out.nitf {flags}", words)
        self.refuses("-o out.nitf", "needs a CPHD file")
