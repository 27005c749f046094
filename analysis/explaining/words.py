"""The named parts of a photo's score, in plain words. Scores are in points, from 0 to 100."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from photoplay.analysis.appeal.score import THESIS_WEIGHT, TYPICAL_THESIS_SCORE
from photoplay.analysis.arrays import sigmoid
from photoplay.analysis.faces.appeal import face_appeal, group_appeal
from photoplay.analysis.records import Appeal, Damage, Face, Features
from photoplay.analysis.selection.board import FACE_SHARE

PICTURES = {  # each with its title, and how to read it
    "faces": ("Faces", "Yellow bars show the smile, blue ones the open eyes. A face in grey does not count."),
    "regions": ("Regions", "Patches of one colour. Each is scored for sharpness, contrast and colour."),
    "appeal": (
        "Appeal map",
        "Brighter regions score higher. Craft is judged on the red to yellow ones.",
    ),
    "saliency": (
        "Saliency",
        "Where the eye goes first. It guides crops and the salient method, not the appeal.",
    ),
}
FACTORS = {  # what each says below 1, and above
    "exposure": ("their brightness or contrast is off", ""),
    "isolation": ("", "they stand clear of the background"),
    "colourfulness": ("", "the photo is colourful"),
    "colour_contrast": ("", "the colours contrast"),
    "noise": ("there is colour noise", ""),
}
NOTABLE = 0.02  # of a factor's distance from 1


@dataclass(frozen=True)
class Part:
    name: str
    points: int
    words: str


@dataclass(frozen=True)
class Explanation:
    appeal: int
    parts: list[Part]  # their points add up to the appeal
    faces: list[Part]  # of its subjects, from left to right
    notes: list[str]


def explain(features: Features) -> Explanation:
    """The score is a sum of log odds, so each part's points are what it adds to those before it."""
    appeal, subjects = features.appeal, features.subjects
    learned = min(max(appeal.learned, 1e-6), 1 - 1e-6)
    crafted = sigmoid(np.array(math.log(learned / (1 - learned)) + THESIS_WEIGHT * (appeal.thesis - 0.5)))
    first, second, last = map(_points, (learned, float(crafted), appeal.overall))
    parts = [
        Part("First impression", first, _impression(learned)),
        Part("Craft", second - first, _craft(appeal)),
        Part("Defects", last - second, _defects(features.damage, last - second)),
    ]
    faces = [
        Part(f"Face {number}", _points(face_appeal(face)), _face(face))
        for face, number in numbered_faces(subjects).items()
    ]
    return Explanation(last, parts, faces, _notes(features))


def numbered_faces(faces: Sequence[Face]) -> dict[Face, int]:
    subjects = sorted((face for face in faces if face.prominent), key=lambda face: face.box[0])
    return {face: number for number, face in enumerate(subjects, start=1)}


def _points(score: float) -> int:
    return round(100 * score)


def _graded(value: float, low: float, high: float, words: tuple[str, str, str]) -> str:
    return words[(value >= low) + (value >= high)]


def _impression(learned: float) -> str:
    rank = _graded(learned, 0.4, 0.6, ("low", "in the middle", "high"))
    return f"A model that has learned from rated photos puts it {rank}. It mostly follows the subject."


def _craft(appeal: Appeal) -> str:
    detail = _graded(appeal.detail / TYPICAL_THESIS_SCORE, 0.5, 1, ("little", "fair", "strong"))
    clauses = [f"Its best regions have {detail} detail"]
    for name, (lower, higher) in FACTORS.items():
        if abs((factor := getattr(appeal, name)) - 1) >= NOTABLE:
            clauses.append(f"{higher if factor > 1 else lower} (×{factor:.2f})")
    return "; ".join(clauses) + "."


def _defects(damage: Damage, points: int) -> str:
    severities = ", ".join(f"{name} {severity:.0%}" for name, severity in vars(damage).items())
    if damage.defects:
        return f"It is {' and '.join(damage.defects)}. Signs: {severities}."
    usual = "cleaner than" if points > 0 else "less clean than" if points < 0 else "as clean as"
    return f"None; it is {usual} most. Signs, which make a defect from {Damage.NAMED:.0%}: {severities}."


def _face(face: Face) -> str:
    smile = _graded(face.smile, 0.3, 0.7, ("No smile", "A slight smile", "Smiling"))
    eyes = _graded(face.eyes_open, 0.2, 0.7, ("closed", "perhaps closed", "open"))
    clauses = [
        f"{smile} ({face.smile:.0%}), eyes {eyes} ({face.eyes_open:.0%} open)",
        "soft" * (face.sharpness < 0.35),
        "badly lit" * (face.exposure < 0.9),
        "turned away" * (face.frontal < 0.6),
    ]
    return ", ".join(filter(None, clauses)) + "."


def _notes(features: Features) -> list[str]:
    notes = []
    if subjects := features.subjects:
        together = (
            "The faces score {} together, and the worst weighs most" if subjects[1:] else "The face scores {}"
        )
        notes.append(
            f"{together.format(_points(group_appeal(subjects)))}. In a story that counts for "
            f"{FACE_SHARE:.0%}, and the appeal for {1 - FACE_SHARE:.0%}."
        )
    if features.kind != "photo":
        notes.append(f"It looks like a {features.kind}, which stories leave out unless you ask for it.")
    if faults := [name for name, excess in features.salience.faults.items() if excess > 0]:
        notes.append(f"The salient method, which has its own tests, faults its {' and '.join(faults)}.")
    return notes
