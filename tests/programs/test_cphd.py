"""sar_image on CPHD files."""

import json
import os
import re
import time
from pathlib import Path

from cphd_writer import Collection, earth_centered, stripmap
from harness import ProgramTest, error_db, np


class Samples(ProgramTest):
    def test_each_target_has_its_complex_amplitude(self):
        data = Path(os.environ.get("APERTURE_TEST_DATA") or "/absent") / "data/cphd"
        if not data.is_dir():
            self.skipTest("it needs the test data")
        files = sorted(data.glob("*.cphd"))
        self.assertEqual(len(files), 4)
        for path in files:
            (self.folder / path.name).symlink_to(path.resolve())
            image = self.form(f"{path.name} --window none")
            self.assertEqual((image.pixels.shape, image.grid["spacing"]), ((180, 180), 0.5))
            self.assertNotIn("warning", image.said)
            for target in json.loads((data / "targets.json").read_text()):
                with self.subTest(file=path.name, target=target):
                    self.assert_near(image.at(target["iax"], target["iay"]), complex(target["re"], target["im"]))


class Variations(ProgramTest):
    def check(self, written, flags="", limit_db=-62, kept=slice(None), factor=1):
        """Against the exact sum, with no window and with one."""
        for name, window in (("hamming", np.hamming), ("none", np.ones))[not isinstance(kept, slice) :]:
            image = self.form(f"in.cphd --window {name} {flags}")
            points, values = image.sample()
            peaks = np.array([target[:3] for target in written.targets], float)
            got = np.append(values, [image.at(x, y) for x, y, _ in peaks])
            self.assertLess(
                error_db(got, factor * written.exact_image(np.vstack([points, peaks]), kept, window)), limit_db
            )
        return image

    def write(self, written, **edits):
        return written.write(self.folder / "in.cphd", **edits)

    def test_versions_formats_and_signs(self):
        for version, form, sign, limit_db in (
            ("1.0.1", "CI2", 1, -50),
            ("1.1.0", "CI4", -1, -62),
            ("1.0.1", "CF8", 1, -62),
        ):
            image = self.check(self.write(Collection(version=version, format=form, sign=sign)), limit_db=limit_db)
            self.assertEqual((image.pixels.shape, image.grid["sign"]), ((80, 100), sign))
            self.assertNotIn("warning", image.said)
            self.assert_near(image.at(12, -9.5), 0.3 + 0.4j)

    def test_double_precision(self):
        self.check(self.write(Collection()), "--precision double --upsample 16", -85)

    def test_channels_and_offsets_beyond_4_gib(self):
        written = self.write(Collection(channels={"HH": 2, "HV": 1j, "VV": 3}, gap=2**32 + 8))
        self.check(written, factor=3)
        self.check(written, "--channel HV", factor=1j)

    def test_guard_samples_and_bands_that_differ_by_vector(self):
        def guards_of_nan(rows):
            rows[:, [0, -1]] = np.nan

        self.assertNotIn(
            "warning", self.check(self.write(Collection(guard=9, samples=97, drift=3), spoil=guards_of_nan)).said
        )

    def test_a_surface_at_a_constant_height(self):
        """At 3 km a plane would be 0.7 m too high."""
        far = Collection(
            planar=False, place=(-33.9, 179.99, 80), samples=9000, targets=((3000, 0, 0, 1j), (3008, 6.5, 0, 0.5))
        )
        self.assert_near(self.form_far(far).at(3000, 0), 1j)

    def form_far(self, written):
        self.write(written)
        return self.form("in.cphd --center 3000,0 --extent 30")

    def test_bistatic_with_a_receiver_far_away_or_on_a_mast(self):
        for receiver in ((-3000, 4000, 2000), (-60, 10, 15)):
            self.check(self.write(Collection(receiver=receiver, samples=160)))
            self.assertIn("bistatic", self.succeeds("in.cphd --info"))

    def test_stripmap_with_a_moving_reference_point(self):
        written = self.write(stripmap())
        self.check(written)
        for flags in ("", "--window none", "--pulses 3:"):
            image = self.form(f"in.cphd {flags}")
            for x, y, _, amplitude in written.targets:
                self.assert_near(image.at(x, y), amplitude)

    def test_bistatic_stripmap_at_a_constant_height(self):
        self.check(self.write(stripmap(3, planar=False, receiver=(-2000, 0, 2000), samples=160)))

    def test_capella_declares_the_wrong_sign(self):
        written = self.write(Collection(collector="CAPELLA-7", declared_sign="+1", scales=4))
        self.assertIn("give --sign -1", self.form("in.cphd").said)
        self.assertNotIn("warning", self.check(written, "--sign -1").said)

    def test_umbra_has_invalid_vectors_and_drifting_frequencies(self):
        def invalidate(pvp):
            pvp["TxPos"][0, 1] = pvp["SC0"][7] = pvp["SRPPos"][40, 0] = pvp["AmpSF"][41] = np.nan
            pvp["SIGNAL"][50] = pvp["SCSS"][95] = 0

        def spoil(rows):
            rows[60, 30] = np.inf

        written = self.write(Collection(samples=83, guard=4, drift=2), edit_pvp=invalidate, spoil=spoil)
        image = self.check(written, kept=np.setdiff1d(range(96), [0, 7, 40, 41, 50, 60, 95]))
        self.assertIn("left out 7 of 96 pulses", image.said)
        self.assertEqual(image.grid["pulses_left_out"], 7)

    def test_a_stripmap_keeps_its_level_across_invalid_vectors(self):
        def invalidate(pvp):
            pvp["SIGNAL"][480:510] = pvp["SIGNAL"][::17] = 0

        written = self.write(stripmap(), edit_pvp=invalidate)
        image = self.form("in.cphd")
        for x, y, _, amplitude in written.targets:
            self.assert_near(image.at(x, y), amplitude, 0.01)

    def test_iceye_and_other_ways_to_write_the_same_file(self):
        self.write(Collection())
        usual = np.array(self.form("in.cphd").pixels)
        for edits in (
            dict(edit_xml=lambda xml: re.sub("<(/?)", r"<\1c:", xml).replace("xmlns", "xmlns:c")),
            dict(
                edit_xml=lambda xml: '\ufeff<?xml version="1.0"?>\r\n<!-- é -->' + re.sub(">", ">\r\n  ", xml) + "\0\0"
            ),
            dict(edit_xml=lambda xml: xml.encode("utf-16")),
            dict(edit_xml=lambda xml: re.sub("<Dwell>.*</Dwell>|<AmpSF>.*</AmpSF>|<SIGNAL>.*</SIGNAL>", "", xml)),
            dict(
                edit_header=lambda text: (
                    text.replace("\n", " \r\n").replace(" := ", ":=").replace("CLASS", "VENDOR := a := b\nCLASS")
                )
            ),
        ):
            self.write(Collection(mode="EXPERIMENTAL"), **edits)
            (self.folder / "in.cphd").replace(self.folder / "download")
            np.testing.assert_array_equal(self.form("download").pixels, usual)


