"""The rounds. The seed fixes each one's work and the moment aimed at; the scheduler has the last word."""

from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, closing
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any

import counterparts as at
from furniture import jpeg
from users import User

from benchmarks.crashes import stored
from benchmarks.crashes.phases import Analysing, Editing, Uploading
from benchmarks.crashes.publishing import Publishing
from benchmarks.crashes.victim import Victim
from photoplay.service.analysing.pool import Workers
from photoplay.service.analysing.worker import analyse_for_library
from photoplay.service.folders import Folders
from photoplay.service.models import ensure_models
from photoplay.service.web import create_app
from photoplay.storage.library import Site

# Threads, then services that take no key against doubles, and then the rest.
ACCOUNTS = (
    at.Mastodon,
    at.FacebookPage,
    at.Telegram,
    at.Bluesky,
    at.Pixelfed,
    at.Flickr,
    at.Google,
    at.Dropbox,
)
STORY = 6  # photos, which make a thread of two


def run_trial(folder: Path, kills: int, seed: int, say: Callable[[str], None]) -> Counter[str]:
    """Raises `AssertionError` at the first broken promise."""
    tally = Counter[str]()
    with ExitStack() as stack:
        victim, phases = _furnish(folder, stack, tally)
        stack.callback(victim.kill)
        victim.start()
        for number, name in enumerate(islice(cycle(phases), kills), start=1):
            was_busy = phases[name].strike(Random(f"{seed} {number}"))
            victim.wait()
            stored.check_database(victim.home)
            left = stored.strays(victim.home)
            victim.start()
            stored.check_swept(left)
            for phase in phases.values():
                phase.check()
            tally.update({f"{name}: kills": 1, f"{name}: kills with work under way": was_busy})
            tally["files left by a kill, and swept"] += len(left)
            say(f"{number} {name}{'' if was_busy else ', idle'}")
        for phase in phases.values():
            phase.check(everything=True)
        victim.stop()
    stored.check_database(victim.home)
    assert not stored.strays(victim.home), "Files were left behind."
    assert '"level": "error"' not in victim.log.read_text(), "The log has a fault."
    tally["photos analysed"] = stored.count(victim.home, "features")
    return tally


def _furnish(folder: Path, stack: ExitStack, tally: Counter[str]) -> tuple[Victim, dict[str, Any]]:
    """One user with two stories and linked accounts, made before the service first starts."""
    models = ensure_models(Folders.from_environment().models)
    app = create_app(Folders(home := folder / "home", models.folder))
    with closing(Site(home)) as site, closing(Workers(analyse_for_library, models, 1)) as workers:
        ada = User(app, site, models, workers, "ada", is_owner=True)
        albums = [ada.upload({f"{n}.jpg": jpeg(f"{use} {n}") for n in range(STORY)})[0] for use in "ab"]
        ada.work()
        edited, posted = (_story_of_all(ada, album) for album in albums)
        source, *others = (
            stack.enter_context(at.counterpart(k, ada, folder)) for k in (at.Immich, *ACCOUNTS)
        )
        accounts = {}
        for other in others:
            other.link()
            accounts[_last_link(ada)] = other
            other.server.patience = 1  # of a long poll
            other.server.page_size = 100
        source.link()
        victim = Victim(home, ada.client.environ_base["HTTP_AUTHORIZATION"])
        uploading = Uploading(victim, tally)
        return victim, {
            "upload": uploading,
            "analysis": Analysing(victim, uploading, source, _last_link(ada)),
            "editing": Editing(victim, edited, tally),
            "publishing": Publishing(victim, posted["id"], accounts, tally),
        }


def _last_link(user: User) -> int:
    return max(link["id"] for link in user.items("/links"))


def _story_of_all(user: User, album: int) -> Any:
    story = user("POST /stories", album=album)
    for photo in {p["id"] for p in user.items(f"/photos?album={album}")} - {p["id"] for p in story["photos"]}:
        story = user.edit(story, "POST /photos", photo=photo)
    return story
