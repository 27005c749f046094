"""Colour profiles."""

import io
import struct
from functools import cache, lru_cache

from PIL import Image, ImageCms

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
P3_PRIMARIES = 12  # in ITU-T H.273
P3_COLOURANTS = {
    b"rXYZ": (0.5151, 0.2412, -0.0011),
    b"gXYZ": (0.292, 0.6922, 0.0419),
    b"bXYZ": (0.1571, 0.0666, 0.7841),
}


def profile_of(image: Image.Image) -> bytes | None:
    """A HEIC file may name Display P3 by a number, with no profile."""
    is_p3 = (image.info.get("nclx_profile") or {}).get("color_primaries") == P3_PRIMARIES
    return image.info.get("icc_profile") or (_display_p3() if is_p3 else None)


@lru_cache(maxsize=16)
def to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for sRGB itself, and for a damaged or unfitting profile, which browsers ignore too."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if ImageCms.getProfileDescription(source).startswith(("sRGB IEC61966", "sRGB built-in")):
            return None
        return ImageCms.buildTransform(source, SRGB, mode, "RGB")
    except OSError, ImageCms.PyCMSError:
        return None


@cache
def _display_p3() -> bytes:
    """It is sRGB with other primaries."""
    profile = bytearray(SRGB.tobytes().replace("sRGB".encode("utf-16-be"), "P3  ".encode("utf-16-be")))
    for tag, colourant in P3_COLOURANTS.items():
        [start] = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, start + 8, *(round(value * 2**16) for value in colourant))
    return bytes(profile)
