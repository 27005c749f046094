"""Drawing why photos scored as they did, and the folder that `inspect --explain` writes."""

import re
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path, PurePath
from typing import Any

from PIL import Image

from photoplay.analysis.explaining.pictures import draw_pictures
from photoplay.analysis.explaining.words import PICTURES, explain
from photoplay.analysis.picture.decode import UnreadablePicture, open_picture
from photoplay.analysis.picture.views import views_of
from photoplay.analysis.records import Features, Photo
from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.connectors.out_folder import OutFolder
from photoplay.connectors.sources import SourceFile
from photoplay.service.analysing.reading import Read
from photoplay.service.analysing.worker import read_exactly
from photoplay.service.culling.standalone import standalone_page
from photoplay.service.errors import Problem
from photoplay.service.export.pictures import jpeg
from photoplay.service.paths import shortener
from photoplay.service.progress import Progress
from photoplay.service.text import printable
from photoplay.service.threads import worked_ahead

QUALITY = 85


def pictures_of(data: bytes, features: Features) -> dict[str, bytes]:
    """From the same decode as the score's."""
    with open_picture(data) as image:
        drawn = draw_pictures(views_of(image), features.faces)
    return {name: jpeg(Image.fromarray(picture), QUALITY) for name, picture in drawn.items()}


def write_explanations(read: Read, folder: Path, progress: Progress) -> tuple[Path, dict[SourceFile, Any]]:
    """The index page, and what `inspect --json` adds to each picture."""
    out, short = (
        OutFolder(folder, spare={f.file for f in read.listed}),
        shortener([f.path for f in read.listed]),
    )
    shown, added = [], {}
    drawn = worked_ahead(lambda item: _drawn(*item), read.photos.items())
    for number, ((file, photo), pictures) in enumerate(zip(read.photos.items(), drawn, strict=True), start=1):
        stem = re.sub(r"[^\w-]+", "-", PurePath(file.name).stem)[:50].strip("-")
        written = {
            name: out.write(f"why-{number}-{stem}-{name}.jpg", data) for name, data in pictures.items()
        }
        why = explain(photo.features)
        added[file] = asdict(why) | {"pictures": {name: str(path) for name, path in written.items()}}
        shown.append((printable(short(file.path)), why, {name: path.name for name, path in written.items()}))
        progress("Drawing the explanations", number, len(read.photos))
    skipped = [(printable(short(file.path)), printable(reason)) for file, reason in read.errors.items()]
    page = standalone_page("why.html", photos=shown, pictures=PICTURES, skipped=skipped)
    return out.write("index.html", page), added


def _drawn(file: SourceFile, photo: Photo) -> Mapping[str, bytes]:
    try:
        return pictures_of(read_exactly(file, photo.digest), photo.features)
    except (UnreadableFile, UnreadablePicture) as error:
        raise Problem(f"Cannot read {file.path}: {error}.") from error
