"""From a decoded frame to upright pixels in sRGB."""

from functools import cache

import av
import cv2
import numpy as np
from av.video.reformatter import ColorTrc, VideoReformatter

from photoplay.analysis.arrays import Floats, Pixels

HDR = (ColorTrc.ARIB_STD_B67, ColorTrc.SMPTE2084)
WHITE_NITS = 160  # a little under BT.2408's reference white, since the tone curve dims it
FROM_BT2020 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])
DEEP = 2**16 - 1


def shown_size(frame: av.VideoFrame, stream: av.VideoStream) -> tuple[int, int]:
    """Upright, and in square pixels."""
    width = max(1, round(frame.width * (float(stream.sample_aspect_ratio) or 1)))
    return (frame.height, width) if _turns(frame) % 2 else (width, frame.height)


def picture_of(frame: av.VideoFrame, size: tuple[int, int], converter: VideoReformatter) -> Pixels:
    """At that upright size."""
    width, height = size[:: -1 if _turns(frame) % 2 else 1]
    pixels = converter.reformat(frame, width, height, "rgb24", interpolation="AREA", threads=1).to_ndarray()
    if frame.color_trc in HDR:  # FFmpeg's own tone mapping takes three seconds to set itself up
        to_light, to_code = _curves(frame.color_trc)
        pixels = to_code.take(np.asarray(cv2.transform(cv2.LUT(pixels, to_light), FROM_BT2020), np.uint16))
    return np.ascontiguousarray(np.rot90(pixels, _turns(frame)))


def _turns(frame: av.VideoFrame) -> int:
    return round(frame.rotation / 90) % 4


@cache
def _curves(transfer: int) -> tuple[Pixels, Pixels]:
    """From HDR code to light with its highlights rolled off, and from light to ordinary code."""
    light = _nits(np.linspace(0, 1, 256), transfer) / WHITE_NITS
    to_light = DEEP * light / np.hypot(1, light)
    return to_light.astype(np.uint16), (255 * np.linspace(0, 1, DEEP + 1) ** (1 / 2.4)).round().astype(
        np.uint8
    )


def _nits(code: Floats, transfer: int) -> Floats:
    """ITU-R BT.2100, tables 4 and 5."""
    if transfer == ColorTrc.SMPTE2084:
        power = code ** (1 / 78.84375)
        return 10_000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** 6.277395
    scene = np.where(code <= 0.5, code**2 / 3, (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return np.asarray(1000 * scene**1.2)
