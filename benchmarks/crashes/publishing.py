"""Posting. The stand-in deals the kill: before it acts on a request, or before it answers."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import count, cycle
from random import Random
from typing import Any

from werkzeug import Response

from benchmarks.crashes import stored
from benchmarks.crashes.victim import PATIENCE, Victim, wait_until

ACCEPTED = "publishing: kills between a post's arrival and its answer"
TITLE = re.compile(r"\w+ \d+ here")


class Publishing:
    def __init__(self, victim: Victim, story: int, accounts: dict[int, Any], tally: Counter[str]) -> None:
        """`accounts` are the stand-ins' counterparts, by their links."""
        self._victim, self._path, self._accounts, self._tally = victim, f"/stories/{story}", accounts, tally
        self._turns, self._numbers = cycle(accounts), count()
        self._wanted: dict[int, list[tuple[str, int]]] = {link: [] for link in accounts}
        self._link: int | None = None

    def strike(self, random: Random) -> bool:
        victim, number = self._victim, next(self._numbers)
        self._link = link = next(self._turns)
        self._ask(link, f"Unapproved {number} here", approve=False)
        parts = self._entitle(link, title := f"Story {number} here")["parts"]
        self._wanted[link] += [(title * (not n), len(part["items"])) for n, part in enumerate(parts)]
        # Each account has its first kill at an arrival, and then every other one.
        step = random.randrange(12) if number // len(self._accounts) % 2 else None
        self._lie_in_wait(self._accounts[link], step, random.randint(1, len(parts)))
        try:
            self._ask(link, title, approve=True)
        except OSError:
            assert victim.killed.is_set(), "A request failed before the kill."
        assert victim.killed.wait(PATIENCE), "The post was never sent."
        victim.wait()
        self._accounts[link].server.intercept = lambda _: None
        return bool(stored.count(victim.home, "posts where state = 'sending'"))

    def check(self, everything: bool = False) -> None:
        if self._link:
            stored.skip_pauses(self._victim.home)
            wait_until(self._is_sent, "The post was never finished.")
            self._link = None
        for link, account in self._accounts.items():
            posts, wanted = account.posts(), self._wanted[link]
            there = [("".join(TITLE.findall(words)[:1]), len(pictures)) for words, pictures in posts]
            extra, missing = Counter(there) - Counter(wanted), Counter(wanted) - Counter(there)
            assert not extra, f"Posted twice or unapproved at {type(account).__name__}: {extra}"
            assert not missing, f"Missing at {type(account).__name__}: {missing}"
        self._tally["posts at the accounts, each once"] = sum(map(len, self._wanted.values()))

    def _entitle(self, link: int, title: str) -> Any:
        """Returns the preview."""
        self._victim(
            f"PATCH {self._path}", revision=self._victim(f"GET {self._path}")["revision"], title=title
        )
        return self._victim(f"GET {self._path}/previews/{link}")

    def _ask(self, link: int, title: str, approve: bool) -> None:
        body = {"link": link, "fingerprint": self._entitle(link, title)["fingerprint"], "again": True}
        self._victim(f"POST {self._path}/posts", 202 if approve else 409, approve=approve, **body)

    def _lie_in_wait(self, account: Any, step: int | None, part: int) -> None:
        """The kill comes at that step, where each request has two, or else when that part has arrived."""
        steps, arrived = count(), len(account.posts()) + part

        def answer(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
            if next(steps) == step:
                self._victim.kill()
                return Response(status=503)(environ, start_response)
            reply = Response.from_app(account.server.app, environ, buffered=True)
            if (has_arrived := _whole_posts(account) >= arrived) or next(steps) == step:
                self._tally[ACCEPTED] += has_arrived and not self._victim.killed.is_set()
                self._victim.kill()
            return reply(environ, start_response)

        account.server.intercept = lambda request: None if "getUpdates" in request.path else answer

    def _is_sent(self) -> bool:
        """Where the service cannot be asked, this looks at the account, as the user is told to."""
        post = self._victim(f"GET {self._path}/posts")["items"][0]
        if post["in_doubt"] and post["state"] == "failed":
            arrived = len(self._accounts[self._link].posts()) >= len(self._wanted[self._link])
            self._victim(f"POST /posts/{post['id']}/retry?arrived={arrived}")
            self._tally["publishing: posts that the user was asked about"] += 1
        else:
            assert post["state"] in ("sending", "sent"), post
        return post["state"] == "sent"


def _whole_posts(account: Any) -> int:
    with suppress(AssertionError):  # Flickr's counterpart objects to photos that are in no album yet
        return len(account.posts())
    return 0