class Vendors(ProgramTest):
    def write(self, written, **edits):
        return written.write(self.folder / "in.cphd", **edits)

    def test_a_swath_that_is_not_centred_on_the_reference_point(self):
        """A profile spans 120 m, and the targets are 80 m nearer or farther."""
        for swath, x in (((0.1, 0.9), 100), ((-0.85, -0.05), -100)):
            self.write(Collection(targets=((x, 3, 0, 1j),), swath=swath, half_sides=(110, 9)))
            image = self.form(f"in.cphd --center={x},3 --size 9x9")
            self.assert_near(image.at(x, 3), 1j)
            self.assertNotIn("warning", image.said)

    def test_each_parameter_has_its_own_format(self):
        usual = self.write(Collection()).exact_image(np.zeros((1, 3)))[0]
        for formats in (dict(SIGNAL="F8"), dict(SIGNAL="I4", AmpSF="F4"), dict(SIGNAL="U1", AmpSF="I2")):
            self.write(Collection(formats=formats), edit_pvp=lambda pvp: pvp["SIGNAL"].put(7, 2))
            image = self.form("in.cphd --window none")
            self.assert_near(image.at(0, 0), usual)
            self.assertEqual(image.grid["pulses_left_out"], 1)
        self.write(Collection(), edit_xml=lambda xml: xml.replace("<Format>I8", "<Format>S8"))
        self.refuses("in.cphd", "PVP/SIGNAL/Format is 'S8'")

    def test_the_troposphere(self):
        self.write(Collection(troposphere=1.9e-8, collector="Umbra-04"))
        self.assertIn("19 ns, or 2.85 m", self.succeeds("in.cphd --info"))
        left_in = self.form("in.cphd", name="left.npy")
        self.assertIn("--troposphere file removes it", left_in.said)
        self.assertLess(abs(left_in.at(0, 0)), 0.2)
        removed = self.form("in.cphd --troposphere file")
        self.assert_near(removed.at(12, -9.5), 0.3 + 0.4j)
        self.assertNotIn("warning", removed.said)
        self.write(Collection(troposphere=1.9e-8))
        self.assertNotIn("warning", self.form("in.cphd").said)

    def test_corner_points_correct_an_image_area_and_placeholders_do_not(self):
        for half_sides, corners, shape in (((50, 40), (25, 20), (80, 100)), ((20, 25), (25, 20), (80, 100))):
            self.write(Collection(half_sides=half_sides, corners=corners))
            image = self.form("in.cphd")
            self.assertLessEqual(abs(np.subtract(image.pixels.shape, shape)).max(), 1)
            self.assertIn("the corner points are used", image.said)
        for corners in ((25, 20), (0, 0)):
            self.write(Collection(corners=corners))
            image = self.form("in.cphd")
            self.assertEqual((image.pixels.shape, "warning" in image.said), ((80, 100), False))
        counts = {"</LineSpacing>": "<NumLines>101</NumLines>", "</SampleSpacing>": "<NumSamples>41</NumSamples>"}
        self.write(
            Collection(half_sides=(50, 20)),
            edit_xml=lambda xml: re.sub("|".join(counts), lambda found: found[0] + counts[found[0]], xml),
        )
        self.assertEqual(self.form("in.cphd").pixels.shape, (80, 100))

    def test_capellas_own_xml(self):
        """Its image area is in pixels and on the wrong axes. The vectors are simulated, along its reference track."""
        source = Path(os.environ.get("APERTURE_TEST_DATA") or "/absent") / "data/capella/stripmap.xml"
        if not source.is_file():
            self.skipTest("it needs the test data")
        xml = re.sub(r">\s+<", "><", source.read_text())

        def vector(name):
            return np.array(re.search(f"<{name}><X>(.*?)</X><Y>(.*?)</Y><Z>(.*?)</Z>", xml).groups(), float)

        written = Collection(vectors=400, samples=16, bandwidth=4e5, format="CI4")
        pvp = written.pvp
        pvp["TxTime"] = np.linspace(0, 3.98, 400)
        pvp["RcvTime"] = pvp["TxTime"] + 0.0043
        for end in ("Tx", "Rcv"):
            pvp[f"{end}Pos"] = vector("ARPPos") + np.outer(pvp[f"{end}Time"] - 1.992, vector("ARPVel"))
        pvp["SRPPos"] = vector("ECF") + np.outer((pvp["TxTime"] - 1.99) * 7200, vector("uIAX"))

        def wrap(own):
            parts = {name: re.search(f"<{name}>.*</{name}>", own)[0].replace(">VV<", ">0<") for name in ("Data", "PVP")}
            return re.sub(r"<(Data|PVP)>.*?</\1>", lambda found: parts[found[1]], xml)

        self.write(written, edit_xml=wrap)
        self.assertIn("monostatic, with a dwell for each pixel", self.succeeds("in.cphd --info"))
        grid = self.form("in.cphd --spacing 50").grid
        corners = np.array(re.findall(r"<IACP.*?><Lat>(.*?)</Lat><Lon>(.*?)</Lon>", xml), float)
        at = (earth_centered(*corners.T, 19.76) - vector("ECF")) @ np.transpose([vector("uIAX"), vector("uIAY")])
        pixels = (at - grid["origin"][:2]) / 50
        self.assertLess(abs(pixels.min(0)).max(), 1.5)
        self.assertLess(abs(pixels.max(0) - grid["size"]).max(), 1.5)

    def test_dwells_that_hardly_differ_are_a_spotlight(self):
        self.write(Collection(dwell=({(0, 0): 0.4, (0, 1): 2e-4, (2, 2): 1e-15}, {(0, 0): 0.79, (1, 0): 1e-9})))
        self.assertNotIn("with a dwell", self.succeeds("in.cphd --info"))
        self.assertNotIn("warning", self.form("in.cphd --autofocus").said)

    def test_a_short_constant_dwell(self):
        written = self.write(Collection(dwell=({(0, 0): 0.3}, {(0, 0): 0.4})))
        every = self.form("in.cphd", name="every.npy")
        self.assertIn("dwell leaves out 50%", every.said)
        confirmed = self.form("in.cphd --dwell all", name="all.npy")
        self.assertNotIn("warning", confirmed.said)
        np.testing.assert_array_equal(confirmed.pixels, every.pixels)
        for flags, kept in (("", slice(None)), ("--pulses 20:", slice(20, None))):
            points, values = self.form(f"in.cphd --dwell file --window hamming {flags}").sample()
            self.assertLess(error_db(values, written.exact_image(points, kept, np.hamming)), -60)

    def test_dwell_all_takes_every_vector_of_a_stripmap(self):
        written = self.write(stripmap(2, targets=((0, 0, 0, 1j),)))
        lit = written.lit(written.pvp, np.zeros((1, 3))).mean()
        self.assert_near(self.form("in.cphd --dwell all --window none").at(0, 0), lit * 1j)

    def test_a_dwell_array_replaces_the_polynomials(self):
        """It has a kink on a row of its elements, which `float` holds exactly."""
        written = self.write(Collection(dwell_array=lambda x, y: (0.375 + abs(x) / 256 + y / 128, 0.25 + y / 512)))
        points, values = self.form("in.cphd --window hamming").sample()
        self.assertLess(error_db(values, written.exact_image(points, window=np.hamming)), -58)
        self.write(written, edit_xml=lambda xml: xml.replace("<NumRows>9", "<NumRows>10"))
        self.refuses("in.cphd", "Data/SupportArray has 13 x 10 elements")

    def test_the_sister_formats_are_refused_by_name(self):
        for start, word in ((b"CRSD/1.0", "CRSD"), (b"CRSDsar/1.0", "CRSD"), (b"NITF02.10", "SICD")):
            (self.folder / "product").write_bytes(start + bytes(500))
            self.refuses("product", word)

    def test_a_folder_with_one_file_opens_it(self):
        (self.folder / "order").mkdir()
        Collection().write(self.folder / "order/a.CPHD")
        self.assert_near(self.form("order").at(0, 0), 1)
        Collection().write(self.folder / "order/b.cphd")
        self.refuses("order", "holds 2 CPHD files")


