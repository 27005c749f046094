"""A callback through which a thread pool learns that one of its threads is about to block for long."""

from collections.abc import Callable
from contextvars import ContextVar

blocking_callback = ContextVar[Callable[[], None]]("blocking_callback", default=lambda: None)


def report_blocking() -> None:
    """Call the current thread's `blocking_callback`, which must not block itself."""
    blocking_callback.get()()
