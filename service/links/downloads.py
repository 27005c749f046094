"""Fetching several files of a linked account at once."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

from photoplay.connectors.accounts.protocols import Account
from photoplay.connectors.accounts.records import RemotePhoto

AT_ONCE = 4


def downloads[Tag](
    account: Account, files: Iterable[tuple[Tag, RemotePhoto]]
) -> Generator[tuple[Tag, Future[bytes]]]:
    """A few ahead, in order."""
    running: deque[tuple[Tag, Future[bytes]]] = deque()
    with ThreadPoolExecutor(AT_ONCE) as threads:
        for tag, file in files:
            running.append((tag, threads.submit(account.fetch, file)))
            if len(running) == AT_ONCE:
                yield running.popleft()
        yield from running
