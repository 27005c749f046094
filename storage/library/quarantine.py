"""Uploaded originals that the database has no matching row for, kept until a user imports or deletes them.

Nothing here is recorded in the database, which may be lost or replaced again:

    owners/USER_ID                     the `Owner` whose files are in users/USER_ID
    quarantine/USER_ID-UID/owner.json  the `Owner` of one group of files
    quarantine/USER_ID-UID/DIGEST.KIND a file, named by its SHA-256 so that it replaces no other content
"""

import os
import re
import secrets
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from photoplay.storage.disk import compute_file_hash, move_across_devices, move_for_good
from photoplay.storage.library.pictures import StoredPictures, UploadKind

QUARANTINE_DIRECTORY, OWNERS_DIRECTORY, OWNER_FILE = "quarantine", "owners", "owner.json"
GROUP_ID = re.compile(r"([0-9]+)-([0-9a-f]{32})")
FILE_NAME = re.compile(r"[0-9a-f]{64}\.(photo|video)")


def generate_uid() -> str:
    return secrets.token_hex(16)


class Owner(msgspec.Struct, frozen=True):
    """A user of this database or of an earlier one. `name` is empty if it is unknown."""

    user: int
    uid: str
    name: str = ""

    @property
    def group_id(self) -> str:
        return f"{self.user}-{self.uid}"


@dataclass(frozen=True)
class Group:
    """The quarantined files of one owner."""

    owner: Owner
    files: list[Path]


def get_file_name(kind: UploadKind, digest: str) -> str:
    return f"{digest}.{kind}"


class Quarantine:
    def __init__(self, home: Path) -> None:
        self._home, self.directory = home, home / QUARANTINE_DIRECTORY

    def list_groups(self) -> list[Group]:
        groups = []
        for directory in sorted(self.directory.glob("*")):
            if match := GROUP_ID.fullmatch(directory.name):
                recorded = _read_owner(directory / OWNER_FILE)
                owner = Owner(int(match[1]), match[2], recorded.name if recorded else "")
                if files := self.list_files(owner):
                    groups.append(Group(owner, files))
        return groups

    def list_files(self, owner: Owner) -> list[Path]:
        files = (self.directory / owner.group_id).glob("*")
        return sorted(file for file in files if FILE_NAME.fullmatch(file.name))

    def add_file(self, file: Path, kind: UploadKind, owner: Owner, expected_digest: str = "") -> bool:
        """Move `file` into the group of `owner` unless it has `expected_digest`. Return whether it moved."""
        digest = compute_file_hash(file)
        if digest == expected_digest:
            return False
        move_across_devices(file, self._create_group(owner) / get_file_name(kind, digest))
        return True

    def transfer_group(self, group: Group, new_owner: Owner) -> None:
        directory = self._create_group(new_owner)
        for file in group.files:
            with suppress(FileNotFoundError):  # a concurrent request has moved or deleted it
                move_across_devices(file, directory / file.name)
        self.prune_group(group.owner)

    def delete_files(self, owner: Owner, files: Iterable[Path]) -> None:
        for file in files:
            file.unlink(missing_ok=True)
        self.prune_group(owner)

    def prune_group(self, owner: Owner) -> None:
        """Remove the group's directory if it has no quarantined file, and the quarantine's if it is empty."""
        directory = self.directory / owner.group_id
        if not self.list_files(owner):
            (directory / OWNER_FILE).unlink(missing_ok=True)
            with suppress(OSError):  # absent or not empty
                directory.rmdir()
                self.directory.rmdir()

    def get_directory_owner(self, user: int, default: Owner | None = None) -> Owner:
        """Return the owner of users/`user`: the recorded one, or `default` if none was ever recorded.

        Otherwise the result has a random `uid`, which matches no user.
        """
        marker = self._get_marker_path(user)
        return (_read_owner(marker) if marker.exists() else default) or Owner(user, generate_uid())

    def set_directory_owner(self, owner: Owner) -> None:
        _write_owner(self._get_marker_path(owner.user), owner)

    def clear_directory(self, user: int) -> None:
        """Quarantine every original in users/`user`, and delete the files that can be generated again."""
        pictures, owner = StoredPictures(self._home / "users" / str(user)), self.get_directory_owner(user)
        for file, kind in pictures.list_originals().items():
            self.add_file(file, kind, owner)
        pictures.sweep(keep=())
        self._get_marker_path(user).unlink(missing_ok=True)

    def delete_owner(self, owner: Owner) -> None:
        """Delete the quarantined files of a deleted user, and every record of their name."""
        with suppress(FileNotFoundError):
            shutil.rmtree(self.directory / owner.group_id)
        self._get_marker_path(owner.user).unlink(missing_ok=True)

    def _get_marker_path(self, user: int) -> Path:
        return self._home / OWNERS_DIRECTORY / str(user)

    def _create_group(self, owner: Owner) -> Path:
        self.directory.mkdir(mode=0o700, exist_ok=True)
        _write_owner(self.directory / owner.group_id / OWNER_FILE, owner)
        return self.directory / owner.group_id


def _read_owner(file: Path) -> Owner | None:
    with suppress(FileNotFoundError, msgspec.MsgspecError):
        owner = msgspec.json.decode(file.read_bytes(), type=Owner)
        if GROUP_ID.fullmatch(owner.group_id):
            return owner
    return None


def _write_owner(file: Path, owner: Owner) -> None:
    if _read_owner(file) != owner:
        file.parent.mkdir(mode=0o700, exist_ok=True)
        (partial := file.with_name(f"{file.name}.part")).touch(mode=0o600)
        with partial.open("wb") as stream:
            stream.write(msgspec.json.encode(owner))
            stream.flush()
            os.fsync(stream.fileno())
        move_for_good(partial, file)
