"""What a picture shows, as DINOv2 sees it. One pass feeds likeness, kind, defects and learned appeal."""

from dataclasses import dataclass

import numpy as np

from photoplay.analysis.arrays import Floats, Pixels
from photoplay.analysis.models.network import Network
from photoplay.analysis.picture.scale import resize

SIDE = 168
GRID = 12
WIDTH = 384
TAPPED_LAYERS = (3, 6, 9, 12)


@dataclass(frozen=True)
class Content:
    token: Floats  # the class token: (WIDTH,)
    patches: Floats  # (tapped layer, GRID, GRID, WIDTH), over the whole picture

    @property
    def summary(self) -> Floats:
        """The class token, then the mean patch of each tapped layer: (5 * WIDTH,)."""
        return np.concatenate([self.token, self.patches.mean(axis=(1, 2)).ravel()])


def read_content(network: Network, picture: Pixels) -> Content:
    """The picture is squeezed into a square, not cropped, so that nothing at its edges is missed."""
    tokens = np.stack(network.run(resize(picture, SIDE, SIDE)))
    return Content(tokens[-1, 0], tokens[:, 1:].reshape(-1, GRID, GRID, WIDTH))
