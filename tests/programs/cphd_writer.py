"""Simulates point targets and writes them as CPHD. It shares nothing with the reader."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from harness import np

LIGHT = 299792458.0
EQUATOR, POLE = 6378137.0, 6356752.314245179
STORED = {"CI2": "i1", "CI4": ">i2", "CF8": ">f4"}
FIELDS = dict(SIGNAL=1, SCSS=1, SC0=1, FX2=1, FX1=1, AmpSF=1, SRPPos=3, RcvPos=3, RcvTime=1, TxPos=3, TxTime=1)
FIELDS |= dict(TOA1=1, TOA2=1, TDTropoSRP=1)


def earth_centered(latitude, longitude, height):
    """In degrees, by way of the reduced latitude."""
    north, east = np.radians(latitude), np.radians(longitude)
    reduced = np.arctan2(POLE * np.sin(north), EQUATOR * np.cos(north))
    out = EQUATOR * np.cos(reduced) + height * np.cos(north)
    return np.stack([out * np.cos(east), out * np.sin(east), POLE * np.sin(reduced) + height * np.sin(north)], -1)


def tags(**values):
    return "".join(f"<{name}>{value}</{name}>" for name, value in values.items())


def xyz(vector):
    return tags(**dict(zip("XYZ", map(float, vector), strict=False)))


def polynomial(name, terms):
    coefficients = "".join(f'<Coef exponent1="{i}" exponent2="{j}">{value}</Coef>' for (i, j), value in terms.items())
    orders = f'order1="{max(i for i, _ in terms)}" order2="{max(j for _, j in terms)}"'
    return f"<{name} {orders}>{coefficients}</{name}>"


@dataclass
class Collection:
    """The antenna flies along y, and looks along x. Targets are (x, y, z, amplitude) in the image area."""

    targets: tuple = ((0, 0, 0, 1), (12, -9.5, 0, 0.3 + 0.4j), (-15, 17, 0, -0.7j))
    version: str = "1.1.0"
    format: str = "CF8"
    sign: int = -1
    declared_sign: str = ""
    collector: str = "Simulated"
    mode: str = "SPOTLIGHT"
    vectors: int = 96
    samples: int = 80
    guard: int = 0
    bandwidth: float = 1e8
    range: float = 6e5
    speed: float = 7500
    track: float = 6000
    place: tuple = (48.1, 11.6, 520)
    planar: bool = True
    half_sides: tuple = (25, 20)
    spacing: float = 0.5
    receiver: tuple = ()  # where it stands, if it is not with the transmitter
    aperture: float = 0  # metres of the track that light a point; with 0, all of it
    drift: float = 0  # of each vector's frequencies, in steps
    scales: float = 0  # the decades over which AmpSF varies
    channels: dict = field(default_factory=lambda: {"VV": 1})  # each with a factor on its echoes
    gap: int = 0  # bytes before each channel's signal, and before their block
    swath: tuple = (-0.4, 0.4)  # TOA1 and TOA2, in units of 1 / SCSS
    troposphere: float = 0  # seconds, which are declared and left in the signal
    clutter: float = 0
    formats: dict = field(default_factory=dict)  # of the parameters that are not stored as the standard has them
    dwell: tuple = ()  # the terms of the two polynomials, if they are not the usual ones
    dwell_array: object = None  # a function of x and y that gives both times, in place of those
    corners: tuple = ()  # the half sides of the corner points, if there are any

    def __post_init__(self):
        latitude, longitude, height = self.place
        self.origin = earth_centered(*self.place)
        # Radians of latitude and longitude for a metre along x and y, which are turned 25 degrees from east and north.
        east = (
            earth_centered(latitude, longitude + 1e-3, height) - earth_centered(latitude, longitude - 1e-3, height)
        ) / 2
        north = (
            earth_centered(latitude + 1e-3, longitude, height) - earth_centered(latitude - 1e-3, longitude, height)
        ) / 2
        turn = np.array([[np.cos(0.436), np.sin(0.436)], [-np.sin(0.436), np.cos(0.436)]])
        metres = np.linalg.norm([east, north], axis=1)
        self.radians = (turn * np.radians(1e-3) / metres)[:, ::-1]
        level = turn @ ([east, north] / metres[:, None])
        self.axes = np.vstack([level, np.cross(*level)])
        self.pvp = self.parameters()

    def position(self, points):
        points = np.asarray(points, float)
        if self.planar:
            return self.origin + points @ self.axes
        latitude, longitude = (self.place[:2] + np.degrees(points[..., :2] @ self.radians)).T
        return earth_centered(latitude, longitude, self.place[2] + points[..., 2])

    def format_of(self, name):
        return self.formats.get(name, "I8" if name == "SIGNAL" else "F8")

    def parameters(self):
        types = [(f">{self.format_of(name).lower()}", (3,) * (size > 1)) for name, size in FIELDS.items()]
        offsets = 8 * np.cumsum([0, *FIELDS.values()])
        pvp = np.zeros(self.vectors, dict(names=[*FIELDS], formats=types, offsets=offsets[:-1], itemsize=offsets[-1]))
        random = np.random.default_rng(2)
        along = np.linspace(-0.5, 0.5, self.vectors) * self.track

        def antenna(y):
            return self.origin + np.array([-0.8, 0, 0.6]) * self.range @ self.axes + np.outer(y, self.axes[1])

        flight = 2 * self.range / LIGHT
        pvp["TxTime"] = (along - along[0]) / self.speed
        pvp["RcvTime"] = pvp["TxTime"] + flight
        pvp["TxPos"] = antenna(along)
        pvp["RcvPos"] = self.position(self.receiver) if self.receiver else antenna(along + self.speed * flight)
        pvp["SRPPos"] = self.position(np.outer(along * (self.aperture > 0), [0, 1, 0]))
        step = self.bandwidth / (self.samples - 2 * self.guard)
        pvp["FX1"], pvp["FX2"] = 9.6e9 - (self.bandwidth - step) / 2, 9.6e9 + (self.bandwidth - step) / 2
        pvp["SCSS"] = step * (1 + self.drift / self.samples * random.uniform(-1, 1, self.vectors))
        pvp["SC0"] = pvp["FX1"] + step * (self.drift * random.uniform(-1, 1, self.vectors) - self.guard)
        pvp["AmpSF"] = {"CI2": 1 / 50, "CI4": 1e-4, "CF8": 1}[self.format] * 10 ** (
            self.scales * random.random(self.vectors)
        )
        pvp["SIGNAL"] = 1
        pvp["TOA1"], pvp["TOA2"] = np.divide(self.swath, step)
        pvp["TDTropoSRP"] = self.troposphere
        return pvp

    def dwell_terms(self):
        if self.dwell:
            return self.dwell
        if not self.aperture:
            return {(0, 0): self.track / 2 / self.speed}, {(0, 0): 1.1 * self.track / self.speed}
        seconds = self.aperture / self.speed
        return {(0, 0): self.track / 2 / self.speed, (0, 1): 1 / self.speed}, {
            (0, 0): seconds,
            (1, 0): seconds / self.range,
        }

    def lit(self, pvp, points):
        center, length = (
            sum(c * points[:, 0] ** i * points[:, 1] ** j for (i, j), c in terms.items())
            for terms in self.dwell_terms()
        )
        if self.dwell_array:
            center, length = self.dwell_array(points[:, 0], points[:, 1])
        return abs((pvp["TxTime"] + pvp["RcvTime"])[:, None] / 2 - center) <= length / 2

    def delays(self, pvp, points):
        def legs(to):
            return sum(np.linalg.norm(pvp[end][:, None] - to, axis=-1) for end in ("TxPos", "RcvPos"))

        return (legs(self.position(points)) - legs(pvp["SRPPos"][:, None])) / LIGHT

    def in_band(self, pvp):
        hertz = pvp["SC0"][:, None] + pvp["SCSS"][:, None] * np.arange(self.samples)
        return hertz, (hertz > (pvp["FX1"] - pvp["SCSS"] / 2)[:, None]) & (
            hertz < (pvp["FX2"] + pvp["SCSS"] / 2)[:, None]
        )

    def echoes(self, pvp):
        """A tone over a row is the outer product of a coarse tone and a fine one. Guard samples hold rubbish."""
        points = np.array([target[:3] for target in self.targets], float)
        radians = self.sign * 2 * np.pi * (self.delays(pvp, points) + self.troposphere)
        start = (
            np.exp(1j * radians * pvp["SC0"][:, None]) * [target[3] for target in self.targets] * self.lit(pvp, points)
        )
        step = (radians * pvp["SCSS"][:, None])[:, None]
        coarse = start[:, None] * np.exp(1j * step * np.arange(0, self.samples, 128)[:, None])
        fine = np.exp(1j * step * np.arange(128)[:, None]).transpose(0, 2, 1)
        rows = (coarse.astype("c8") @ fine.astype("c8")).reshape(len(pvp), -1)[:, : self.samples]
        return np.where(self.in_band(pvp)[1], rows, np.complex64(2)) if self.guard or self.drift else rows

    def exact_image(self, points, kept=slice(None), window=np.ones):
        """The definition: every sample of every vector, windowed over the band and over each point's dwell."""
        pvp = self.pvp[kept]
        hertz, inside = self.in_band(pvp)

        def weights(chosen):
            result = np.zeros(len(chosen))
            result[chosen > 0] = window(np.count_nonzero(chosen))
            return result / (result.sum() or 1)

        rows = self.echoes(pvp) * [weights(band) for band in inside]
        waves = np.exp(-self.sign * 2j * np.pi * hertz[:, :, None] * self.delays(pvp, points)[:, None])
        return np.einsum("nk,nkp,pn->p", rows, waves, np.array([weights(lit) for lit in self.lit(pvp, points).T]))

    def scene_xml(self):
        if self.planar:
            surface = tags(Planar=tags(uIAX=xyz(self.axes[0]), uIAY=xyz(self.axes[1])))
        else:
            steps = [tags(Lat=float(north), Lon=float(east)) for north, east in self.radians]
            surface = tags(HAE=tags(uIAXLL=steps[0], uIAYLL=steps[1]))
        grid = tags(
            ImageGrid=tags(IAXExtent=tags(LineSpacing=self.spacing), IAYExtent=tags(SampleSpacing=2 * self.spacing))
        )
        if self.corners:
            around = np.array([[-1, -1], [-1, 1], [1, 1], [1, -1]]) * self.corners
            places = self.place[:2] + np.degrees(around @ self.radians)
            points = "".join(tags(IACP=tags(Lat=float(north), Lon=float(east))) for north, east in places)
            grid += tags(ImageAreaCornerPoints=points)
        return tags(
            IARP=tags(ECF=xyz(self.origin), LLH=tags(**dict(zip(("Lat", "Lon", "HAE"), self.place, strict=True)))),
            ReferenceSurface=surface,
            ImageArea=tags(X1Y1=xyz(-np.array(self.half_sides)), X2Y2=xyz(self.half_sides)),
        ) + (grid if self.spacing else "")

    def xml(self, signal_bytes):
        layout = "".join(
            tags(
                **{
                    name: tags(
                        Offset=self.pvp.dtype.fields[name][1] // 8,
                        Size=size,
                        Format=self.format_of(name) if size == 1 else "X=F8;Y=F8;Z=F8;",
                    )
                }
            )
            for name, size in reversed(FIELDS.items())
        )
        arrays = "".join(
            tags(
                Channel=tags(
                    Identifier=name,
                    NumVectors=self.vectors,
                    NumSamples=self.samples,
                    SignalArrayByteOffset=self.gap + number * (self.gap + signal_bytes),
                    PVPArrayByteOffset=number * self.pvp.nbytes,
                )
            )
            for number, name in enumerate(self.channels)
        )
        parameters = "".join(
            tags(
                Parameters=tags(
                    Identifier=name,
                    Polarization=tags(TxPol=name[0], RcvPol=name[1]),
                    DwellTimes=tags(CODId="c", DwellId="d", DTAId="a", UseDTA="true" if self.dwell_array else "false"),
                )
            )
            for name in self.channels
        )
        arrays += tags(SupportArray=tags(Identifier="a", NumRows=9, NumCols=13, BytesPerElement=8, ArrayByteOffset=0))
        center, length = self.dwell_terms()
        body = tags(
            CollectionID=tags(
                CollectorName=self.collector,
                CoreName="points",
                CollectType="BISTATIC" if self.receiver else "MONOSTATIC",
                RadarMode=tags(ModeType=self.mode),
            ),
            Global=tags(DomainType="FX", SGN=self.declared_sign or f"{self.sign:+}"),
            SceneCoordinates=self.scene_xml(),
            Data=tags(SignalArrayFormat=self.format, NumBytesPVP=self.pvp.itemsize, NumCPHDChannels=len(self.channels))
            + arrays,
            Channel=tags(RefChId=list(self.channels)[-1]) + parameters,
            PVP=layout,
            SupportArray=tags(DwellTimeArray=tags(Identifier="a", X0=-32, Y0=-24, XSS=8, YSS=4)),
            Dwell=tags(
                CODTime=tags(Identifier="c") + polynomial("CODTimePoly", center),
                DwellTime=tags(Identifier="d") + polynomial("DwellTimePoly", length),
            ),
        )
        return f'<CPHD xmlns="http://api.nsgreg.nga.mil/schema/cphd/{self.version}">{body}</CPHD>'

    def stored(self, first, factor, spoil):
        pvp = self.pvp[first : first + 256]
        rows = np.ascontiguousarray(self.echoes(pvp) * (factor / pvp["AmpSF"]).astype("c8")[:, None])
        if self.clutter:
            rows += self.clutter * np.random.default_rng(first).standard_normal(
                (len(rows), 2 * self.samples), "f4"
            ).view("c8")
        spoil(rows)
        parts = rows.view("f4")
        return (parts if self.format == "CF8" else parts.round()).astype(STORED[self.format])

    def write(self, path, edit_xml=str, edit_header=str, edit_pvp=lambda pvp: None, spoil=lambda rows: None):
        signal_bytes = self.vectors * self.samples * 2 * np.dtype(STORED[self.format]).itemsize
        xml = edit_xml(self.xml(signal_bytes))
        xml = xml if isinstance(xml, bytes) else xml.encode()
        pvp = self.pvp.copy()
        edit_pvp(pvp)
        records = pvp.tobytes() * len(self.channels)
        support = b""
        if self.dwell_array:
            support = np.stack(self.dwell_array(*np.mgrid[-32:33:8, -24:25:4]), -1).astype(">f4").tobytes()
        pvp_start = (512 + len(xml) + 2 + 63) // 64 * 64
        signal_start = pvp_start + len(records) + len(support) + self.gap
        blocks = {
            "XML": (len(xml), 512),
            "PVP": (len(records), pvp_start),
            "SIGNAL": (len(self.channels) * (self.gap + signal_bytes), signal_start),
        } | ({"SUPPORT": (len(support), pvp_start + len(records))} if support else {})
        lines = "".join(
            f"{name}_BLOCK_SIZE := {size}\n{name}_BLOCK_BYTE_OFFSET := {start}\n"
            for name, (size, start) in blocks.items()
        )
        header = edit_header(
            f"CPHD/{self.version}\n{lines}CLASSIFICATION := UNCLASSIFIED\nRELEASE_INFO := UNRESTRICTED\n\f\n"
        )
        with open(path, "wb") as file, ThreadPoolExecutor(8) as threads:
            file.write((header.encode().ljust(512, b"\0") + xml + b"\f\n").ljust(pvp_start, b"\0") + records + support)
            for number, factor in enumerate(self.channels.values()):
                file.seek(signal_start + self.gap + number * (self.gap + signal_bytes))
                starts = range(0, self.vectors, 256)
                for rows in threads.map(self.stored, starts, [factor] * len(starts), [spoil] * len(starts)):
                    file.write(rows)
        return self


def stripmap(apertures=10, **others):
    """From an aircraft, with equal targets along the strip."""
    half = 15 * apertures
    targets = tuple((2 * (i % 3), y, 0, 1j) for i, y in enumerate(np.linspace(-half, half, 7).round()))
    usual = dict(
        mode="STRIPMAP",
        range=3000,
        speed=100,
        aperture=30,
        track=2 * half + 20,
        vectors=100 * apertures,
        half_sides=(10, half + 2),
    )
    return Collection(**({"targets": targets} | usual | others))
