"""What `storage.access.suspend_access` has suspended for one user."""

import time

from photoplay.storage.access import SUSPENDED_PREFIX, SUSPENDED_TARGET_PROBLEM
from photoplay.storage.library.store import NotFound, Row, Store

PARAMETERS = {"prefix": SUSPENDED_PREFIX, "problem": SUSPENDED_TARGET_PROBLEM}
# By kind: the table, the condition of a suspended row, and the assignment that confirms it.
STATEMENTS: dict[str, tuple[str, str, str]] = {
    "token": ("tokens", "instr(hash, :prefix) = 1", "hash = substr(hash, length(:prefix) + 1)"),
    "share_link": (
        "stories",
        "instr(link_hash, :prefix) = 1",
        "link_hash = substr(link_hash, length(:prefix) + 1)",
    ),
    "hook": (
        "hooks",
        "instr(cast(secrets as text), :prefix) = 1",
        "secrets = substr(secrets, length(:prefix) + 1)",
    ),
    "target": ("targets", "not enabled and problem = :problem", "enabled = true, problem = null"),
}


class SuspensionRepository(Store):
    NOUN = "suspension"

    def list_ids(self) -> list[Row]:
        """Return the `kind` and `id` of everything that is suspended, except expired tokens."""
        queries = [
            f"select '{kind}' as kind, id from {table} where user = :user and {condition}"
            + (" and coalesce(expires_at > :now, true)" if kind == "token" else "")
            for kind, (table, condition, _) in STATEMENTS.items()
        ]
        return self._rows(" union all ".join(queries), now=time.time(), **PARAMETERS)

    def confirm(self, kind: str, id: int) -> None:
        if kind not in STATEMENTS:
            raise NotFound(f"kind must be one of {', '.join(STATEMENTS)}.")
        table, condition, assignment = STATEMENTS[kind]
        query = f"""update {table} set {assignment}
            where id = :id and user = :user and {condition} returning id"""
        self._one(query, id=id, **PARAMETERS)