class Flags(ProgramTest):
    def setUp(self):
        super().setUp()
        self.written = Collection(channels={"HH": 1, "VV": 1}, collector="Sat\x1b[2J").write(self.folder / "in.cphd")

    def test_the_grid_can_be_said_in_several_ways(self):
        usual = self.form("in.cphd --center 12,-9.5 --size 40x20 --spacing 0.25", name="usual.npy")
        self.assert_near(usual.pixels[10, 20], 0.3 + 0.4j)
        place = ",".join(map(repr, usual.grid["center_latlon"]))
        for flags in (
            "--center 12,-9.5 --extent 10x5 --size 40x20",
            f"--center-latlon {place} --extent 10x5 --spacing 0.25",
        ):
            self.assertLess(error_db(self.form(f"in.cphd {flags}").pixels, usual.pixels), -80)
        self.assertAlmostEqual(self.form(f"in.cphd --center-latlon {place},523").grid["center"][2], 3, 3)

    def test_heights_lift_the_pixels_off_either_surface(self):
        np.save(self.folder / "heights.npy", np.full((8, 8), 4, "i2"))
        for planar in (True, False):
            Collection(planar=planar, targets=((1, 1, 7, 1j),)).write(self.folder / "in.cphd")
            self.assert_near(self.form("in.cphd --center 0,0,3 --heights heights.npy").at(1, 1), 1j)

    def test_a_picture_needs_no_flag_even_with_no_grid_in_the_file(self):
        Collection(spacing=0).write(self.folder / "in.cphd")
        self.assertNotIn("warning", self.succeeds("in.cphd -o out.png"))
        self.assertTrue(0.8 < self.form("in.cphd").grid["spacing"] < 1.2)

    def test_part_of_the_pulses(self):
        for text, kept in (("10:50", slice(10, 50)), (":30", slice(30)), ("70:", slice(70, None))):
            points, values = self.form(f"in.cphd --window hamming --pulses {text}").sample()
            self.assertLess(error_db(values, self.written.exact_image(points, kept, np.hamming)), -60)

    def test_info(self):
        said = self.succeeds("in.cphd --info --channel HH")
        for words in (
            "CPHD 1.1.0, CF8",
            "Sat?[2J",
            "'HH': HH, 96 vectors of 80 samples (chosen)",
            "latitude 48.1, longitude 11.6, 520 m",
            "x from -25 to 25 m",
            "100 MHz around 9.6 GHz",
            "monostatic",
        ):
            self.assertIn(words, said)

    def test_a_bad_flag_is_named(self):
        for flags in (
            "--pulses 5",
            "--pulses 9:3",
            "--pulses 0:97",
            "--pulses 96:",
            "--extent 0",
            "--center-latlon 91,0",
            "--center-latlon 0,0",
            "--memory 5parsecs",
            "--memory 1MiB",
            "--beamwidth 3",
            "--squint 3",
            "--chirp-rate 1e12",
            "--complex",
            "--dwell some",
            "--looks 0",
            "--db 3:1",
            "--db=-40:0",
            "--geoid moon",
            "--geoid egm96",
            "--info",
            "--extent 9 --size 9x9 --spacing 1",
            "--center 0,0 --center-latlon 48,11",
        ):
            self.refuses(f"in.cphd {flags}", re.split("[ =]", flags)[0])
        self.refuses("in.cphd --channel VH", "has no channel 'VH'; it has 'HH', 'VV'")
        self.refuses("in.cphd in.cphd", "must be the only input")
        self.refuses("-o map.tif", "a GeoTIFF needs a CPHD file")
        self.assertIn("% of the pixels are outside", self.form("in.cphd --center 80,0").said)


