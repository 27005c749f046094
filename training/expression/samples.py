"""Faces from the labelled folders."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.cluster import AgglomerativeClustering

from photoplay.analysis.arrays import Indices
from photoplay.analysis.faces.align import Aligner, Chips
from photoplay.analysis.faces.find import Detection, find_faces
from photoplay.analysis.models.network import Network
from training.common import model_files, read_rows, read_views

SAME_PERSON = 0.55


@dataclass(frozen=True)
class Sample:
    file: str  # relative to the `labelled` folder
    number: int  # counted from the largest face in the file
    detection: Detection
    chips: Chips


def read_samples(labelled: Path, folder: str) -> list[Sample]:
    finder, align = Network(model_files().face_finder), Aligner()
    samples = []
    for file in sorted({f"{folder}/{row['file']}" for row in read_rows(labelled / folder / "labels.csv")}):
        picture = read_views(labelled / file).decoded
        faces = sorted(find_faces(finder, picture), key=lambda face: -face.box[2])
        samples += [Sample(file, number, face, align(picture, face)) for number, face in enumerate(faces)]
    return samples


def people(samples: list[Sample]) -> Indices:
    """A number for each face's person, so that nobody is on both sides of a split."""
    encoder = Network(model_files().face_encoder)
    encodings = [encoder.run(sample.chips.fine)[0].ravel() for sample in samples]
    clustering = AgglomerativeClustering(None, linkage="average", distance_threshold=SAME_PERSON)
    return np.asarray(clustering.fit_predict(encodings))
