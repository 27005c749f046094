import io
from datetime import datetime

import numpy as np
import pytest
import skimage.data
from made import file_bytes
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from photoplay.service.export.pictures import render

HOME = {GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: (48.0, 51.0, 0.0)}


def pixels(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"), int)


def test_a_plain_jpeg_is_copied_without_loss():
    original = file_bytes(skimage.data.coffee(), restart_marker_rows=1, quality=60)
    assert np.array_equal(pixels(render(original, None).full), pixels(original))


@pytest.mark.parametrize(
    "options", [{}, {"progressive": True}, {"keep_rgb": True}, {"orientation": 3}, {"kind": "WEBP"}]
)
def test_a_copy_holds_only_the_picture_and_its_time(options):
    secrets = {"gps": HOME, "tags": {Base.UserComment: b"SECRET"}, "xmp": b"SECRET", "comment": "SECRET"}
    original = file_bytes(skimage.data.coffee(), **secrets, **options) + b"SECRET video \xff\xd9"
    copy = render(original, datetime(2024, 5, 18, 9)).full
    exif = Image.open(io.BytesIO(copy)).getexif()
    assert b"SECRET" not in copy
    assert not exif.get_ifd(IFD.GPSInfo)
    assert exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] == "2024:05:18 09:00:00"
    upright = np.rot90(skimage.data.coffee(), 2 * ("orientation" in options))
    assert np.abs(pixels(copy) - upright).mean() < 5
