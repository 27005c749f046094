"""How much memory Pillow's decoders take. The figures are measured peaks, rounded up."""

from PIL import ExifTags, Image

RGB_PIXEL_BYTES = 4
PIXEL_BYTES_BY_FORMAT = {"WEBP": 13, "AVIF": 9, "HEIF": 8}  # these decode into buffers of their own first
PIXEL_BYTES_BY_MODE = {"1": 1, "L": 1, "P": 1}
RAW_PIXEL_BYTES = 18  # of the sensor, while LibRaw develops it
COEFFICIENT_BYTES = 2


def estimate_load_bytes(image: Image.Image) -> int:
    """Return the peak of `image.load()` at the image's current size, without `estimate_coefficient_bytes`."""
    pixel_bytes = PIXEL_BYTES_BY_FORMAT.get(image.format or "") or PIXEL_BYTES_BY_MODE.get(
        image.mode, RGB_PIXEL_BYTES
    )
    if tags := getattr(image, "tag_v2", None):  # a TIFF, which Pillow rotates itself
        is_one_strip = (
            len(tags.get(ExifTags.Base.StripOffsets, ())) == 1 and tags.get(ExifTags.Base.Compression, 1) != 1
        )
        if is_one_strip or tags.get(ExifTags.Base.Orientation, 1) != 1:
            pixel_bytes *= 2
    return image.width * image.height * pixel_bytes


def estimate_coefficient_bytes(image: Image.Image) -> int:
    """Return what a progressive JPEG holds at any scale, and 0 for another image. Call it before `draft`."""
    if not image.info.get("progressive"):
        return 0
    block_counts = [horizontal * vertical for _, horizontal, vertical, _ in getattr(image, "layer", ())]
    return image.width * image.height * COEFFICIENT_BYTES * sum(block_counts) // max([1, *block_counts])
