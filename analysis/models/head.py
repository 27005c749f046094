"""Small fitted models that ship with the package. The scripts in `training/` write them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from photoplay.analysis.arrays import Floats

WEIGHTS = Path(__file__).parent / "weights"


@dataclass(frozen=True)
class Head:
    """Linear layers, as (matrix, bias), with a ReLU between them. One layer is a linear model."""

    layers: tuple[tuple[Floats, Floats], ...]

    def __call__(self, features: Floats) -> Floats:
        for number, (matrix, bias) in enumerate(self.layers):
            features = (np.maximum(features, 0) if number else features) @ matrix + bias
        return features

    def save(self, name: str) -> None:
        arrays = [array.astype(np.float32) for layer in self.layers for array in layer]
        np.savez_compressed(WEIGHTS / f"{name}.npz", *arrays)


@cache
def head(name: str) -> Head:
    with np.load(WEIGHTS / f"{name}.npz") as file:
        arrays = list(file.values())
    return Head(tuple(zip(arrays[::2], arrays[1::2], strict=True)))
