"""The readable form of the commands' results."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from photoplay.service.album import LEFT_OUT, NOT_A_MEMORY
from photoplay.service.cameras import shift_text
from photoplay.service.paths import shortener
from photoplay.service.text import printable
from photoplay.service.videos.clock import between, clock

NAMES_SHOWN = 5
WIDTH_IN_A_PIPE = 200
VERDICT_STYLES = {"keep": "green", "spare": "yellow", "reject": "red"}
WRAPPED = (
    "Photo",
    "Video",
    "Why",
    "Instead",
    "Trouble",
    "Service",
    "Sign-in",
    "Can",
    "Visibility",
    "Tested against",
)


def print_story(report: dict[str, Any]) -> None:
    console, photos = plain_console(), report["photos"]
    short = shortener([entry["path"] for entry in (*photos, *report["skipped"])])
    table = table_of("#", "Act", "Taken", "Photo", "Why")
    for number, photo in enumerate(photos, start=1):
        table.add_row(*cells_of(number, photo["act"], when_of(photo), short(photo["path"]), photo["reason"]))
    console.print(Text(printable(report["title"]), "bold"), table, sep="\n")

    ratio = report["face_ratio"]
    shared = "" if ratio["context"] is None else f", {ratio['context']:.0%} of what you shared"
    lines = [
        f"People photos: {ratio['story']:.0%} of the story, {ratio['collection']:.0%} of the event{shared}."
    ]
    lines += _clocks(report["cameras"])
    console.print(*cells_of(*lines), sep="\n", soft_wrap=True)
    print_skipped(report["skipped"], short)


def print_skipped(skipped: Sequence[dict[str, str]], short: Callable[[str], str] | None = None) -> None:
    short, lines = short or shortener([entry["path"] for entry in skipped]), list[str]()
    by_reason: dict[str, list[str]] = {}
    for entry in skipped:
        by_reason.setdefault(entry["reason"], []).append(short(entry["path"]))
    for reason, names in by_reason.items():
        if reason not in LEFT_OUT:
            lines += [f"Skipped {name}: {reason}." for name in names]
            continue
        lines.append(f"Left out as {reason}: {_some(names)}.")
    if by_reason.keys() & set(NOT_A_MEMORY.values()):
        lines.append("--keep-documents brings documents and screenshots back.")
    if lines:
        plain_console().print(*cells_of(*lines), sep="\n", soft_wrap=True)


def print_cull(report: dict[str, Any]) -> None:
    photos, counts = report["photos"], report["counts"]
    short = shortener([entry["path"] for entry in (*photos, *report["skipped"])])
    table = table_of("Shot", "Photo", "Verdict", "Why", "Instead")
    documents = {
        short(photo["path"]): None for photo in photos if not photo["shot"] and photo["verdict"] == "keep"
    }
    for photo in (photo for photo in photos if short(photo["path"]) not in documents):
        shot, name, verdict, *rest = cells_of(
            photo["shot"] or "",
            short(photo["path"]),
            photo["verdict"],
            photo["reason"],
            short(photo["instead"] or ""),
        )
        verdict.stylize(VERDICT_STYLES[photo["verdict"]])
        table.add_row(shot, name, verdict, *rest)
    lines = [
        f"{counts['keep']:,} to keep, {counts['spare']:,} spare, {counts['reject']:,} to reject. "
        "No photo was moved or changed.",
        *[f"Kept as documents, which only --keep-documents judges: {_some(list(documents))}."]
        * bool(documents),
        *_sidecars(photos, short),
    ]
    if table.rows:
        plain_console().print(table)
    plain_console().print(*cells_of(*lines), sep="\n", soft_wrap=True)
    print_skipped(report["skipped"], short)


def _sidecars(photos: Sequence[dict[str, Any]], short: Callable[[str], str]) -> list[str]:
    if "sidecars" not in photos[0]:
        return ["--xmp writes these verdicts as ratings for Lightroom, darktable and digiKam."]
    written, unchanged = (sum(len(p["sidecars"][key]) for p in photos) for key in ("written", "unchanged"))
    left: dict[str, list[str]] = {}
    for photo in photos:
        if photo["shot"] and (reason := photo["sidecars"]["left"]):
            left.setdefault(reason, []).append(short(photo["path"]))
    return [
        f"Sidecars: {written:,} written, {unchanged:,} already up to date.",
        *(f"Not rated, since {reason}: {_some(names)}." for reason, names in left.items()),
    ]


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMES_SHOWN} more, which --json lists" if len(names) > NAMES_SHOWN else ""
    return ", ".join(names[:NAMES_SHOWN]) + more


def print_pictures(pictures: Sequence[dict[str, Any]]) -> None:
    short = shortener([picture["path"] for picture in pictures])
    table = table_of("Photo", "Taken", "Kind", "Appeal", "Faces", "Shot", "Scene", "Trouble")
    for picture in pictures:
        if picture["error"]:
            table.add_row(*cells_of(short(picture["path"]), *[""] * 6, picture["error"]))
            continue
        seen = (
            picture["kind"],
            f"{picture['appeal']:.2f}",
            len(picture["faces"]),
            picture["shot"],
            picture["scene"],
        )
        table.add_row(
            *cells_of(short(picture["path"]), when_of(picture), *seen, ", ".join(picture["defects"]))
        )
    shifts = Counter((picture["camera"], picture["shift"]) for picture in pictures if picture.get("shift"))
    clocks = _clocks({"camera": name, "shift": shift, "photos": n} for (name, shift), n in shifts.items())
    plain_console().print(table, *cells_of(*clocks), sep="\n")


def print_videos(videos: Sequence[dict[str, Any]]) -> None:
    short = shortener([video["path"] for video in videos])
    table = table_of("#", "Video", "Taken", "Length", "Appeal", "Best seconds", "Trouble")
    for number, video in enumerate(videos, start=1):
        best = between(video["best_start"], video["best_end"])
        figures = clock(video["seconds"]), f"{video['appeal']:.2f}", best, ", ".join(video["defects"])
        table.add_row(*cells_of(number, short(video["path"]), when_of(video), *figures))
    plain_console().print(table)


def print_connectors(services: Sequence[dict[str, Any]]) -> None:
    table = table_of(
        "Service", "Sign-in", "Can", "Photos", "MB", "Text", "Alt", "Visibility", "Tested against"
    )
    for service in services:
        limits = service["limits"]
        size = limits["image_bytes"] and f"{limits['image_bytes'] / 10**6:.3g}"
        numbers = (
            "" if "publish" not in service["can"] else "any" if n is None else n or "none"
            for n in (limits["photos"], size, limits["text"], limits["alt"])
        )
        visibilities = ", ".join(visibility["name"] for visibility in service["visibilities"])
        table.add_row(
            *cells_of(
                service["title"],
                service["sign_in"],
                ", ".join(service["can"]),
                *numbers,
                visibilities,
                service["tested_against"],
            )
        )
    plain_console().print(table, "The limits are of one post. A server may state others.", sep="\n")


def _clocks(cameras: Iterable[dict[str, Any]]) -> list[str]:
    return [
        f"Clock of {camera['camera']}: {camera['photos']} photos moved by {shift_text(camera['shift'])}"
        + (
            "."
            if camera.get("given")
            else f". --shift {shlex.quote(camera['camera'] + '=0')} leaves it alone."
        )
        for camera in cameras
        if camera["shift"]
    ]


def plain_console() -> Console:
    return Console() if Console().is_terminal else Console(width=WIDTH_IN_A_PIPE)


def table_of(*headers: str) -> Table:
    columns = (Column(header, overflow="fold", no_wrap=header not in WRAPPED) for header in headers)
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)


def cells_of(*values: object) -> Iterable[Text]:
    """As `Text`, so that brackets in a name are not read as markup."""
    return (Text(printable(str(value))) for value in values)


def when_of(picture: dict[str, Any]) -> str:
    return str(picture["taken_at"] or "")[:16].replace("T", " ")
