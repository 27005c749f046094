"""Setting photos in rows of about equal width."""

from collections.abc import Sequence


def rows_of[Item](items: Sequence[Item], aspects: Sequence[float], width: float) -> list[list[Item]]:
    """The items in order, in rows whose aspect ratios add up to about `width`."""
    width = sum(aspects) / max(1, round(sum(aspects) / width + 0.2))
    rows: dict[int, list[Item]] = {}
    before = 0.0
    for item, aspect in zip(items, aspects, strict=True):
        rows.setdefault(int((before + aspect / 2) // width), []).append(item)
        before += aspect
    return list(rows.values())
