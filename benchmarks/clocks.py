"""Recovering a camera's shift: python -m benchmarks.clocks DATA

Each dated album is dealt to two cameras in several ways, and the second one's clock is set wrong. GPS is
taken away, so that the pictures are the only evidence.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from photoplay.analysis.event import distinct
from photoplay.analysis.origin.clocks import find_shifts
from photoplay.analysis.records import Metadata, Photo
from photoplay.analysis.structure.likeness import embeddings_of
from photoplay.analysis.structure.timeline import timeline_of
from photoplay.service.analysing.batch import analyse_files
from photoplay.service.folders import Folders
from photoplay.service.gathering import gather
from photoplay.service.models import ensure_models
from training.common import data_argument

ERRORS = (7 * 60, -25 * 60, 3600, -6 * 3600 - 200, 366 * 86400, -16 * 365 * 86400 - 5000)
TOLERANCE = 120
DEALS: dict[str, Callable[[np.random.Generator, int], np.ndarray]] = {
    "in turn": lambda random, count: (np.arange(count) + random.integers(2)) % 2 == 0,
    "half, at random": lambda random, count: random.random(count) < 0.5,
    "a quarter": lambda random, count: random.random(count) < 0.25,
    "a tenth": lambda random, count: random.random(count) < 0.1,
    "runs of four": lambda random, count: (np.arange(count) + random.integers(12)) // 4 % 3 == 0,
    "runs of fifteen": lambda random, count: (np.arange(count) + random.integers(30)) // 15 % 2 == 0,
    "one after the other": lambda random, count: np.arange(count) > count * random.uniform(0.3, 0.7),
}


def albums(data: Path) -> dict[str, list[Photo]]:
    found = {}
    with TemporaryDirectory() as home:
        for album in ("workshop-new-york", "workshop-paris"):
            gathered = gather([data / "albums" / album])
            batch = analyse_files(
                gathered.pictures, Path(home), ensure_models(Folders.from_environment().models)
            )
            found[album] = list(timeline_of(distinct(list(batch.photos.values()))))
    memories = [photo for photo in found["workshop-new-york"] if photo.features.kind == "photo"]
    return found | {"workshop-new-york, no whiteboards": memories}


def outcome(photos: Sequence[Photo], is_second: np.ndarray, error: int) -> str:
    pictures = [
        Metadata(photo.time + timedelta(seconds=error), camera="Canon")
        if second
        else Metadata(photo.time, camera="Apple iPhone")
        for photo, second in zip(photos, is_second, strict=True)
    ]
    shifts = find_shifts(pictures, embeddings_of(photos), lambda _: None)
    if not shifts:
        return "left alone"
    return "recovered" if all(abs(shift.seconds + error) <= TOLERANCE for shift in shifts) else "wrong"


@click.command()
@data_argument
def main(data: Path) -> None:
    for album, photos in albums(data).items():
        click.echo(f"{album}: {len(photos)} photos")
        for name, deal in DEALS.items():
            deals = [deal(np.random.default_rng(seed), len(photos)) for seed in range(20)]
            shifted = Counter(outcome(photos, second, error) for second in deals for error in ERRORS)
            changed = sum(outcome(photos, second, 0) != "left alone" for second in deals)
            click.echo(
                f"  {name:21}{dict(sorted(shifted.items()))}; in step, changed {changed} of {len(deals)}"
            )


if __name__ == "__main__":
    main()
