"""Checking the data directory against its database before the service writes anything."""

import logging
from contextlib import closing
from pathlib import Path

from photoplay.service.care.logs import fields
from photoplay.service.errors import Problem
from photoplay.storage.library import Site
from photoplay.storage.library.engine import get_wal_problem
from photoplay.storage.library.reconciliation import reconcile_originals

KEY_ADVICE = (
    "Copy it back from a backup, which is a zip that contains it. "
    "If it is permanently lost, run photoplay reset-key."
)
log = logging.getLogger(__name__)


def prepare_home(home: Path) -> None:
    """Create or migrate the library, verify its key, and quarantine the originals that it has no row for."""
    with closing(Site(home, prepare=True)) as site:
        if get_wal_problem():
            log.warning("This SQLite version has a corruption bug. Run photoplay doctor.")
        require_key(site)
        reconcile_originals(site)
        if file_count := sum(len(group.files) for group in site.quarantine.list_groups()):
            log.warning(
                "Uploaded originals that the database has no record of are in quarantine. "
                "Import or delete them in Settings, or with photoplay quarantine.",
                extra=fields(file_count=file_count),
            )


def require_key(site: Site) -> None:
    """Raise `Problem` if the key is lost or replaced and stored data depends on it."""
    if not (problem := site.key_record.get_problem()):
        return
    if site.key_record.is_in_use():
        raise Problem(f"In {site.home}, {problem}. Share links and linked accounts need it. {KEY_ADVICE}")
    site.key_record.accept_key()
    log.warning("%s. Only sessions depended on it, so a new key is in use and users must sign in.", problem)
