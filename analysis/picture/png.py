"""Reading a large PNG without holding all of its pixels, which Pillow cannot do."""

import io
import zlib
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from PIL import Image

SIGNATURE_BYTES, HEADER_END = 8, 33
METADATA_CHUNKS = (b"eXIf", b"iTXt", b"tEXt", b"zTXt")
EMPTY_IDAT = b"\0\0\0\0IDAT" + zlib.crc32(b"IDAT").to_bytes(4)
INPUT_BYTES = 2**14  # inflates to at most 17 MB
# By bit depth and colour type: Pillow's raw mode, and bytes per pixel. The others decode to less.
LAYOUTS = {
    (8, 2): ("RGB", 3),
    (8, 4): ("LA", 2),
    (8, 6): ("RGBA", 4),
    (16, 2): ("RGB;16B", 6),
    (16, 6): ("RGBA;16B", 8),
}


def load_png_metadata(image: Image.Image, data: bytes) -> None:
    """Fill `image.info` from all chunks. Pillow would decode the pixels to reach those that follow them."""
    chunks = (chunk for chunk_type, chunk in _iterate_chunks(data) if chunk_type in METADATA_CHUNKS)
    with suppress(OSError, ValueError):  # damaged metadata must not cost the image
        metadata_only = b"".join([data[:HEADER_END], *chunks, EMPTY_IDAT])
        image.info.update(Image.open(io.BytesIO(metadata_only), formats=["PNG"]).info)
    image.info.setdefault("exif", None)  # `getexif` decodes unless the key exists


def can_stream_png(image: Image.Image, data: bytes) -> bool:
    is_sequential = not image.info.get("interlace") and not getattr(image, "is_animated", False)
    return (
        image.format == "PNG" and is_sequential and data[12:16] == b"IHDR" and (data[24], data[25]) in LAYOUTS
    )


def stream_png(image: Image.Image, data: bytes, strip_height: int) -> Iterator[Image.Image]:
    """Yield strips of `strip_height` rows. Raises `ValueError` or `zlib.error` for damaged data."""
    raw_mode, pixel_bytes = LAYOUTS[data[24], data[25]]
    row_bytes = 1 + image.width * pixel_bytes  # each row starts with its filter type
    pieces, pending, previous_row = _inflate_rows(data), bytearray(), bytes(row_bytes)
    for top in range(0, image.height, strip_height):
        row_count = min(strip_height, image.height - top)
        while len(pending) < row_count * row_bytes:
            if (piece := next(pieces, None)) is None:
                raise ValueError("image file is truncated")
            pending += piece
        # Filters refer to the row above, so each strip starts with that row, unfiltered.
        stored = zlib.compress(previous_row + pending[: row_count * row_bytes], 0)
        del pending[: row_count * row_bytes]
        strip = Image.frombytes(image.mode, (image.width, row_count + 1), stored, "zip", raw_mode)
        # Pillow drops the low byte of a 16-bit sample, on which no filter of a high byte depends.
        samples = np.asarray(strip.crop((0, row_count, image.width, row_count + 1)))
        previous_row = b"\0" + samples.repeat(data[24] // 8).tobytes()
        if "transparency" in image.info:
            strip.info["transparency"] = image.info["transparency"]
        yield strip.crop((0, 1, image.width, row_count + 1))


def _iterate_chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Yield each chunk's type, and the chunk with its length, type and CRC."""
    start, view = SIGNATURE_BYTES, memoryview(data)
    while (chunk_type := data[start + 4 : start + 8]).isalpha() and chunk_type != b"IEND":
        end = start + 12 + int.from_bytes(data[start : start + 4])
        yield chunk_type, view[start:end]
        start = end


def _inflate_rows(data: bytes) -> Iterator[bytes]:
    inflater = zlib.decompressobj()
    for chunk_type, chunk in _iterate_chunks(data):
        if chunk_type == b"IDAT":
            payload = chunk[8 : 8 + int.from_bytes(chunk[:4])]
            for start in range(0, len(payload), INPUT_BYTES):
                yield inflater.decompress(payload[start : start + INPUT_BYTES])
