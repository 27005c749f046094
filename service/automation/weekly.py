"""The weekly digest. Its next time is stored, so no restart or clock change repeats or loses one."""

import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from photoplay.analysis.roll.moments import DAY, HOUR, WEEK
from photoplay.service.automation.arrivals import (
    DRAFTS_AT_ONCE,
    automatic_draft,
    caught_up,
    prepare,
    tell_of,
)
from photoplay.service.stories.drafting import Story, open_story
from photoplay.service.stories.material import Source, material_of
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row

SHORTEST_GAP = 3 * DAY  # a late run, or a changed hour, must not bring two digests in a row
LONGEST_LOOK = 4 * WEEK
GOOD_SHOTS, BEST_LENGTH = 5, 8  # for the week's best
GOOD_APPEAL = 0.4
YEARS = 50


def next_time(schedule: Row, now: float) -> float:
    """An hour that the clocks skip becomes the next one, and one that they repeat counts the first time."""
    after = max(now, min(schedule["ran_at"], now) + SHORTEST_GAP)
    local = datetime.fromtimestamp(after, ZoneInfo(schedule["zone"]))
    slot = local.replace(hour=schedule["hour"], minute=0, second=0, microsecond=0, fold=0)
    slot += timedelta(days=(schedule["weekday"] - local.weekday()) % 7)
    return slot.timestamp() if slot.timestamp() > after else (slot + timedelta(days=7)).timestamp()


def change_preferences(library: Library, **changes: object) -> Row:
    with library.writing():
        if isinstance(link := changes.get("audience"), int):
            library.links.get(link)
        before = library.preferences.mine()
        if any(before[key] != value for key, value in changes.items() if key != "audience"):
            changes["next_at"] = next_time(before | changes, time.time())
        library.preferences.set(**changes)
    return library.preferences.mine()


def run_if_due(library: Library, now: float) -> None:
    schedule = library.preferences.mine()
    if now < schedule["next_at"]:
        if (sooner := next_time(schedule, now)) < schedule["next_at"] - WEEK:  # the clock was far ahead
            library.preferences.set(next_at=sooner, ran_at=0)
    elif schedule["weekly"] and caught_up(library, schedule["next_at"]):
        send_digest(library, now, ran_at=now, next_at=next_time(schedule | {"ran_at": now}, now))


def send_digest(library: Library, now: float, **schedule: float) -> list[Story]:
    """Nothing is sent when there is nothing worth showing."""
    heading, stories = _suggestions(library, now)
    with library.writing():
        tell_of(library, heading, stories)
        library.preferences.set(**schedule)
    prepare(stories)
    return stories


def _suggestions(library: Library, now: float) -> tuple[str, list[Story]]:
    mine = library.preferences.mine()
    since = max(mine["ran_at"], now - LONGEST_LOOK) if 0 < mine["ran_at"] < now else now - WEEK
    today = datetime.fromtimestamp(now, ZoneInfo(mine["zone"])).replace(tzinfo=UTC)  # as photos' times are
    first = (today.timestamp() - (now - since)) // HOUR * HOUR
    events = library.events.shot_between(first, today.timestamp()) + library.events.arrived_since(since)
    if stories := _drafts(library, events, DRAFTS_AT_ONCE):
        return "This week's stories" if len(stories) > 1 else "This week's story", stories
    if best := _best(library, (first, today.timestamp())):
        return "The best of your week", [best]
    for years in range(1, YEARS):
        then = today.timestamp() - round(365.2425 * years) * DAY
        if stories := _drafts(library, library.events.shot_between(then - WEEK, then), 1, approved_too=True):
            return f"{'A year' if years == 1 else f'{years} years'} ago this week", stories
    return "", []


def _drafts(library: Library, events: list[int], most: int, approved_too: bool = False) -> list[Story]:
    """An event whose story was rejected is not brought up again."""
    stories: list[Story] = []
    for event in library.events.worth_telling(events):
        told = library.stories.telling(event)
        if not told and (story := automatic_draft(library, Source(event))):
            stories.append(story)
        elif told and (told[0]["state"] == "draft" or (approved_too and told[0]["state"] != "rejected")):
            stories.append(open_story(library, told[0]["id"]))
        if len(stories) == most:
            break
    return stories


def _best(library: Library, period: tuple[float, float]) -> Story | None:
    if any(story["state"] != "draft" for story in library.stories.telling(None, first=period[0])):
        return None
    takes = [shot.best.features for shot in material_of(library, Source(period=period)).event.shots]
    good = sum(take.appeal.overall >= GOOD_APPEAL and not take.damage.defects for take in takes)
    return (
        automatic_draft(library, Source(period=period), min(good, BEST_LENGTH))
        if good >= GOOD_SHOTS
        else None
    )
