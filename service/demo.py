"""A small staged event, made of the free photos that scikit-image ships."""

import io
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

from PIL import Image, ImageEnhance, ImageFilter
from PIL.ExifTags import GPS, IFD, Base
from skimage import data

from photoplay.connectors.out_folder import OutFolder

STORY_LENGTH = 6
START = datetime(2024, 5, 18, 9, 30)
CAPE_CANAVERAL: dict[int, object] = {
    GPS.GPSLatitudeRef: "N",
    GPS.GPSLatitude: (28.0, 24.0, 0.0),
    GPS.GPSLongitudeRef: "W",
    GPS.GPSLongitude: (80.0, 36.0, 18.0),
}
SPOILED: dict[str, Callable[[Image.Image], Image.Image]] = {
    "blurred": lambda picture: picture.filter(ImageFilter.GaussianBlur(4)),
    "dark": lambda picture: ImageEnhance.Brightness(picture).enhance(0.25),
    "overexposed": lambda picture: ImageEnhance.Brightness(picture).enhance(2.6),
}


def stage_event(folder: Path) -> list[Path]:
    """Two days of photos, with spoiled retakes and a scanned page."""
    script = [
        (0, "coffee", data.coffee(), ["dark"]),
        (0.3, "cat", data.chelsea(), ["blurred", "overexposed"]),
        (2, "motorcycle", data.stereo_motorcycle()[0], ["blurred"]),
        (3, "page", data.page(), []),
        (24, "astronaut", data.astronaut(), ["blurred", "dark"]),
        (25, "photographer", data.camera(), []),
        (34, "rocket", data.rocket(), ["overexposed"]),
    ]
    out, files = OutFolder(folder), []
    for hours, name, pixels, faults in script:
        good = Image.fromarray(pixels).convert("RGB")
        takes = {f"{name}-{fault}": SPOILED[fault](good) for fault in faults} | {name: good}
        for number, (stem, take) in enumerate(takes.items()):
            exif = Image.Exif()
            time = START + timedelta(hours=hours, seconds=4 * number)
            exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = f"{time:%Y:%m:%d %H:%M:%S}"
            exif.get_ifd(IFD.GPSInfo).update(CAPE_CANAVERAL)
            take.save(buffer := io.BytesIO(), "JPEG", quality=92, exif=exif)
            files.append(out.write(f"{stem}.jpg", buffer.getvalue()))
    return files
