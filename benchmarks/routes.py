"""Every page and API call, in a library and in one ten times as large: python -m benchmarks.routes WORK

The routes that read come from the app's own list, so a new one is timed without being named here.
Made-up photos have no files, so the routes for originals, videos and films only refuse, and are marked.
"""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import click
from flask import Flask

from benchmarks.library import Stopwatch, fresh_copy
from benchmarks.server import serving
from photoplay.service.folders import Folders
from photoplay.service.web import create_app
from tests.standins import running
from tests.standins.fediverse import Fediverse

ROUNDS = 4
PATIENCE = 1  # seconds, after which a call is made only once more
SOURCES = {"story", "album", "event"}
QUERIES = {"/search": "?q=Lisbon", "/api/v1/search": "?q=Lisbon", "/api/v1/font": "?number=0"}
FIXED = {"link": 1, "video": 1, "spread": 1, "number": 1, "name": "appeal", "filename": "app.js"}
FIXED |= {"app": "dropbox", "part": "jpg", "secret": "none", "user": 1, "post": 1}


class Caller:
    """Times calls about one event, under labels that are the same in every library."""

    def __init__(self, timed: Stopwatch, event: int) -> None:
        self.timed, self.event, self.size = timed, event, ("small event", "large event")[event - 1]

    def __call__(self, label: str, method: str, path: str, **body: object) -> Any:
        return self.timed(f"{label}, {self.size}", method, f"/api/v1{path}", **body)

    def get(self, path: str) -> Any:
        return self.timed.session.get(f"{self.timed.address}/api/v1{path}").json()

    def edit(self, story: int, label: str, method: str, path: str, **body: object) -> Any:
        revision = self.get(f"/stories/{story}{'/book' * path.startswith('/book')}")["revision"]
        return self(label, method, f"/stories/{story}{path}", revision=revision, **body)


def edit_story(call: Caller) -> dict[str, object]:
    """Leaves it shared and with a book. Returns what the routes' arguments stand for."""
    id = call("new draft", "POST", "/stories", event=call.event)["id"]
    for turn in range(ROUNDS):
        old = call.get(f"/stories/{id}")["photos"][turn]["id"]
        new = next(id for ids in call.get(f"/stories/{id}/photos/{old}/alternatives").values() for id in ids)
        call.edit(id, "swap", "POST", f"/photos/{old}/swap", replacement=new)
        call.edit(id, "caption", "PATCH", f"/photos/{new}", caption="Look")
        call.edit(id, "remove", "POST", f"/photos/{new}/remove")
        call.edit(id, "undo", "POST", "/undo")
        call.edit(id, "length slider", "POST", "/adjust", length=(30, 20)[turn % 2])
        call.edit(id, "people slider", "POST", "/adjust", people_share=turn / ROUNDS)
    call.edit(id, "regenerate", "POST", "/regenerate")
    call("never show a photo", "PATCH", f"/photos/{call.get(f'/stories/{id}')['cover']}", hidden=True)
    call("the story after that", "GET", f"/stories/{id}")
    call("new book", "POST", f"/stories/{id}/book", afresh=True)
    call.edit(id, "book's pages", "POST", "/book/extent", pages=24)
    call.edit(id, "approve", "POST", "/approve")
    story = call("share", "POST", f"/stories/{id}/link")
    pick = next(pick for pick in story["photos"] if pick["people"])
    person = call.get("/people")["items"][0]
    ids = {"story": id, "album": call.event, "event": call.event, "photo": pick["id"]}
    return ids | {
        "person": person["id"],
        "face": person["portrait"],
        "token": story["link"].rpartition("/")[2],
    }


def edit_library(call: Caller) -> None:
    first, second = (person["id"] for person in call.get("/people")["items"][:2])
    photos = call.get(f"/photos?event={call.event}")["items"]
    call("name a person", "PATCH", f"/people/{first}", name="Ann")
    call("merge people", "POST", "/people/merge", ids=[first, second])
    faces = [face["id"] for face in call.get(f"/people/{first}/faces")["items"]]
    call("split a person", "POST", f"/people/{first}/split", faces=faces[:10])
    later = call("split an event", "POST", f"/events/{call.event}/split", photo=photos[-1]["id"])
    call("merge events", "POST", "/events/merge", ids=[call.event, later["id"]])
    call("delete a photo", "DELETE", f"/photos/{photos[0]['id']}")
    call("story of a search", "POST", "/search/story", q="Ann")
    call("mark an album as shared", "PATCH", f"/albums/{call.event}", shared=True)


def reading(app: Flask, call: Caller, ids: dict[str, object]) -> Iterator[tuple[str, str]]:
    """Each GET route's label and path. One that is about no event is given with the first only."""
    for rule in app.url_map.iter_rules():
        if "GET" in rule.methods and (call.event == 1 or rule.arguments & SOURCES):
            values = FIXED | ids
            if "/book/photos/" in rule.rule:
                spreads = call.get(f"/stories/{ids['story']}/book")["spreads"]
                values["photo"] = spreads[0]["photos"][0]["id"]
            path = rule.build({name: values[name] for name in rule.arguments})[1]
            yield rule.rule + f", {call.size}" * bool(rule.arguments & SOURCES), path + QUERIES.get(path, "")


def measure(app: Flask, timed: Stopwatch) -> None:
    with running(Fediverse()) as mastodon:
        asked = timed("link", "POST", "/api/v1/links", service="mastodon", server=mastodon.url)
        timed.session.get(mastodon.agree(asked["authorize"]))
        for call in (callers := [Caller(timed, 1), Caller(timed, 2)]):
            for label, path in reading(app, call, edit_story(call)):
                times: list[float] = []
                while len(times) < (2 if sum(times) > PATIENCE else ROUNDS):
                    began = timed.clock()
                    status = timed.session.get(timed.address + path).status_code
                    times.append(timed.clock() - began)
                timed.times[label + f" (answers {status})" * (status != 200)] = times
        for call in callers:
            edit_library(call)


def peak_megabytes(process: int) -> int:
    return int(Path(f"/proc/{process}/status").read_text().partition("VmHWM:")[2].split()[0]) // 1000


def show(small: dict[str, list[float]], large: dict[str, list[float]]) -> None:
    """The slowest last."""
    click.echo(f"{'milliseconds':80}{'at first':^24}{'afterwards':^24}")
    for label in sorted(large, key=lambda label: max(large[label])):
        both = small.get(label, [float("nan")]), large[label]
        pairs = [[times[0] for times in both], [median(times[1:] or times) for times in both]]
        click.echo(f"{label:80}" + "".join(f"{a * 1000:8.0f}{b * 1000:8.0f}{b / a:6.1f}× " for a, b in pairs))


@click.command()
@click.argument("work", type=click.Path(path_type=Path))
@click.option("--photos", default=50_000, help="In the larger library.")
@click.option("--cpu", is_flag=True, help="Count the server's CPU time, for a busy machine.")
def main(work: Path, photos: int, cpu: bool) -> None:
    times = []
    for count in (photos // 10, photos):
        home, token = fresh_copy(work, count)
        app = create_app(Folders(home, Folders.from_environment().models))
        with serving(home) as (address, server):
            clock = (~server.pid << 3) | 2 if cpu else time.CLOCK_MONOTONIC  # as Linux's clock_getcpuclockid
            measure(app, timed := Stopwatch(address, token, partial(time.clock_gettime, clock)))
            click.echo(f"{count} photos: the server held at most {peak_megabytes(server.pid)} MB")
        times.append(timed.times)
    show(*times)


if __name__ == "__main__":
    main()
