"""What an export says by a file's path alone about hidden, archived and deleted photos."""

import re
from collections.abc import Iterable

from photoplay.analysis.origin.names import EDITED
from photoplay.analysis.records import REJECTED, Metadata

HIDDEN = Metadata(rating=REJECTED, is_excluded=True)
DELETED = Metadata(rating=REJECTED)  # what was deleted is often a spare duplicate, so its copies stay

ICLOUD_TRASH = re.compile(
    r"/(recently[ _]deleted|zuletzt gelöscht|supprimés récemment|eliminati di recente|recent verwijderd"
    r"|eliminado recientemente|最近削除した項目|最近删除)/"
)
TAKEOUT_DIRECTORY = r"/google\s(?!drive/)[^/]+/({})/[^/]+$"
TAKEOUT_ARCHIVE = re.compile(
    TAKEOUT_DIRECTORY.format("archives?|archiv|archivo|archivio|arquivo|archief|arkiv|archiwum|locked folder")
)
TAKEOUT_TRASH = re.compile(
    TAKEOUT_DIRECTORY.format("trash|bin|papierkorb|corbeille|papelera|cestino|lixeira|prullenbak|kosz")
)
# A duplicate's number, or a word such as Google's "-edited" and "-EFFECTS" in any language.
DERIVED_SUFFIX = re.compile(r"( ?\(\d+\)|[- ]\d{1,2}|-[^\d-]+)$")


def get_directory_exclusion(path: str, is_takeout_album: bool) -> Metadata | None:
    """Return the exclusion that the directory of the normalised `path` implies, unless it is an album."""
    if not is_takeout_album and TAKEOUT_ARCHIVE.search(f"/{path}"):
        return HIDDEN
    if ICLOUD_TRASH.search(f"/{path}") or (not is_takeout_album and TAKEOUT_TRASH.search(f"/{path}")):
        return DELETED
    return None


def list_original_stems(stem: str) -> list[str]:
    """Return `stem` and the stems of the files from which a file with that stem may be derived."""
    stems = [stem]
    while (shorter := EDITED.sub("", stem)) != stem or (shorter := DERIVED_SUFFIX.sub("", stem)) != stem:
        stems.append(stem := shorter)
    return stems


def combine_exclusions(records: Iterable[Metadata]) -> Metadata | None:
    """Return the strictest exclusion among `records`, without their other fields."""
    rejected = [record for record in records if record.rating == REJECTED]
    if any(record.is_excluded for record in rejected):
        return HIDDEN
    return DELETED if rejected else None
