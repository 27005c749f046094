"""The 55 composition features (Obrador 7.1)."""

import math

import numpy as np

from photoplay.analysis.arrays import Floats
from photoplay.analysis.composition.patches import Patches
from photoplay.analysis.composition.templates import template_values


def composition_features(patches: Patches, aspect: float) -> Floats:
    """F1 to F55: simplicity (3), the layout's pleasantness (8), and the templates, summed and averaged (44).

    The thesis measures its absolute distances in pixels. Here their unit is the longer side.
    """
    relevant = patches.is_relevant
    size = np.array([aspect, 1]) / max(aspect, 1)
    centres, radii = (
        patches.centres[relevant] * size,
        np.sqrt(patches.areas[relevant] * size.prod() / math.pi),
    )
    first, second = np.triu_indices(len(centres), k=len(centres) > 1)
    apart = np.linalg.norm(centres[first] - centres[second], axis=1)
    pleasantness = [
        figure(distances) / unit
        for distances in (apart, apart - radii[first] - radii[second])
        for unit in (math.hypot(*size), 1)
        for figure in (np.mean, np.std)
    ]
    balance = template_values(patches.centres[relevant], aspect).sum(axis=0)
    simplicity = [len(relevant), relevant.sum(), patches.is_accent.sum()]
    return np.concatenate([simplicity, pleasantness, balance, balance / len(centres)])
