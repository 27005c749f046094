"""Making a backup while the service runs, and restoring one."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout
from rich.filesize import decimal as size_of

from photoplay.service.errors import DiskFull, Problem
from photoplay.service.folders import require_library
from photoplay.service.progress import Progress, silent
from photoplay.service.text import counted
from photoplay.storage.access import revoke_access, suspend_access
from photoplay.storage.backups import (
    DATA,
    QUARANTINED_FILE,
    UPLOAD_FILE,
    Backup,
    Manifest,
    is_backup,
    write_backup,
)
from photoplay.storage.database import LIBRARY, SERVE_LOCK, refuse_newer
from photoplay.storage.disk import is_full, move_for_good
from photoplay.storage.errors import Refused
from photoplay.storage.library.quarantine import OWNERS_DIRECTORY


def back_up(home: Path, target: Path, progress: Progress = silent) -> tuple[Path, Manifest]:
    """Return the file that was written. A directory gets one that is named by the time.

    Only an earlier backup is ever replaced, and only by one for which `list_problems` is empty. Any other is
    written beside it, with "incomplete" in its name.
    """
    require_library(home)
    refuse_newer(home)
    if is_directory := target.is_dir():
        target /= f"photoplay-{datetime.now():%Y-%m-%d-%H%M%S}.zip"
    if target.resolve().is_relative_to(home.resolve()):
        raise Problem(f"A backup inside {home} would be lost with it. Choose another place.")
    folder = target.parent if target.suffix else target
    if not folder.exists():  # making it would put the backup on another disk than was meant
        raise Problem(f"There is no folder {folder}. Is its disk mounted?")
    _require_replaceable(target)
    try:
        with privately(), TemporaryDirectory(prefix=".photoplay-", dir=target.parent) as scratch:
            file = Path(scratch) / "backup.zip"
            manifest = write_backup(home, file, Path(scratch), partial(progress, "Backing up"))
            with file.open("rb+") as stream:
                os.fsync(stream.fileno())
            if target.exists():
                manifest.regression = _find_regression(target, Backup(file))
            if list_problems(manifest) and (is_directory or target.exists()):
                _require_replaceable(target := _get_incomplete_path(target, manifest))
            move_for_good(file, target)
    except OSError as error:
        if is_full(error):
            raise OSError(error.errno, os.strerror(error.errno or 0), str(target)) from error
        raise
    return target, manifest


def list_problems(manifest: Manifest) -> list[str]:
    """Return one sentence for each reason why the backup must not replace an earlier one."""
    problems = [
        f"{description}: {counted(len(names), 'file')}, such as {names[0]}."
        for names, description in (
            (manifest.lost, "Uploads that were missing from the disk"),
            (manifest.damaged, "Uploads that do not match their checksums"),
            (manifest.unknown, "Originals that the database has no record of"),
        )
        if names
    ]
    if manifest.key_problem:
        problems.append(f"{manifest.key_problem}.")
    if manifest.regression:
        problems.append(manifest.regression)
    return problems


def _find_regression(earlier_file: Path, backup: Backup) -> str | None:
    """Describe what `earlier_file` has that `backup` lacks because the database was lost or rolled back."""
    with suppress(Refused):  # an unreadable backup is not worth keeping
        earlier = Backup(earlier_file)
        is_emptied = earlier.manifest.accounts and not backup.manifest.accounts
        if is_emptied or earlier.manifest.library_id not in ("", backup.manifest.library_id):
            return f"{earlier_file} is of another library. Restore it, or move it away."
        unknown = backup.list_checksums(QUARANTINED_FILE) - backup.list_checksums(UPLOAD_FILE)
        if unknown & earlier.list_checksums(UPLOAD_FILE):
            return (
                f"{earlier_file} has records of uploads that are now in quarantine, so its database may be "
                "newer. Restore it, or import or delete those files."
            )
    return None


def _get_incomplete_path(target: Path, manifest: Manifest) -> Path:
    """The name depends on what is missing, so a backup replaces only one that lacks the same files."""
    losses = manifest.lost, manifest.damaged, manifest.unknown, manifest.key_problem, manifest.library_id
    label = hashlib.sha256(repr(losses).encode()).hexdigest()[:8]
    return target.with_stem(f"{target.stem}.incomplete-{label}")


def _require_replaceable(target: Path) -> None:
    if target.exists() and not (target.is_file() and is_backup(target)):
        raise Problem(f"{target} is there already, and is not a backup. Choose another name.")


def restore(
    home: Path, file: Path, progress: Progress = silent, revoke: bool = False, keep_access: bool = False
) -> Manifest:
    """Nothing takes its place until all has been unpacked and checked.

    Credentials are suspended unless `keep_access` is true. With `revoke`, tokens and share links are deleted.
    """
    refuse_newer(home)
    backup = Backup(file)
    with ExitStack() as stack:
        stack.enter_context(privately())
        if (lock := home / SERVE_LOCK).exists() or not _data_in(home):  # else leave no lock behind
            try:
                stack.enter_context(FileLock(lock, blocking=False))
            except Timeout as error:
                raise Problem(f"A Photoplay is using {home}. Stop it first.") from error
        _require_no_data(home)
        shutil.rmtree(scratch := home / "restoring", ignore_errors=True)  # of one that was killed
        if shutil.disk_usage(home).free < backup.size:
            raise DiskFull(f"The backup needs {size_of(backup.size)}, and the disk of {home} has less free.")
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        backup.unpack(scratch, partial(progress, "Restoring"))
        if revoke:
            revoke_access(scratch)
        if not keep_access:
            suspend_access(scratch)
        _require_no_data(home)
        shutil.rmtree(home / OWNERS_DIRECTORY, ignore_errors=True)  # of the files that were moved away
        for name in DATA:
            if (scratch / name).exists():
                (scratch / name).rename(home / name)
    return backup.manifest


@contextmanager
def privately() -> Iterator[None]:
    """What this process makes meanwhile is its owner's alone, from the first moment. Not for the service."""
    usual = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(usual)


def _data_in(home: Path) -> list[str]:
    """A log that has lost its database counts, since it would be played into the restored one."""
    return [name for name in (*DATA, f"{LIBRARY}-wal") if (home / name).exists(follow_symlinks=False)]


def _require_no_data(home: Path) -> None:
    if names := _data_in(home):
        raise Problem(
            f"{home} holds data already ({', '.join(names)}), and nothing was changed. "
            "Move that away, or set PHOTOPLAY_HOME to a new folder."
        )
