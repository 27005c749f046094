"""What Photoplay sees in each picture."""

from typing import Any

from photoplay.analysis.arrays import same_place
from photoplay.analysis.event import read_event
from photoplay.analysis.records import Face, Photo
from photoplay.connectors.sources import SourceFile
from photoplay.service.analysing.reading import Read
from photoplay.service.progress import Progress, silent
from photoplay.service.report import rounded


def inspect_pictures(
    read: Read, progress: Progress = silent, composition: bool = False
) -> dict[SourceFile, dict[str, Any]]:
    """The objects of `inspect --json`, one for each picture."""
    photos = read.photos
    ids, people = {}, {}
    shots_before = scenes_before = people_before = 0
    for is_memory in (True, False):  # apart, so that photos get the shots and scenes that a story gives them
        kind = [photo for photo in photos.values() if (photo.features.kind == "photo") == is_memory]
        event = read_event(kind, with_rejected=True)
        for shot in event.shots:
            for take in shot.takes:
                for copy in event.copies[take.digest]:
                    ids[copy.digest] = {
                        "shot": shot.number + shots_before,
                        "scene": shot.scene + scenes_before,
                    }
                    people[copy.digest] = {
                        person + people_before: face for person, face in event.cast[take].items()
                    }
        shots_before = scenes_before = len(event.shots)
        people_before = max((person for cast in event.cast.values() for person in cast), default=0)
    described = {
        file: _describe(photo, ids[photo.digest], people[photo.digest]) for file, photo in photos.items()
    }
    if composition:
        from photoplay.analysis.composition.features import composition_features
        from photoplay.service.keepsakes.originals import Originals

        by_name = {file.path: photo for file, photo in photos.items()}
        originals = Originals(by_name, {file.path: (file.path, file.read) for file in photos})
        views = originals.views(read.models, progress, [file.path for file in described])
        for picture, view in zip(described.values(), views, strict=True):
            features = composition_features(view.patches, picture["width"] / picture["height"])
            picture["composition"] = features.round(4).tolist()
    return {
        file: {"path": file.path} | (described.get(file) or {"error": read.errors[file]})
        for file in read.listed
    }


def _describe(photo: Photo, ids: dict[str, int], people: dict[int, Face]) -> dict[str, Any]:
    features = photo.features
    parts = {name: rounded(value) for name, value in vars(features.appeal).items()}
    return {
        "width": features.width,
        "height": features.height,
        "taken_at": photo.metadata.taken_at,
        "camera": photo.metadata.camera,
        "shift": round(photo.metadata.shift),
        "rating": photo.metadata.rating,
        "caption": photo.metadata.caption,
        "gps": features.metadata.gps,
        "kind": features.kind,
        "appeal": parts.pop("overall"),
        "appeal_parts": parts,
        "defects": features.damage.defects,
        "salience": {
            "index": rounded(features.salience.index),
            "centre": list(map(rounded, features.salience.centre)),
            "faults": {name: rounded(excess) for name, excess in features.salience.faults.items()},
        },
        **ids,
        "faces": [_describe_face(face, photo, _person(face, people)) for face in features.faces],
        "error": None,
    }


def _person(face: Face, people: dict[int, Face]) -> int | None:
    """By its place, since the people were sought in the picture's best copy."""
    return next((person for person, theirs in people.items() if same_place(face.box, theirs.box)), None)


def _describe_face(face: Face, photo: Photo, person: int | None) -> dict[str, Any]:
    x, y, width, height = face.box
    across, down = photo.features.width, photo.features.height
    left, top = round(x * across), round(y * down)
    return {
        "box": [left, top, round((x + width) * across) - left, round((y + height) * down) - top],
        "person": person,
        "smile": rounded(face.smile),
        "eyes_open": rounded(face.eyes_open),
    }
