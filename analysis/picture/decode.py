"""From a file's bytes to upright sRGB pixels."""

import io
import math
import struct
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pillow_heif
from PIL import ExifTags, Image, UnidentifiedImageError

from photoplay.analysis.memory import decode_scope, reserve_for_decode
from photoplay.analysis.picture.colour import profile_of, to_srgb
from photoplay.analysis.picture.footprint import (
    RGB_PIXEL_BYTES,
    estimate_coefficient_bytes,
    estimate_load_bytes,
)
from photoplay.analysis.picture.png import can_stream_png, load_png_metadata, stream_png
from photoplay.analysis.picture.wholeness import check_boxes, check_written, with_end_marker

# Formats are told by content. Naming them keeps files away from Pillow's other decoders, EPS among them.
FORMATS = ("JPEG", "PNG", "HEIF", "WEBP", "AVIF", "TIFF", "GIF", "BMP")
RAW_STARTS = (b"II", b"MM", b"FUJIFILM", b"\0MRM")  # the first two are also those of TIFF
CANON_RAW = b"ftypcrx "
SUBFILE_TYPE, THUMBNAIL = 254, 1
MAX_PIXELS = 300_000_000
MAX_WHOLE_PIXELS = 32_000_000  # a larger image is converted in strips, so that no step copies all of it
STRIP_PIXELS = 1_000_000
WORKING_COPIES = 3  # of a reduced image, which callers crop and convert to arrays
# ImageOps.exif_transpose also rewrites the EXIF, and fails on tags that some cameras write.
UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
SIDEWAYS_TURNS = {UPRIGHT[orientation] for orientation in (5, 6, 7, 8)}
REVERSING_TURNS = {
    UPRIGHT[orientation] for orientation in (3, 4, 6, 7)
}  # the top row ends at the bottom or right

warnings.filterwarnings("ignore", module=r"PIL\.")  # about large pictures and odd EXIF, both ordinary
pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2  # Pillow refuses at twice this


class UnreadablePicture(Exception):
    """The message says why, in the user's words."""


@contextmanager
def open_picture(data: bytes, needed: int = 0) -> Iterator[Image.Image]:
    """Read the header. Whatever goes wrong with the picture inside the block is an `UnreadablePicture`.

    A RAW file gives its preview, unless more pixels than that has are `needed` on the longer side.
    """
    try:
        with decode_scope(), _opened(data, needed) as image:
            vars(image)["file_content"] = data  # not in `info`, which every derived image would keep alive
            yield image
    except UnidentifiedImageError as error:
        reason = "not a picture in a format that Photoplay reads" if data else "the file is empty"
        raise UnreadablePicture(reason) from error
    except Image.DecompressionBombError as error:
        raise UnreadablePicture(f"larger than {MAX_PIXELS // 10**6} megapixels") from error
    except MemoryError:
        raise
    except Exception as error:  # decoders raise all kinds on damaged files
        detail = " ".join(str(error).removeprefix("b'").removesuffix("'").split())  # LibRaw's are bytes
        raise UnreadablePicture(f"damaged or cut short ({detail})") from error


def _opened(data: bytes, needed: int) -> Image.Image:
    """Few files need the other libraries, and so they are imported late."""
    if data.startswith(RAW_STARTS) or data[4:12] == CANON_RAW:
        from photoplay.analysis.picture.raw import open_raw

        if raw := open_raw(data, needed):
            return raw
    if data[4:8] == b"ftyp":
        check_boxes(data)
    image = Image.open(stream := io.BytesIO(data), formats=FORMATS)
    check_written(image, data)
    if image.format == "HEIF":
        from photoplay.analysis.picture.heic import unapplied_orientation

        turn = unapplied_orientation(image, data, exif_tags(image, ExifTags.IFD.Exif))
        image.info["orientation"] = turn
    elif image.format == "PNG":
        load_png_metadata(image, data)
    elif image.format == "TIFF" and (data[8:10] == b"CR" or exif_tags(image).get(SUBFILE_TYPE) == THUMBNAIL):
        raise ValueError("of this RAW file, no more than a thumbnail can be read")
    elif image.format == "JPEG" and (mended := with_end_marker(image, data, stream.tell())):
        return Image.open(io.BytesIO(mended), formats=FORMATS)
    return image


def exif_tags(image: Image.Image, directory: ExifTags.IFD | None = None) -> dict[int, Any]:
    """Empty where the directory is damaged, which must not cost the picture."""
    if image.format == "RAW":
        return dict(image.info["tags"][directory])
    try:
        return dict(image.getexif().get_ifd(directory) if directory else image.getexif())
    except SyntaxError, ValueError, TypeError, OverflowError, struct.error:
        return {}


def upright_size(image: Image.Image) -> tuple[int, int]:
    sideways = _orientation(image) in (5, 6, 7, 8)
    width, height = image.info.get("size", image.size)
    return (height, width) if sideways else (width, height)


