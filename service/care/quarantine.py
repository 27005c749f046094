"""Importing, assigning and deleting quarantined originals.

A group belongs to the user whose `uid` it has. If no user has it, the owner of the installation decides.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.service.library.uploads import check_room, store_picture
from photoplay.service.videos.intake import store_video
from photoplay.storage.disk import compute_file_hash
from photoplay.storage.library import Library, Site
from photoplay.storage.library.quarantine import Group
from photoplay.storage.library.store import NotFound, Row

ALBUM_NAME = "Recovered files"
HEADER_BYTES = 16
# The first match decides. The extension only labels a file: decoders identify formats by content.
EXTENSIONS = (
    (rb"\xff\xd8", ".jpg"),
    (rb"\x89PNG", ".png"),
    (rb"GIF8", ".gif"),
    (rb"BM", ".bmp"),
    (rb"RIFF....WEBP", ".webp"),
    (rb"RIFF....AVI", ".avi"),
    (rb"....ftypavi[fs]", ".avif"),
    (rb"....ftyp(hei|hev|mif1|msf1)", ".heic"),
    (rb"....ftypcrx", ".cr3"),
    (rb"....(ftypqt|moov|mdat|wide)", ".mov"),
    (rb"....ftyp", ".mp4"),
    (rb"II\*\0....CR", ".cr2"),
    (rb"IIR[OS]|MMOR", ".orf"),
    (rb"IIU\0", ".rw2"),
    (rb"FUJIFILM", ".raf"),
    (rb"II|MM", ".tif"),
    (rb"\x1a\x45\xdf\xa3", ".mkv"),
    (rb"\0\0\x01\xba", ".mpg"),
    (rb"\x30\x26\xb2\x75", ".wmv"),
    (rb"(....)?G", ".mts"),
)


@dataclass
class ImportResult:
    album: int
    imported_count: int = 0
    remaining_count: int = 0


def get_group_user(site: Site, group: Group) -> int | None:
    """Return the id of the user to whom `group` belongs, or None if the database has no such user."""
    with suppress(NotFound):
        if site.users.get_owner(group.owner.user).uid == group.owner.uid:
            return group.owner.user
    return None


def list_groups(site: Site, user: int | None = None) -> list[Group]:
    """Return the groups that `user` may act on, or every group if `user` is None."""
    groups = site.quarantine.list_groups()
    if user is None or not groups:
        return groups
    permitted = (user, None) if site.users.get(user)["is_owner"] else (user,)
    return [group for group in groups if get_group_user(site, group) in permitted]


def get_group(site: Site, group_id: str, user: int | None = None) -> Group:
    for group in list_groups(site, user):
        if group.owner.group_id == group_id:
            return group
    raise NotFound("There is no such group of quarantined files.")


def describe_groups(site: Site, user: int | None = None) -> list[Row]:
    return [
        {
            "id": group.owner.group_id,
            "user": get_group_user(site, group),
            "former_user": group.owner.user,
            "former_name": group.owner.name,
            "photo_count": sum(file.suffix == ".photo" for file in group.files),
            "video_count": sum(file.suffix == ".video" for file in group.files),
            "byte_count": sum(map(_get_size, group.files)),
        }
        for group in list_groups(site, user)
    ]


def assign_group(site: Site, group: Group, user: int) -> None:
    """Offer the files of `group` to `user`, who can then import or delete them."""
    site.quarantine.transfer_group(group, site.users.get_owner(user))


def delete_group(site: Site, group: Group) -> None:
    site.quarantine.delete_files(group.owner, group.files)


def import_group(library: Library, group: Group) -> ImportResult:
    """Upload the files of `group` into a new album.

    A file leaves the quarantine only once the library stores the same bytes, so an interrupted import loses
    nothing and can be repeated.
    """
    result = ImportResult(library.albums.create(name=ALBUM_NAME))
    for file in group.files:
        with suppress(FileNotFoundError):  # a concurrent request has imported or deleted it
            if _import_file(library, result.album, file):
                file.unlink()
                result.imported_count += 1
            else:
                result.remaining_count += 1
    library.site.quarantine.prune_group(group.owner)
    return result


def list_export_files(library: Library) -> dict[str, Path]:
    """Return the user's own quarantined files by a name with an extension."""
    names = {}
    for file in library.site.quarantine.list_files(library.site.users.get_owner(library.user)):
        with suppress(FileNotFoundError):
            names[generate_file_name(file)] = file
    return names


def generate_file_name(file: Path) -> str:
    """Return a name for the quarantined `file`, whose own name was lost with its row."""
    with file.open("rb") as stream:
        header = stream.read(HEADER_BYTES)
    extensions = (extension for pattern, extension in EXTENSIONS if re.match(pattern, header, re.DOTALL))
    # Letters only, since digits in a file name can be read as a date or a frame number.
    label = file.name[:12].translate(str.maketrans("0123456789", "ghijklmnop"))
    return f"recovered-{label}{next(extensions, '')}"


def _import_file(library: Library, album: int, file: Path) -> bool:
    """Return whether the library now stores an identical copy of `file`."""
    name, digest = generate_file_name(file), compute_file_hash(file)
    try:
        if file.suffix == ".photo":
            stored_file = library.pictures.original(store_picture(library, album, name, file.read_bytes())[0])
        else:
            check_room(library, file.stat().st_size)
            with file.open("rb") as stream:
                store_video(library, album, name, stream)
            stored_file = library.pictures.video(library.videos.with_digest(digest) or 0)
    except UnreadableFile:
        return False
    return stored_file.exists() and compute_file_hash(stored_file) == digest


def _get_size(file: Path) -> int:
    with suppress(FileNotFoundError):
        return file.stat().st_size
    return 0
