"""Finding out what is wrong with an installation. Nothing is made, mended, upgraded or downloaded."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from rich.filesize import decimal as size_of

from photoplay.analysis.models.files import ModelFiles
from photoplay.service.care.file_checks import RESTORE, Status, Verdict, check_files, check_unknown_originals
from photoplay.service.errors import Problem
from photoplay.service.folders import Folders
from photoplay.service.library.uploads import KEEP_FREE
from photoplay.service.links.checking import RenewalDue, check_link
from photoplay.service.models import builders_of, is_sound
from photoplay.service.settings import Settings
from photoplay.service.text import counted, printable
from photoplay.storage.database import FEATURES, LIBRARY, bytes_in, faults_of, look_into, refuse_newer
from photoplay.storage.errors import TooNew
from photoplay.storage.library import Library, Site
from photoplay.storage.library.engine import get_wal_problem
from photoplay.storage.library.quarantine import QUARANTINE_DIRECTORY
from photoplay.storage.secret import KEY

LITTLE_ROOM = 2 * 2**30


@dataclass(frozen=True)
class Finding:
    check: str
    status: Status
    message: str


def examine(folders: Folders) -> Iterator[Finding]:
    home = folders.home
    yield from _findings("models", _models(folders.models))
    try:
        if broker := Settings.from_environment().broker:
            yield from _findings("workers", _workers(broker, ModelFiles(folders.models)))
    except Problem as problem:
        yield Finding("settings", "failed", printable(str(problem)))
    yield from _findings("disk", _disk(home))
    if wal_problem := get_wal_problem():
        yield Finding("sqlite", "failed", wal_problem)
    yield from (databases := list(_findings("database", _databases(home))))
    if not (home / LIBRARY).exists():
        yield from _findings("files", check_unknown_originals(home, None))
    elif all(finding.status != "failed" for finding in databases):
        with closing(Site(home, read_only=True)) as site:
            yield from _findings("files", check_files(site))
            if site.is_outdated():
                message = "The library is upgraded at the next start. Its links were not checked."
                yield Finding("database", "warning", message)
                return
            yield from _findings("files", _check_directories(site))
            yield from _findings("links", _links(site))


def _findings(check: str, verdicts: Iterator[Verdict]) -> Iterator[Finding]:
    """A check that cannot be made has failed, and the others go on."""
    try:
        yield from (Finding(check, status, printable(message)) for status, message in verdicts)
    except OSError as error:
        yield Finding(check, "failed", printable(f"{error.filename}: {error.strerror}."))


def _models(folder: Path) -> Iterator[Verdict]:
    files = list(builders_of(ModelFiles(folder)))
    missing = [file.name for file in files if not file.exists()]
    damaged = [file for file in files if file.exists() and not is_sound(file)]
    for file in damaged:
        yield "failed", f"{file} is damaged. Run photoplay models."
    if missing:
        yield "warning", f"{folder} lacks {', '.join(missing)}. Run photoplay models."
    elif not damaged:
        yield "ok", f"All {len(files)} in {folder} are sound."


def _workers(url: str, models: ModelFiles) -> Iterator[Verdict]:
    from photoplay.service.remote.broker import Broker, OutOfReach, edition_of

    edition = edition_of(models)
    try:
        with closing(Broker(url)) as broker:
            workers, persists = broker.workers(), broker.persists()
    except OutOfReach as error:
        yield "failed", f"{error} Photos wait until that is mended."
        return
    if ready := [worker.processes for worker in workers if worker.edition == edition]:
        yield "ok", f"Ready: {counted(len(ready), 'worker')}, for {counted(sum(ready), 'photo')} at a time."
    else:
        yield "failed", "No worker is ready, so photos wait. Run photoplay worker."
    for worker in workers:
        if worker.edition.version != edition.version:
            yield "warning", f"{worker.host} gets no photos: it has Photoplay {worker.edition.version}."
        elif worker.edition != edition:
            yield "warning", f"{worker.host} gets no photos: it has other models. Copy {models.folder} to it."
    if persists:
        yield "warning", "Valkey saves pictures to its disk. Start it with --save '' --appendonly no."


def _disk(home: Path) -> Iterator[Verdict]:
    nearest = next(folder for folder in (home, *home.parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        yield "failed", f"{nearest} is not a folder that this user can write to."
    free = shutil.disk_usage(nearest).free
    if free < KEEP_FREE:
        yield "failed", f"Only {size_of(free)} is free for {home}, so uploads are refused."
    else:
        yield "warning" if free < LITTLE_ROOM else "ok", f"{size_of(free)} is free for {home}."
    if os.name == "posix" and home.exists() and home.stat().st_mode & 0o011:
        for name in (LIBRARY, FEATURES, KEY, "users", QUARANTINE_DIRECTORY):
            if (home / name).exists() and (home / name).stat().st_mode & 0o077:
                yield "warning", f"Other users of this machine can get at {home / name}. Run chmod go= on it."


def _databases(home: Path) -> Iterator[Verdict]:
    if not (home / LIBRARY).exists():
        yield "ok", "There is no library yet."
    library_advice = RESTORE
    if (home / f"{LIBRARY}-wal").exists():
        library_advice += f" If you have just replaced it, first move {LIBRARY}-wal and {LIBRARY}-shm away."
    for name, advice in ((LIBRARY, library_advice), (FEATURES, "It is a cache: delete it.")):
        if not (home / name).exists():
            continue
        try:
            with closing(look_into(home / name)) as database:
                refuse_newer(home, name)
                faults, size = faults_of(database, thorough=True), size_of(bytes_in(database))
        except TooNew as error:
            yield "failed", str(error)
        except sqlite3.OperationalError as error:
            yield "failed", f"{name} cannot be read: {error}."
        except sqlite3.DatabaseError as error:
            yield "failed", f"{name} is damaged: {error}. {advice}"
        else:
            damage = faults and f"{name} is damaged: {faults[0]}. {advice}"
            yield (
                ("failed", damage)
                if damage
                else ("ok", f"{name} is sound, at {size}, with SQLite {sqlite3.sqlite_version}.")
            )


def _check_directories(site: Site) -> Iterator[Verdict]:
    for library in site.libraries():
        for album in library.albums.watched():
            if not Path(album["folder"]).is_dir():
                yield "warning", f"The watched folder {album['folder']} is not there. Is it unplugged?"


def _links(site: Site) -> Iterator[Verdict]:
    links = [(library, link) for library in site.libraries() for link in library.links.all()]
    if not links:
        yield "ok", "No account is linked."
    for library, link in links:
        status, found = _link(library, link["id"])
        yield status, f"{site.users.get(library.user)['name']}, {link['name']}: {found}"


def _link(library: Library, id: int) -> Verdict:
    if library.site.key_record.get_problem():
        return "failed", f"It cannot be used without {KEY}."
    try:
        check = check_link(library, id, may_renew=False)
    except RenewalDue:
        return "warning", "Its token must be renewed first, which photoplay check-links does."
    return "ok" if check["works"] else "failed", " ".join(check["found"])
