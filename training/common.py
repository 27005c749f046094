"""What the fitting scripts share."""

import csv
from pathlib import Path

import click
import numpy as np
from sklearn.pipeline import Pipeline

from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.models.head import Head
from photoplay.analysis.picture.decode import open_picture
from photoplay.analysis.picture.views import Views, views_of
from photoplay.service.folders import Folders

LABELS = Path(__file__).parent / "labels"

data_argument = click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))


def model_files() -> ModelFiles:
    return ModelFiles(Folders.from_environment().models)


def read_rows(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def read_views(file: Path) -> Views:
    with open_picture(file.read_bytes()) as image:
        return views_of(image)


def as_head(pipeline: Pipeline) -> Head:
    """A fitted StandardScaler followed by a linear model or a ReLU network, with the scaling folded in."""
    scaler, model = pipeline[0], pipeline[-1]
    if hasattr(model, "coefs_"):
        layers = list(zip(model.coefs_, model.intercepts_, strict=True))
    else:
        layers = [(np.atleast_2d(model.coef_).T, np.atleast_1d(model.intercept_))]
    matrix = layers[0][0] / scaler.scale_[:, None]
    return Head(((matrix, layers[0][1] - scaler.mean_ @ matrix), *layers[1:]))
