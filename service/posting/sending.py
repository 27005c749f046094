"""Sending what was asked for. A run can be cut anywhere, and the next neither doubles nor drops a post."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from threading import Event
from typing import cast

from photoplay.connectors.accounts.protocols import KeepsDrafts, Publisher, Stages
from photoplay.connectors.accounts.records import Post, Receipt
from photoplay.connectors.errors import CannotTell, GiveUp, RetryLater, ServiceError, SignInAgain
from photoplay.service.automation.messages import announce, redact_words, tell
from photoplay.service.links.connection import connected, limits_of, pause_after
from photoplay.service.posting.journal import decode_journal
from photoplay.service.posting.pictures import OriginalUnavailableError, is_as_approved, picture_of
from photoplay.service.posting.plan import decode_plan
from photoplay.service.posting.repeats import record_progress
from photoplay.service.posting.retraction import retract_excluded_photos
from photoplay.service.text import printable
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row

TRIES = 10  # in a row without progress, which takes about half a day
SETTLE_SECONDS = 120  # a server may still be working on a post that it has not answered
AHEAD = 3  # pictures that are prepared while one is uploaded


class Stopped(Exception):
    """What is left of the post must not go out."""


def send_due(library: Library, link: int, stop: Event) -> None:
    """Only one of these runs for a link at a time."""
    retract_excluded_photos(library, link)
    for row in library.posts.of_link(link):
        if row["due_at"] > time.time() or not (row["spent"] or row["state"] == "sending"):
            continue
        try:
            with connected(library, link) as account:
                sending = Sending(library, row, cast(Publisher, account), stop)
                if row["spent"]:
                    sending.withdraw()
                else:
                    sending.run()
        except SignInAgain:
            return
        except Stopped as reason:
            library.posts.change(row["id"], state="stopped", problem=str(reason))
        except ServiceError as error:
            _note_failure(library, row, error)


def _note_failure(library: Library, row: Row, error: ServiceError) -> None:
    id, problem = row["id"], printable(str(error))
    with library.writing():
        now = library.posts.get(id)
        if isinstance(error, RetryLater) and (tries := now["tries"]) < TRIES:
            due_at = max(now["due_at"], time.time() + pause_after(tries, error))
            library.posts.change(id, problem=problem, tries=tries + 1, due_at=due_at)
        elif row["spent"]:
            library.posts.delete(id)
            if row["has_excluded_photo"]:
                advice = "It has an excluded photo. Delete the draft at that account yourself."
                _enqueue_failure_notification(library, row, "A draft was not removed", error, advice)
        else:
            library.posts.change(id, problem=problem, state="failed")
            _enqueue_failure_notification(library, row, "A story was not posted", error)


def _enqueue_failure_notification(
    library: Library, post: Row, title: str, error: ServiceError, advice: str = ""
) -> None:
    """File names and the story's title can name a location, so only the detailed text has them."""
    detailed_text = f"{printable(str(error))} {advice}".strip()
    if isinstance(error, OriginalUnavailableError):
        text = "The file of one of its photos is missing or cannot be read."
    else:
        text = redact_words(detailed_text, decode_plan(post["plan"]).title)
    path = f"/stories/{post['story']}" if post["story"] else "/settings/accounts"
    tell(library, title, [(text, path)], detailed_lines=[(detailed_text, path)])


