"""Figures for Prometheus. They are totals, so the owner learns nothing of any one account."""

import shutil
from collections.abc import Iterator

from prometheus_client import REGISTRY, Counter, Histogram, Metric, disable_created_metrics, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from photoplay.service.jobs.health import get_job_statuses
from photoplay.storage.library import Site

disable_created_metrics()  # type: ignore[no-untyped-call]
REQUESTS = Counter("photoplay_requests", "Requests that were answered", ["method", "route", "status"])
REQUEST_SECONDS = Histogram(
    "photoplay_request_seconds",
    "Time until the answer began",
    ["method", "route"],
    buckets=(0.01, 0.03, 0.1, 0.3, 1, 3, 10),
)
CHORES = Counter("photoplay_chores", "Runs of background work", ["chore", "outcome"])


class Gauges(Collector):
    def __init__(self, site: Site) -> None:
        self._site = site

    def collect(self) -> Iterator[Metric]:
        disk = {"disk_free_bytes": shutil.disk_usage(self._site.home).free}
        for name, value in (self._site.upkeep.totals() | disk).items():
            yield GaugeMetricFamily(f"photoplay_{name}", name.replace("_", " ").capitalize(), value)
        job_counts = GaugeMetricFamily("photoplay_stalled_jobs", "Jobs without progress", labels=["chore"])
        statuses = get_job_statuses(self._site.home)
        for job_type, status in statuses.items():
            job_counts.add_metric([job_type], status.stalled_count)
        yield job_counts
        is_stalled = any(status.is_stalled for status in statuses.values())
        yield GaugeMetricFamily("photoplay_background_stalled", "Whether /healthz answers 503", is_stalled)


def metrics_text(site: Site) -> bytes:
    return generate_latest(Gauges(site)) + generate_latest(REGISTRY)
