"""Whether a messy folder tells the same story as a clean one: python -m benchmarks.messy DATA

Each dated album is dealt to two phones and a camera. The messy folder has the camera on a wrong clock and
with RAW pairs, a messenger's copy of every second photo, duplicates and a screenshot.
"""

import random
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from PIL import Image, ImageOps

from benchmarks.command import photoplay
from benchmarks.service import Api, draft, service, upload
from photoplay.analysis.picture.metadata import read_metadata
from photoplay.connectors.file_kinds import is_clutter
from tests.made import written
from tests.messy import CAMERA, OTHER_PHONE, PHONE, Taken, clean, messy
from tests.standins import running
from tests.standins.dav import PASSWORD, Dav
from training.common import data_argument

WRONG_BY = (timedelta(minutes=-11), timedelta(hours=6, minutes=2), timedelta(days=-3000, hours=5))
Told = tuple[set[str], list[Any]]  # the picks, and the cameras


def by_command(scratch: Path, files: dict[str, bytes]) -> Told:
    story = photoplay(scratch, "story", written(scratch / "photos", files))
    return {Path(pick["path"]).stem for pick in story["photos"]}, story["cameras"]


def by_upload(_scratch: Path, files: dict[str, bytes]) -> Told:
    with service() as api:
        upload(api, files)
        return told(api, files)


def by_webdav(scratch: Path, files: dict[str, bytes]) -> Told:
    (server := Dav(scratch / "dav")).put(files)
    with running(server), service() as api:
        api("POST", "/links", service="webdav", server=server.url, name="ada", password=PASSWORD)
        return told(api, files)


def told(api: Api, files: dict[str, bytes]) -> Told:
    story = draft(api, len({content for name, content in files.items() if not is_clutter(name)}))
    return {Path(api("GET", f"/photos/{pick['id']}")["name"]).stem for pick in story["photos"]}, story[
        "cameras"
    ]


@click.command()
@data_argument
def main(data: Path) -> None:
    for album in ("workshop-new-york", "workshop-paris"):
        files = {file.read_bytes(): file for file in sorted((data / "albums" / album).iterdir())}.values()
        for seed, wrong_by in enumerate(WRONG_BY):
            cameras = random.Random(seed).choices([PHONE, OTHER_PHONE, CAMERA], [2, 1, 2], k=len(files))
            photos = [
                Taken(
                    f"IMG_{n:04}",
                    ImageOps.exif_transpose(image).convert("RGB"),
                    read_metadata(image).time,
                    camera,
                )
                for n, (image, camera) in enumerate(zip(map(Image.open, files), cameras, strict=True))
            ]
            mess = messy(photos, wrong_by)
            with TemporaryDirectory() as name:
                wanted, _ = by_command(Path(name), clean(photos))
            for way in (by_command, by_upload, by_webdav):
                with TemporaryDirectory() as name:
                    got, found = way(Path(name), mess)
                errors = [c["shift"] + wrong_by.total_seconds() * (c["camera"] == CAMERA) for c in found]
                click.echo(
                    f"{album}, wrong by {wrong_by}, {way.__name__}: "
                    f"clocks within {max(map(abs, errors)):.0f} s, "
                    f"{len(wanted & got)} of {len(wanted)} picks the same"
                )


if __name__ == "__main__":
    main()
