"""Whether background jobs have stalled, for `/healthz` and the metrics."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

STALL_TIMEOUT_SECONDS = 10 * 60


class JobStatus(NamedTuple):
    """The state of all jobs of one type."""

    stalled_count: int
    is_stalled: bool  # `stalled_count` is positive, and no other job of the type is making progress


type StatusProvider = Callable[[], Mapping[str, JobStatus]]

_providers: dict[Path, StatusProvider] = {}


def register_status_provider(data_directory: Path, provider: StatusProvider) -> None:
    _providers[data_directory] = provider


def unregister_status_provider(data_directory: Path) -> None:
    _providers.pop(data_directory, None)


def get_job_statuses(data_directory: Path) -> Mapping[str, JobStatus]:
    """Return the status of each job type, or nothing if this process runs no jobs for `data_directory`."""
    provider = _providers.get(data_directory)
    return provider() if provider else {}


def has_stalled_jobs(data_directory: Path) -> bool:
    return any(status.is_stalled for status in get_job_statuses(data_directory).values())
