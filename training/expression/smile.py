"""The smile model, fitted on the MPLab GENKI-4K Dataset (UC San Diego)."""

from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from photoplay.analysis.arrays import Floats, Indices
from photoplay.analysis.faces.expression import smile_features
from photoplay.analysis.models.head import Head
from training.common import as_head, read_rows
from training.expression.samples import Sample, people


def fit_smile(labelled: Path, samples: list[Sample]) -> Head:
    labels = {f"smile/{row['file']}": int(row["smile"]) for row in read_rows(labelled / "smile/labels.csv")}
    subjects = [sample for sample in samples if sample.number == 0]
    features = np.array([smile_features(sample.chips) for sample in subjects])
    smiles = np.array([labels[sample.file] for sample in subjects])
    right = 0
    for seen, unseen in GroupKFold(5).split(features, groups=people(subjects)):
        log_odds = _fit(features[seen], smiles[seen])(features[unseen]).mean(axis=(1, 2))
        right += np.sum((log_odds > 0) == smiles[unseen])
    print(f"Smile, unseen people: accuracy {right / len(subjects):.3f} on {len(subjects)} faces")
    return _fit(features, smiles)


def _fit(features: Floats, smiles: Indices) -> Head:
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.003))
    return as_head(model.fit(np.concatenate(list(features)), smiles.repeat(features.shape[1])))
