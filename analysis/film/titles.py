"""Where a scene's words stand, in pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from photoplay.analysis.arrays import Box, Floats, overlap
from photoplay.analysis.film.script import Scene
from photoplay.analysis.lettering import Fonts, Line

SIZES = {"title": 8.5, "chapter": 7, "photo": 4}  # in hundredths of the frame's shorter side
SHADE = 0.6
WHITE = "#ffffff"


@dataclass(frozen=True)
class Titles:
    lines: list[Line]
    shade: Floats  # one for each row of the frame


def titles_of(scene: Scene, heads: Sequence[Box], size: tuple[int, int], fonts: Fonts) -> Titles:
    """A chapter's are in the middle. Others are at the bottom, or the top if that spares a head."""
    (width, height), unit = size, min(size) / 100
    room, margin = 0.86 * width, 0.07 * height
    words = fonts.paragraph(scene.words, SIZES[scene.kind] * unit, room, 0.24 * height)
    below = fonts.paragraph(scene.subtitle, 4.2 * unit, room, 0.1 * height)
    block, rows = words.height + below.height, np.arange(height)[:, None]

    def covered(top: float) -> float:
        return sum(overlap(head, (0, top / height, 1, block / height))[3] * head[2] for head in heads)

    top = (
        (height - block) / 2 if scene.kind == "chapter" else min(height - margin - block, margin, key=covered)
    )
    beyond = rows - top - block if top == margin else top - rows
    fading = np.clip(1 - beyond / (22 * unit), 0, 1)
    lines = words.at(0, top, width, WHITE, True) + below.at(0, top + words.height, width, WHITE, True)
    return Titles(lines, SHADE * fading**2 * (3 - 2 * fading) * (scene.kind != "chapter"))
