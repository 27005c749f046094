"""How severe each defect of a picture is. `training/defects.py` fits the models."""

import numpy as np

from photoplay.analysis.appeal.detail import measure_detail
from photoplay.analysis.appeal.factors import chroma_noise
from photoplay.analysis.appeal.tones import blank_shares, flatness, measure_tones
from photoplay.analysis.arrays import Floats, ramp, sigmoid
from photoplay.analysis.models.head import head
from photoplay.analysis.picture.views import DECODED_SIDE, Views
from photoplay.analysis.records import Damage

BLOCKY = 13, 80  # the coarseness of JPEG quality 50, which messengers stay above, and of 10


def measure(views: Views) -> Floats:
    return np.concatenate([measure_tones(views.small), measure_detail(views)]).astype(np.float32)


def find_damage(views: Views, summary: Floats, coarseness: float | None) -> Damage:
    """The content's summary helps to tell a night scene from a dark photo, and fog from blur."""
    evidence = np.concatenate([head("defects-content")(summary), measure(views)])
    blurred, dark, overexposed, grainy = sigmoid(head("defects")(evidence)).tolist()
    # A frame with next to nothing in it is unlike anything the models were fitted on.
    black, white = (ramp(share, 0.9, 1) for share in blank_shares(views.small))
    # In a large, soft picture the models take fine grain for detail. Its colour gives it away.
    if max(views.decoded.shape) >= DECODED_SIDE:
        grainy = min(1, grainy + 0.25 * ramp(chroma_noise(views.decoded), 2.5, 8))
    compressed = float(ramp(np.log(coarseness or 1), *np.log(BLOCKY)))
    return Damage(
        blurred, max(dark, black), max(overexposed, white), grainy, flatness(views.small), compressed
    )
