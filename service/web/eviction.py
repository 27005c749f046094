"""Choosing the connection to close at a limit. It uses no addresses, since behind a proxy all are equal."""

import time
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Protocol

PROGRESS_BYTES = 1024
MAX_CREDIT_SECONDS = 30


class TransferProgress:
    """When a connection last made progress. A trickle of less than `PROGRESS_BYTES` is none."""

    def __init__(self) -> None:
        self.start_time = self._progress_time = time.monotonic()
        self._byte_count = 0

    def record_bytes(self, byte_count: int) -> None:
        if (self._byte_count + byte_count) // PROGRESS_BYTES > self._byte_count // PROGRESS_BYTES:
            self._progress_time = time.monotonic()
        self._byte_count += byte_count

    def compute_priority(self) -> float:
        """Return the time of the last progress, plus credits for the transfer's duration and size."""
        credits = self._progress_time - self.start_time, self._byte_count // PROGRESS_BYTES
        return self._progress_time + sum(min(MAX_CREDIT_SECONDS, credit) for credit in credits)


class Evictable(Protocol):
    def get_eviction_group(self) -> Hashable: ...

    def get_eviction_priority(self) -> float: ...


def select_for_eviction[Connection: Evictable](connections: Iterable[Connection]) -> Connection:
    """Return the one with the lowest priority in the largest group, so that a flood displaces only itself."""
    groups = defaultdict(list)
    for connection in connections:
        groups[connection.get_eviction_group()].append(connection)
    return min(max(groups.values(), key=len), key=lambda connection: connection.get_eviction_priority())
