"""Copies of a photo that are safe to share: upright, sRGB, and with no metadata but the time."""

import io
import re
from dataclasses import dataclass
from datetime import datetime
from math import inf

from PIL import Image
from PIL.ExifTags import IFD, Base

from photoplay.analysis.arrays import Box
from photoplay.analysis.memory import decode_scope
from photoplay.analysis.picture.crop import WHOLE, cropped
from photoplay.analysis.picture.decode import decode, is_as_shown, open_picture

PAGE_SIDE = 1200  # a preview's longer side is one to two times this
PAGE_QUALITY = 80
POST_QUALITIES = 90, 82, 74
SRGB = 1
START, END, EXIF, SCAN = b"\xff\xd8", b"\xff\xd9", b"\xff\xe1", b"\xff\xda"
NEEDED_TO_DECODE = {b"\xff\xc0", b"\xff\xc4", b"\xff\xdb", b"\xff\xdd", SCAN}  # ITU T.81, table B.1
MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7]")  # neither a stuffed byte nor a restart


@dataclass(frozen=True)
class Rendition:
    full: bytes
    preview: bytes
    thumbnail: Image.Image


@decode_scope()
def render(data: bytes, time: datetime | None) -> Rendition:
    with open_picture(data) as image:
        full = _stripped(image, data, time)
        picture = decode(image, at_least=PAGE_SIDE if full else None)
    preview = _reduced(picture, PAGE_SIDE)
    return Rendition(full or jpeg(picture, 92, time), jpeg(preview, PAGE_QUALITY), _reduced(preview, 400))


@decode_scope()
def preview_of(data: bytes) -> bytes:
    with open_picture(data) as image:
        return jpeg(decode(image, at_least=PAGE_SIDE), PAGE_QUALITY)


@decode_scope()
def fitted(data: bytes, frame: Box, side: int | None, max_bytes: int | None) -> bytes:
    """The part in the frame, within these limits, and without even the time."""
    with open_picture(data) as image:
        fits = frame == WHOLE and max(image.size) <= (side or inf) and len(data) <= (max_bytes or inf)
        if fits and (whole := _stripped(image, data, None)):
            return whole
        picture = cropped(decode(image, at_least=side), frame)
    side = min(side or max(picture.size), max(picture.size))
    while True:
        picture.thumbnail((side, side))
        for quality in POST_QUALITIES:
            if len(encoded := jpeg(picture, quality)) <= (max_bytes or inf) or side < 100:
                return encoded
        side = side * 4 // 5


def _reduced(picture: Image.Image, at_least: int) -> Image.Image:
    return picture.reduce(max(1, max(picture.size) // at_least))


def jpeg(picture: Image.Image, quality: int, time: datetime | None = None) -> bytes:
    # Pillow would carry the original's comment over.
    picture.save(buffer := io.BytesIO(), "JPEG", quality=quality, exif=_exif(time), comment=b"")
    return buffer.getvalue()


def _stripped(image: Image.Image, data: bytes, time: datetime | None) -> bytes | None:
    """A plain JPEG's own pixels, with no loss. Nothing else comes along: no tag, thumbnail or trailing video.

    None for any other picture, which has to be encoded anew.
    """
    if (
        image.format not in ("JPEG", "MPO")
        or not is_as_shown(image)
        or image.info.get("adobe_transform") == 0
    ):
        return None
    exif = _exif(time)
    parts = [START, EXIF, (len(exif) + 2).to_bytes(2), exif] if exif else [START]
    position, marker = len(START), START
    while marker != SCAN:
        marker = data[position : position + 2]
        end = position + 2 + int.from_bytes(data[position + 2 : position + 4])
        if marker in NEEDED_TO_DECODE:
            parts.append(data[position:end])
        elif not (b"\xff\xe0" <= marker <= b"\xff\xef" or marker == b"\xff\xfe"):  # metadata, or a comment
            return None
        position = end
    after = MARKER.search(data, position)
    return b"".join([*parts, data[position : after.end()]]) if after and after[0] == END else None


def _exif(time: datetime | None) -> bytes:
    if not time:
        return b""
    exif = Image.Exif()
    tags = exif.get_ifd(IFD.Exif)
    tags[Base.ColorSpace] = SRGB
    tags[Base.DateTimeOriginal] = f"{time:%Y:%m:%d %H:%M:%S}"
    if time.tzinfo:
        tags[Base.OffsetTimeOriginal] = time.isoformat()[-6:]
    return exif.tobytes()
