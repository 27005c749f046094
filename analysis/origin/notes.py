"""Reading the files that come with pictures: XMP sidecars, Google's and Meta's JSON, and iCloud's CSV.

The exports have no specification and their folders get renamed, so each file is known by its shape.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import msgspec

from photoplay.analysis.origin.icloud import DETAILS_STEM, DetailRows, is_photo_details, parse_photo_details
from photoplay.analysis.origin.names import normal, split_name
from photoplay.analysis.picture.times import instant, parse_time
from photoplay.analysis.picture.xmp import read_xmp
from photoplay.analysis.records import FAVOURITE_RATING, REJECTED, Metadata, position_of

POSTS = re.compile(r"posts_\d+|your_posts\w*")
SIDECAR = re.compile(r".*\.(jpe?g|hei[cf]|png|webp|gif|dng)\b.*")
NOT_SHARED = re.compile(r"archive|deleted|trash")
PRIVATE = re.compile(
    r"/messages/(inbox|archived_threads|filtered_threads|message_requests|e2ee_cutover)/[^/]+/"
    r"|/messages/stickers_used/"
    r"|/your_\w*activity\w*/messages/|/media/(stories|archived_posts|recently_deleted)/\d{6}/"
    r"|/takeout/(google chat|hangouts|voice|mail|messages)/"
)
ALBUM_KEYS = ("access", "date", "enrichments", "sharedAlbumComments")
MAX_CAPTION = 2000
CONTROLS = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]")  # all but the tab and the line break


@dataclass(frozen=True)
class Note:
    """It is stored as JSON, so a new field needs a default."""

    kind: Literal["xmp", "takeout", "album", "posts", "icloud", "unread"]
    metadata: Metadata = field(default_factory=Metadata)
    title: str = ""  # the name of a Takeout sidecar's picture
    posted: dict[str, Metadata] = field(default_factory=dict)  # by path, within one of Meta's exports
    problem: str = ""  # why it says nothing, or which row of a CSV file is invalid
    rows: DetailRows = field(default_factory=dict)  # of iCloud's CSV

    @property
    def bars_export(self) -> bool:
        """Without its list of posts or its CSV, nothing tells an export's private images from the others."""
        return self.kind in ("posts", "icloud") and bool(self.problem) and not self.rows


def merge_stored_rows(note: Note | None, stored: Note | None, is_upload: bool) -> Note | None:
    """Return what to store for a file that was read as `note`, where its name had `stored` before.

    The rows of an iCloud CSV are retained if the new file is damaged. They are also retained for an upload,
    since each part of an export has a CSV of the same name. A damaged sidecar does not lift a rejection.
    """
    if note and stored and note.kind == "unread" and stored.metadata.rating == REJECTED:
        return stored
    if not (note and stored and stored.rows and (is_upload or note.problem)):
        return note
    rows = {
        name: list(dict.fromkeys([*stored.rows.get(name, []), *note.rows.get(name, [])]))
        for name in stored.rows | note.rows
    }
    return replace(note, kind="icloud", rows=rows)


def decode_notes(contents: Mapping[str, str]) -> dict[str, Note]:
    return {name: msgspec.json.decode(content, type=Note) for name, content in contents.items()}


def read_note(path: str, read: Callable[[], bytes | str]) -> Note | None:
    """None for a file that is about something else. `read` gives its content, or why that cannot be had."""
    folder, stem, suffix = split_name(normal(path))
    if suffix == ".html":
        return Note(
            "posts", problem="this export is in HTML. Ask for it again, and choose JSON as the format"
        )
    if PRIVATE.search(f"/{folder}/"):
        return None
    if suffix == ".csv":
        return _read_csv(stem, read())
    try:
        if isinstance(content := read(), str):
            problem = content
        else:
            return _sidecar(content) if suffix == ".xmp" else _from_json(folder, stem, json.loads(content))
    except ValueError as error:
        problem = f"damaged: {error}"
    except AttributeError, LookupError, OverflowError, RecursionError, TypeError:
        problem = "damaged: its fields are not as the service writes them"
    if POSTS.fullmatch(stem):
        return Note("posts", problem=problem)
    is_ours = suffix == ".xmp" or SIDECAR.fullmatch(stem) or (folder.endswith("/album") and stem.isdecimal())
    return Note("unread", problem=problem) if is_ours else None


