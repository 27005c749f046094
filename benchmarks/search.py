"""Searching the large made-up library, over HTTP: python -m benchmarks.search WORK"""

import time
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

import click
import numpy as np
import psutil

from benchmarks.library import ROUNDS, Stopwatch, fresh_copy, report
from benchmarks.server import serving
from photoplay.service.library.events import regroup
from photoplay.service.library.people import change_person
from photoplay.storage.library import Library, Site
from training.common import model_files

STARTING_SECONDS = 5
NAMES = ("Ada", "Ben", "Chloé", "Dmitri", "花子")
COMMON_WORDS = ("beach", "birthday", "dinner", "garden", "snow", "東京の夜")
SEARCHES = (
    "Ben",
    "Ada and Ben",
    "the two of us, 2025",
    "only Chloe",
    "Berlin",
    "France, summer",
    "May 2025",
    "album",
    "beach",
    "bir",
    "東京",
    "Ada or Ben without Dmitri in Europe since 2025",
)


def describe(library: Library) -> None:
    """Names for five people and a veto for a sixth, and a caption of eight words for every photo."""
    random, people = np.random.default_rng(0), library.people.page(len(NAMES) + 1, 0)
    regroup(library, model_files())
    for person, name in zip(people, NAMES, strict=False):
        change_person(library, person["id"], name=name)
    change_person(library, people[-1]["id"], show="never")
    with library.writing():
        for id in library.photos.ids():
            rare = (f"word{number}" for number in random.zipf(1.3, 7))
            library.photos.change(id, caption=" ".join([random.choice(COMMON_WORDS), *rare]))


def measure(timed: Stopwatch, photos: int, rounds: int) -> None:
    random = np.random.default_rng(0)

    def ask(label: str, path: str = "/api/v1/search", **query: object) -> int:
        return int((timed(label, "GET", f"{path}?{urlencode(query)}") or {}).get("total", 0))

    ask("the first search", q="Ben")
    ask("the first “more like this”", like=1)
    totals = {text: ask("each for the first time", q=text) for text in SEARCHES}
    for round in range(rounds):
        for text in SEARCHES:
            ask(f"{text} ({totals[text]})", q=text, beauty=random.random())
            ask("the page, for each of those", "/search", q=text)
        ask("more like this", like=random.integers(1, photos))
        ask("more like this, the page", "/search", like=random.integers(1, photos))
        for label, query in (("each in turn", {"q": SEARCHES[round % len(SEARCHES)]}), ("like", {"like": 1})):
            timed.session.patch(f"{timed.address}/api/v1/photos/2", json={"kept": label == "like"})
            ask(f"just after a change: {label}", **query)
    for text in ("the two of us, 2025", "Ben", "Berlin", "album"):
        story = timed(f"a story of {text} ({totals[text]})", "POST", "/api/v1/search/story", q=text)
        path = f"/stories/{story['id']}"
        for length in random.integers(10, 50, rounds // 4).tolist():
            timed("its page", "GET", path)
            story = timed(
                "its slider", "POST", f"/api/v1{path}/adjust", revision=story["revision"], length=length
            )
    for _ in range(rounds):
        timed("the home page, with those stories", "GET", "/")


@click.command()
@click.argument("work", type=click.Path(path_type=Path))
@click.option("--photos", default=50_000)
@click.option("--rounds", default=ROUNDS)
@click.option("--cpu", is_flag=True, help="Count the server's processor time, for a busy machine.")
def main(work: Path, photos: int, rounds: int, cpu: bool) -> None:
    home, token = fresh_copy(work, photos)
    with closing(Site(home)) as site:
        describe(site.library(1))
    with serving(home) as (address, server):
        time.sleep(STARTING_SECONDS)
        process = psutil.Process(server.pid)
        timed = Stopwatch(
            address, token, (lambda: sum(process.cpu_times()[:2])) if cpu else time.perf_counter
        )
        measure(timed, photos, rounds)
        report(timed.times, server.pid)


if __name__ == "__main__":
    main()
