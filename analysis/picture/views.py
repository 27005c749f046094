"""The scales at which a picture is analysed, all from one decode."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from photoplay.analysis.arrays import Pixels
from photoplay.analysis.picture.decode import decode
from photoplay.analysis.picture.scale import shrink

# A JPEG costs nearly the same to decode at any reduced scale, and faces in a group need the pixels.
DECODED_SIDE = 1000
SMALL_SIDE = 512


@dataclass(frozen=True)
class Views:
    decoded: Pixels  # the longer side is 1 to 2 times DECODED_SIDE, unless the original is smaller
    small: Pixels  # the longer side is at most SMALL_SIDE


def views_of(image: Image.Image) -> Views:
    decoded = np.asarray(decode(image, at_least=DECODED_SIDE))
    return Views(decoded, shrink(decoded, SMALL_SIDE))
