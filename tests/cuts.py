"""Cutting a post short at every request that it makes."""

from contextlib import contextmanager, suppress
from itertools import count
from unittest.mock import patch

from photoplay.connectors.errors import RetryLater
from photoplay.connectors.net.http import Http


class Crash(BaseException):
    """Nothing catches it, so nothing more is written down, as when the power fails."""


CUTS = {
    "the request is lost": (False, RetryLater("cut", after=2)),
    "the reply is lost": (True, RetryLater("cut", after=2)),
    "a crash after the reply": (True, Crash()),
}


@contextmanager
def cut(step, how):
    """The list that it gives is empty if there was no such step."""
    arrives, error = CUTS[how]
    send, steps, made = Http._send, count(), []

    def sending(http, request, *rest):
        if next(steps) != step:
            return send(http, request, *rest)
        if arrives:
            send(http, request, *rest)
        made.append(request)
        raise error

    with patch.object(Http, "_send", sending), suppress(Crash):
        yield made


def post_with_every_cut(user, story, link, how, check, **options):
    """Posts it once for each step, under the step's title. `check` gets the title and the preview."""
    for step in count():
        story = user.edit(
            user(f"GET /stories/{story['id']}"), "PATCH", title=(title := f"Step {step} where {how}.")
        )
        preview, _ = user.post(story, link, again=True, **options)
        with cut(step, how) as made:
            user.work("post")
        user.work("post", impatient=True)
        latest = user.items(f"/stories/{story['id']}/posts")[0]
        assert (latest["state"], latest["problem"]) == ("sent", None), (step, made)
        check(title, preview)
        if not made:
            return step
