"""Uploading, analysing and editing. `strike` works until the kill, and `check` follows the restart."""

import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from random import Random
from threading import Semaphore
from typing import Any

import requests
from furniture import jpeg

from benchmarks.crashes import stored
from benchmarks.crashes.victim import PATIENCE, Victim, wait_until

BATCH = 4
PADDING = 2**20  # enough that the request waits on disk


def kill_during(victim: Victim, step: Callable[[], None], steps: int, share: float) -> bool:
    """After so many steps and a share of the next. Returns whether a request was left without its answer."""
    done, times = Semaphore(0), [time.monotonic()]

    def work() -> None:
        try:
            while not victim.killed.is_set():
                step()
                times.append(time.monotonic())
                done.release()
        except requests.RequestException:
            assert victim.killed.is_set(), "A request failed before the kill."
        finally:
            done.release(steps)

    with ThreadPoolExecutor(1) as thread:
        working = thread.submit(work)
        for _ in range(steps):
            done.acquire(timeout=PATIENCE)
        time.sleep(share * (times[-1] - times[0]) / steps)
        victim.kill()
        working.result()
    return bool(victim.unanswered)


class Uploading:
    def __init__(self, victim: Victim, tally: Counter[str]) -> None:
        self._victim, self._tally = victim, tally
        self._sent: dict[str, bytes] = {}
        self._acknowledged: dict[int, set[str]] = {}  # by album
        self._numbers = count()

    def new_album(self) -> int:
        self._acknowledged[album := self._victim("POST /albums", name="Uploaded")["id"]] = set()
        return album

    def send(self, album: int, size: int = BATCH) -> None:
        numbers = [next(self._numbers) for _ in range(size)]
        files = {f"{n}.jpg": jpeg(f"upload {n}") + bytes(PADDING * (n % 16 == 15)) for n in numbers}
        self._sent |= files
        receipt = self._victim(f"POST /albums/{album}/photos", files=[("files", f) for f in files.items()])
        assert receipt["added"] == size, receipt
        self._acknowledged[album] |= files.keys()
        self._tally["acknowledged: uploaded photos"] += size

    def strike(self, random: Random) -> bool:
        album = self.new_album()
        return kill_during(self._victim, lambda: self.send(album), random.randint(1, 3), random.random())

    def check(self, everything: bool = False) -> None:
        """What was not acknowledged may be there too, but then whole."""
        for album in list(self._acknowledged)[0 if everything else -1 :]:
            photos = self._victim(f"GET /photos?album={album}&limit=100")["items"]
            lost = self._acknowledged[album] - {photo["name"] for photo in photos}
            assert not lost, f"Uploads were lost: {lost}"
            for photo in photos:
                original = self._victim(f"GET /photos/{photo['id']}/original")
                assert original == self._sent[photo["name"]], f"{photo['name']} has changed."


class Analysing:
    """Uploads, and photos that are fetched from a linked account."""

    def __init__(self, victim: Victim, uploading: Uploading, source: Any, link: int) -> None:
        self._victim, self._uploading, self._source, self._link = victim, uploading, source, link
        self._seeded: list[str] = []

    def strike(self, random: Random) -> bool:
        names = [f"linked {len(self._seeded) + n}.jpg" for n in range(BATCH)]
        self._source.seed({name: jpeg(name) for name in names})
        self._seeded += names
        self._victim(f"POST /links/{self._link}/sync")
        before, home = self._analysed(), self._victim.home
        self._uploading.send(self._uploading.new_album(), 5 * BATCH)
        wait_until(lambda: self._analysed() > before, "Nothing was analysed.")
        time.sleep(random.uniform(0, 0.3))
        self._victim.kill()
        self._victim.wait()
        return bool(stored.count(home, "photos where pending or unplaced"))

    def check(self, everything: bool = False) -> None:
        home = self._victim.home
        if everything:
            self._victim(f"POST /links/{self._link}/sync")
            wait_until(
                lambda: {*self._seeded} <= {*stored.column(home, "select name from photos")},
                "Photos of the linked account were never fetched.",
            )
            wait_until(
                lambda: not stored.count(home, "photos where pending or unplaced"), "Analysis is stuck."
            )
            assert self._analysed() == stored.count(home, "photos"), "A photo was never analysed."
        errors = stored.column(home, "select name || ': ' || error from photos where error not null")
        assert not errors, f"Marked as unreadable: {errors}"

    def _analysed(self) -> int:
        return stored.count(self._victim.home, "features")


class Editing:
    """One story, which is never posted."""

    def __init__(self, victim: Victim, story: dict[str, Any], tally: Counter[str]) -> None:
        self._victim, self._story, self._tally = victim, story, tally
        self._path = f"/stories/{story['id']}"
        self._shows_last_edit: Callable[[dict[str, Any]], bool] = lambda _: False

    def strike(self, random: Random) -> bool:
        steps, share = random.randint(2, 12), random.random()
        return kill_during(self._victim, lambda: self._edit(random), steps, share)

    def check(self, everything: bool = False) -> None:
        """It is as it was acknowledged, or has the whole of the one edit that had no answer."""
        story, last = self._victim(f"GET {self._path}"), self._story
        if story["revision"] == last["revision"] + 1:
            assert self._shows_last_edit(story), f"Half an edit: {story}"
            self._tally["editing: kills between a commit and its answer"] += 1
        else:
            assert _edited(story) == _edited(last), f"An edit was lost: {last} became {story}"
        self._story = story

    def _edit(self, random: Random) -> None:
        revision, photo = self._story["revision"], random.choice(self._story["photos"])["id"]
        words, place = f"Edit {revision}", random.randrange(len(self._story["photos"]))
        at = f"{self._path}/photos/{photo}"
        request, body, self._shows_last_edit = random.choice(
            [
                (
                    f"PATCH {self._path}",
                    {"title": words},
                    lambda s: (s["title"], s["state"]) == (words, "draft"),
                ),
                (f"PATCH {at}", {"caption": words}, lambda s: words in str(s) and s["state"] == "draft"),
                (f"PATCH {at}", {"position": place + 1}, lambda s: s["photos"][place]["id"] == photo),
                (f"POST {self._path}/approve", {}, lambda s: s["state"] == "approved"),
            ]
        )
        self._story = self._victim(request, revision=revision, **body)
        self._tally[f"acknowledged: {'edits' if body else 'approvals'}"] += 1


def _edited(story: dict[str, Any]) -> list[object]:
    photos = [(photo["id"], photo["caption"], photo["pinned"]) for photo in story["photos"]]
    return [story["revision"], story["state"], story["title"], photos]
