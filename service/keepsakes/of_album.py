"""A book or a film straight from some files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from photoplay.analysis.book.layout import Book, laid_out, printable, usual_density
from photoplay.analysis.book.paper import paper_for
from photoplay.analysis.composition.studio import Studio
from photoplay.analysis.film.formats import RATE, SHAPES
from photoplay.analysis.film.script import Wording, write_script
from photoplay.analysis.lettering import Fonts
from photoplay.analysis.selection.scalable import Order, Priorities, Ranked, Tier
from photoplay.service.album import Album
from photoplay.service.keepsakes.extent import extent_of
from photoplay.service.keepsakes.fonts import check_letters, emoji_note
from photoplay.service.keepsakes.mp4 import write_mp4
from photoplay.service.keepsakes.music import Music
from photoplay.service.keepsakes.originals import Originals
from photoplay.service.keepsakes.output_files import write_output
from photoplay.service.keepsakes.pdf import write_pdf
from photoplay.service.priorities import count_for
from photoplay.service.progress import Progress, silent
from photoplay.service.report import skipped_in
from photoplay.service.storytelling import order_of
from photoplay.service.videos.choosing import Reel

LINGERING = 8  # seconds


@dataclass(frozen=True)
class Wishes:
    """For either."""

    priorities: Priorities
    fonts: Fonts
    title: str | None = None
    subtitle: str | None = None


@dataclass(frozen=True)
class BookWishes:
    pages: int | None
    share: float | None
    size: str | None
    dpi: int


def make_book(
    album: Album, wishes: Wishes, asked: BookWishes, out: Path, progress: Progress = silent
) -> dict[str, Any]:
    """Returns the object of `book --json`."""
    whole = order_of(album, wishes.priorities)
    features = [photo.features for photo in album.photos.values()]
    paper = paper_for(features, asked.size, asked.dpi)
    order = printable(whole, album.photos, paper)
    count = None if asked.share is None else count_for(asked.share, len(order.ranked))
    pages, count = extent_of(order, usual_density(features, paper), asked.pages, count)
    chosen = order.ranked[:count]
    title, subtitle = _title(album, order, wishes)
    studio, originals = _studio(album, chosen, wishes.fonts, progress)
    book = laid_out(Book(order, count, pages, paper, title, subtitle), studio)
    with write_output(out) as file:
        write_pdf(book, originals, wishes.fonts, file, progress)

    notes = []
    if not asked.size and paper.width < 200:
        notes.append(
            f"The photos are small, so the book is {paper.size} cm, where they print at {paper.dpi} dpi. "
            "--size and --dpi choose otherwise."
        )
    elif paper.is_too_large(features):
        notes.append(
            f"At {paper.dpi} dpi these photos are about {paper.usual_length(features):.0f} mm long, "
            "which is small for this paper. A lower --dpi prints them larger and softer."
        )
    if specks := len(whole.ranked) - len(order.ranked):
        notes.append(f"Left out as too small to print: {specks}.")
    if spoiled := sum(ranked.tier >= Tier.SPOILED for ranked in chosen):
        notes.append(f"{spoiled} of its photos are spoiled or second takes. A shorter book leaves them out.")
    sheets = [
        {"photos": [{"path": p.photo, "box": p.box, "crop": p.crop} for p in page.places]}
        | {"words": [line.text for line in page.lines]}
        for page in book.sheets
    ]
    described = {"size": paper.size, "width": paper.width, "height": paper.height, "pages": sheets}
    return _report(album, wishes, title, out, count, notes) | described


def make_film(
    album: Album,
    wishes: Wishes,
    seconds: int,
    shape: str,
    music: Music | None,
    out: Path,
    progress: Progress = silent,
    reel: Reel | None = None,
) -> dict[str, Any]:
    """Returns the object of `slideshow --json`."""
    clips = {clip.name: clip for clip in reel.clips} if reel else {}
    order = order_of(album, wishes.priorities)
    title, subtitle = _title(album, order, wishes)
    footage = [clip.footage for clip in clips.values()]
    scenes = write_script(order, album.photos, Wording(title, subtitle, {}), seconds, footage)
    shown = {scene.photo for scene in scenes}
    chosen = [ranked for ranked in order.ranked if ranked.photo in shown]
    studio, originals = _studio(album, chosen, wishes.fonts, progress)
    with write_output(out) as file:
        write_mp4(scenes, SHAPES[shape], studio, originals, music, file, progress, clips)

    notes, played = [], [clips[scene.photo] for scene in scenes if scene.kind == "clip"]
    if len(played) < len(clips):
        notes.append(
            f"{seconds} seconds have room for {len(played)} of the {len(clips)} clips. Try --seconds."
        )
    if seconds / len(scenes) > LINGERING:
        notes.append(f"There are few good photos for {seconds} seconds, so each stays long. Try --seconds.")
    described = [
        {"kind": s.kind, "path": s.photo, "words": s.words, "seconds": s.frames / RATE} for s in scenes
    ]
    report = _report(album, wishes, title, out, len(chosen), notes) | {
        "seconds": seconds,
        "scenes": described,
    }
    return replace(reel, clips=played).added_to(report) if reel else report


def _title(album: Album, order: Order, wishes: Wishes) -> tuple[str, str]:
    where, when = album.where_and_when(
        album.photos[ranked.photo] for ranked in order.ranked[: max(1, order.count(Tier.UNWANTED))]
    )
    title = (where or album.name) if wishes.title is None else wishes.title
    subtitle = when if wishes.subtitle is None else wishes.subtitle
    check_letters([title, subtitle], wishes.fonts)
    return title, subtitle


def _studio(
    album: Album, chosen: Sequence[Ranked], fonts: Fonts, progress: Progress
) -> tuple[Studio, Originals]:
    names = [ranked.photo for ranked in chosen]
    originals = Originals(album.photos, {name: (name, album.files[name].read) for name in names})

    return Studio(album.photos, partial(originals.views, album.models, progress), fonts), originals


def _report(
    album: Album, wishes: Wishes, title: str, out: Path, count: int, notes: list[str]
) -> dict[str, Any]:
    notes += filter(None, [emoji_note([title, wishes.subtitle or ""], wishes.fonts)])
    about = {"title": title, "file": str(out), "photos": count}
    return about | {"skipped": skipped_in(album), "notes": notes + album.notes}
