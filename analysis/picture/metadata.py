"""When, where and with what a picture was taken, from its EXIF, XMP and IPTC."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from PIL import Image, ImageFile, IptcImagePlugin
from PIL.ExifTags import GPS, IFD, Base

from photoplay.analysis.picture.decode import exif_tags
from photoplay.analysis.picture.times import PLACEHOLDERS, instant, most_telling, offset_between, parse_time
from photoplay.analysis.picture.xmp import Xmp, read_xmp
from photoplay.analysis.records import Metadata, position_of

IPTC_CREATED, IPTC_DIGITISED = ((2, 55), (2, 60)), ((2, 62), (2, 63))  # each a date and a time


def read_metadata(image: Image.Image) -> Metadata:
    """The original time beats the digitised one, then GPS time, then the time of the last edit."""
    tags, gps = exif_tags(image) | exif_tags(image, IFD.Exif), exif_tags(image, IFD.GPSInfo)
    xmp = Xmp({})
    # A parser's error is a cycle with this frame, which keeps the pixels until the collector next runs.
    if packet := _text(image.info.get("xmp")):
        with suppress(ValueError):
            xmp = read_xmp(packet)

    def exif_time(time: Base, offset: Base) -> Metadata | None:
        text = _text(tags.get(time))
        if (plain := parse_time(text)) and plain.time in PLACEHOLDERS:
            return None
        return parse_time(text + _text(tags.get(offset))) or plain

    saved, utc = exif_time(Base.DateTime, Base.OffsetTime), _gps_time(gps) or xmp.gps_time
    times = [
        exif_time(Base.DateTimeOriginal, Base.OffsetTimeOriginal),
        xmp.time("DateTimeOriginal", "DateCreated"),
        _iptc_time(image, *IPTC_CREATED),
        exif_time(Base.DateTimeDigitized, Base.OffsetTimeDigitized),
        xmp.time("CreateDate"),
        _iptc_time(image, *IPTC_DIGITISED),
        utc,
        saved and replace(saved, source="edit"),
    ]
    best = most_telling([time for time in times if time])
    rating = tags.get(Base.Rating)
    return replace(
        best,
        gps=_position(gps) or xmp.position,
        camera=camera_name(*(_text(tags.get(tag)) for tag in (Base.Make, Base.Model, Base.BodySerialNumber))),
        rating=xmp.rating if xmp.rating is not None else rating if rating in range(6) else None,
        offset=offset_between(best, utc) if utc and best.precision == "local" else None,
        subsecond=_text(tags.get(Base.SubsecTimeOriginal)).rstrip("0"),
        saved=saved.time if saved else None,
        is_raw=image.format == "RAW",
    )


def camera_name(make: str, model: str, serial: str = "") -> str | None:
    """Many models repeat their make. The serial number's end tells two of a kind apart."""
    make = "" if make and model.casefold().startswith(make.split()[0].casefold()) else make
    return " ".join(f"{make} {model} {serial[-4:] and f'#{serial[-4:]}'}".split()) if make or model else None


def _text(value: object) -> str:
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value or "")
    return text.partition("\0")[0].strip().encode(errors="replace").decode()


def _iptc_time(image: Image.Image, day: tuple[int, int], time: tuple[int, int]) -> Metadata | None:
    with suppress(LookupError, OSError, SyntaxError, TypeError, ValueError):
        if isinstance(image, ImageFile.ImageFile) and (iptc := IptcImagePlugin.getiptcinfo(image)):
            return parse_time(f"{_text(iptc[day])} {_text(iptc.get(time))}")
    return None


def _gps_time(tags: Mapping[int, Any]) -> Metadata | None:
    with suppress(KeyError, TypeError, ValueError, ZeroDivisionError):
        hours, minutes, seconds = map(float, tags[GPS.GPSTimeStamp])
        if (day := parse_time(f"{_text(tags[GPS.GPSDateStamp])} 00:00Z")) and day.time:
            return instant(day.time.timestamp() + 3600 * hours + 60 * minutes + seconds, "file")
    return None


def _position(tags: Mapping[int, Any]) -> tuple[float, float] | None:
    def degrees(value: GPS, hemisphere: GPS) -> float:
        size: float = sum(float(part) / 60**place for place, part in enumerate(tags[value]))
        return -size if _text(tags.get(hemisphere)).upper() in ("S", "W") else size

    with suppress(KeyError, TypeError, ValueError, ZeroDivisionError):
        return position_of(
            degrees(GPS.GPSLatitude, GPS.GPSLatitudeRef), degrees(GPS.GPSLongitude, GPS.GPSLongitudeRef)
        )
    return None
