"""A data folder as one zip: the database at one moment, the key, and the files that belong to that moment."""

import errno
import hashlib
import re
import shutil
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from os import fsync
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import msgspec

from photoplay.storage.database import LIBRARY, connect, faults_of, look_into, refuse_newer
from photoplay.storage.disk import compute_file_hash, is_full
from photoplay.storage.errors import Refused, TooNew
from photoplay.storage.library import Site
from photoplay.storage.library.pictures import UploadKind
from photoplay.storage.library.quarantine import (
    FILE_NAME,
    GROUP_ID,
    OWNER_FILE,
    QUARANTINE_DIRECTORY,
    Owner,
    Quarantine,
    get_file_name,
)
from photoplay.storage.library.reconciliation import RECHECK_DELAY_SECONDS, list_stored_originals
from photoplay.storage.library.schema import migrations
from photoplay.storage.secret import KEY

type Progress = Callable[[int, int], None]

FORMAT = 1
MANIFEST = "photoplay-backup.json"
# In the order of restoring, so that a library is never without its files.
DATA = ("users", QUARANTINE_DIRECTORY, KEY, LIBRARY)
UPLOAD_FILE = re.compile(r"users/[0-9]+/(originals|videos)/[0-9]+")
QUARANTINED_FILE = re.compile(rf"{QUARANTINE_DIRECTORY}/[^/]+/{FILE_NAME.pattern}")
STORED_FILE = re.compile(
    r"users/[0-9]+/[a-z]+/[0-9]+(\.[a-z0-9]+)?"
    rf"|{QUARANTINE_DIRECTORY}/{GROUP_ID.pattern}/({FILE_NAME.pattern}|{re.escape(OWNER_FILE)})"
)
CHUNK_BYTES = 2**20
INTERRUPTED = "It was on its way when the backup was made. Look at the account before you try again."


class Manifest(msgspec.Struct):
    format: int
    version: str
    made_at: str
    accounts: int
    files: list[str]
    lost: list[str]  # uploads that have a row, but no readable file
    damaged: list[str] = []  # uploads whose content differs from their row's digest; saved as they are
    unknown: list[str] = []  # originals without a row that belong to no user or were not yet quarantined
    key_problem: str | None = None
    library_id: str = ""  # the `uid` of the installation's owner
    regression: str | None = None  # relative to the backup that this one would replace; not in the archive


@dataclass(frozen=True)
class Snapshot:
    """What a copy of the database says of the files, which are named by their paths in the archive."""

    owners: dict[int, Owner]
    library_id: str
    upload_digests: dict[str, str]
    files: set[str]
    key_problem: str | None


def write_backup(home: Path, target: Path, scratch: Path, progress: Progress) -> Manifest:
    """It takes no lock. If a file is deleted before its turn, the database is copied afresh, without it."""
    digests, previous_suspects = dict[str, str | None](), set[str]()
    with ZipFile(target, "w", strict_timestamps=False) as archive:
        quarantined = _add_quarantine(archive, home)  # first, since an import moves files out of it
        while True:
            on_disk = {_get_name(file, home): found for file, found in list_stored_originals(home).items()}
            snapshot = _take_snapshot(home, scratch)
            waiting = sorted(snapshot.files - digests.keys())
            for done, name in enumerate(waiting):
                progress(done, len(waiting))
                with suppress(FileNotFoundError):
                    digests[name] = _add_file(archive, home / name, name)
            uploads = snapshot.upload_digests
            lost = {name for name in uploads if not digests.get(name)}
            unknown = {name for name in on_disk.keys() - uploads.keys() if (home / name).exists()}
            if lost | unknown <= previous_suspects:
                break
            previous_suspects = lost | unknown
            if unknown:
                time.sleep(RECHECK_DELAY_SECONDS)
        user_groups = {owner.group_id for owner in snapshot.owners.values()}
        unowned = {name for name in quarantined if name.split("/")[1] not in user_groups}
        _add_unknown(archive, home, {name: on_disk[name] for name in unknown}, snapshot, quarantined)
        archive.write(scratch / LIBRARY, LIBRARY, ZIP_DEFLATED, compresslevel=1)
        keys = [KEY] if (home / KEY).exists() else []
        for key in keys:
            archive.write(home / key, key)
        manifest = Manifest(
            FORMAT,
            version("photoplay"),
            made_at=datetime.now(UTC).isoformat(timespec="seconds"),
            accounts=len(snapshot.owners),
            files=[LIBRARY, *keys, *sorted(quarantined), *sorted(filter(digests.get, snapshot.files))],
            lost=sorted(lost),
            damaged=sorted(name for name in uploads.keys() - lost if digests[name] != uploads[name]),
            unknown=sorted(unknown | {name for name in unowned if not name.endswith(OWNER_FILE)}),
            key_problem=snapshot.key_problem,
            library_id=snapshot.library_id,
        )
        archive.writestr(MANIFEST, msgspec.json.encode(manifest), ZIP_DEFLATED)
    return manifest


def _get_name(file: Path, home: Path) -> str:
    return file.relative_to(home).as_posix()


def _add_file(archive: ZipFile, file: Path, name: str) -> str | None:
    """Return the SHA-256 of what was written, or None if the disk could not read all of `file`."""
    digest, info = hashlib.sha256(), ZipInfo.from_file(file, name, strict_timestamps=False)
    with file.open("rb") as source, archive.open(info, "w") as entry:
        while True:
            try:
                chunk = source.read(CHUNK_BYTES)
            except OSError:
                return None
            if not chunk:
                return digest.hexdigest()
            digest.update(chunk)
            entry.write(chunk)