def decode(image: Image.Image, at_least: int | None = None) -> Image.Image:
    """Upright RGB in sRGB.

    With `at_least`, the picture is halved for as long as its longer side keeps that many pixels. A JPEG is
    decoded at that scale directly. It blocks until the memory budget allows the decode.
    """
    profile, data = profile_of(image), getattr(image, "file_content", b"")
    fixed_bytes = len(data) + estimate_coefficient_bytes(image)
    if at_least and (factor := _halvings(image, at_least)) > 1:
        image.draft(None, (max(1, image.width // factor), max(1, image.height // factor)))
    turn = UPRIGHT.get(_orientation(image))
    if at_least and image.format == "HEIF" and (factor := _halvings(image, at_least)) > 1:
        # `draft` found no thumbnail that is large enough.
        from photoplay.analysis.picture.heic import reduced_heic

        reserve_for_decode(fixed_bytes + WORKING_COPIES * _count_output_bytes(image, factor))
        image = reduced_heic(data, factor) or image
    factor = _halvings(image, at_least) if at_least else 1
    is_large = image.width * image.height > MAX_WHOLE_PIXELS
    is_streamed = is_large and can_stream_png(image, data)
    is_unchanged = factor == 1 and turn is None and not image.has_transparency_data and _is_srgb(image)
    load_bytes, output_bytes = estimate_load_bytes(image), _count_output_bytes(image, factor)
    if is_streamed:
        peak_bytes = output_bytes + 8 * STRIP_PIXELS * RGB_PIXEL_BYTES
    elif is_unchanged:
        peak_bytes = load_bytes
    elif is_large:
        peak_bytes = load_bytes + output_bytes
    elif image.has_transparency_data or image.mode.startswith(("I", "F")):  # converted at full size
        peak_bytes = load_bytes + WORKING_COPIES * _count_output_bytes(image, 1)
    else:
        peak_bytes = load_bytes + 2 * output_bytes  # transposed, then converted to sRGB
    reserve_for_decode(fixed_bytes + max(peak_bytes, WORKING_COPIES * output_bytes if at_least else 0))

    convert = partial(_convert_pixels, factor=factor, turn=turn, profile=profile)
    strip_height = factor * max(1, STRIP_PIXELS // image.width // factor)
    if is_streamed:
        return _join_strips(map(convert, stream_png(image, data, strip_height)), image.size, factor, turn)
    image.load()
    if is_unchanged or not is_large:
        return convert(image)
    tops = range(0, image.height, strip_height)
    strips = (image.crop((0, top, image.width, min(top + strip_height, image.height))) for top in tops)
    return _join_strips(map(convert, strips), image.size, factor, turn)


def _count_output_bytes(image: Image.Image, factor: int) -> int:
    return image.width * image.height * RGB_PIXEL_BYTES // factor**2


def _convert_pixels(
    image: Image.Image, factor: int, turn: Image.Transpose | None, profile: bytes | None
) -> Image.Image:
    """Return `image` reduced by `factor`, transposed by `turn`, and converted to opaque sRGB."""
    if image.mode != "RGBA":  # that is made opaque once it is small
        image = _opaque(image)
    if factor > 1:
        image = image.reduce(factor)
    image = _opaque(image)
    if turn is not None:
        image = image.transpose(turn)
    if profile and (transform := to_srgb(profile, image.mode)):
        image = transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


def _join_strips(
    strips: Iterable[Image.Image], source_size: tuple[int, int], factor: int, turn: Image.Transpose | None
) -> Image.Image:
    """Assemble the results of `_convert_pixels` for a source's strips, which are in order from its top."""
    width, height = (math.ceil(side / factor) for side in source_size)
    is_sideways, offset = turn in SIDEWAYS_TURNS, 0
    joined = Image.new("RGB", (height, width) if is_sideways else (width, height))
    for strip in strips:
        thickness = strip.width if is_sideways else strip.height
        start = height - offset - thickness if turn in REVERSING_TURNS else offset
        joined.paste(strip, (start, 0) if is_sideways else (0, start))
        offset += thickness
    return joined


def is_as_shown(image: Image.Image) -> bool:
    """Whether the stored pixels are upright sRGB already."""
    return _is_srgb(image) and _orientation(image) not in UPRIGHT


def _is_srgb(image: Image.Image) -> bool:
    profile = profile_of(image)
    return image.mode == "RGB" and not (profile and to_srgb(profile, image.mode))


def _orientation(image: Image.Image) -> Any:
    """Pillow turns a TIFF itself."""
    if image.format == "HEIF":
        return image.info.get("orientation")
    return None if image.format == "TIFF" else exif_tags(image).get(ExifTags.Base.Orientation)


def _halvings(image: Image.Image, at_least: int) -> int:
    return 1 << max(0, (max(image.size) // at_least).bit_length() - 1)


def _opaque(image: Image.Image) -> Image.Image:
    """8-bit grey, RGB or CMYK; what is transparent lies on white."""
    if image.mode == "F":
        return image.point(lambda value: value * 255).convert("L")
    if image.mode.startswith("I"):
        return image.convert("I").point(lambda value: value / 257).convert("L")
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert(
            "RGB"
        )
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")
