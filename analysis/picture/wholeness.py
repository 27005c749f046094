"""Telling half-copied files, which several decoders would fill in without a word. Each check raises."""

from PIL import Image

JPEG_END = b"\xff\xd9"
UNWRITTEN = 2048  # more zeros than any padding


def check_boxes(data: bytes) -> None:
    """Those of a HEIC or AVIF file, as far as the one with its pixels."""
    start = 0
    while len(header := data[start : start + 16]) >= 8:
        size = int.from_bytes(header[:4])
        size = int.from_bytes(header[8:]) if size == 1 else size or len(data) - start
        start += size
        if header[4:8] == b"mdat" or size < 8:
            break
    if start > len(data):
        raise ValueError("it ends inside its picture")


def check_written(image: Image.Image, data: bytes) -> None:
    """A copy may reserve the whole file first."""
    if image.format in ("HEIF", "WEBP", "AVIF") and data.endswith(bytes(max(UNWRITTEN, len(data) // 20))):
        raise ValueError("its end was never written")


def with_end_marker(image: Image.Image, data: bytes, scan: int) -> bytes | None:
    """For a JPEG that lacks that and nothing else. `scan` is where its pixels begin."""
    if data.endswith(JPEG_END) or data.find(JPEG_END, scan) >= 0:
        return None
    import simplejpeg

    simplejpeg.decode_jpeg(
        data + JPEG_END, "CMYK" if image.mode == "CMYK" else "GRAY", min_width=1, strict=True
    )
    return data + JPEG_END
