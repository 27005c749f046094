"""Measure whether composition would improve appeal: `python -m training.composition DATA`.

The 55 features go into a support vector machine with a radial kernel, as in Obrador 7.2. Its score is blended
into the present appeal at several weights. Every score is of a photo whose group was not used for fitting.
"""

from pathlib import Path

import click
import numpy as np
from scipy.stats import spearmanr, zscore
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from photoplay.analysis.arrays import Floats
from photoplay.analysis.composition.features import composition_features
from photoplay.analysis.composition.patches import find_patches
from training.appeal import group_of, held_out, rated
from training.common import data_argument, read_views

WEIGHTS = (0.1, 0.2, 0.4)
RESAMPLES = 1000


def compare(truth: Floats, appeal: Floats, score: Floats) -> None:
    alone, before = (spearmanr(values, truth)[0] for values in (score, appeal))
    click.echo(f"  rank correlation of composition alone {alone:.3f}, of appeal {before:.3f}")
    draws = np.random.default_rng(0).integers(len(truth), size=(RESAMPLES, len(truth)))
    for weight in WEIGHTS:
        blend = appeal + weight * score
        gains = [spearmanr(blend[d], truth[d])[0] - spearmanr(appeal[d], truth[d])[0] for d in draws]
        low, middle, high = np.percentile(gains, [2.5, 50, 97.5])
        click.echo(f"  blended at {weight}: {middle:+.3f} (95% interval {low:+.3f} to {high:+.3f})")


@click.command()
@data_argument
def main(data: Path) -> None:
    names, beauty, craft = rated(data)
    appeal = np.array([appeal.overall for appeal in held_out(data, names, beauty, craft)[1]])
    pictures = (read_views(data / "labelled" / name).small for name in names)
    features = np.array([composition_features(find_patches(p), p.shape[1] / p.shape[0]) for p in pictures])
    groups = np.array([group_of(name) for name in names])
    for title, ratings in ("beauty", beauty), ("craft", craft):
        known, score = ~np.isnan(ratings), np.full(len(names), np.nan)
        model = make_pipeline(StandardScaler(), SVR(C=0.5))
        score[known] = cross_val_predict(
            model, features[known], zscore(ratings[known]), groups=groups[known], cv=GroupKFold(10)
        )
        # Across sets, a score would gain merely by telling which set a photo is from.
        for folder in "beauty", "scenes", "faces":
            if (inside := known & np.char.startswith(names, folder)).any():
                click.echo(f"{title} in {folder}:")
                compare(ratings[inside], zscore(appeal[inside]), zscore(score[inside]))


if __name__ == "__main__":
    main()
