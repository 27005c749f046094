"""One event twice: as a tidy folder, and as people really have it."""

import io
from datetime import datetime, timedelta
from typing import NamedTuple

from PIL import Image, ImageDraw
from PIL.ExifTags import Base
from skimage import data
from sklearn.datasets import load_sample_image

from tests.made import file_bytes, raw_bytes

PHONE, OTHER_PHONE, CAMERA = "Apple iPhone 15", "Google Pixel 8", "Canon EOS 6D"
WRONG_BY = -timedelta(hours=3, minutes=7)


class Taken(NamedTuple):
    name: str
    image: Image.Image
    time: datetime
    camera: str


def outing():
    """The camera shot four of the first phone's scenes too, and one of its own."""
    scenes = {
        "coffee": (data.coffee(), PHONE, True),
        "cat": (data.chelsea(), PHONE, True),
        "temple": (load_sample_image("china.jpg"), CAMERA, False),
        "motorcycle": (data.stereo_motorcycle()[0], PHONE, True),
        "astronaut": (data.astronaut(), OTHER_PHONE, False),
        "flower": (load_sample_image("flower.jpg"), PHONE, True),
        "rocket": (data.rocket(), OTHER_PHONE, False),
    }
    photos = []
    for number, (name, (pixels, camera, twice)) in enumerate(scenes.items()):
        image, time = (
            Image.fromarray(pixels),
            datetime(2024, 5, 18, 9) + timedelta(minutes=21 * number + number**2),
        )
        photos.append(Taken(name, image, time, camera))
        if twice:
            closer = image.crop((image.width // 8, image.height // 8, image.width, image.height))
            photos.append(
                Taken(f"{name}-closer", closer, time + timedelta(seconds=40 * (-1) ** (number // 3)), CAMERA)
            )
    return photos


def clean(photos):
    return {f"{photo.name}.jpg": _jpeg(photo) for photo in photos}


def messy(photos, wrong_by=WRONG_BY):
    files = {
        "@eaDir/x.jpg": b"x",
        "phone/._x.jpg": b"x",
        "phone/Screenshot_20240518-101500.png": screenshot(),
    }
    for number, photo in enumerate(photos):
        if photo.camera == CAMERA:
            photo = photo._replace(time=photo.time + wrong_by)
            files[f"DCIM/100CANON/{photo.name}.JPG"] = _jpeg(photo)
            files[f"DCIM/100CANON/{photo.name}.RAW-02.dng"] = raw_bytes(
                photo.image, _text(photo.time), CAMERA
            )
        else:
            files[f"phone/{photo.name}.jpg"] = _jpeg(photo)
            if number % 4 == 0:
                files[f"phone/backup/{photo.name}.jpg"] = _jpeg(photo)
        if number % 2 == 0:  # sent on the day after
            small = photo.image.resize((photo.image.width * 2 // 3, photo.image.height * 2 // 3))
            name = f"WhatsApp/IMG-{photo.time + timedelta(days=1):%Y%m%d}-WA{number:04}.jpg"
            files[name] = file_bytes(small, quality=70)
    return files


def screenshot():
    screen = Image.new("RGB", (390, 844), "white")
    draw = ImageDraw.Draw(screen)
    draw.rectangle((0, 0, 390, 90), "#075e54")
    draw.text((60, 50), "Family", "white", font_size=22)
    for row in range(10):
        left, top = 12 + 90 * (row % 2), 110 + 68 * row
        draw.rounded_rectangle((left, top, left + 275, top + 52), 10, "#dcf8c6" if row % 2 else "#eee")
        draw.text((left + 10, top + 16), f"See you at the station at {row + 1}", "black", font_size=17)
    screen.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def _jpeg(photo):
    zone = {Base.OffsetTimeOriginal: "+02:00"} if photo.camera == OTHER_PHONE else {}
    return file_bytes(photo.image, _text(photo.time), camera=photo.camera, tags=zone)


def _text(time):
    return f"{time:%Y:%m:%d %H:%M:%S}"
