"""Reconciling the stored originals with a database that may have been lost, rolled back or replaced."""

from pathlib import Path
from typing import TYPE_CHECKING

from photoplay.storage.disk import move_across_devices
from photoplay.storage.library.pictures import StoredPictures, UploadKind
from photoplay.storage.library.quarantine import Owner, get_file_name
from photoplay.storage.library.stored_uploads import Upload

if TYPE_CHECKING:
    from photoplay.storage.library import Library, Site

# A running service deletes a file just after its row, so a reader waits this long before reporting one.
RECHECK_DELAY_SECONDS = 1


def reconcile_originals(site: Site) -> None:
    """Quarantine the originals that have no row, and move back those whose row has returned.

    It holds the write lock, under which an upload is moved into its directory and given its row.
    """
    with site.users.writing():
        user_ids = {user["id"] for user in site.users.all()}
        for user in list_user_directories(site.home) - user_ids:
            site.quarantine.clear_directory(user)
        for library in site.libraries():
            reconcile_library(library)


def list_user_directories(home: Path) -> set[int]:
    return {int(path.name) for path in home.glob("users/*") if path.name.isascii() and path.name.isdecimal()}


def list_stored_originals(home: Path) -> dict[Path, tuple[int, UploadKind]]:
    """Return the user id and the kind of every original on the disk."""
    return {
        file: (user, kind)
        for user in list_user_directories(home)
        for file, kind in StoredPictures(home / "users" / str(user)).list_originals().items()
    }


def reconcile_library(library: Library) -> None:
    quarantine, owner = library.site.quarantine, library.site.users.get_owner(library.user)
    with library.writing():
        directory_owner, uploads = quarantine.get_directory_owner(library.user, owner), library.list_uploads()
        is_foreign = directory_owner.uid != owner.uid
        for file, kind in library.pictures.list_originals().items():
            if file not in uploads:
                quarantine.add_file(file, kind, directory_owner)
            elif is_foreign:
                quarantine.add_file(file, kind, directory_owner, expected_digest=uploads[file].digest)
        if is_foreign:  # its previews and clips show another user's photos under this user's ids
            library.pictures.sweep(keep=())
        quarantine.set_directory_owner(owner)
        _restore_uploads(library, owner, uploads)


def _restore_uploads(library: Library, owner: Owner, uploads: dict[Path, Upload]) -> None:
    """Move each quarantined file that has the digest of one of `uploads` to that upload's path."""
    quarantine = library.site.quarantine
    paths = {get_file_name(upload.kind, upload.digest): path for path, upload in uploads.items()}
    for group in quarantine.list_groups():
        if group.owner.user != owner.user:
            continue
        for file in (file for file in group.files if file.name in paths):
            path = paths[file.name]
            if group.owner.uid == owner.uid:
                library.quarantine_mismatched(uploads[path].kind, [uploads[path].id])
                if path.exists():  # the same content was uploaded again
                    file.unlink()
            if not path.exists():
                library.pictures.make_folders()
                move_across_devices(file, path)
        quarantine.prune_group(group.owner)
