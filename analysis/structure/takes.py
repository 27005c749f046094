"""Which take of a shot is best."""

import math
from collections.abc import Sequence

from photoplay.analysis.faces.appeal import group_appeal
from photoplay.analysis.records import Photo

EQUALLY_SOUND = 0.05
DAMAGE_WEIGHT = 0.5
PIXELS_WEIGHT = 0.04  # for each doubling, so that an original beats its small copy


def best_first(takes: Sequence[Photo]) -> list[Photo]:
    """The user's stars decide first, then defects. Among takes that are as sound, appeal and faces do."""
    if len(takes) == 1:
        return list(takes)
    limit = min(photo.features.damage.worst for photo in takes) + EQUALLY_SOUND

    def rank(photo: Photo) -> tuple[int, float, float, str]:
        features = photo.features
        looks = (features.appeal.overall + group_appeal(features.subjects)) / 2
        size = PIXELS_WEIGHT * math.log2(features.width * features.height)
        damage = features.damage.worst
        return (
            -(photo.metadata.rating or 0),
            max(damage, limit),
            DAMAGE_WEIGHT * damage - looks - size,
            photo.digest,
        )

    return sorted(takes, key=rank)
