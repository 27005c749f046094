"""Working on pictures in threads."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor

from photoplay.service.analysing.pool import workers_here


def worked_ahead[Item, Result](work: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result]:
    """In order, on every core, with only a few results waiting. Codecs release the interpreter's lock."""
    with ThreadPoolExecutor(count := workers_here()) as threads:
        yield from threads.map(work, items, buffersize=2 * count)