class BadFiles(ProgramTest):
    def refuses_file(self, words, written=None, **edits):
        (written or Collection()).write(self.folder / "in.cphd", **edits)
        start = time.monotonic()
        self.refuses("in.cphd", "in.cphd: ", words, launcher=("sh", "-c", 'ulimit -d 300000; exec "$@"', "sh"))
        self.assertLess(time.monotonic() - start, 5)

    def test_a_bad_field_is_named_before_anything_is_allocated_for_it(self):
        for tag, value, words in (
            ("DomainType", "TOA", "Global/DomainType is TOA"),
            ("SGN", "0", "Global/SGN is 0"),
            ("SignalArrayFormat", "CF16", "Data/SignalArrayFormat is 'CF16'"),
            ("NumVectors", "2000000000", "NumVectors is 2000000000"),
            ("NumVectors", "0", "Data/Channel/NumVectors is 0"),
            ("NumVectors", "-1", "Data/Channel/NumVectors is '-1'"),
            ("NumSamples", "500000000", "NumSamples is 500000000"),
            ("NumSamples", "9" * 30, "Data/Channel/NumSamples is '999"),
            ("NumBytesPVP", "1000000", "NumBytesPVP is 1000000"),
            ("NumBytesPVP", "16", "beyond the 16 bytes of Data/NumBytesPVP"),
            ("SignalArrayByteOffset", "8", "Data/Channel/SignalArrayByteOffset is 8"),
            ("PVPArrayByteOffset", str(2**59), "Data/Channel/PVPArrayByteOffset is"),
            ("RefChId", "XX", "Channel/RefChId names no channel"),
            ("CODId", "none", "CODId is 'none'"),
            ("TxPos", "<Offset>0</Offset><Size>1</Size>", "PVP/TxPos has a Size of 1"),
            ("SC0", "", "PVP/SC0/Offset is missing"),
            ("ECF", "<X>0</X><Y>0</Y><Z>nan</Z>", "IARP/ECF/Z is 'nan'"),
            ("uIAY", "<X>0</X><Y>0</Y><Z>0</Z>", "ReferenceSurface has axes"),
            ("X2Y2", "<X>-99</X><Y>0</Y>", "ImageArea runs from"),
            ("Global", "<", "its XML is damaged"),
        ):
            with self.subTest(tag=tag, value=value):
                self.refuses_file(
                    words,
                    edit_xml=lambda xml, tag=tag, value=value: re.sub(
                        f"<{tag}>.*?</{tag}>", f"<{tag}>{value}</{tag}>", xml
                    ),
                )
        compressed = "<SignalCompressionID>BAQ</SignalCompressionID></Data>"
        self.refuses_file("Data/SignalCompressionID is 'BAQ'", edit_xml=lambda xml: xml.replace("</Data>", compressed))
        self.refuses_file(
            "has the exponent 4000000000", edit_xml=lambda xml: xml.replace('nt1="0"', 'nt1="4000000000"')
        )
        self.refuses_file(
            "PVP/TxTime goes backwards at vector 51", stripmap(1), edit_pvp=lambda pvp: pvp["TxTime"].put(50, 99)
        )
        self.refuses_file("every vector is invalid", edit_pvp=lambda pvp: pvp["SIGNAL"].fill(0))

    def test_a_bad_header(self):
        for old, new, words in (
            ("CPHD/", "NITF0", "is not a CPHD file"),
            ("1.1.0", "0.3", "is version 0.3"),
            ("PVP_BLOCK_SIZE", "PVP_SIZE", "has no PVP_BLOCK_SIZE"),
            (r"XML_BLOCK_SIZE := \d+", "XML_BLOCK_SIZE := 99999999999", "XML_BLOCK_SIZE need"),
            (r"XML_BLOCK_SIZE := \d+", "XML_BLOCK_SIZE := 9223372036854775807", "XML_BLOCK_SIZE is '9223"),
            (r"SIGNAL_BLOCK_BYTE_OFFSET := \d+", "SIGNAL_BLOCK_BYTE_OFFSET := 600", "overlaps the XML block"),
        ):
            self.refuses_file(words, edit_header=lambda text, old=old, new=new: re.sub(old, new, text))

    def test_a_truncated_file(self):
        Collection().write(self.folder / "in.cphd")
        whole = (self.folder / "in.cphd").read_bytes()
        for length, words in (
            (0, "is empty"),
            (50, "its header has no end"),
            (700, "XML_BLOCK_SIZE need"),
            (9000, "PVP_BLOCK_SIZE need"),
            (-1, "SIGNAL_BLOCK_SIZE need"),
        ):
            (self.folder / "in.cphd").write_bytes(whole[:length])
            self.refuses("in.cphd", words)
