"""Decoding in strips gives the same pixels as decoding whole, and reserves what it needs."""

import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from made import file_bytes
from PIL import Image

from photoplay.analysis.memory import AllowanceExceededError, budget
from photoplay.analysis.picture import decode as decoding
from photoplay.analysis.picture.colour import _display_p3
from photoplay.analysis.picture.decode import UnreadablePicture, decode, exif_tags, open_picture

WIDTH, HEIGHT = 203, 157  # no multiple of a reduction factor or of a strip's height
ORIENTATION = 274


def create_pixels(channel_count, dtype=np.uint8):
    """A noisy gradient, for which a PNG encoder uses several filter types."""
    y, x, channel = np.indices((HEIGHT, WIDTH, channel_count))
    noise = np.random.default_rng(0).random(x.shape) * (y % 7) / 40
    return (((x * y / 9000 + channel / 5 + noise) % 1) * np.iinfo(dtype).max).astype(dtype)


def encode_16_bit_png(channel_count):
    options = [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_PAETH]
    return cv2.imencode(".png", create_pixels(channel_count, np.uint16), options)[1].tobytes()


def decode_bytes(data, at_least=None):
    with open_picture(data) as image:
        return np.asarray(decode(image, at_least))


def use_strips(monkeypatch):
    monkeypatch.setattr(decoding, "MAX_WHOLE_PIXELS", 0)
    monkeypatch.setattr(decoding, "STRIP_PIXELS", WIDTH * 13)


RGB = Image.fromarray(create_pixels(3))
FILES = {
    "rgb.png": file_bytes(RGB, kind="PNG"),
    "rgba.png": file_bytes(create_pixels(4), kind="PNG"),
    "grey-alpha.png": file_bytes(create_pixels(2), kind="PNG"),
    "colour-key.png": file_bytes(RGB, kind="PNG", transparency=RGB.getpixel((0, 0))),
    "palette.png": file_bytes(RGB.quantize(), kind="PNG", transparency=3),
    "p3.png": file_bytes(RGB, kind="PNG", icc_profile=_display_p3()),
    "rgb16.png": encode_16_bit_png(3),
    "rgba16.png": encode_16_bit_png(4),
    "grey16.png": encode_16_bit_png(1),
    "cmyk.jpg": file_bytes(RGB.convert("CMYK")),
    "rgba.webp": file_bytes(create_pixels(4), kind="WEBP"),
    **{f"orientation-{n}.png": file_bytes(RGB, kind="PNG", orientation=n) for n in range(2, 9)},
    **{f"orientation-6.{kind}": file_bytes(RGB, kind=kind, orientation=6) for kind in ("JPEG", "TIFF")},
}


@pytest.mark.parametrize("at_least", [None, 50])
@pytest.mark.parametrize("name", FILES)
def test_strips_give_the_same_pixels(monkeypatch, name, at_least):
    expected = decode_bytes(FILES[name], at_least)
    use_strips(monkeypatch)
    assert np.array_equal(decode_bytes(FILES[name], at_least), expected)


def test_a_truncated_png_is_unreadable_in_strips(monkeypatch):
    use_strips(monkeypatch)
    with pytest.raises(UnreadablePicture, match="truncated"):
        decode_bytes(FILES["rgb.png"][:-3000])


def test_exif_after_the_pixels_is_read_without_decoding_them():
    (exif := Image.Exif())[ORIENTATION] = 6
    payload = exif.tobytes().removeprefix(b"Exif\0\0")
    chunk = struct.pack(">I", len(payload)) + b"eXIf" + payload + zlib.crc32(b"eXIf" + payload).to_bytes(4)
    RGB.save(buffer := io.BytesIO(), "PNG")
    with open_picture(buffer.getvalue()[:-12] + chunk + buffer.getvalue()[-12:]) as image:
        assert exif_tags(image)[ORIENTATION] == 6
        assert image.tile, "the pixels were loaded"
        assert decode(image).size == (HEIGHT, WIDTH)


def get_required_bytes(monkeypatch, data, at_least):
    monkeypatch.setattr(budget, "allowance", 0)
    with pytest.raises(AllowanceExceededError) as raised:
        decode_bytes(data, at_least)
    return raised.value.args[0]


def test_a_100_megapixel_png_needs_little_more_than_its_preview(monkeypatch):
    header = b"IHDR" + struct.pack(">II", 12_000, 8_400) + FILES["rgba.png"][24:29]
    data = FILES["rgba.png"][:12] + header + zlib.crc32(header).to_bytes(4) + FILES["rgba.png"][33:]
    assert get_required_bytes(monkeypatch, data, 1200) < 50 * 10**6
    assert get_required_bytes(monkeypatch, data, None) > 400 * 10**6


def test_a_progressive_jpeg_reserves_its_coefficients_at_any_scale(monkeypatch):
    baseline, progressive = (
        get_required_bytes(monkeypatch, file_bytes(RGB, progressive=flag, subsampling=0), 20)
        for flag in (False, True)
    )
    assert baseline < 2 * WIDTH * HEIGHT < 6 * WIDTH * HEIGHT < progressive
