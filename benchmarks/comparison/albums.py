"""Albums of which the truth is known: from their labels, their EXIF, and what is planted in them."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from natsort import natsorted
from numpy.random import Generator
from PIL import Image, ImageOps
from PIL.ExifTags import IFD, Base

from benchmarks.faults import FAULTS, reframed, save
from training.common import read_rows

LABELS = Path(__file__).with_name("labels")
EXIF_TIME = "%Y:%m:%d %H:%M:%S"
SPOILED, RETAKEN = 0.2, 0.2  # shares of the photos. Half of the retakes are spoiled too.
KEY_PEOPLE, STRANGERS, IN_ALBUM, IN_CONTEXT = 3, 5, 2, 3
DOCUMENTS = 4
TRIP_SCENES = 25


@dataclass(frozen=True)
class Known:
    """A picture. What is not known of it is None."""

    file: Path
    take: str
    time: datetime | None = None
    scene: str | None = None
    is_document: bool = False
    has_people: bool | None = None
    is_unacceptable: bool = False
    person: str | None = None
    fault: str | None = None  # this and the next are done to the file as the album is written
    is_retake: bool = False


@dataclass(frozen=True)
class Album:
    name: str
    pictures: list[Known]
    context: Sequence[Known] = ()


def read_album(folder: Path) -> Album:
    """Its labels are its own `labels.csv`, or those that are kept here under its name."""
    sheets = [sheet for sheet in (folder / "labels.csv", LABELS / f"{folder.name}.csv") if sheet.exists()]
    labels = {row["file"]: row for sheet in sheets[:1] for row in read_rows(sheet)}
    pictures = []
    for file in natsorted(file for file in folder.rglob("*") if file.suffix.lower() in (".jpg", ".jpeg")):
        stamp = Image.open(file).getexif().get_ifd(IFD.Exif).get(Base.DateTimeOriginal)
        known = Known(file, file.name, stamp and datetime.strptime(stamp, EXIF_TIME))
        if row := labels.get(file.name):
            known = replace(
                known,
                take=row["take"] or file.name,
                scene=row["scene"] or None,
                is_document=row["kind"] != "photo",
                has_people=row["people"] == "1",
                is_unacceptable=bool(row["unacceptable"]),
            )
        pictures.append(known)
    return Album(folder.name, pictures)


def trip(data: Path, random: Generator) -> Album:
    """Some scenes of the Holidays set, whose groups its authors labelled."""
    scenes = _grouped(data / "labelled/scenes", "group")
    chosen = sorted(random.choice(list(scenes), TRIP_SCENES, replace=False))
    return Album("holidays", [Known(file, file.name, scene=name) for name in chosen for file in scenes[name]])


def planted(album: Album, data: Path, random: Generator) -> Album:
    """With faults, retakes, whiteboards, and portraits of known people, some of whom are in the context."""
    pictures = []
    for known in album.pictures:
        chance, fault = random.random() + known.is_document, str(random.choice(list(FAULTS)))
        pictures.append(replace(known, fault=fault) if chance < SPOILED else known)
        if SPOILED <= chance < SPOILED + RETAKEN:
            retake = replace(known, is_retake=True, fault=fault if random.random() < 0.5 else None)
            pictures.append(replace(retake, time=known.time and known.time + timedelta(seconds=4)))

    portraits = _grouped(data / "labelled/identity", "identity")
    often = [name for name, files in portraits.items() if len(files) >= IN_ALBUM + IN_CONTEXT]
    guests, context = [], []
    for number, name in enumerate(random.choice(often, KEY_PEOPLE + STRANGERS, replace=False).tolist()):
        own = [Known(file, file.name, None, name, has_people=True, person=name) for file in portraits[name]]
        guests += own[: IN_ALBUM if number < KEY_PEOPLE else 1]
        context += own[-IN_CONTEXT:] * (number < KEY_PEOPLE)
    things = sorted(data.glob("labelled/blur/images/300px*_S.jpg"))
    context += [Known(file, file.name, has_people=False) for file in things]
    if not any(known.is_document for known in pictures):
        boards = [one for one in read_album(data / "albums/workshop-new-york").pictures if one.is_document]
        guests += random.choice(boards, DOCUMENTS, replace=False).tolist()
    for guest in guests:
        index = random.choice([i for i, known in enumerate(pictures) if not known.is_document])
        time = pictures[index].time
        pictures.insert(index + 1, replace(guest, time=time and time + timedelta(seconds=40)))
    return Album(album.name, pictures, context)


def written(pictures: Sequence[Known], folder: Path, random: Generator) -> list[Known]:
    """Under names that tell nothing but their order."""
    folder.mkdir(parents=True)
    copies = [replace(known, file=folder / f"{number:04}.jpg") for number, known in enumerate(pictures)]
    for known, copy in zip(pictures, copies, strict=True):
        picture = ImageOps.exif_transpose(Image.open(known.file))
        tags = (exif := picture.getexif()).get_ifd(IFD.Exif)
        stamp = known.time and known.time.strftime(EXIF_TIME)
        if not (known.fault or known.is_retake) and stamp == tags.get(Base.DateTimeOriginal):
            shutil.copyfile(known.file, copy.file)
            continue
        tags[Base.DateTimeOriginal] = stamp
        picture = picture.convert("RGB")
        picture = reframed(picture, 1) if known.is_retake else picture
        save(
            FAULTS[known.fault](picture, random) if known.fault else picture,
            copy.file,
            exif if stamp else b"",
        )
    return copies


def _grouped(folder: Path, column: str) -> dict[str, list[Path]]:
    groups = defaultdict(list)
    for row in read_rows(folder / "labels.csv"):
        groups[row[column]].append(folder / row["file"])
    return groups