class Sending:
    def __init__(self, library: Library, row: Row, account: Publisher, stop: Event) -> None:
        self._library, self._row, self._account, self._stop = library, row, account, stop
        self._plan, self._journal = decode_plan(row["plan"]), decode_journal(row["journal"])
        self._limits = limits_of(library.links.get(row["link"]))

    def run(self) -> None:
        """All pictures go first, so that an unreadable one cannot leave half a thread."""
        journal = self._journal
        if journal.said_arrived:
            journal.said_arrived = False
            self._arrived(Receipt("", ""))
        if journal.tried_at and (receipt := self._find()):
            self._arrived(receipt)
        if len(journal.receipts) < len(self._plan.parts):
            self._upload_all()
        while len(journal.receipts) < len(self._plan.parts):
            self._check_wanted()
            self._send_next()

    def _send_next(self) -> None:
        journal, doubted = self._journal, self._journal.tried_at
        try:
            if isinstance(self._account, Stages) and not journal.staged:
                journal.staged = self._account.stage(*self._next()[:2])
            journal.tried_at = doubted or time.time()
            self._write(due_at=time.time() + SETTLE_SECONDS)
            self._arrived(self._account.send(*self._next()))
        except GiveUp:
            # An earlier try that was still under way may be what made the service refuse this one.
            if not ((doubted or journal.staged) and (receipt := self._find())):
                if doubted or not journal.staged:  # what is staged is asked about once more, on the next try
                    journal.tried_at, journal.staged = None, ""
                    journal.uploads = {} if self._limits.upload_seconds else journal.uploads
                    self._write()
                raise
            self._arrived(receipt)
        except (RetryLater, SignInAgain) as error:
            if error.had_no_effect:
                journal.tried_at = doubted
                self._write(due_at=0)
            raise

    def _find(self) -> Receipt | None:
        try:
            return self._account.find(*self._next())
        except CannotTell:
            self._journal.in_doubt = True
            self._write()
            raise

    def withdraw(self) -> None:
        uploads = [handle for handle, _ in self._journal.uploads.values()]
        cast(KeepsDrafts, self._account).withdraw(self._post(0), uploads)
        self._library.posts.delete(self._row["id"])

    def _upload_all(self) -> None:
        oldest = 0 if self._limits.upload_seconds is None else time.time() - self._limits.upload_seconds
        uploads = self._journal.uploads
        missing = [
            (index, item)
            for index, part in enumerate(self._plan.parts)
            if index >= len(self._journal.receipts)
            for item in part.items
            if item.number not in uploads or uploads[item.number][1] < oldest
        ]
        self._check_wanted()
        self._journal.staged = "" if missing else self._journal.staged  # it was made of the old ones
        pictures, started = (
            [picture_of(self._library, self._row, item) for _, item in missing],
            list[Future[bytes] | None](),
        )
        with ThreadPoolExecutor(AHEAD) as threads:
            for position, ((index, item), picture) in enumerate(zip(missing, pictures, strict=True)):
                for ahead in pictures[len(started) : position + AHEAD]:
                    started.append(None if ahead.key or ahead.url else threads.submit(ahead.jpeg))
                self._check_wanted()
                if ready := started[position]:
                    picture, started[position] = replace(picture, jpeg=ready.result), None
                uploads[item.number] = self._account.upload(self._post(index), picture), time.time()
                self._write(tries=0, problem=None)

    def _post(self, index: int) -> Post:
        part, plan = self._plan.parts[index], self._plan
        key, numbers = f"{self._row['key']}-{index}", [item.number for item in part.items]
        return Post(
            key,
            self._journal.tried_at or 0,
            plan.title,
            part.text,
            plan.visibility.name,
            numbers,
            self._journal.staged,
        )

    def _next(self) -> tuple[Post, list[str], list[Receipt]]:
        post = self._post(len(self._journal.receipts))
        return post, [self._journal.uploads[number][0] for number in post.numbers], self._journal.receipts

    def _check_wanted(self) -> None:
        """An edit, a veto or a rejection since the approval holds back all that has not gone out."""
        if self._stop.is_set():
            raise RetryLater("Photoplay was stopped.")
        row = self._library.posts.get(self._row["id"])
        if row["cancelled"]:
            raise Stopped("You stopped it.")
        if not is_as_approved(self._library, row):
            raise Stopped("The story was changed meanwhile.")
        unsent_ids = [item.photo for item in self._plan.get_unsent_items(len(self._journal.receipts))]
        if missing_ids := self._library.stories.find_missing_photos(unsent_ids):
            names = ", ".join(self._library.photos.get(id)["name"] for id in sorted(missing_ids))
            raise OriginalUnavailableError(
                f"Missing: {names}. Restore the file and try again, or post the story anew without it."
            )

    def _arrived(self, receipt: Receipt) -> None:
        library, journal, story = self._library, self._journal, self._row["story"]
        journal.receipts.append(receipt)
        journal.tried_at, journal.staged = None, ""
        is_done = len(journal.receipts) == len(self._plan.parts)
        with library.writing():
            self._write(tries=0, problem=None, due_at=0, state="sent" if is_done else "sending")
            if is_done and not self._row["is_draft"]:
                announce(library, "story.published", story, len(self._plan.photos), journal.receipts[0].url)
                library.stories.mark_published(story)

    def _write(self, **columns: object) -> None:
        with self._library.writing():
            self._library.posts.change(self._row["id"], journal=self._journal.encoded(), **columns)
            if not self._row["is_draft"]:
                record_progress(self._library, self._row, self._plan, self._journal, self._limits.album)
