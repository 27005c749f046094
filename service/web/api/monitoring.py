"""Counting and logging every request, and the metrics."""

import logging
import time

from apiflask import APIBlueprint, FileSchema
from flask import Response, g, request
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from photoplay.service import accounts
from photoplay.service.care.logs import fields
from photoplay.service.care.metrics import REQUEST_SECONDS, REQUESTS, metrics_text
from photoplay.service.web.context import library, site

routes = APIBlueprint("monitoring", __name__)
log = logging.getLogger(__name__)


@routes.get("/metrics")
@routes.output(FileSchema(), content_type="text/plain")
def metrics() -> Response:
    """For Prometheus (owner only). A token of kind `metrics` can call this and nothing else."""
    accounts.require_owner(library())
    return Response(metrics_text(site()), content_type=CONTENT_TYPE_PLAIN_0_0_4)


@routes.before_app_request
def _note_start() -> None:
    g.started = time.monotonic()


@routes.after_app_request
def _note_answer(response: Response) -> Response:
    """By its route, as in /s/<token>. A path can hold a secret, and a stranger can make up any number."""
    method, route = (request.method, request.url_rule.rule) if request.url_rule else ("other", "unknown")
    status, seconds = response.status_code, time.monotonic() - g.get("started", time.monotonic())
    REQUESTS.labels(method, route, status).inc()
    REQUEST_SECONDS.labels(method, route).observe(seconds)
    is_routine = method in ("GET", "HEAD") and status < 400
    level = logging.ERROR if status >= 500 else logging.DEBUG if is_routine else logging.INFO
    about = {"method": method, "route": route, "status": status, "seconds": round(seconds, 3)}
    log.log(level, "Answered.", extra=fields(**about, user=(g.get("user") or {}).get("id")))
    return response
