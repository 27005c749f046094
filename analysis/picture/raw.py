"""Camera RAW files, through the preview that the camera put in them."""

import io
import re
import struct
from contextlib import suppress
from typing import Any

import rawpy
from PIL import Image
from PIL.ExifTags import IFD, Base

from photoplay.analysis.memory import reserve_for_decode
from photoplay.analysis.picture.footprint import RAW_PIXEL_BYTES

Tags = dict[IFD | None, dict[int, Any]]  # by directory
ORIENTATIONS = {0: 1, 3: 3, 5: 8, 6: 6}  # LibRaw's flip, as EXIF says it
SMALLEST_PREVIEW = 1000  # below this the sensor's data is developed, which takes ten times as long
FULL = 0.97  # a full-size preview lacks the sensor's margin
TIFF_LIKE = {b"II": b"II*\0", b"MM": b"MM\0*"}  # Olympus and Panasonic change only the magic number
CANON_BOXES = {b"CMT1": None, b"CMT2": IFD.Exif, b"CMT4": IFD.GPSInfo}  # in CR3, each is a TIFF of its own
HEAD = 2**19
XMP = re.compile(rb"<x:xmpmeta.*?</x:xmpmeta>", re.DOTALL)


def open_raw(data: bytes, needed: int = 0) -> Image.Image | None:
    """Its `info` has the file's own `tags`, and its sensor's `size`. None if it is not RAW.

    The sensor's data is developed if the preview's longer side falls short of the pixels that are `needed`.
    """
    try:
        raw = rawpy.imread(io.BytesIO(data))
    except rawpy.LibRawFileUnsupportedError, rawpy.LibRawIOError:  # the latter: too short to be one
        return None
    with raw:
        sizes, time = raw.sizes, raw.other.timestamp
        side = max(sizes.width, sizes.height)
        if not (image := _preview(raw, max(min(SMALLEST_PREVIEW, side // 2), min(needed, int(FULL * side))))):
            is_halved = 2 * needed <= side
            reserve_for_decode(
                len(data) + sizes.width * sizes.height * RAW_PIXEL_BYTES // (2 if is_halved else 1)
            )
            image = Image.fromarray(raw.postprocess(half_size=is_halved, use_camera_wb=True, user_flip=0))
    tags = _own_tags(data) or _directories(image.getexif())
    if time:
        tags[IFD.Exif].setdefault(Base.DateTimeOriginal, f"{time:%Y:%m:%d %H:%M:%S}")
    is_turned = (image.width > image.height) != (sizes.width > sizes.height)  # by the camera, already
    tags[None][Base.Orientation] = 1 if is_turned else ORIENTATIONS.get(sizes.flip, 1)
    image.format, size = "RAW", (sizes.height, sizes.width) if is_turned else (sizes.width, sizes.height)
    xmp = XMP.search(data, 0, HEAD)
    image.info.update(tags=tags, size=size, xmp=tags[None].get(Base.XMLPacket) or (xmp and xmp[0]))
    return image


def _preview(raw: rawpy.RawPy, at_least: int) -> Image.Image | None:
    with suppress(rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError):
        data = raw.extract_thumb().data
        image = (
            Image.open(io.BytesIO(data), formats=["JPEG"])
            if isinstance(data, bytes)
            else Image.fromarray(data)
        )
        if max(image.size) >= at_least:
            return image
    return None


def _own_tags(data: bytes) -> Tags | None:
    """Most RAW files are TIFF inside. Of Fujifilm's, the preview has what there is."""
    with suppress(SyntaxError, TypeError, ValueError, struct.error):
        if magic := TIFF_LIKE.get(data[:2]):
            return tags if (tags := _directories(_tiff(magic + data[4:])))[IFD.Exif] else None
        if b"CMT1" in (head := data[:HEAD]):
            return {name: dict(_tiff(head.partition(box)[2])) for box, name in CANON_BOXES.items()}
    return None


def _directories(exif: Image.Exif) -> Tags:
    return {None: dict(exif)} | {name: dict(exif.get_ifd(name)) for name in (IFD.Exif, IFD.GPSInfo)}


def _tiff(data: bytes) -> Image.Exif:
    (exif := Image.Exif()).load(data)
    return exif
