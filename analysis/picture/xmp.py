"""XMP, inside a picture or beside it."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC
from typing import NamedTuple

from defusedxml import ElementTree

from photoplay.analysis.picture.times import parse_time
from photoplay.analysis.records import REJECTED, Metadata, position_of

COORDINATE = re.compile(r"([\d.]+),([\d.]+)(?:,([\d.]+))?([NSEW])", re.ASCII)
DIGIKAM_REJECTED = "1"
MARKS = ("Rating", "PickLabel", "pick", "good")  # the properties in which programs keep stars and flags
WROTE, WAS = "CullWrote", "CullRatingBefore"  # Photoplay's record of its own marks
IN_PER_CENT = "{http://ns.microsoft.com/photo/1.0"  # it has a Rating too


class Xmp(NamedTuple):
    """Its simple properties, by local name."""

    values: dict[str, str]

    def time(self, *names: str) -> Metadata | None:
        return next(filter(None, (parse_time(self.values.get(name, "")) for name in names)), None)

    @property
    def gps_time(self) -> Metadata | None:
        found = self.time("GPSTimeStamp", "GPSDateTime")
        if not found or not found.time or found.precision == "day":
            return None
        return replace(found, time=found.time.replace(tzinfo=found.time.tzinfo or UTC), precision="utc")

    @property
    def marks(self) -> dict[str, str]:
        return {name: self.values[name].lower() for name in MARKS if self.values.get(name)}

    @property
    def written(self) -> dict[str, str]:
        """The marks as Photoplay wrote them. Each is the user's once it says anything else."""
        return dict(re.findall(r"(\w+)=(\S+)", self.values.get(WROTE, "")))

    @property
    def rating(self) -> int | None:
        """The user's. Adobe's programs reject with a rating of -1 or a flag, and digiKam with a label."""
        values = {"Rating": self.values.get(WAS, "")} | dict(self.marks.items() - self.written.items())
        if values.get("PickLabel") == DIGIKAM_REJECTED or values.get("pick") == "-1":
            return REJECTED
        with suppress(OverflowError, ValueError):
            return max(REJECTED, min(5, round(float(values["Rating"]))))
        return None

    @property
    def position(self) -> tuple[float, float] | None:
        found = [COORDINATE.fullmatch(self.values.get(name, "")) for name in ("GPSLatitude", "GPSLongitude")]
        with suppress(ValueError):
            return position_of(
                *(
                    (-1 if match[4] in "SW" else 1) * sum(float(match[n + 1] or 0) / 60**n for n in range(3))
                    if match
                    else None
                    for match in found
                )
            )
        return None


def read_xmp(packet: bytes | str) -> Xmp:
    """A property may be an attribute or an element. Raises `ValueError`."""
    values: dict[str, str] = {}
    try:
        for element in ElementTree.fromstring(packet.lstrip()).iter():
            for name, value in (*element.attrib.items(), (element.tag, element.text or "")):
                if not (name.startswith(IN_PER_CENT) and name.endswith("}Rating")):
                    values.setdefault(name.rpartition("}")[2], value.strip())
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"it is not XML ({error})") from error
    return Xmp(values)
