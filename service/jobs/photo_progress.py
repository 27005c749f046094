"""Stall detection for photo analysis, from its queue in the database.

The analysis job can run without error and achieve nothing, for example while no remote worker is connected.
"""

from collections.abc import Mapping
from time import monotonic

from photoplay.service.jobs.health import STALL_TIMEOUT_SECONDS, JobStatus
from photoplay.storage.library.upkeep import PhotoBacklog


class PhotoProgress:
    def __init__(self) -> None:
        self._backlogs: Mapping[int, PhotoBacklog] = {}
        self._progressed_at = monotonic()

    def record_backlogs(self, backlogs: Mapping[int, PhotoBacklog]) -> None:
        """Compare `backlogs`, by user, with the previous sample. New photos alone are not progress."""
        if not self._backlogs or any(
            user not in backlogs
            or backlogs[user].photo_count < previous.photo_count
            or backlogs[user].first_photo_id > previous.first_photo_id
            for user, previous in self._backlogs.items()
        ):
            self._progressed_at = monotonic()
        self._backlogs = backlogs

    def get_status(self) -> JobStatus:
        is_stalled = bool(self._backlogs) and monotonic() > self._progressed_at + STALL_TIMEOUT_SECONDS
        return JobStatus(int(is_stalled), is_stalled)
