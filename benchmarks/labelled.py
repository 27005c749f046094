"""Quality on public labelled sets: python -m benchmarks.labelled DATA

Smile, appeal and defects were fitted on these sets, so their held-out figures come from `training/`.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np

from benchmarks.command import inspect
from training.common import data_argument, read_rows

Rows = list[tuple[dict[str, str], dict[str, Any]]]  # each label with what `inspect` said of its file


def faces(rows: Rows) -> str:
    """FDDB. Its boxes are taller than a detector's, so two overlaps are given."""
    truth, found = defaultdict(list), {}
    for label, picture in rows:
        truth[label["file"]].append([float(label[key]) for key in "xywh"])
        found[label["file"]] = [face["box"] for face in picture["faces"]]
    figures = []
    for least in (0.4, 0.5):
        hits = sum(_matches(truth[file], found[file], least) for file in truth)
        precision = hits / sum(map(len, found.values()))
        figures.append(f"recall {hits / len(rows):.3f} at precision {precision:.3f} (IoU {least})")
    return "; ".join(figures)


def identity(rows: Rows) -> str:
    """LFW. The label is for the central face."""
    people = [_central(picture).get("person") or label["file"] for label, picture in rows]
    return f"B-cubed F {b_cubed([label['identity'] for label, _ in rows], people):.3f}"


def smile(rows: Rows) -> str:
    right = [(_central(picture).get("smile", 0) >= 0.5) == (label["smile"] == "1") for label, picture in rows]
    return f"accuracy {np.mean(right):.3f} (on the photos it was fitted on)"


def eyes(rows: Rows) -> str:
    closed = defaultdict(list)
    for label, picture in rows:
        condition = label["condition"] if label["condition"] in ("sleepy", "wink") else "open"
        closed[condition].append(_central(picture).get("eyes_open", 1) < 0.5)
    return "called closed: " + ", ".join(
        f"{sum(calls)} of {len(calls)} {name}" for name, calls in closed.items()
    )


def scenes(rows: Rows) -> str:
    score = b_cubed([label["group"] for label, _ in rows], [picture["scene"] for _, picture in rows])
    lost = sum(picture["kind"] != "photo" for _, picture in rows)
    return f"B-cubed F {score:.3f}; {lost} of {len(rows)} taken for documents"


def blur(rows: Rows) -> str:
    """Kwentar's real shots. The sharp one should lead those of its scene and size."""
    takes = defaultdict(list)
    for label, picture in rows:
        takes[label["variant"], label["scene"]].append(picture | {"is_sharp": label["label"] == "sharp"})
    first = [
        sum(max(scene, key=rank)["is_sharp"] for scene in takes.values())
        for rank in (lambda one: one["appeal"], lambda one: -one["salience"]["faults"]["blur"])
    ]
    figures = []
    for is_sharp in (False, True):
        some = [one for scene in takes.values() for one in scene if one["is_sharp"] == is_sharp]
        named = sum("blurred" in one["defects"] for one in some)
        found = sum(one["salience"]["faults"]["blur"] > 0 for one in some)
        figures.append(f"{named} and {found} of {len(some)} {'sharp' if is_sharp else 'blurred'} ones")
    return (
        f"by appeal and by Potapova's committee, the sharp one is first in {first[0]} and {first[1]} "
        f"of {len(takes)} scenes; called blurred: {', '.join(figures)}"
    )


def b_cubed(truth: Sequence[object], guess: Sequence[object]) -> float:
    same, together = (np.equal.outer(*[np.array(labels, str)] * 2) for labels in (truth, guess))
    both = (same & together).sum(axis=1)
    precision, recall = (both / together.sum(axis=1)).mean(), (both / same.sum(axis=1)).mean()
    return float(2 * precision * recall / (precision + recall))


def _central(picture: dict[str, Any]) -> dict[str, Any]:
    def offset(face: dict[str, Any]) -> float:
        x, y, width, height = face["box"]
        return float(abs(2 * x + width - picture["width"]) + abs(2 * y + height - picture["height"]))

    return min(picture["faces"], key=offset, default={})


def _matches(truth: list[list[float]], found: list[list[float]], least: float) -> int:
    left = list(truth)
    for box in found:
        if left and _overlap(best := max(left, key=lambda other: _overlap(other, box)), box) >= least:
            left.remove(best)
    return len(truth) - len(left)


def _overlap(a: list[float], b: list[float]) -> float:
    width, height = (max(0, min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i])) for i in (0, 1))
    return width * height / (a[2] * a[3] + b[2] * b[3] - width * height)


@click.command()
@data_argument
def main(data: Path) -> None:
    with TemporaryDirectory() as home:
        for measure in (faces, identity, smile, eyes, scenes, blur):
            folder = data / "labelled" / measure.__name__
            pictures = inspect(Path(home), folder / "images")
            rows = [(label, pictures[Path(label["file"]).name]) for label in read_rows(folder / "labels.csv")]
            click.echo(f"{measure.__name__}: {measure(rows)}")


if __name__ == "__main__":
    main()
