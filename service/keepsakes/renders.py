"""A book's PDF and a story's film. They are made in the background, and kept for a week."""

import hashlib
import io
import json
import logging
import time
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Event
from types import EllipsisType

import msgspec

from photoplay.analysis.book.layout import Book
from photoplay.analysis.film.formats import MOST_SECONDS, RATE, SHAPES
from photoplay.analysis.film.script import Scene, Wording, write_script
from photoplay.analysis.memory import reserve_for_render
from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.selection.scalable import Priorities, Tier
from photoplay.connectors.out_file import whole_file
from photoplay.service.errors import Conflict, DiskFull, Problem
from photoplay.service.keepsakes.fonts import check_letters, fonts_with
from photoplay.service.keepsakes.mp4 import write_mp4
from photoplay.service.keepsakes.music import Music
from photoplay.service.keepsakes.of_story import clips_for, originals_for, story_order, studio_for, title_for
from photoplay.service.keepsakes.pdf import write_pdf
from photoplay.service.keepsakes.proof import Proof
from photoplay.service.library.uploads import has_room
from photoplay.service.memory_limits import BOOK_BYTES, BOOK_PHOTO_BYTES, FILM_BYTES
from photoplay.service.progress import Progress
from photoplay.service.stories.drafting import Story, open_story
from photoplay.service.stories.material import material_of
from photoplay.storage.library import Library
from photoplay.storage.library.store import NotFound, Row

KEPT_SECONDS = 7 * 86400
TRIES = 3  # in case it is what stops the service
BYTES_PER_PHOTO = 4 * 2**20  # generous, for either
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Film:
    """It is stored as JSON, so a new field needs a default."""

    scenes: tuple[Scene, ...]
    shape: str
    asked_seconds: int | None
    music: int | None


def request_pdf(proof: Proof) -> None:
    check_letters((line.text for line in proof.book.lines), proof.studio.fonts)
    _request(proof.story, "pdf", proof.book.ranking(()), _book_seal(proof), proof.content.photos)


def request_film(story: Story, seconds: int | EllipsisType | None = ..., shape: str | None = None) -> None:
    """What is not given stays as it was. With None for `seconds`, it is as long as its photos take."""
    library, draft, material = story.library, story.draft, story.material()
    if row := library.renders.latest(story.id, "film"):
        earlier = msgspec.json.decode(row["plan"], type=Film)
        seconds, shape = earlier.asked_seconds if seconds is ... else seconds, shape or earlier.shape
    seconds = None if seconds is ... else seconds
    order = story_order(draft, material, Priorities(), draft.photos)
    photos = {take.name: take for take in material.photos(material.shot_of)}
    captions = {str(photo): caption for photo, caption in draft.captions.items()}
    cover = str(draft.cover) if draft.chosen_cover in draft.photos else None
    title, subtitle = title_for(
        story, [photos[one.photo] for one in order.ranked[: order.count(Tier.FAVOURITE)]]
    )
    footage = [clip.footage for clip in clips_for(story).values()]
    scenes = write_script(order, photos, Wording(title, subtitle, captions, cover), seconds, footage)
    if sum(scene.frames for scene in scenes) > MOST_SECONDS * RATE:
        raise Problem(f"A film lasts at most {MOST_SECONDS} seconds. Give its length.")
    check_letters((text for scene in scenes for text in (scene.words, scene.subtitle)), fonts_with())
    music = library.music.of(story.id)
    film = Film(tuple(scenes), shape or "wide", seconds, music["id"] if music else None)
    _request(
        story, "film", film, _film_seal(story), {int(scene.photo) for scene in scenes if scene.kind != "clip"}
    )


def set_music(story: Story, name: str | None, content: bytes = b"") -> None:
    """Without a name, there is none."""
    library = story.library
    if name is not None:
        Music(name, partial(io.BytesIO, content)).check()
    with library.writing():
        library.music.remove(library.stories.get(story.id)["id"])
        if name is not None:
            library.music.create(story=story.id, name=name, content=content)
    library.site.erase_deleted()


def pdf_status(proof: Proof) -> Row | None:
    return _status(proof.story, "pdf", _book_seal(proof))


def film_status(story: Story) -> Row | None:
    if not (status := _status(story, "film", _film_seal(story))):
        return None
    film, music = msgspec.json.decode(status["plan"], type=Film), story.library.music.of(story.id)
    seconds = sum(scene.frames for scene in film.scenes) // RATE
    return status | {
        "seconds": seconds,
        "asked_seconds": film.asked_seconds,
        "shape": film.shape,
        "music": music and music["name"],
    }


