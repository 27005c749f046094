"""Estimating from a photo's embedding whether it shows a human, with or without a visible face.

`training/presence.py` fits the weights. They apply to stored embeddings, so they are kept apart from
`models/weights`, where any change makes a library analyse its photos again.
"""

from functools import cache
from pathlib import Path

import numpy as np

from photoplay.analysis.arrays import Floats

WEIGHTS_PATH = Path(__file__).parent / "weights" / "presence.npz"


def estimate_human_presence(embeddings: Floats) -> Floats:
    """Return, for each row of `embeddings`, the log odds that its photo shows a human."""
    coefficients, intercept = load_presence_weights()
    return np.asarray(embeddings @ coefficients + intercept)


@cache
def load_presence_weights() -> tuple[Floats, Floats]:
    """Return the coefficients and the intercept."""
    with np.load(WEIGHTS_PATH) as weights:
        return weights["coefficients"], weights["intercept"]
