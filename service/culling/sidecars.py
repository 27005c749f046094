"""Writing verdicts into the sidecars beside the pictures."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from photoplay.analysis.culling.files import Group
from photoplay.analysis.culling.marks import BLANK, YOURS, marked
from photoplay.analysis.culling.naming import SidecarNames
from photoplay.analysis.culling.verdicts import Judged
from photoplay.connectors.file_kinds import RAW_SUFFIXES, UnreadableFile, is_picture
from photoplay.connectors.sidecars import OffLimits, Sidecars
from photoplay.connectors.sources import SourceFile
from photoplay.service.culling.of_files import Culled
from photoplay.service.progress import Progress, silent


@dataclass
class Outcome:
    """For one picture."""

    written: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)  # they have this verdict already
    left: str | None = None  # why the verdict is in none, or not in all


def to_mark(groups: Iterable[Group]) -> Iterator[tuple[Judged, str | None]]:
    """Each file, with any reason to write nothing. A sidecar's stars would hide those inside a picture."""
    for group in groups:
        for one in group.files:
            if group.shot is None:
                yield one, "it is not judged as a photo"
            else:
                yield one, YOURS if one.photo.metadata.rating else None


def write_sidecars(
    culled: Culled, sources: Sequence[Path], over_one_star: bool = False, progress: Progress = silent
) -> dict[str, Outcome]:
    """By the photos' names. Trouble with one stops no other."""
    sidecars, names_in, outcomes = Sidecars(sources), cache(_names_in), dict[str, Outcome]()
    for one, left in to_mark(culled.groups):
        outcome = outcomes[one.photo.name] = Outcome(left=left)
        try:
            if not left:
                _write(one, culled.files[one.photo.name], sidecars, names_in, over_one_star, outcome)
        except OffLimits as error:
            outcome.left = str(error)
        except (UnreadableFile, ValueError) as error:
            outcome.left = YOURS if str(error) == YOURS else f"its sidecar cannot be read: {error}"
        except OSError as error:
            outcome.left = f"its sidecar cannot be written: {error.strerror}"
        progress("Writing the sidecars", len(outcomes), len(culled.files))
    return outcomes


def _write(
    one: Judged,
    picture: SourceFile,
    sidecars: Sidecars,
    names_in: Callable[[Path], SidecarNames],
    over_one_star: bool,
    outcome: Outcome,
) -> None:
    folder = sidecars.folder_of(picture)
    olds = {folder / name: sidecars.read(folder / name) for name in names_in(folder).of(picture.name)}
    # darktable passes over Lightroom's sidecar once it finds its own, so a new one starts as a copy.
    start = list(olds.values())[-1] or BLANK
    news = {
        file: marked(start if old is None else old, one.verdict, over_one_star) for file, old in olds.items()
    }
    for file, new in news.items():
        if new == olds[file]:
            outcome.unchanged.append(str(file))
        else:
            sidecars.replace(file, olds[file], new)
            outcome.written.append(str(file))


def _names_in(folder: Path) -> SidecarNames:
    names = [file.name for file in folder.iterdir()]
    return SidecarNames(filter(is_picture, names), names, RAW_SUFFIXES)
