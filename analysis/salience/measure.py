"""All that the salient method reads of one picture."""

import cv2

from photoplay.analysis.arrays import Pixels
from photoplay.analysis.records import Salience
from photoplay.analysis.salience.faults import blur_features, committee, exposure_features
from photoplay.analysis.salience.saliency import centre_of, saliency_map, salient_part


def measure_salience(small: Pixels, coarseness: float | None) -> Salience:
    saliency, grey = saliency_map(small), cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
    return Salience(
        index=255 * float(salient_part(saliency).mean()),
        centre=centre_of(saliency),
        exposure=float(committee("exposure-committee")(exposure_features(grey))),
        blur=float(committee("blur-committee")(blur_features(grey))),
        coarseness=coarseness,
    )