def _read_csv(stem: str, content: bytes | str) -> Note | None:
    has_details_name = bool(DETAILS_STEM.fullmatch(stem))
    if isinstance(content, str):
        return Note("icloud", problem=content) if has_details_name else None
    if not (has_details_name or is_photo_details(content)):
        return None
    try:
        rows, problem = parse_photo_details(content)
    except ValueError as error:
        return Note("icloud", problem=f"damaged: {error}")
    return Note("icloud", rows=rows, problem=problem)


def _sidecar(data: bytes) -> Note:
    xmp = read_xmp(data)
    time = xmp.time("DateTimeOriginal", "DateCreated", "CreateDate") or xmp.gps_time or Metadata()
    return Note("xmp", replace(time, source="sidecar", gps=xmp.position, rating=xmp.rating))


def _from_json(folder: str, stem: str, content: Any) -> Note | None:
    if isinstance(content, dict) and "photoTakenTime" in content:
        return Note("takeout", _takeout(content), normal(_text(content.get("title"))))
    if isinstance(content, dict) and _is_takeout_album(content.get("albumData", content)):
        return Note("album")
    if NOT_SHARED.search(stem) or folder.endswith(("/archived_posts", "/recently_deleted", "/trash")):
        return None
    posted = dict(_posted(content, is_listing=bool(POSTS.fullmatch(stem))))
    return Note("posts", posted=posted) if posted or POSTS.fullmatch(stem) else None


def _is_takeout_album(content: dict[str, Any]) -> bool:
    """Newer exports give an album no more than its title."""
    return "title" in content and (
        content.keys() <= {"title", "description"} or not content.keys().isdisjoint(ALBUM_KEYS)
    )


def _takeout(content: dict[str, Any]) -> Metadata:
    time = instant(float(content["photoTakenTime"]["timestamp"]), "sidecar") or Metadata()
    gps = _position(content.get("geoData")) or _position(content.get("geoDataExif"))
    is_excluded = bool(content.get("archived") or content.get("inLockedFolder"))
    rating = (
        REJECTED
        if is_excluded or content.get("trashed")
        else FAVOURITE_RATING
        if content.get("favorited")
        else None
    )
    caption = _text(content.get("description"))
    return replace(time, gps=gps, rating=rating, is_excluded=is_excluded, caption=caption)


def _posted(content: Any, is_listing: bool) -> Iterator[tuple[str, Metadata]]:
    """A Facebook album, or either service's posts. Messages, stories and archives have other shapes."""
    if isinstance(content, dict) and isinstance(content.get("photos"), list) and "name" in content:
        yield from (_media(photo, photo.get("description")) for photo in content["photos"])
    elif is_listing:
        for post in content if isinstance(content, list) else [content]:
            yield from (
                _media(media, media.get("title") or post.get("title")) for media in post.get("media", [])
            )
            words = next((part["post"] for part in post.get("data", []) if "post" in part), "")
            for part in (part for attachment in post.get("attachments", []) for part in attachment["data"]):
                if "media" in part:
                    yield _media(part["media"], part["media"].get("description") or words)


def _media(media: dict[str, Any], caption: object) -> tuple[str, Metadata]:
    """Its `creation_timestamp` is only that of the upload."""
    about = media.get("media_metadata", {}).get("photo_metadata", {})
    tags = about | {name: value for part in about.get("exif_data", []) for name, value in part.items()}
    time = parse_time(str(tags.get("date_time_original")), "sidecar") or instant(
        tags.get("taken_timestamp", 0), "sidecar"
    )
    words = str(caption or "")
    with suppress(UnicodeError):  # Meta escapes each byte of UTF-8 as if it were a character
        words = words.encode("latin-1").decode()
    return normal(_text(media["uri"])), replace(time or Metadata(), gps=_position(tags), caption=_text(words))


def _position(fields: Any) -> tuple[float, float] | None:
    with suppress(LookupError, TypeError, ValueError):
        return position_of(float(fields["latitude"]), float(fields["longitude"]))
    return None


def _text(value: object) -> str:
    return CONTROLS.sub("", str(value or "").encode(errors="replace").decode()).strip()[:MAX_CAPTION]
