"""The directories that a user may watch, and the directory that an album follows."""

import os
from pathlib import Path

from photoplay.service.accounts import require_owner
from photoplay.service.errors import Forbidden, Problem
from photoplay.service.library.identity import reconcile_files
from photoplay.service.text import printable
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row


def allow_folder(library: Library, path: str, user: int) -> Row:
    """The owner lets one user watch this folder and any inside it."""
    require_owner(library)
    site, folder = library.site, _resolve_directory(path)
    if folder.is_relative_to(home := site.home.resolve()) or home.is_relative_to(folder):
        raise Problem(
            f"That would open Photoplay's own data in {home}. Allow a folder that holds just photos."
        )
    folders = site.library(site.users.get(user)["id"]).allowed_folders
    if str(folder) in folders.paths():
        raise Problem("That folder is allowed already.")
    return folders.get(folders.create(path=str(folder)))


def allowed_folders(library: Library) -> list[Row]:
    """The user's own, or for the owner, everyone's."""
    is_owner = library.site.users.get(library.user)["is_owner"]
    return [f for f in library.allowed_folders.of_everyone() if is_owner or f["user"] == library.user]


def disallow_folder(library: Library, id: int) -> None:
    require_owner(library)
    users = {folder["id"]: folder["user"] for folder in library.allowed_folders.of_everyone()}
    affected = library.site.library(users.get(id, library.user))
    affected.allowed_folders.delete(id)
    for album in affected.albums.watched():
        try:
            check_allowed(affected, album["folder"])
        except Forbidden as error:
            affected.albums.change(album["id"], problem=str(error))
            end_access(affected, album["id"])


def watch_folder(library: Library, path: str, name: str, shared: bool) -> int:
    """Returns the new album. Outside the allowed folders, the answer does not tell what exists."""
    check_allowed(library, path)
    folder = _resolve_directory(path)
    return library.albums.create(name=name or folder.name or str(folder), shared=shared, folder=str(folder))


def move_album(library: Library, id: int, path: str) -> None:
    """Let watched album `id` follow its directory to `path`. The next scan finds its photos there."""
    if library.albums.get(id)["folder"] is None:
        raise Problem("That album does not watch a folder.")
    check_allowed(library, path)
    library.albums.change(id, folder=str(_resolve_directory(path)), cursor=None, problem=None, next_scan=0)


def end_access(library: Library, album: int) -> None:
    """Mark every watched file of `album` as missing, so that nothing reads it."""
    with library.writing():
        for files, items in ((library.files, library.photos), (library.video_files, library.videos)):
            items.identities.mark_missing([file["id"] for file in files.watched_in(album).values()])
    reconcile_files(library)


def check_allowed(library: Library, path: str) -> None:
    real = Path(os.path.realpath(path))
    if not any(real.is_relative_to(allowed) for allowed in library.allowed_folders.paths()):
        raise Forbidden("The owner has not allowed that folder for this account.")


def _resolve_directory(path: str) -> Path:
    if not Path(path).is_absolute() or not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir can raise
        raise Problem(f"{printable(path)} is not the full path of a folder on the server.")
    return Path(path).resolve()
