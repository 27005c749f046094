"""Fit the detector of humans without a visible face: `python -m training.presence DATA`.

An image is positive if a face is detected in it or OASIS files it under "Person". The region below its faces
is a further positive, so that the model learns bodies. All other images are negative, which mislabels a few.
"""

from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from photoplay.analysis.arrays import Pixels, unit_length
from photoplay.analysis.faces.find import find_faces
from photoplay.analysis.faces.presence import WEIGHTS_PATH
from photoplay.analysis.models.network import Network
from photoplay.analysis.picture.content import read_content
from training.common import data_argument, model_files, read_rows, read_views

DATASETS = ("beauty", "faces", "quality", "scenes")
MIN_BODY_HEIGHT = 0.35  # as a fraction of the image's height


def generate_examples(data_directory: Path) -> Iterator[tuple[str, Pixels, bool]]:
    """Yield each example's cross-validation group, its image, and whether it shows a human."""
    face_finder = Network(model_files().face_finder)
    for directory in (data_directory / "labelled" / name for name in DATASETS):
        for row in {row["file"]: row for row in read_rows(directory / "labels.csv")}.values():
            image, group = read_views(directory / row["file"]).small, row.get("theme", row["file"])
            faces = find_faces(face_finder, image)
            if "category" in row:
                yield group, image, row["category"] == "Person"
            else:
                yield group, image, bool(faces) or directory.name == "faces"
            if faces and row.get("category", "Person") == "Person":
                body = image[round(max(face.box[1] + face.box[3] for face in faces)) :]
                if len(body) >= MIN_BODY_HEIGHT * len(image):
                    yield group, np.ascontiguousarray(body), True


@click.command()
@data_argument
def main(data: Path) -> None:
    network = Network(model_files().content)
    groups, embeddings, labels = zip(
        *(
            (group, unit_length(read_content(network, image).token), label)
            for group, image, label in generate_examples(data)
        ),
        strict=True,
    )
    model, features = LogisticRegression(alpha=0.1, max_iter=1000), np.array(embeddings)
    scores = cross_val_predict(
        model, features, np.array(labels), groups=groups, cv=GroupKFold(), method="decision_function"
    )
    click.echo(
        f"{len(labels)} examples, {sum(labels)} positive; held-out AUC {roc_auc_score(labels, scores):.3f}"
    )
    model.fit(features, labels)
    np.savez_compressed(
        WEIGHTS_PATH,
        coefficients=model.coef_[0].astype(np.float32),
        intercept=model.intercept_[0].astype(np.float32),
    )


if __name__ == "__main__":
    main()
