"""Every stored reading of the system clock that affects scheduling or expiry, across all users."""

from collections.abc import Mapping

from photoplay.storage.library.store import Store

MAX_DELAY_SECONDS = 7 * 86400  # no job is scheduled further ahead; the weekly digest corrects its own time
# Times at which a job becomes due.
DUE_COLUMNS = (
    ("albums", "next_scan"),
    ("chat_tasks", "due_at"),
    ("chats", "draft_at"),
    ("link_requests", "due_at"),
    ("outbox", "due_at"),
    ("pickings", "due_at"),
    ("posts", "due_at"),
    ("wanted", "due_at"),
)
# Past times from which a delay is measured.
ACTIVITY_COLUMNS = (
    ("albums", "listed_at"),
    ("albums", "scanned_at"),
    ("chats", "photo_at"),
    ("preferences", "active_at"),
    ("preferences", "called_at"),
)
# Past times that no job waits for.
HISTORY_COLUMNS = (
    ("clock_state", "stepped_forward_at"),
    ("hook_messages", "at"),
    ("hooks", "called_at"),
    ("photos", "arrived_at"),
)
# Deadlines for a user's action at a linked service, which are hours ahead at most.
DEADLINE_COLUMNS = (("link_requests", "expires_at"), ("pickings", "expires_at"))
MAX_DEADLINE_SECONDS = 86400


class ClockRepository(Store):
    def get_latest_time(self) -> float:
        """Return the latest clock reading in the database, or 0 if there is none."""
        columns = (("clock_state", "checked_at"), *ACTIVITY_COLUMNS)
        maxima = " union all ".join(
            f"select max({column}) as value from {table}" for table, column in columns
        )
        return float(self._column(f"select max(value) from ({maxima})")[0])

    def save_checkpoint(self, now: float) -> None:
        self._run("update clock_state set checked_at = :now", now=now)

    def correct_schedule(self, now: float, backward_step: float) -> None:
        """Move due times `backward_step` seconds earlier, so that each job keeps its remaining delay."""
        for table, column in DUE_COLUMNS:
            self._run(
                f"""update {table}
                set {column} = iif({column} - :step > :limit, :now, max(:now, {column} - :step))
                where {column} > iif(:step > 0, :now, :limit)""",
                now=now,
                step=backward_step,
                limit=now + MAX_DELAY_SECONDS,
            )
        for table, column in ACTIVITY_COLUMNS:
            self._clamp_column(table, column, now)

    def clamp_history(
        self, now: float, token_lifetimes: Mapping[str, float | None], render_lifetime: float
    ) -> None:
        """Limit past times to `now`, and expiry times to `now` plus their lifetime in seconds."""
        for table, column in HISTORY_COLUMNS:
            self._clamp_column(table, column, now)
        for table, column in DEADLINE_COLUMNS:
            self._clamp_column(table, column, now + MAX_DEADLINE_SECONDS)
        self._clamp_column("renders", "expires_at", now + render_lifetime)
        for kind, lifetime in token_lifetimes.items():
            if lifetime:
                query = "update tokens set expires_at = :limit where kind = :kind and expires_at > :limit"
                self._run(query, kind=kind, limit=now + lifetime)

    def extend_retention(self, previous_time: float, now: float) -> None:
        """Exclude the gap from `previous_time` to `now` from retention periods, since `now` may be wrong.

        Tokens still expire, but `Upkeep.drop_expired_tokens` postpones their deletion.
        """
        for statement in (
            "update renders set expires_at = expires_at + :gap where expires_at > :previous",
            """update pickings set expires_at = expires_at + :gap
                where expires_at > :previous and total not null""",
            "update hook_messages set at = at + :gap",
            "update chat_tasks set due_at = due_at + :gap where content is null",
            "update clock_state set stepped_forward_at = :previous + :gap",
        ):
            self._run(statement, previous=previous_time, gap=now - previous_time)

    def _clamp_column(self, table: str, column: str, limit: float) -> None:
        self._run(f"update {table} set {column} = :limit where {column} > :limit", limit=limit)
