"""Fit Potapova's two committees on planted faults: `python -m training.faults DATA`.

The real shots of `labelled/blur` are left for `benchmarks.labelled`.
"""

from collections.abc import Callable
from pathlib import Path

import click
import cv2
import numpy as np
from sklearn.model_selection import GroupShuffleSplit
from sklearn.tree import DecisionTreeRegressor

from photoplay.analysis.arrays import Floats, Pixels
from photoplay.analysis.salience.faults import Committee, blur_features, exposure_features
from training import spoil
from training.common import data_argument
from training.defects import saved, sound_photos

ROUNDS = 60
MILDEST = 0.25  # the committees exclude a photo, so a fault that is only just visible is none
FAULT_SHARE = 0.25  # of photos (3.2)
COMMITTEES: dict[str, tuple[Callable[[Pixels], Floats], list[spoil.Spoiler]]] = {
    "exposure": (exposure_features, [spoil.dark, spoil.overexposed, spoil.backlit, spoil.flat]),
    "blur": (blur_features, [spoil.blurred, spoil.shaken]),
}


def fit(features: Floats) -> Committee:
    """Gentle AdaBoost, which scikit-learn lacks. Features are [photo, take], and the first take is sound."""
    photos, takes, _ = features.shape
    signs = np.tile([-1] + [1] * (takes - 1), photos)
    weights = np.where(signs > 0, FAULT_SHARE / (takes - 1), 1 - FAULT_SHARE)
    rows, stumps = np.concatenate(features), []
    for _ in range(ROUNDS):
        stump = DecisionTreeRegressor(max_depth=1, random_state=0).fit(rows, signs, weights / weights.mean())
        weights = weights * np.exp(-signs * stump.predict(rows))
        stumps.append((stump.tree_.feature[0], stump.tree_.threshold[0], *stump.tree_.value[1:, 0, 0]))
    return Committee(*map(np.array, zip(*stumps, strict=True)))


@click.command()
@data_argument
def main(data: Path) -> None:
    random, groups = np.random.default_rng(0), []
    rows: dict[str, list[list[Floats]]] = {name: [] for name in COMMITTEES}
    for group, picture in sound_photos(data, random):
        groups.append(group)
        for name, (measure, spoilers) in COMMITTEES.items():
            takes = [picture, *(one(picture, random.uniform(MILDEST, 1), random) for one in spoilers)]
            smalls = (saved(take, random.integers(80, 98)).small for take in takes)
            rows[name].append([measure(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)) for small in smalls])
    seen, unseen = next(GroupShuffleSplit(test_size=0.25, random_state=0).split(groups, groups=groups))
    for name, (_, spoilers) in COMMITTEES.items():
        features = np.array(rows[name])
        sound, *found = (fit(features[seen])(features[unseen]) > 0).mean(axis=0)
        shares = ", ".join(f"{one.__name__} {share:.0%}" for one, share in zip(spoilers, found, strict=True))
        click.echo(f"{name}, on {len(unseen)} unseen photos: finds {shares}; false alarms {sound:.1%}")
        fit(features).save(f"{name}-committee")


if __name__ == "__main__":
    main()