def finished_file(library: Library, status: Row | None) -> Path:
    if not status or status["state"] != "done":
        raise Conflict(
            "It is still being made."
            if status and status["state"] == "working"
            else "Make it first, from what is there now."
        )
    return library.pictures.rendered(status["id"])


def tend_render(library: Library, id: int, models: ModelFiles, stop: Event) -> None:
    """Make the file, or delete it once it has expired. A stop leaves it to be begun again."""
    renders, file = library.renders, library.pictures.rendered(id)
    if renders.is_expired(id):
        file.unlink(missing_ok=True)
        renders.delete(id)
        return

    def raise_if_stopped() -> None:
        if stop.is_set() or renders.is_expired(id):
            renders.change(id, tries=0)
            raise Conflict("It was stopped.")

    def progress(_task: str, done: int, total: int) -> None:
        raise_if_stopped()
        renders.change(id, done=done, total=total)

    row = renders.get(id)
    try:
        if row["tries"] >= TRIES:
            raise Problem("The service stopped each time that it tried.")
        with reserve_for_render(_estimate_memory(row), raise_if_stopped):
            renders.change(id, tries=row["tries"] + 1, done=0)
            library.pictures.make_folders()
            with whole_file(file) as partial_file:
                _make(library, row, models, partial_file, progress)
        renders.change(id, state="done")
    except Conflict, NotFound:
        raise
    except Exception as error:
        if not isinstance(error, Problem):
            log.exception("A book or a film could not be made.")
        why = error.strerror if isinstance(error, OSError) else "The server's log has the details"
        renders.change(id, state="failed", problem=str(error) if isinstance(error, Problem) else f"{why}.")


def _estimate_memory(row: Row) -> int:
    if row["kind"] == "film":
        return FILM_BYTES
    return BOOK_BYTES + BOOK_PHOTO_BYTES * len(json.loads(row["photos"]))


def _make(library: Library, row: Row, models: ModelFiles, file: Path, progress: Progress) -> None:
    ids, story = json.loads(row["photos"]), open_story(library, row["story"])
    material = material_of(library, story.source, also=ids)
    if not material.shot_of.keys() >= set(ids):
        raise Problem("One of its photos may no longer be shown.")
    studio = studio_for(library, material, models)
    originals = originals_for(library, studio, list(map(str, ids)))
    if row["kind"] == "pdf":
        write_pdf(msgspec.json.decode(row["plan"], type=Book), originals, studio.fonts, file, progress)
        return
    film, music = msgspec.json.decode(row["plan"], type=Film), None
    if film.music and (stored := library.music.of(row["story"])):
        music = Music(stored["name"], partial(io.BytesIO, library.music.get(stored["id"])["content"]))
    clips = clips_for(story)
    if any(scene.kind == "clip" and scene.photo not in clips for scene in film.scenes):
        raise Problem("One of its clips is no longer in the story.")
    write_mp4(film.scenes, SHAPES[film.shape], studio, originals, music, file, progress, clips)


def _request(story: Story, kind: str, plan: object, seal: str, photos: Collection[int]) -> None:
    """Unless that very file is there, or on its way."""
    library, encoded = story.library, msgspec.json.encode(plan).decode()
    if not has_room(library, BYTES_PER_PHOTO * len(photos)):
        raise DiskFull("The server's disk is too full for that.")
    with library.writing():
        row = library.renders.latest(library.stories.get(story.id)["id"], kind)
        if row and row["plan"] == encoded and row["state"] != "failed" and not _is_lost(library, row):
            library.renders.change(row["id"], seal=seal)
            return
        library.renders.expire(story.id, kind)
        made = {
            "plan": encoded,
            "seal": seal,
            "photos": sorted(photos),
            "expires_at": time.time() + KEPT_SECONDS,
        }
        library.renders.create(story=story.id, kind=kind, **made)


def _status(story: Story, kind: str, seal: str) -> Row | None:
    """It is outdated once its words or photos have changed, or one of those may no longer be shown."""
    library = story.library
    if not (row := library.renders.latest(story.id, kind)):
        return None
    ids = json.loads(row["photos"])
    is_allowed = material_of(library, story.source, also=ids).shot_of.keys() >= set(ids)
    return (
        row
        if row["seal"] == seal and is_allowed and not _is_lost(library, row)
        else row | {"state": "outdated"}
    )


def _is_lost(library: Library, row: Row) -> bool:
    return row["state"] == "done" and not library.pictures.rendered(row["id"]).exists()


def _book_seal(proof: Proof) -> str:
    return hashlib.sha256(msgspec.json.encode([proof.book.paper, proof.book.sheets])).hexdigest()


def _film_seal(story: Story) -> str:
    return f"{story.visible_draft.seal} {(story.library.music.of(story.id) or {}).get('id')}"
