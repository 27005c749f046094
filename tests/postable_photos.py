"""Synthetic photos with stored originals, which can be posted without running the analysis."""

import io
from dataclasses import replace

from made import THUMBNAIL, file_bytes
from PIL import Image

from photoplay.service.analysing.worker import digest_of

SHADE_STEP = 5


def stock_postable(user, photos, first_index=0):
    """Return the album id and the photo ids. Each original is a flat red that encodes its index."""
    originals = [
        file_bytes(Image.new("RGB", (160, 120), (SHADE_STEP * index, 0, 0)), kind="PNG")
        for index in range(first_index, first_index + len(photos))
    ]
    photos = [replace(photo, digest=digest_of(data)) for photo, data in zip(photos, originals, strict=True)]
    album_id, photo_ids = user.stock(photos, thumbnail=THUMBNAIL)
    for photo_id, data in zip(photo_ids, originals, strict=True):
        (path := user.library.pictures.original(photo_id)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return album_id, photo_ids


def create_story(user, photos, first_index=0):
    """Return a story of all of `photos`, and their ids."""
    album_id, photo_ids = stock_postable(user, photos, first_index)
    return user("POST /stories", album=album_id), photo_ids


def decode_index(jpeg):
    """Return the index that `stock_postable` encoded in the original of `jpeg`."""
    image = Image.open(io.BytesIO(jpeg))
    return round(image.getpixel((0, image.height - 1))[0] / SHADE_STEP)


def get_latest_post(user, story):
    return user.items(f"/stories/{story['id']}/posts")[0]