def _add_quarantine(archive: ZipFile, home: Path) -> set[str]:
    """Return the names that were added."""
    names = set()
    for group in Quarantine(home).list_groups():
        for file in (*group.files, group.files[0].with_name(OWNER_FILE)):
            with suppress(FileNotFoundError):  # imported or deleted concurrently
                if _add_file(archive, file, name := _get_name(file, home)):
                    names.add(name)
    return names


def _add_unknown(
    archive: ZipFile,
    home: Path,
    originals: dict[str, tuple[int, UploadKind]],
    snapshot: Snapshot,
    quarantined: set[str],
) -> None:
    """Add `originals` under their quarantine names, and add those names to `quarantined`."""
    users = {user for user, _ in originals.values()}
    owners = {user: Quarantine(home).get_directory_owner(user, snapshot.owners.get(user)) for user in users}
    for path, (user, kind) in originals.items():
        with suppress(FileNotFoundError):
            file_name = get_file_name(kind, compute_file_hash(home / path))
            name = f"{QUARANTINE_DIRECTORY}/{owners[user].group_id}/{file_name}"
            if name not in quarantined and _add_file(archive, home / path, name):
                quarantined.add(name)


def _take_snapshot(home: Path, scratch: Path) -> Snapshot:
    """Copy the database into `scratch`."""
    with closing(look_into(home / LIBRARY)) as live, closing(connect(scratch / LIBRARY)) as copy:
        try:
            live.conn.backup(copy.conn)
        except sqlite3.OperationalError as error:
            if is_full(error):  # the backup's disk, and not the library's
                raise OSError(errno.ENOSPC, str(error)) from error
            raise
        if faults := faults_of(copy):
            raise Refused(f"The database in {home} is damaged ({faults[0]}), so no backup was made.")
        if not copy.table_names():  # an empty file, which `Backup.unpack` would refuse
            migrations.apply(copy)
    with closing(Site(scratch)) as site, site.as_if_upgraded():
        users, libraries = site.users.all(), site.libraries()
        owners = {user["id"]: site.users.get_owner(user["id"]) for user in users}
        files = {file for library in libraries for file in library.needed_files() | library.handy_files()}
        return Snapshot(
            owners,
            library_id=next((owners[user["id"]].uid for user in users if user["is_owner"]), ""),
            upload_digests={
                _get_name(file, scratch): row.digest for file, row in site.list_uploads().items()
            },
            files={_get_name(file, scratch) for file in files},
            key_problem=site.key_record.get_problem(key_directory=home),
        )


def is_backup(file: Path) -> bool:
    with suppress(BadZipFile), ZipFile(file) as archive:
        return MANIFEST in archive.namelist()
    return False


def _is_plausible(entry: ZipInfo) -> bool:
    """Reading any other would fail as if the disk had."""
    return entry.compress_type in (ZIP_STORED, ZIP_DEFLATED) and entry.header_offset >= 0


class Backup:
    """Raises `Refused` for a file that is not a whole backup that this version can read."""

    def __init__(self, file: Path) -> None:
        self._file = file
        with self._reading() as archive:
            if MANIFEST not in archive.namelist():
                raise Refused(f"{file} is not a backup of Photoplay.")
            said = msgspec.json.decode(archive.read(MANIFEST), type=dict)
            if msgspec.convert(said["format"], int) > FORMAT:
                raise self._too_new()
            self.manifest = msgspec.convert(said, Manifest)
            names = set(self.manifest.files)
            if LIBRARY not in names or not all(map(STORED_FILE.fullmatch, names - {LIBRARY, KEY})):
                raise BadZipFile
            self.size = sum(archive.getinfo(name).file_size for name in names)

    def list_checksums(self, pattern: re.Pattern[str]) -> set[tuple[int, int]]:
        """Return the size and the CRC of each undamaged file whose name `pattern` matches the start of."""
        names = set(filter(pattern.match, self.manifest.files)) - set(self.manifest.damaged)
        with self._reading() as archive:
            return {(info.file_size, info.CRC) for info in map(archive.getinfo, names)}

    def unpack(self, folder: Path, progress: Progress) -> None:
        """Into an empty folder. Every file is checked against its checksum, and is on disk at the end."""
        with self._reading() as archive:
            for done, name in enumerate(self.manifest.files):
                progress(done, len(self.manifest.files))
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(name) as source, (folder / name).open("wb") as copy:
                    shutil.copyfileobj(source, copy)
                    copy.flush()
                    fsync(copy.fileno())
            try:
                refuse_newer(folder)
            except TooNew:
                raise self._too_new() from None
            with closing(connect(folder / LIBRARY)) as database:
                if faults_of(database):
                    raise BadZipFile
                # They may have arrived since, and nothing here would know.
                query = "update posts set state = 'failed', problem = ? where state = 'sending'"
                database.execute(query, [INTERRUPTED])

    @contextmanager
    def _reading(self) -> Iterator[ZipFile]:
        with self._file.open("rb") as stream:
            try:
                with ZipFile(stream) as archive:
                    if not all(map(_is_plausible, archive.infolist())):
                        raise BadZipFile
                    yield archive
            except (
                *(BadZipFile, EOFError, KeyError, RuntimeError, ValueError),  # as zipfile reports damage
                *(zlib.error, msgspec.MsgspecError, sqlite3.DatabaseError),
            ) as error:
                raise Refused(f"{self._file} is damaged, or is not a backup of Photoplay.") from error

    def _too_new(self) -> TooNew:
        return TooNew(f"{self._file} is from a newer Photoplay. Upgrade Photoplay.")
