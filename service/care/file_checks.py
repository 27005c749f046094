"""The doctor's comparison of the stored files with the database, in a library of any released format."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from photoplay.service.care.startup import KEY_ADVICE
from photoplay.service.text import counted
from photoplay.storage.disk import compute_file_hash
from photoplay.storage.library import Site
from photoplay.storage.library.quarantine import Quarantine
from photoplay.storage.library.reconciliation import RECHECK_DELAY_SECONDS, list_stored_originals

type Status = Literal["ok", "warning", "failed"]
type Verdict = tuple[Status, str]

RESTORE = "Restore a backup."
MAX_LISTED_UPLOADS = 50


def check_files(site: Site) -> Iterator[Verdict]:
    if key_problem := site.key_record.get_problem():
        yield "failed", f"{key_problem}. Share links and linked accounts need it. {KEY_ADVICE}"
    yield from _check_uploads(site)
    yield from check_unknown_originals(site.home, site)
    if not site.is_outdated():
        yield from _check_clips(site)


def check_unknown_originals(home: Path, site: Site | None) -> Iterator[Verdict]:
    """Report the originals that have no row, and the quarantined ones. `site` is None without a database."""
    unknown = set(list_stored_originals(home))
    if site and (unknown := unknown - site.list_uploads().keys()):
        time.sleep(RECHECK_DELAY_SECONDS)
        unknown = {file for file in unknown - site.list_uploads().keys() if file.exists()}
    if unknown:
        message = (
            f"The database has no record of {counted(len(unknown), 'uploaded original')}, such as "
            f"{min(unknown)}. It may be missing, outdated, or copied without library.db-wal. Put the right "
            "one back, or the next start moves these files to quarantine."
        )
        yield "failed", message
    quarantine = Quarantine(home)
    if file_count := sum(len(group.files) for group in quarantine.list_groups()):
        message = (
            f"In quarantine, at {quarantine.directory}: {counted(file_count, 'uploaded original')}. "
            "Import or delete them in Settings, or with photoplay quarantine."
        )
        yield "warning", message


def _check_uploads(site: Site) -> Iterator[Verdict]:
    uploads = site.list_uploads()
    problems = {file: _find_problem(file, upload.digest) for file, upload in uploads.items()}
    current_uploads = site.list_uploads()  # without those that were deleted during the check
    failed = [file for file, problem in problems.items() if problem and file in current_uploads]
    for file in failed[:MAX_LISTED_UPLOADS]:
        upload = uploads[file]
        message = (
            f"The {upload.kind} {upload.name} (id {upload.id}) of {site.users.get(upload.user)['name']} "
            f"{problems[file]}: {file}. Upload it again, or restore a backup."
        )
        yield "failed", message
    if len(failed) > MAX_LISTED_UPLOADS:
        yield "failed", f"In all, {len(failed):,} uploads are missing or damaged. {RESTORE}"
    if not failed:
        yield "ok", f"No upload is missing or differs from its checksum, of {len(uploads):,}."


def _find_problem(file: Path, expected_digest: str) -> str | None:
    try:
        return None if compute_file_hash(file) == expected_digest else "is damaged (its checksum differs)"
    except FileNotFoundError:
        return "is missing"
    except OSError as error:
        return f"cannot be read ({error.strerror})"


def _check_clips(site: Site) -> Iterator[Verdict]:
    if clip_count := sum(len(library.list_missing_clips()) for library in site.libraries()):
        yield "warning", f"Missing: {counted(clip_count, 'clip')}. The next start generates them again."
