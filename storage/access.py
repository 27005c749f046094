"""Revoking and suspending what grants access without a password, in a library of any released format.

A backup does not record later revocations. A suspension prefixes the stored value with `SUSPENDED_PREFIX`,
so it needs no migration, and every lookup of the credential fails until the prefix is removed.
"""

from contextlib import closing
from pathlib import Path

from photoplay.storage.database import LIBRARY, connect

SUSPENDED_PREFIX = "suspended:"
SUSPENDED_TARGET_PROBLEM = "Suspended after a restore. Confirm it in Settings, or send a test."


def is_suspended(stored_value: str | bytes | None) -> bool:
    """Return whether a token's `hash`, a story's `link_hash` or a hook's `secrets` is suspended."""
    if isinstance(stored_value, bytes):
        return stored_value.startswith(SUSPENDED_PREFIX.encode())
    return (stored_value or "").startswith(SUSPENDED_PREFIX)


def suspend_access(home: Path) -> None:
    """Delete every session. Suspend every other token, share link, incoming webhook and enabled target."""
    with closing(connect(home / LIBRARY)) as database:
        database.execute("delete from tokens where kind in ('session', 'setup')")
        for table, column, sql_type in (
            ("tokens", "hash", "text"),
            ("stories", "link_hash", "text"),
            ("hooks", "secrets", "blob"),
        ):
            database.execute(
                f"""update {table} set {column} = cast(:prefix || {column} as {sql_type})
                where instr(cast({column} as text), :prefix) != 1""",
                {"prefix": SUSPENDED_PREFIX},
            )
        query = "update targets set enabled = false, problem = ? where enabled"
        database.execute(query, [SUSPENDED_TARGET_PROBLEM])


def revoke_access(home: Path) -> None:
    """Delete every session, invitation, API token and share link."""
    with closing(connect(home / LIBRARY)) as database:
        database.execute("delete from tokens")
        database.execute("""update stories set link_seed = null, link_hash = null, state = iif(
            state != 'published'
            or exists (select 1 from posts where story = stories.id and state = 'sent' and not is_draft),
            state, 'approved') where link_hash not null""")
