"""The ways of choosing that are compared."""

import subprocess
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import get_args

import numpy as np
from numpy.random import Generator

from benchmarks.command import inspect, photoplay
from benchmarks.comparison.albums import Album, Known
from benchmarks.speed import bppicker_command
from photoplay.analysis.selection.methods import Method


def picks_of(
    album: Album, length: int, home: Path, bpp: Path | None, random: Generator
) -> dict[str, list[Known]]:
    """By method, each in the order of time. The album has been written."""
    folder = album.pictures[0].file.parent
    context = [f"--context={known.file.parent}" for known in album.context[:1]]
    names = {
        method: [
            Path(pick["path"]).name
            for pick in photoplay(home, "story", folder, *context, "-n", length, "--method", method)["photos"]
        ]
        for method in get_args(Method)
    }
    in_order = sorted(album.pictures, key=lambda known: known.time or datetime.max)
    files, seen = [known.file.name for known in in_order], inspect(home, folder)
    names["random"] = random.choice(files, min(length, len(files)), replace=False).tolist()
    names["even spacing"] = _evenly(in_order, length)
    names["top scores"] = sorted(files, key=lambda name: -seen[name].get("appeal", 0))[:length]
    if bpp:
        scratch = folder.with_name("bppicker")
        subprocess.run(bppicker_command(bpp, folder, length, scratch), capture_output=True, check=True)
        names["bppicker"] = [file.name.partition("_")[2] for file in scratch.glob("picked/selected/*")]
    return {method: [k for k in in_order if k.file.name in picked] for method, picked in names.items()}


def _evenly(in_order: Sequence[Known], length: int) -> list[str]:
    """The picture nearest to each of some evenly spaced times. Undated ones follow at the usual pace."""
    times = [known.time.timestamp() for known in in_order if known.time] or [0]
    pace = (times[-1] - times[0]) / len(times) or 1
    times += [times[-1] + pace * step for step in range(1, len(in_order) - len(times) + 1)]
    left = {known.file.name: time for known, time in zip(in_order, times, strict=True)}
    picked = []
    for time in np.linspace(min(left.values()), max(left.values()), min(length, len(left))):
        picked.append(name := min(left, key=lambda name: abs(left[name] - time)))
        del left[name]
    return picked
